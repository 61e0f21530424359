"""The adapter's answers, one query at a time."""

import itertools
import operator
import random
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import sympy
import torch
from torch._dynamo.source import ConstantSource
from torch._inductor import bounds
from torch._inductor.codegen import cpp
from torch._inductor.sizevars import SizeVarAllocator
from torch._inductor.virtualized import V
from torch.fx.experimental.sym_node import SymNode
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv
from torch.utils._sympy.functions import (
    CeilToInt,
    FloorDiv,
    Identity,
    IntTrueDiv,
    Max,
    Min,
    Mod,
    ModularIndexing,
    PythonMod,
    ToFloat,
    TruncToInt,
)
from torch.utils._sympy.value_ranges import ValueRanges

import sizevars.inductor

i, j = sympy.symbols("i j", integer=True, nonnegative=True)


@pytest.fixture
def allocator(adapter):
    allocator = SizeVarAllocator(ShapeEnv())
    with V.set_graph_handler(SimpleNamespace(sizevars=allocator)):
        yield allocator


def size(allocator, name, hint):
    return allocator.shape_env.create_symbol(hint, ConstantSource(name), DimDynamic.DYNAMIC)


def in_c(node, point):
    """The value that a generated kernel computes."""
    if not node.args:
        return point[node] if node.is_Symbol else int(node)
    values = [in_c(arg, point) for arg in node.args]
    if isinstance(node, (ModularIndexing, Mod)):
        dividend = values[0] // values[1] if len(values) == 3 else values[0]
        return abs(dividend) % abs(values[-1]) * (1 if dividend >= 0 else -1)
    return int(node.func(*map(sympy.Integer, values)))


def random_index(rng, n, depth):
    if depth == 0:
        return rng.choice([i, j, i + 4 * j, i + n * j, i - 3, n - 1 - j, 2 * i + 1])
    a, b = random_index(rng, n, depth - 1), random_index(rng, n, rng.randrange(depth))
    c, d = rng.choice([2, 3, 4, 8, n]), rng.choice([1, 2, 4, n])
    forms = [
        lambda: a + c * b,
        lambda: a - b,
        lambda: FloorDiv(a, c),
        lambda: ModularIndexing(a, d, c),
        lambda: ModularIndexing(a, 1, c) + c * FloorDiv(a, c),
        lambda: PythonMod(a, c),
        lambda: rng.choice([Min, Max])(a, b),
        lambda: Identity(a),
    ]
    return rng.choice(forms)()


@pytest.mark.parametrize("seed", range(150))
def test_random_indices_keep_their_values_in_c(allocator, seed):
    rng, n = random.Random(seed), size(allocator, "n", 5)
    index = sympy.expand(random_index(rng, n, 2))
    extents = {j: rng.choice([sympy.Integer(3), n]), i: rng.choice([sympy.Integer(4), sympy.Integer(8), n])}
    simplified = allocator.simplify_with_ranges(index, extents)
    sizes, reindex, _ = allocator._simplify_loops([j, i], list(extents.values()), [index])
    step = cpp.stride_at_vec_range(index, i, 4)
    for value in (2, 5, 6):
        loops = [range(in_c(extent, {n: value})) for extent in extents.values()]
        points = [{n: value, j: y, i: x} for y, x in itertools.product(*loops)]
        expected = [in_c(index, point) for point in points]
        assert [in_c(simplified, point) for point in points] == expected
        fused = map(reindex, itertools.product(*(range(in_c(extent, {n: value})) for extent in sizes)))
        assert sorted(in_c(index, {n: value, j: int(y), i: int(x)}) for y, x in fused) == sorted(expected)
        for point in (point for point in points if point[i] % 4 != 3 and not step.has(i)):
            assert in_c(index, {**point, i: point[i] + 1}) - in_c(index, point) == in_c(step, point)
    assert not allocator.shape_env.guards


def test_symbolic_dimensions_join_and_fuse(allocator):
    n, m = size(allocator, "n", 5), size(allocator, "m", 7)
    index = ModularIndexing(i, 1, n) + n * ModularIndexing(i, n, m)
    assert allocator.simplify_with_ranges(index, {i: n * m}) == i
    assert allocator._simplify_loops([j, i], [m, n], [i + n * j])[0] == [n * m]
    assert allocator._simplify_loops([j, i], [m, n], [i + n * j, j])[0] == [m, n]
    assert allocator.stride_vars(3 + i + (n + 1) * j, [j, i]) == [n + 1, 1]
    assert sizevars.inductor.stats()["fell_back"] == 0


def test_a_roll_backwards_keeps_its_dividend_natural(allocator):
    n = size(allocator, "n", 5)
    index = allocator.simplify_with_ranges(
        ModularIndexing(i + PythonMod(4 * n - 2, 4 * n), 1, 4 * n), {i: 4 * n}
    )
    assert sizevars.inductor.stats()["fell_back"] == 0 and not index.has(PythonMod)
    assert [in_c(index, {n: 2, i: step}) for step in range(8)] == [6, 7, 0, 1, 2, 3, 4, 5]


