"""Random SymPy expressions, printed by PyTorch's own printers, pasted, and compared by value.

SIZEVARS names the command. SIZEVARS_TEST_MULTIPLIER=N runs N times as many expressions.
"""

import json
import math
import operator
import os
import random
import subprocess
import sys
from fractions import Fraction
from types import SimpleNamespace

import pytest
import sympy
import torch
from torch._inductor.codegen.common import PythonPrinter
from torch._inductor.codegen.cpp_utils import CppPrinter
from torch._inductor.codegen.triton import TritonPrinter
from torch._inductor.virtualized import V
from torch.utils._sympy import functions as f

COMMAND = os.environ.get("SIZEVARS", "build/sizevars")
COUNT = 250 * int(os.environ.get("SIZEVARS_TEST_MULTIPLIER", "1"))
SIZES = sympy.symbols("s0 s1", integer=True, positive=True)
SIGNED = sympy.symbols("u0 u1", integer=True)
PRINTERS = {
    "sympy": str,
    "python": PythonPrinter().doprint,
    "cpp": CppPrinter().doprint,
    "triton": TritonPrinter().doprint,
}
# The only reasons for which a printed expression may be refused.
REFUSALS = ("may differ from the exact value", "--from")

MEANINGS = {
    sympy.Add: lambda *terms: sum(terms),
    sympy.Mul: lambda *factors: math.prod(factors),
    sympy.Pow: lambda base, exponent: Fraction(base) ** exponent,
    sympy.Abs: abs,
    sympy.floor: math.floor,
    sympy.ceiling: math.ceil,
    sympy.And: lambda *conditions: all(conditions),
    sympy.Or: lambda *conditions: any(conditions),
    sympy.Not: operator.not_,
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
    f.FloorDiv: operator.floordiv,
    f.CleanDiv: operator.floordiv,
    f.Mod: operator.mod,
    f.PythonMod: operator.mod,
    f.ModularIndexing: lambda a, d, m: a // d % m,
    f.Min: min,
    f.Max: max,
    f.Where: lambda c, a, b: a if c else b,
    f.IntTrueDiv: lambda a, b: int(a) / int(b),
    f.FloatTrueDiv: operator.truediv,
    f.ToFloat: float,
    f.FloorToInt: math.floor,
    f.CeilToInt: math.ceil,
    f.TruncToInt: math.trunc,
    f.RoundToInt: round,
}


def value_of(expr, point):
    """SymPy's own substitution would run PyTorch's folding rules, which are not what is tested."""
    if expr.is_Symbol:
        return point[expr.name]
    if expr.is_Number:
        return float(expr) if expr.is_Float else Fraction(expr.p, expr.q)
    if expr in (sympy.true, sympy.false):
        return bool(expr)
    if isinstance(expr, sympy.Piecewise):
        return next(value_of(value, point) for value, condition in expr.args if value_of(condition, point))
    return MEANINGS[expr.func](*(value_of(argument, point) for argument in expr.args))


def random_condition(rng, depth):
    def comparison():
        relation = rng.choice([sympy.Eq, sympy.Ne, sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge])
        return relation(rng.choice(SIGNED), random_integer(rng, depth))

    if rng.random() < 0.6:
        return comparison()
    return rng.choice([sympy.And, sympy.Or])(comparison(), comparison())


def random_integer(rng, depth):
    if depth == 0:
        return rng.choice([*SIZES, *SIGNED, *SIGNED, sympy.Integer(rng.randint(-9, 9))])
    a, b = random_integer(rng, depth - 1), random_integer(rng, rng.randrange(depth))
    n = sympy.Integer(rng.choice([2, 3, 4, 7, 8, 49]))
    positive = rng.choice([n, n, *SIZES])
    natural = abs(a) + rng.choice(SIZES)
    to_int = rng.choice([f.FloorToInt, f.CeilToInt, f.TruncToInt, f.RoundToInt])
    forms = [
        lambda: a + b,
        lambda: a - n * b,
        lambda: a * b,
        lambda: a + rng.choice(SIGNED) ** 2,
        lambda: abs(a),
        lambda: f.FloorDiv(a, positive),
        lambda: f.PythonMod(a, rng.choice([positive, -n])),
        lambda: f.Mod(natural, positive),
        lambda: f.ModularIndexing(natural, positive, n),
        lambda: rng.choice([f.Min, f.Max])(a, b, *rng.sample(SIZES, rng.randrange(2))),
        lambda: f.Where(random_condition(rng, depth - 1), a, b),
        lambda: sympy.Piecewise((a, random_condition(rng, 0)), (b, True)),
        lambda: rng.choice([sympy.floor, sympy.ceiling])(a / n),
        lambda: to_int(f.IntTrueDiv(a, positive)),
        lambda: to_int(f.FloatTrueDiv(f.ToFloat(a), f.ToFloat(positive))),
        lambda: to_int(sympy.Float(rng.choice([0.5, 1.5, 2.0])) * f.ToFloat(a)),
    ]
    return rng.choice(forms)()


