#!/bin/sh
# prove.sh RULEGEN: every obligation of rules/ must be proved, and every rule of false.rules refuted.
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

echo "rules: $passed passed, $failed failed"
[ $failed -eq 0 ]
