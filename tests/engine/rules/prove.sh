#!/bin/sh
# prove.sh RULEGEN: every obligation of rules/ must be proved, and every rule of false.rules refuted.
# The obligations of bits.smt2 are judged likewise, at each of BIT_WIDTHS, and so are those of reciprocal.smt2.
# A time-out or a solver's error counts as a failure in both.
set -eu
rulegen=$1
script=$(mktemp)
trap 'rm -f "$script"' EXIT

# verdicts EDIT FILE...: one line for each obligation, with its label, a tab, and the verdict.
verdicts() {
    edit=$1
    shift
    "$rulegen" smt "$@" | sed "$edit" >"$script"
    cvc5 --lang=smt2 --nl-ext-tplanes --tlimit-per=20000 "$script" | tr -d '"' | paste - -
}

rule_names() {
    sed -n 's/^\([a-z_0-9]*\):.*/\1/p' "$@"
}

passed=0 failed=0
report() {
    if [ "$1" = yes ]; then passed=$((passed + 1)); else failed=$((failed + 1)) && echo "$2"; fi
}

# The verdicts on one rule and its hints.
of_rule() {
    printf '%s\n' "$all" | grep -E "^$1(, hint [0-9]+)?$(printf '\t')" || true
}

all=$(verdicts '' rules/*.rules)
for name in $(rule_names rules/*.rules); do
    proved=yes
    of_rule "$name" | grep -q "^$name$(printf '\t')unsat$" || proved=no
    of_rule "$name" | grep -qv 'unsat$' && proved=no
    report $proved "not proved: $name: $(of_rule "$name")"
done

# The solver finds counterexamples reliably only among small values.
all=$(verdicts 's/^(declare-const \(|v\..*|\) Int)$/& (assert (<= (- 4) \1 4))/' tests/engine/rules/false.rules)
for name in $(rule_names tests/engine/rules/false.rules); do
    refuted=no
    of_rule "$name" | grep -q "$(printf '\t')sat$" && refuted=yes
    report $refuted "not refuted: $name: $(of_rule "$name")"
done

# verdicts_on_bits WIDTH: as above.
verdicts_on_bits() {
    word=$(($1 + 3))
    echo "(set-logic QF_BV) (define-sort Word () (_ BitVec $word))
        (define-fun one () Word (_ bv1 $word)) (define-fun width () Word (_ bv$1 $word))" | cat - "$bits" >"$script"
    cvc5 --lang=smt2 --incremental --tlimit-per=20000 "$script" | tr -d '"' | paste - -
}

# judge FILE WHERE: holds the verdicts in $all against the names of the file's obligations.
judge() {
    while read -r name; do
        case $name in false*) expected=sat ;; *) expected=unsat ;; esac
        is_right=no
        printf '%s\n' "$all" | grep -qxF "$name$(printf '\t')$expected" && is_right=yes
        report $is_right "not $expected $2: $name"
    done <<END
$(sed -n 's/^(echo "\(.*\)").*/\1/p' "$1")
END
}

bits=tests/engine/rules/bits.smt2
for width in ${BIT_WIDTHS:-8 32 64}; do
    all=$(verdicts_on_bits "$width")
    judge "$bits" "at $width bits"
done

reciprocal=tests/engine/rules/reciprocal.smt2
all=$(cvc5 --lang=smt2 --incremental --tlimit-per=20000 "$reciprocal" | tr -d '"' | paste - -)
judge "$reciprocal" "for a reciprocal"

for name in $(grep -o 'fired(ctx, "[a-z_0-9]*"' src/engine/rewrite/bits.c | cut -d '"' -f 2); do
    is_stated=no
    grep -q "^(echo \"${name}[\",]" "$bits" && is_stated=yes
    report $is_stated "not in bits.smt2: $name"
done

echo "rules: $passed passed, $failed failed"
[ $failed -eq 0 ]
