import gc
import re
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import sizevars
from sizevars import Context, Kind

HEADERS = sorted(Path(__file__).parents[2].glob("include/*.h"))
HEADER = "".join(path.read_text(encoding="utf-8") for path in HEADERS)


def members(enum):
    body = re.search(r"typedef enum \{([^}]*)\} " + enum + ";", HEADER)[1]
    return re.findall(r"SV_(\w+)", re.sub(r"/\*.*?\*/", "", body, flags=re.DOTALL))


def test_enumerations_follow_the_header():
    assert [kind.name for kind in Kind] == [name.replace("EXP2", "POW2") for name in members("sv_kind")]
    assert [name.upper() for name in sizevars.SourceLanguage.__args__] == members("sv_language")
    assert len(sizevars._errors.BY_STATUS) == len(members("sv_status"))
    assert f'#define SV_VERSION "{sizevars.__version__}"' in HEADER


def test_the_stub_lists_every_native_method():
    stub = Path(sizevars.__file__).with_name("_native.pyi").read_text(encoding="utf-8")
    listed = set(re.findall(r"def (\w+)", stub.split("class Context")[1]))
    assert listed == set(vars(sizevars._native.Context)) - {"__doc__", "__module__"}


def test_importing_needs_neither_sympy_nor_pytorch():
    script = "import sys, sizevars; sizevars.inductor.stats(); print({'sympy', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


@pytest.mark.parametrize(
    "formula",
    ["a + b", "3 - a", "a - b - 2", "-a * 2", "7 // b", "a // b", "a % b", "9 % b", "a**3", "abs(a)", "+a"],
)
def test_operators_compute_as_on_ints(formula):
    ctx = Context()
    expr = eval(formula, {"a": ctx.symbol("a"), "b": ctx.symbol("b")})
    for a, b in [(7, 2), (-7, 2), (7, -2), (-7, -2)]:
        assert expr.evaluate({"a": a, "b": b}) == eval(formula)


def test_conditions():
    ctx = Context()
    n = ctx.size("n", lo=2, hi=9)
    verdicts = [ctx.prove(c) for c in (n >= 2, n > 9, n <= 5, (n != 0) & (n < 10), ~(n == 1) | False)]
    assert verdicts == [True, False, None, True, True]


def test_a_condition_on_symbols_has_no_truth():
    ctx = Context()
    i, n = ctx.symbol("i"), ctx.symbol("n")
    for dropped_half in (lambda: 0 <= i < n, lambda: i == 0 or n == 0, lambda: i != 0 and n > 0):
        with pytest.raises(TypeError, match="prove"):
            dropped_half()
    assert i + 1 == i + 1
    assert ctx.expr(2) != 3
    assert {i: 1, n: 2}[ctx.parse("n")] == 2


def test_numbers_beyond_64_bits():
    ctx = Context()
    n = ctx.integer("n", lo=-(10**30), hi=2**63)
    assert ctx.bounds(3 * n) == (-3 * 10**30, 3 * 2**63)
    assert int(ctx.simplify(ctx.expr(-(2**63)) - 1)) == -(2**63) - 1
    long = 2**60000 - 1
    assert ctx.bounds(ctx.integer("m", lo=-long, hi=long)) == (-long, long)
    with pytest.raises(sizevars.ArgumentError, match="64 bits"):
        n.evaluate({n: 2**63})


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (sizevars.ParseError, lambda ctx: ctx.simplify("n +")),
        (sizevars.ArgumentError, lambda ctx: ctx.prove("n + 1")),
        (sizevars.ArgumentError, lambda ctx: ctx.pop()),
        (sizevars.ArgumentError, lambda ctx: ctx.parse("n", "rust")),
        (sizevars.ArgumentError, lambda ctx: ctx.build(99, [1])),
        (sizevars.ArgumentError, lambda ctx: ctx.simplify(Context().symbol("n"))),
        (ZeroDivisionError, lambda ctx: ctx.simplify("n // 0")),
        (sizevars.ContradictionError, lambda ctx: ctx.assume("n < 0")),
        (sizevars.LimitError, lambda ctx: ctx.parse("(" * 999 + "n" + ")" * 999)),
        (sizevars.LimitError, lambda ctx: ctx.expr(-(2**70000))),
        (sizevars.NoHintError, lambda ctx: ctx.guard("n > 4")),
        (sizevars.ShapeError, lambda ctx: ctx.input("x", [6]).view([4, -1])),
        (TypeError, lambda ctx: ctx.simplify(1.5)),
        (TypeError, lambda ctx: ctx.symbol("n") / 2),
        (TypeError, lambda ctx: ctx.prove(ctx.symbol("n") == 3.0)),
        (TypeError, lambda ctx: ctx.assume(ctx.symbol("n") != "m")),
        (TypeError, lambda ctx: ctx.input("x", "nm")),
        (TypeError, lambda ctx: ctx.size("m", lo=0.5)),
        (ValueError, lambda ctx: ctx.parse("n\0 + 1")),
    ],
)
def test_errors(error, call):
    ctx = Context()
    ctx.size("n")
    with pytest.raises(error):
        call(ctx)
    assert ctx.bounds("n + m - m") == (0, None)
    assert ctx.bounds("m") == (None, None)


