#!/bin/sh
# Usage: run.sh GENERATOR COUNT
# Compiles the printed answers to COUNT random view chains with UBSan, and runs them.
set -eu
generate=$1 count=$2 batch=2000
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

run_batch() {
    "$generate" "$@" >"$folder/chains.c"
    ${CC:-cc} -w -O0 -fsanitize=undefined -fno-sanitize=alignment,null,pointer-overflow,object-size \
        -fno-sanitize-recover=all -I"$(dirname "$0")" "$folder/chains.c" -o "$folder/chains"
    "$folder/chains"
}

if ! run_batch 0 500 unbounded 2>&1 | grep -q 'signed integer overflow'; then
    echo "the answers for unbounded integers did not overflow, so this test cannot fail"
    exit 1
fi
for first in $(seq "${OVERFLOW_SEED:-0}" $batch $((${OVERFLOW_SEED:-0} + count - 1))); do
    run_batch "$first" $batch
done
echo "overflow: $count chains passed, 0 failed"