def test_an_empty_loop_says_nothing_of_the_others(allocator):
    assert allocator.simplify_with_ranges(FloorDiv(i, 2), {i: 8, j: 0}) == FloorDiv(i, 2)


def test_sizes_keep_their_spelling(allocator):
    half = FloorDiv(size(allocator, "n", 5) - 1, 2) + 1
    assert allocator.simplify_with_ranges(half * i + FloorDiv(j, 4), {i: 9, j: 4}) == sympy.expand(half * i)


def test_guards_ranges_and_replacements_are_followed(allocator):
    env, n, m = allocator.shape_env, size(allocator, "n", 8), size(allocator, "m", 16)
    steps = [
        (sympy.Eq(Mod(n, 4), 0), sympy.Eq(2 * FloorDiv(n, 2), n)),
        (n < 100, n * n < 10000),
        (sympy.Eq(m, 2 * n), sympy.Eq(Mod(m, 8), 0)),
    ]
    for count, (guard, consequence) in enumerate(steps):
        assert not allocator.statically_known_true(consequence)
        assert len(env.guards) == count
        env.evaluate_expr(guard)
        assert allocator.statically_known_true(consequence)


def test_a_guard_is_no_reason_to_drop_itself(allocator):
    guard = sympy.Eq(Mod(size(allocator, "n", 8), 4), 0)
    allocator.shape_env.evaluate_expr(guard)
    assert allocator.shape_env.get_nontrivial_guards() == [guard]


def test_no_answer_rests_on_a_size_outside_the_query(allocator):
    a, b, c = (size(allocator, name, hint) for name, hint in [("a", 3), ("b", 5), ("c", 9)])
    assert allocator.evaluate_expr(a <= b) and allocator.evaluate_expr(b <= c)
    assert not allocator.statically_known_leq(a, c)


def test_a_temporary_specialisation_ends(allocator):
    n = size(allocator, "n", 8)
    with allocator.shape_env.patch_source_specialization(ConstantSource("n"), lambda size: size % 8 == 0):
        assert allocator.statically_known_multiple_of(n, 4)
    assert not allocator.statically_known_multiple_of(n, 4)


def test_floats_go_to_pytorch(allocator):
    assert allocator.statically_known_true(size(allocator, "n", 8) * 0.75 > 1.25)
    assert sizevars.inductor.stats()["fell_back"] > 0


def test_uninstall_restores_everything():
    owners = SizeVarAllocator, ShapeEnv, cpp, SymNode, FloorDiv
    before = [dict(vars(owner)) for owner in owners]
    sizevars.inductor.install()
    sizevars.inductor.install()
    assert vars(SizeVarAllocator) != before[0]
    sizevars.inductor.uninstall()
    sizevars.inductor.uninstall()
    assert [vars(owner) for owner in owners] == before


def test_another_version_is_refused(monkeypatch):
    monkeypatch.setattr(torch, "__version__", "2.1.4")
    with pytest.raises(sizevars.inductor.UnsupportedVersionError, match=r"2\.14.*2\.1\.4.*-m sizevars"):
        sizevars.inductor.install()
    with sizevars.inductor.enabled(any_version=True):
        assert hasattr(SizeVarAllocator.statically_known_true, "__wrapped__")


def test_a_known_range_overrules_a_sign(allocator):
    assert bounds.bound_sympy(i + 1, {i: ValueRanges(-3, 3)}) == ValueRanges(-2, 4)


@pytest.mark.parametrize("seed", range(60))
def test_what_is_asserted_of_data_is_known(allocator, seed):
    """PyTorch knows it by its spelling, and stops if it is open."""
    rng, env = random.Random(seed), allocator.shape_env
    u, v, w = (env.create_unbacked_symint().node.expr for _ in range(3))

    def relation():
        a, b = rng.sample(
            [u * v, u + w, PythonMod(u, v), Max(u, v), FloorDiv(w, v), w * w, sympy.Integer(3)], 2
        )
        return rng.choice([sympy.Eq, sympy.Ne, sympy.Lt, sympy.Ge])(a, b)

    fact = rng.choice([relation(), relation() | relation(), relation() & relation() | relation()])
    env.guard_or_defer_runtime_assert(fact, "test")
    assert allocator.statically_known_true(fact)


def test_threads_that_share_a_shape_environment_get_their_own_answers(allocator):
    n = size(allocator, "n", 8)

    def quotients(extent):
        return [allocator.simplify_with_ranges(FloorDiv(i, c * n), {i: extent * n}) for c in range(2, 80)]

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(2) as pool:
            short, long = pool.map(quotients, [2, 500])
    finally:
        sys.setswitchinterval(interval)
    assert set(short) == {0} and 0 not in long
    assert sizevars.inductor.stats()["fell_back"] == 0


