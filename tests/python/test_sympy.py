import itertools
import random

import pytest
import sympy

import sizevars
from sizevars.sympy import Converter, simplify

a, b = sympy.symbols("a b", integer=True)
n = sympy.Symbol("n", integer=True, positive=True)
FORMS = [
    "{} + {}",
    "{} - {}",
    "{}*{}",
    "{} // (1 + {}**2)",
    "{} % (-1 - Abs({}))",
    "Min({}, {})",
    "Max({}, {})",
]
FORMS += ["Where({} < 1 and not a == b, {}, 2)", "(a <= {}) + {}"]


def random_text(rng, depth):
    if depth == 0:
        return rng.choice(["a", "b", "2", "3", "-4"])
    return rng.choice(FORMS).format(*(f"({random_text(rng, depth - 1)})" for _ in range(2)))


@pytest.mark.parametrize("seed", range(60))
def test_both_ways_keep_the_value(seed):
    converter = Converter(sizevars.Context())
    expr = converter.context.parse(random_text(random.Random(seed), 2))
    node = converter.to_sympy(expr)
    back = converter.from_sympy(node)
    for x, y in itertools.product([-5, 0, 4], repeat=2):
        assert node.subs({a: x, b: y}) == expr.evaluate({"a": x, "b": y}) == back.evaluate({"a": x, "b": y})


def test_a_polynomial_comes_back_in_sympys_own_form():
    converter = Converter(sizevars.Context())
    for node in (3 * a - 2 * b + 1, -a, 4 * a * b, 5 * sympy.Min(a, b), 2 * sympy.floor(a / 3)):
        assert converter.to_sympy(converter.from_sympy(node)) == node
    assert converter.to_sympy(converter.context.parse("b + 2 + 3*a + b + 0")) == 3 * a + 2 * b + 2


def test_symbols_come_back_as_they_were():
    twins = [n, sympy.Symbol("n", integer=True), sympy.Dummy("n", integer=True)]
    twins += [sympy.Symbol(name, integer=True) for name in ["and", "x y", "é", "_sympy1", "a+b"]]
    total = sum(k * symbol for k, symbol in enumerate(twins, 1))
    converter = Converter(sizevars.Context())
    assert converter.to_sympy(converter.context.simplify(converter.from_sympy(total))) == total


def test_two_converters_keep_symbols_apart():
    ctx = sizevars.Context()
    alpha, beta = (Converter(ctx).from_sympy(symbol) for symbol in sympy.symbols("é è", integer=True))
    assert ctx.prove(alpha == beta) is None


def test_operators_take_sympy_integers():
    ctx = sizevars.Context()
    assert ctx.prove(ctx.size("x", lo=5, hi=5) - sympy.Integer(2) == sympy.Integer(3))


def test_rounding_of_fractions():
    converter = Converter(sizevars.Context())
    expr = converter.from_sympy(sympy.ceiling(a / 2 + b / 3) + sympy.floor(a / b))
    assert expr.evaluate({"a": -7, "b": 2}) == -2 - 4


def test_simplify_uses_signs_and_facts():
    assert simplify(sympy.Max(n, 1, evaluate=False)) == n
    assert simplify(4 * sympy.floor(n / 4), [sympy.Eq(n % 4, 0)]) == n


@pytest.mark.parametrize(
    "node",
    [
        a / 2,
        a * 0.5,
        sympy.sqrt(n),
        2**n,
        sympy.Symbol("x"),
        sympy.Function("Mod")(a, b),
        sympy.Piecewise((a, a > 0)),
    ],
)
def test_what_is_not_exact_is_refused(node):
    with pytest.raises(sizevars.UnsupportedError):
        Converter(sizevars.Context()).from_sympy(node)


def test_a_literal_mask_is_written_in_remainders():
    converter = sizevars.sympy.Converter(sizevars.Context())
    for text in ["x & 0x35", "x & -12", "5 | x", "(x ^ 6) >> 1", "~x << 2"]:
        written = converter.to_sympy(converter.context.parse(text))
        (x,) = written.free_symbols
        assert [written.subs(x, k) for k in range(-70, 70)] == [eval(text, {"x": k}) for k in range(-70, 70)]
