"""Shows that `sizevars fuzz` has teeth: it must find each bug below, planted in a copy of the source."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# (what is wrong, file, right text, wrong text)
BUGS = [
    ("a period one too long", "rules/div.rules", "q if 0 <= a - d*q < d", "q if 0 <= a - d*q <= d"),
    (
        "nested division under any divisor",
        "rules/div.rules",
        "(x + c*b) // (c*d) if d > 0",
        "(x + c*b) // (c*d)",
    ),
    ("a remainder's sign lost", "rules/mod.rules", "=> -(-a % -d)", "=> -a % -d"),
    (
        "an inner remainder always dropped",
        "rules/mod.rules",
        " if k*m == d*j with j = exact_quotient(k*m, d)",
        "",
    ),
    ("Min decided one too early", "rules/choice.rules", "=> a if a <= b", "=> a if a <= b + 1"),
    ("a quotient's comparison off by one", "rules/compare.rules", "x < c*b + c", "x <= c*b + c"),
    ("a remainder's range one short", "src/core/range.c", "divisor.hi, NUM(1))", "divisor.hi, NUM(2))"),
    ("division that truncates", "src/core/num.h", "a / b - (a % b != 0 && (a < 0) != (b < 0))", "a / b"),
    (
        "a loop one step short",
        "src/engine/prove/search.c",
        "atom->knowledge->extent, NUM(-1))",
        "atom->knowledge->extent, NUM(-2))",
    ),
    (
        "a negation that keeps the boundary",
        "src/engine/poly/algebra.c",
        "operand(atom, 0), NUM(-1))",
        "operand(atom, 0), NUM(0))",
    ),
    (
        "an arm's condition leaking out",
        "src/engine/rewrite/normalise.c",
        "index) : NULL;\n    facts_restore(ctx, mark);",
        "index) : NULL;\n    (void)mark;",
    ),
    (
        "a guard for the other outcome",
        "src/compiler/guards/decide.c",
        "truth ? asked : expr_negate(ctx, asked)",
        "truth ? asked : asked",
    ),
    (
        "the cheapest answer, however wide",
        "src/engine/width/hold.c",
        "return is_within_reach(ctx, reach, narrowest, true) ? narrowest : NULL;",
        "return usual;",
    ),
    (
        "the least value for the greatest",
        "src/engine/facts/ends.c",
        "is_upper == (num_sign(term.coefficient) > 0)",
        "is_upper && num_sign(term.coefficient) > 0",
    ),
    (
        "a part that loses its remainder",
        "src/engine/rewrite/parts.c",
        "num_neg(ctx, merger.value->constant)",
        "NUM(0)",
    ),
    ("too much slack", "src/engine/width/reach.c", ".most_load = 2,", ".most_load = 200,"),
    ("slack for a query that fits", "src/engine/width/overflow.c", "return search.bits;", "return 64;"),
    (
        "a remainder one short in the solver",
        "src/engine/solve/encode.c",
        "d.value, remainder, 1)",
        "d.value, remainder, 2)",
    ),
    (
        "a gap too wide around `!=`",
        "src/engine/solve/cases.c",
        "operand(atom, 0), NUM(-1))",
        "operand(atom, 0), NUM(-2))",
    ),
    (
        "a shadow too narrow",
        "src/engine/solve/linear.c",
        "bounds.items[k], NUM(0))",
        "bounds.items[k], NUM(-1))",
    ),
    (
        "a claim taken to be defined",
        "src/core/walk.c",
        "return definedness(ctx, expr, domain_in_claim, fresh_stamp(ctx));",
        "return expr ? NULL : definedness(ctx, expr, domain_in_claim, fresh_stamp(ctx));",
    ),
    ("a mask taken as a fact", "src/api/facts.c", "scopes_mask(ctx", "scopes_assume_unchecked(ctx"),
    (
        "a mask taken to be defined",
        "src/compiler/claims/verdict.c",
        "return is_computed && ",
        "return !is_computed && is_computed && ",
    ),
    (
        "a divisor that loses its guard",
        "src/engine/rewrite/protect.c",
        "is_ever_safe = true;",
        "is_ever_safe = false;",
    ),
    (
        "two divisions for one quotient",
        "src/emit/emit.c",
        "{&expr, 1, 1}, true);",
        "{&expr, 1, 1}, false);",
    ),
    ("`^` taken for `|`", "src/engine/rewrite/bits.c", "NUM(kind == SV_BIT_OR ? -1 : -2)", "NUM(-1)"),
    (
        "a repeat that cancels under `|`",
        "src/engine/rewrite/bits.c",
        "leaves->kind == SV_BIT_XOR",
        "leaves->kind != SV_BIT_AND",
    ),
    ("`^` of any signs not negative", "src/core/bits.c", "side > 0 ? NUM(0)", "side >= 0 ? NUM(0)"),
    ("`&` that always lowers", "src/engine/solve/laws.c", "SV_LE, both, a)", "SV_LT, both, a)"),
    ("a sorted table that always rises", "src/core/lookup.c", "is_strict ? steps : zero", "steps"),
    (
        "an owner that counts as a part of the place",
        "src/compiler/claims/injective.c",
        "steps.values.count = 1;",
        "",
    ),
    (
        "too few steps to cover",
        "src/compiler/claims/covers.c",
        "SV_GE, count, steps->extent)",
        "SV_GE, count, count)",
    ),
    (
        "a hole at the place before",
        "src/compiler/claims/covers.c",
        "list_of_one(ctx, hole.place)",
        "list_of_one(ctx, num_max(NUM(0), num_sub(ctx, hole.place, NUM(1))))",
    ),
]


def fuzz(copy):
    subprocess.run(
        ["make", "-s", f"-j{os.cpu_count()}", "CFLAGS=-O1", "BUILD=build", "build/sizevars"],
        cwd=copy,
        check=True,
    )
    return subprocess.run(
        [copy / "build/sizevars", "fuzz", "--count", "50000"], capture_output=True, text=True, check=False
    )


def main():
    missed = 0
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder)
        for name in ("src", "include", "rules"):
            shutil.copytree(ROOT / name, copy / name)
        shutil.copy(ROOT / "Makefile", copy)
        for description, name, right, wrong in BUGS:
            source = (ROOT / name).read_text()
            assert source.count(right) == 1, f"{name} no longer has one place for: {description}"
            (copy / name).write_text(source.replace(right, wrong))
            run = fuzz(copy)
            found = run.returncode == 1 and "case seed-" in run.stdout
            missed += not found
            print(f"{'found' if found else 'MISSED'}: {description}: {run.stdout.splitlines()[-1:]}")
            (copy / name).write_text(source)
    print(f"planted bugs: {len(BUGS) - missed} passed, {missed} failed")
    return missed > 0


if __name__ == "__main__":
    sys.exit(main())