@pytest.mark.parametrize("seed", range(100))
def test_nothing_is_open_that_pytorch_decides(allocator, seed):
    rng, env = random.Random(seed), allocator.shape_env
    n, m = size(allocator, "n", 24), size(allocator, "m", 10)

    def number(depth):
        if depth == 0:
            return rng.choice([n, m, n * m, n + 1, sympy.Integer(rng.randint(1, 5))])
        a, b, c = number(depth - 1), number(rng.randrange(depth)), rng.randint(2, 5)
        integers = [
            a + b,
            a * b,
            a - 1,
            FloorDiv(a, c),
            PythonMod(a, c),
            Min(a, b),
            Max(a, sympy.Integer(c)),
            FloorDiv(a, m),
        ]
        return rng.choice(
            [*integers, CeilToInt(IntTrueDiv(a, c)), TruncToInt(ToFloat(a) * rng.choice([1.5, 0.1]))]
        )

    relations = [sympy.Eq, sympy.Ne, sympy.Lt, sympy.Ge]
    questions = [rng.choice(relations)(number(2), number(rng.randrange(2))) for _ in range(10)]
    for guard in questions[:2]:
        env.evaluate_expr(guard)
    for question in questions:
        ours, theirs = (
            env._maybe_evaluate_static(question),
            ShapeEnv._maybe_evaluate_static.__wrapped__(env, question),
        )
        assert ours is not None or theirs is None
        for point in (
            {n: x, m: y} for x in map(sympy.Integer, range(2, 30, 3)) for y in map(sympy.Integer, (2, 3, 10))
        ):
            if (
                ours is not None
                and theirs is None
                and all(guard.expr.xreplace(point) for guard in env.guards)
            ):
                assert question.xreplace(point) == ours


def test_a_float_is_read_only_where_a_double_is_exact(allocator):
    env = allocator.shape_env
    u = env.create_unbacked_symint().node.expr
    is_covered = 4 * CeilToInt(IntTrueDiv(u, 4)) >= u
    assert not is_covered.xreplace({u: sympy.Integer(2**53 + 1)}) and not allocator.statically_known_true(
        is_covered
    )
    env.constrain_symbol_range(u, 0, 2**50)
    assert allocator.statically_known_true(is_covered)


def test_a_fusion_does_not_enlarge_a_dividend(allocator):
    index = ModularIndexing(100_003 * i, 1, 1024)
    assert allocator._simplify_loops([j, i], [64, 1024], [index])[0] == [64, 1024]


def steps_on_sizes(seed):
    """The same few operations come again and again, also after a size has been solved for."""
    rng, env = random.Random(seed), ShapeEnv()
    n, m = (
        env.create_symintnode(env.create_symbol(hint, ConstantSource(f"s{hint}")), hint=hint)
        for hint in (12, 6)
    )
    numbers, seen = [n, m, n * m, n + 1], []
    arithmetic = [operator.add, operator.sub, operator.mul, torch.sym_max, torch.sym_min]
    for step in range(200):
        a, b = rng.choice(numbers[:6]), rng.choice([*numbers[:4], 1, 2])
        numbers.append(rng.choice([*arithmetic, operator.floordiv])(a, b))
        truth = rng.choice([operator.eq, operator.lt, operator.ge])(a, b)
        seen += [(type(x), x.node.expr, x.node.hint, str(x)) for x in (numbers[-1], truth, truth & (n > m))]
        seen.append(numbers[-1].node.maybe_as_int())
        assert step != 100 or n == 2 * m
    return seen


@pytest.mark.parametrize("seed", range(8))
def test_arithmetic_on_sizes_gives_what_pytorch_gives(seed):
    with sizevars.inductor.enabled():
        ours = steps_on_sizes(seed)
    assert ours == steps_on_sizes(seed)


@pytest.mark.parametrize("seed", range(40))
def test_cancelling_a_common_factor_keeps_the_value(adapter, seed):
    rng, (n, m) = random.Random(seed), sympy.symbols("n m", integer=True, positive=True)
    factors = [2, 6, n, m, n + 1, 2 * n + m, FloorDiv(n + 3, 2), n * n]
    common = rng.choice(factors)
    a, b = (common * rng.choice(factors) * rng.choice(factors) for _ in range(2))
    a = rng.choice([a, sympy.expand(a), a + common])
    for x, y in [(1, 1), (2, 7), (9, 4)]:
        point = {n: x, m: y}
        top, bottom = (in_c(sympy.sympify(part), point) for part in (a, b))
        assert in_c(FloorDiv(a, b), point) == top // bottom
        assert in_c(ModularIndexing(a, b, 5), point) == top // bottom % 5