def test_lifetimes():
    expr = Context().parse("n + 1")
    gc.collect()
    assert str(expr) == "n + 1"
    expr.context.reset()
    with pytest.raises(sizevars.ArgumentError, match="reset"):
        str(expr)


def test_a_context_that_holds_its_own_results_is_freed():
    class Graph(Context):
        pass

    graph = Graph()
    graph.n = graph.size("n")
    graph.x = graph.input("x", [graph.n])
    reference = weakref.ref(graph)
    del graph
    gc.collect()
    assert reference() is None


def test_a_scope_belongs_to_its_thread():
    ctx = Context()
    n = ctx.size("n", 8)
    x = ctx.input("x", [n])
    calls = [
        lambda: ctx.prove(n > 5),
        lambda: ctx.simplify(n // 6),
        lambda: ctx.bounds(n),
        lambda: ctx.assume(n < 9),
        lambda: ctx.size("m"),
        lambda: ctx.guard(n > 2),
        lambda: ctx.simplify_loops([n]),
        lambda: ctx.strides(n),
        lambda: ctx.print_as(n, "c"),
        lambda: ctx.parse("x[n - 6]"),
        lambda: ctx.expr("x[n - 6]"),
        lambda: x[n - 6],
        lambda: x.layout,
        lambda: x.view([n]),
        ctx.guards,
        ctx.freeze_guards,
        ctx.prologue,
        ctx.push,
        ctx.pop,
        ctx.reset,
    ]
    with ThreadPoolExecutor(1) as other:
        with ctx.scope():
            ctx.assume(n > 5)
            with ctx.scope():
                pass
            for call in calls:
                assert isinstance(other.submit(call).exception(), sizevars.ThreadError)
            assert other.submit(lambda: (n + 2**70 > 1).evaluate({n: 1})).result() == 1
            assert ctx.prove(n > 5)
        assert other.submit(ctx.prove, n > 5).result() is None
        other.submit(ctx.push).result()
        other.submit(ctx.reset).result()
        assert ctx.prove("1 < 2")


def test_a_scope_ends_on_an_exception():
    ctx = Context()
    with pytest.raises(KeyError), ctx.scope():
        ctx.assume("n > 0")
        raise KeyError
    assert ctx.prove("n > 0") is None


def test_a_language_lasts_for_one_parse():
    ctx = Context()
    assert ctx.parse("a % 4", "cpp").evaluate({"a": -7}) == -3
    assert ctx.expr("a % 4").evaluate({"a": -7}) == 1


def test_guards():
    ctx = Context()
    n, u = ctx.size("n", 12), ctx.size("u")
    assert (ctx.guard(n % 4 == 0), ctx.guard_or(u > 3, True), ctx.maybe_guard(n > 20)) == (True, True, False)
    assert [str(guard) for guard in ctx.guards()] == ["n % 4 == 0"]
    assert (ctx.failed_guard({n: 8}), str(ctx.failed_guard({"n": 9}))) == (None, "n % 4 == 0")
    assert (ctx.size_hint(2 * n), ctx.size_hint(u, 7)) == (24, 7)
    ctx.freeze_guards()
    with pytest.raises(sizevars.FrozenError):
        ctx.guard_static_shape(n)


def test_kernels():
    ctx = Context()
    n = ctx.size("n", 8, lo=1, hi=100)
    i, r = ctx.var("i", n), ctx.var("r", 16)
    assert [stride and int(stride) for stride in ctx.strides(16 * i + r // 2)] == [16, None]
    assert [ctx.lanes(index, r, 4) for index in (r // 4, i + r, 2 * r)] == ["uniform", "contiguous", None]
    assert (ctx.fits_32_bits(n**4), ctx.fits_32_bits(n**5)) == (True, False)
    kernel = ctx.simplify_kernel([16 * i + r], [i * (n // 2)], reduced=1)
    assert [(str(name), str(value)) for name, value in kernel.precomputed] == [("ps0", "n // 2")]
    assert kernel.indices[1].evaluate({"i": 3, "ps0": 4}) == 12


def test_views():
    ctx = Context()
    x = ctx.input("x", [2, 3, 4])
    views = {
        (4, 2, 3): x.permute([2, 0, 1]),
        (4, 3, 2): x.transpose(0, 2),
        (2, 12): x.flatten(1),
        (2, 3, 2): x.slice(2, 1, 4, 2),
        (2, 4): x.select(1, -1),
        (2, 3, 2, 3): x.unfold(2, 3, 1),
        (4, 2): x.diagonal(),
        (5, 2, 3, 4): x.unsqueeze(0).expand([5, -1, -1, -1]),
        (24,): x.reshape([1, -1]).squeeze(0),
        (3, 3): x.as_strided([3, 3], [1, 2], 4),
        (2, 3, 4): x.broadcast(ctx.input("y", [4])),
    }
    assert [tuple(map(int, view.layout.sizes)) for view in views.values()] == list(views)
    assert int(ctx.simplify(x.permute([2, 0, 1])[3, 1, 2])) == 23


def test_indices():
    ctx = Context()
    n = ctx.size("n", lo=1)
    x = ctx.input("x", [n])
    assert [str(x[index]) for index in (-1, -n, 0)] == ["n - 1", "0", "0"]
    for index in (n, -n - 1, (0, 0)):
        with pytest.raises(IndexError):
            x[index]
    for count_through in (list, lambda tensor: 0 in tensor):
        with pytest.raises(TypeError, match="iterable"):
            count_through(x)


def test_a_tensor_ends_with_its_scope():
    ctx = Context()
    with ctx.scope():
        x = ctx.input("x", [4])
    for use in (lambda: x.layout, lambda: x[0], lambda: x.view([2, 2]), lambda: x.broadcast(x)):
        with pytest.raises(sizevars.ArgumentError, match="popped"):
            use()


def test_a_width_can_be_given():
    text = "(50*(i % 8000) + i // 8000) // 4"
    answers = {None: "(i // 8000 + 50*(i % 8000)) // 4", 64: "(i + 400000*(i % 8000)) // 32000"}
    for width, answer in answers.items():
        ctx = sizevars.Context(width=width)
        ctx.var("i", 400000)
        assert str(ctx.simplify(text)) == answer
    with pytest.raises(sizevars.ArgumentError):
        ctx.set_width(16)


def test_guards_outlive_a_scope_unless_it_is_rolled_back():
    ctx = sizevars.Context()
    n = ctx.size("n", hint=8)
    with ctx.scope():
        ctx.guard(n % 4 == 0)
    with ctx.scope(rollback=True):
        ctx.guard(n < 100)
    assert [str(guard) for guard in ctx.guards()] == ["n % 4 == 0"]


def test_queries_on_a_fused_index_are_right():
    ctx = sizevars.Context()
    i, j = ctx.var("i", ctx.size("n")), ctx.var("j", 4)
    kernel = ctx.simplify_kernel([(4 * i + j) % 8, 1000 * (4 * i + j)])
    assert [str(ctx.simplify(index)) for index in kernel.indices] == ["j % 8", "1000*j"]
    assert not ctx.fits_32_bits(kernel.indices[1])
    with pytest.raises(sizevars.ArgumentError, match="enter the nest"):
        ctx.strides(kernel.indices[1])
    with ctx.enter(kernel):
        assert str(ctx.simplify("j % 8")) == "j % 8"
        assert [int(stride) for stride in ctx.strides(kernel.indices[1])] == [1000]
    assert str(ctx.simplify("j % 8")) == "j"


def test_bits_tables_and_layouts():
    ctx = sizevars.Context()
    row, column = ctx.var("row", 8), ctx.var("column", 8)
    assert str(ctx.simplify((row << 3) | column)) == "8*row + column"
    assert (~row & 2**column).evaluate({"row": 1, "column": 2}) == 4
    assert ctx.bounds(ctx.log2(ctx.next_pow2(row))) == (0, 3)
    with pytest.raises(sizevars.ArgumentError):
        _ = (row < 3) & column
    ctx.let_function("at", ["r", "c"], "8*r + (c ^ r)")
    assert ctx.covers("at(row, column)", 64).result == "proved"
    hole = ctx.covers(8 * row + ctx.let("low", column | 1), 64)
    assert (hole.fault, hole.place) == ("hole", (0,))
    assert hole.picture.splitlines()[1].split()[2:4] == [".", "0,0*0,1"]
    ctx.let("mixed", row ^ column)
    assert str(ctx.with_names("3*mixed - mixed", ctx.simplify("3*mixed - mixed"))) == "2*mixed"
    order = ctx.table("order", 8, lo=0, hi=7, distinct=True)
    assert ctx.injective(order[row], column).result == "proved"
    assert ctx.check(ctx.input("x", [8, 7]).has_index(row, column)).at == {"row": 0, "column": 7}