def printed_cases(printer):
    rng = random.Random(7)
    graph = SimpleNamespace(current_device=torch.device("cpu"))
    with V.set_graph_handler(graph), V.set_kernel_handler(SimpleNamespace(index_dtype="tl.int32")):
        for _ in range(COUNT):
            try:
                expr = random_integer(rng, rng.randint(1, 3))
                text = PRINTERS[printer](expr)
            except (TypeError, ValueError, AssertionError, NotImplementedError):
                continue  # PyTorch cannot build or print this one.
            if not expr.is_Number:
                yield expr, text


def answers_to(texts, language):
    command = [COMMAND, "simplify", "--json", "--from", language, "-"]
    problem = "".join(f"case\nsize s0 in 1..\nsize s1 in 1..\nsimplify {text}\n" for text in texts)
    run = subprocess.run(command, input=problem, capture_output=True, text=True, check=False)
    return [json.loads(line) for line in run.stdout.splitlines()]


@pytest.mark.parametrize(
    ("printer", "language", "least_read"),
    [
        ("sympy", "python", 1.0),
        ("python", "python", 0.85),
        ("cpp", "cpp", 0.85),
        ("cpp", "python", 0.6),
        ("triton", "triton", 0.6),
    ],
)
def test_printed_expressions_keep_their_values(printer, language, least_read):
    cases = list(printed_cases(printer))
    assert len(cases) > COUNT / 2
    rng = random.Random(8)
    functions = {"Min": min, "Max": max, "Abs": abs, "Where": MEANINGS[f.Where]}
    read = 0
    for (expr, text), answer in zip(cases, answers_to([text for _, text in cases], language), strict=True):
        if "error" in answer:
            assert any(reason in answer["error"] for reason in REFUSALS), (text, answer)
            continue
        read += 1
        for _ in range(20):
            point = {s.name: rng.randint(1, 12) for s in SIZES}
            point |= {u.name: rng.randint(-50, 50) for u in SIGNED}
            assert eval(answer["result"], functions, point) == value_of(expr, point), (text, answer, point)
    assert read >= least_read * len(cases)


def test_tritons_host_functions_keep_their_values():
    triton = pytest.importorskip("triton")
    cases = {f"triton.next_power_of_2({n})": triton.next_power_of_2(n) for n in range(-9, 70)}
    cases |= {f"triton.cdiv({n}, {d})": triton.cdiv(n, d) for n in range(-9, 10) for d in (-4, -1, 1, 4)}
    answers = answers_to(list(cases), "triton")
    assert [int(answer["result"]) for answer in answers] == list(cases.values())


GUARDED_PROGRAM = """
import torch
f = torch.compile(lambda x: x + 1 if x.size(0) % 4 == 0 else x, dynamic=True, backend="eager")
f(torch.ones(8))
"""


def test_real_log_lines_are_their_conditions():
    environment = os.environ | {"TORCH_LOGS": "guards,dynamic"}
    command = [sys.executable, "-c", GUARDED_PROGRAM]
    log = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr
    lines = [line for line in log.splitlines() if "[guard added]" in line or "] +- LAMBDA_GUARD" in line]
    added, *checked = (answer["result"] for answer in answers_to(lines, "python"))
    assert added.endswith(" % 4 == 0")
    assert checked == ["L['x'].size()[0] % 4 == 0", "L['x'].size()[0] >= 2"]
