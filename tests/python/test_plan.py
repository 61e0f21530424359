"""Plans for random chains of views, compiled as C and run over all their steps."""

import ctypes
import itertools
import math
import os
import random
import subprocess

import pytest

import sizevars

SIZES = "a", "b", "c", "d"
POINTS = [(8, 4, 12, 8), (3, 5, 2, 7), (1, 1, 1, 1), (4, 1, 8, 4), (2, 0, 3, 4), (0, 3, 1, 2), (4, 4, 4, 0)]


def draw(seed):
    """The loops' extents, and indices that take their variables apart again in other ways."""
    rng = random.Random(seed)
    factors = rng.sample([*SIZES, "4"], rng.randint(2, 4))
    cut = rng.randrange(len(factors))
    extents = ["*".join(part) for part in (factors[:cut], factors[cut:]) if part]
    flat = "i" if len(extents) == 1 else f"({extents[1]}*i + j)"

    def index():
        terms, rest = (
            [],
            rng.choice([flat, flat, "ij"[len(extents) - 1], f"({flat} + {rng.choice(['a', -3])})"]),
        )
        for factor in rng.choice([factors[::-1], rng.sample(factors, len(factors))]):
            terms.append(f"{rest} % {factor}*{rng.choice([1, 1, 8, 'a', 'b*c'])}")
            rest = f"({rest} // {factor})"
        return " + ".join(terms)

    return extents, [index(), index()]


def function_of(context, plan, variant, name):
    """It stores each index at each step, and returns their count; or -1 if the variant's test fails."""

    def on_host(expr):
        return context.print_as(expr, "c", use_facts=False)

    kind = f"int{variant.bits}_t"
    lines = [f"const int64_t {symbol} = {on_host(value)};" for symbol, value in plan.precomputed]
    lines += [f"if (!({on_host(test)})) return -1;" for test in variant.test]
    for depth, (var, size) in enumerate(zip(plan.loops.vars, plan.sizes, strict=True), 1):
        lines.append(f"for ({kind} {var} = 0; {var} < {on_host(size)}; {var}++) {{")
        values = zip(variant.values, variant.code.values, strict=True)
        lines += [f"const {kind} {value.symbol} = {code};" for value, code in values if value.depth == depth]
    lines += [f"out[count++] = {code};" for code in variant.code.accesses]
    arguments = ", ".join(f"int64_t {size}" for size in SIZES)
    body = "\n".join(lines) + "}" * len(plan.sizes)
    return f"int {name}({arguments}, int64_t *out) {{\nint count = 0;\n{body}\nreturn count;\n}}\n"


def planned(extents, indices):
    context = sizevars.Context()
    for size, hint in zip(SIZES, POINTS[0], strict=True):
        context.size(size, hint)
    for var, extent in zip("ij", extents, strict=False):
        context.var(var, extent)
    return context, context.plan_kernel(indices, lanes=4, block=16, language="c")


def expected_of(extents, indices, point):
    sizes = dict(zip(SIZES, point, strict=True))
    formulas = compile(f"[{', '.join(indices)}]", "", "eval")
    steps = itertools.product(*(range(eval(extent, sizes)) for extent in extents))
    return [value for step in steps for value in eval(formulas, sizes, dict(zip("ij", step, strict=False)))]


def test_each_variant_takes_the_same_steps_where_its_test_passes(tmp_path):
    problems = [draw(seed) for seed in range(60)]
    plans = [planned(*problem) for problem in problems]
    source = sizevars.Context().preamble("c") + "".join(
        function_of(context, plan, variant, f"f{seed}_{k}")
        for seed, (context, plan) in enumerate(plans)
        for k, variant in enumerate(plan.variants)
    )
    flags = ["-xc", "-shared", "-fPIC", "-ftrapv", "-", "-o", tmp_path / "plans.so"]
    subprocess.run([os.environ.get("CC", "cc"), *flags], input=source, text=True, check=True)
    library, out = ctypes.CDLL(tmp_path / "plans.so"), (ctypes.c_int64 * (8 * math.prod(POINTS[0])))()
    for (seed, (context, plan)), point in itertools.product(enumerate(plans), POINTS):
        expected = expected_of(*problems[seed], point)
        passed = []
        for k in range(len(plan.variants)):
            if (count := getattr(library, f"f{seed}_{k}")(*map(ctypes.c_int64, point), out)) >= 0:
                assert out[:count] == expected, (seed, point, k)
                passed.append(k)
        assert (
            context.expand_definitions(plan.choice).evaluate(dict(zip(SIZES, point, strict=True)))
            == passed[0]
        )
    assert (
        sum(len(plan.sizes) > len(extents) for (_, plan), (extents, _) in zip(plans, problems, strict=True))
        > 15
    )
    assert (
        sum(any(value.multiplier is not None for value in plan.variants[0].values) for _, plan in plans) > 15
    )


@pytest.mark.parametrize("width", [0, 1, 2, 7, 2**31 - 1, 2**31, 2**62 + 1, 2**63 - 1])
def test_the_prologue_has_the_constants_for_any_divisor(width):
    context = sizevars.Context()
    n, w = context.size("n"), context.size("w")
    with context.scope():
        plan = context.plan_kernel([context.var("i", n) // w])
    sizes = {"n": 0, "w": width}
    exec(context.prologue(statements_only=True, given_sizes=[n, w]), sizes)
    (quotient,) = plan.variants[-1].values
    multiplier, shift = sizes[str(quotient.multiplier)], sizes[str(quotient.shift)]
    assert 0 <= multiplier < 2**63
    for dividend in (0, max(width - 1, 0), width, 2**63 - 1):
        assert dividend * (2**63 + multiplier) >> 63 + shift == dividend // max(width, 1)
