"""A fact is used only where and when something checks it, and each wrapper tests those that it rests on."""

import math
import os
import subprocess
import sys
import threading
from unittest import mock

import pytest
import sympy
import torch
from test_export import export
from test_inductor import size
from torch._dynamo.utils import counters
from torch._higher_order_ops import while_loop
from torch._inductor import config
from torch._inductor.utils import fresh_cache, run_and_get_code
from torch.export import Dim
from torch.fx.experimental.proxy_tensor import make_fx
from torch.fx.experimental.symbolic_shapes import ShapeEnv, statically_known_true
from torch.utils._sympy.functions import Mod

import sizevars.inductor
from sizevars.inductor import _lifetimes, _patches, _prologue
from sizevars.inductor._prologue import ORIGIN

ROW = torch.arange(6)
QUICK_WRAPPER = {"aot_inductor.compile_wrapper_opt_level": "O0"}


@pytest.fixture
def compile_anew(adapter):
    with config.patch(fx_graph_cache=False):
        yield


anew = pytest.mark.usefixtures("compile_anew")


def agrees(function, *calls, reference=None, **options):
    compiled = torch.compile(function, fullgraph=True, **options)
    for arguments in calls:
        torch.testing.assert_close(compiled(*arguments), (reference or function)(*arguments))


def check_through_a_count(n, x):
    count = (x > 0).sum().item()
    torch._check(n <= count)
    torch._check(count <= x.shape[0])
    return x * 2


def in_a_branch(x, k):
    n, flag = k[0].item(), k[1]
    torch._check(n >= 0)
    return torch.cond(flag > 0, lambda x: check_through_a_count(n, x), lambda x: x * 2, (x,))[:n] + 0


def in_a_loop(x, k):
    n, steps = k[0].item(), k[1]
    torch._check(n >= 0)
    body = lambda i, x: (i + 1, check_through_a_count(n, x))  # noqa: E731
    return while_loop(lambda i, _: i < steps, body, (k.new_zeros(()), x))[1][:n] + 0


@anew
@pytest.mark.parametrize(("function", "factor"), [(in_a_branch, 2), (in_a_loop, 1)])
def test_a_check_that_may_not_run_says_nothing_outside(function, factor):
    compiled = torch.compile(function, fullgraph=True, dynamic=True)
    assert compiled(ROW, torch.tensor([2, 1])).tolist() == [0, 2]
    assert compiled(ROW, torch.tensor([9, 0])).tolist() == (factor * ROW).tolist()


@anew
def test_nor_does_it_in_an_export():
    program = export(
        lambda k: in_a_branch(k[2:] + 0, k), torch.tensor([2, 1, 7, 8, 9]), {0: Dim.DYNAMIC}, True
    )
    for one in (program, program.run_decompositions()):
        assert one.module()(torch.tensor([9, 0, 7, 8, 9])).tolist() == [14, 16, 18]


@anew
def test_a_check_says_nothing_of_a_kernel_before_it():
    def function(x, k):
        n = k[0].item()
        torch._check(n >= 0)
        y = x[:n] * 2
        return y, check_through_a_count(n, x + y.sum())

    _, (code,) = run_and_get_code(torch.compile(function, fullgraph=True, dynamic=True), ROW, ROW[2:4])
    assert "empty_strided_cpu((u0, )" not in code


@anew
def test_fusion_moves_no_kernel_ahead_of_its_check():
    def function(x, k):
        n = k[0].item()
        torch._check(n >= 0)
        steps = torch.arange(n).cumsum(0)
        early = torch.ops._inductor_test.realize(steps * 2)
        count = k[1].item()
        torch._check(n <= count)
        torch._check(count <= x.shape[0])
        return early, steps + x[:n]

    _, (code,) = run_and_get_code(torch.compile(function, fullgraph=True, dynamic=True), ROW, ROW[2:4])
    call = code[code.index("def call") : code.index("return (buf")]
    assert call.rindex("raise RuntimeError") < call.rindex("cpp_fused")


@anew
@pytest.mark.parametrize("use", [lambda x, b: x[b], lambda x, b: x[b:], lambda x, b: x[1:b]])
def test_a_later_pass_makes_the_symbols_that_tracing_made(use):
    def function(x, k):
        a, b = k.tolist()
        y = use(x, b) * 2
        for condition in (a <= b, a >= 0, b < x.shape[0]):
            torch._check(condition)
        return y

    agrees(function, (ROW, torch.tensor([2, 4])))


@anew
def test_a_check_that_truncates_admits_negatives():
    def function(x, k):
        u = k.item()
        torch._check(int(u / 4) == 0)
        return x[u:] * 1

    agrees(function, (ROW, torch.tensor(1)), (ROW, torch.tensor(-1)))


@anew
@pytest.mark.parametrize("setting", ["scalar_asserts", "do_not_emit_runtime_assertions", "fx_wrapper"])
def test_checks_that_are_turned_off_are_no_facts(setting):
    if not hasattr(config, setting):
        pytest.skip("this PyTorch has no such setting")
    env = ShapeEnv()
    a, b, c = (env.create_unbacked_symint() for _ in range(3))
    torch._check(a <= b)
    torch._check(b <= c)
    assert statically_known_true(a <= c)
    with config.patch({setting: not getattr(config, setting)}):
        assert not statically_known_true(a <= c)


@anew
def test_what_comes_after_the_guards_and_checks_is_no_fact():
    env = ShapeEnv()
    n, u = size(mock.Mock(shape_env=env), "n", 8), env.create_unbacked_symint().node.expr
    env.freeze()
    env.freeze_runtime_asserts()
    env.evaluate_expr(sympy.Eq(Mod(n, 4), 0))
    env.guard_or_defer_runtime_assert(u * u <= 9, "late")
    assert _lifetimes.enforced_facts(env) == []


def by_remainder(x):
    return x + torch.arange(x.shape[0]) * (x.shape[0] % 4)


@pytest.mark.parametrize(
    ("guard", "other"),
    [(lambda n, m: n <= 64 <= m and min(n, m) % 4 == 0, 100), (lambda n, m: m % 8 == 0 and m == 2 * n, 16)],
    ids=["unused", "replaced"],
)
def test_a_cached_graph_keeps_the_guards_that_it_rests_on(adapter, guard, other):
    def function(x, y):
        if guard(x.shape[0], y.shape[0]):
            pass
        return by_remainder(x)

    with fresh_cache():
        agrees(function, *((torch.zeros(n), torch.zeros(other)) for n in (8, 9)), dynamic=True)


@anew
def test_a_guard_does_not_simplify_itself_away():
    def function(x, y):
        excess = x.shape[0] - y.shape[0]
        return x + (1 if max(0, excess) == excess else 2)

    agrees(function, *((torch.zeros(n), torch.zeros(7)) for n in (9, 5)), dynamic=True, backend="eager")


@anew
def test_a_dimension_may_be_too_large_for_a_double():
    def function(x):
        return torch.ones(1) * (2 if 4 * math.ceil(x.shape[0] / 4) >= x.shape[0] else 3)

    agrees(function, *((torch.ones(1).expand(n),) for n in (9, 2**53 + 1)), dynamic=True, backend="eager")


def second_row(x):
    return x.roll(-1, 0)[0] * 2


def standalone(module, inputs):
    return torch._inductor.standalone_compile(module, inputs, dynamic_shapes="from_graph")


@anew
@pytest.mark.parametrize("host", ["filter", "standalone", "make_fx"])
def test_a_host_that_drops_the_guards_gets_no_answer_from_them(host):
    x = torch.arange(80.0).view(20, 4)
    torch._dynamo.mark_dynamic(x, 0)
    if host == "filter":
        run = torch.compile(second_row, options={"guard_filter_fn": lambda guards: [False] * len(guards)})
        run(x)
    elif host == "standalone":
        kept = []
        torch.compile(second_row, backend=lambda *given: kept.append(standalone(*given)) or kept[0])(x)
        run = lambda x: kept[0](x.shape[0], x)[0]  # noqa: E731
    else:
        module = make_fx(second_row, tracing_mode="symbolic")(x)
        run = torch._inductor.compile(module, [next(iter(module.graph.nodes)).meta["val"]])
    assert run(x[:1]).tolist() == [0, 2, 4, 6]


@anew
@pytest.mark.parametrize("cpp_wrapper", [False, True])
def test_a_host_that_slips_past_the_guards_gets_an_error(cpp_wrapper):
    def function(x):
        return by_remainder(x) if x.shape[0] % 4 == 0 and x.shape[0] % 3 != 1 else x

    kept = []

    def backend(module, inputs):
        kept.append(torch._inductor.compile(module, inputs, {"cpp_wrapper": cpp_wrapper}))
        return kept[0]

    torch.compile(function, backend=backend, dynamic=True)(torch.zeros(8))
    assert kept[0](4, torch.zeros(4))[0].tolist() == [0] * 4  # no answer needed the other guard
    with pytest.raises((ValueError, RuntimeError), match=rf"expected (s\d+) % 4 == 0, but \1 = 5 \({ORIGIN}"):
        kept[0](5, torch.zeros(5))


@anew
def test_a_wrapper_in_cpp_admits_sizes_at_which_a_guard_passes_64_bits(tmp_path):
    a, b = sympy.symbols("a b", integer=True)
    text = _prologue.statements_that_test(ShapeEnv(), [sympy.Lt(2 * a**2, a * b)], "cpp")
    assert "sv_overflow" in text
    source = f"""#include <cstdint>
        #include <stdexcept>
        #include <string>
        bool admits(int64_t a, int64_t b) try {{ {_prologue._in_a_cpp_block(text)} return true; }}
        catch (const std::invalid_argument &) {{ return false; }}
        int main() {{ return !(admits(2, 5) && !admits(2, 4) && admits(1LL << 31, 1LL << 33)); }}"""
    subprocess.run(["c++", "-x", "c++", "-", "-o", tmp_path / "wrapper"], input=source, text=True, check=True)
    assert subprocess.run([tmp_path / "wrapper"]).returncode == 0


@anew
def test_aotinductor_tests_a_range_that_was_wrongly_trusted(capfd):
    program = export(second_row, torch.randn(5, 4), {0: Dim("n")})
    with mock.patch.object(_lifetimes, "checker_of", lambda _: _lifetimes.Checker.DYNAMO):
        package = torch._inductor.aoti_compile_and_package(program, inductor_configs=QUICK_WRAPPER)
    run = torch._inductor.aoti_load_package(package)
    assert run(torch.arange(8.0).view(2, 4)).tolist() == [8, 10, 12, 14]
    with pytest.raises(RuntimeError) as refusal:
        run(torch.ones(1, 4))
    assert f">= 2, but s77 = 1 ({ORIGIN}" in str(refusal.value) + capfd.readouterr().err


@anew
def test_a_wrapper_tests_nothing_that_no_answer_needed():
    compiled = torch.compile(lambda x: x.t() + 1 if x.shape[0] % 3 == 0 else x, dynamic=True)
    assert ORIGIN not in run_and_get_code(compiled, torch.ones(6, 5))[1][0]


@anew
def test_sizes_that_are_proved_equal_get_one_symbol():
    def function(x, y):
        torch._check(x.shape[0] <= y.shape[0])
        torch._check(y.shape[0] <= x.shape[0])
        return x.sin(), x + y, y.cos()

    x, y = torch.randn(9), torch.randn(9)
    for one in (x, y):
        torch._dynamo.mark_dynamic(one, 0)
    torch._inductor.metrics.reset()
    agrees(function, (x, y))
    assert torch._inductor.metrics.generated_kernel_count == 1


@anew
def test_operators_that_truncate_keep_their_signs():
    def function(x):
        i, n = torch.arange(x.shape[0]), x.shape[0]
        remainders = torch.fmod((i - 10).clamp(max=n), 5) + 10 * torch.fmod(i - 10, 5)
        return x + remainders + 100 * torch.div(i, n - n // 2, rounding_mode="trunc")

    agrees(function, (torch.zeros(8),), (torch.zeros(13),), dynamic=True)


def test_another_build_shares_no_cache_entry(adapter):
    def hits():
        counters.clear()
        torch.compiler.reset()
        torch.compile(lambda x: x.t(), dynamic=True)(torch.ones(3, 4))
        return counters["inductor"]["fxgraph_cache_hit"] + counters["aot_autograd"]["autograd_cache_hit"]

    with fresh_cache():
        assert (hits(), hits() > 0) == (0, True)
        with mock.patch.object(_patches.Path, "read_bytes", lambda _: b"mended"):
            digest = _patches._digest_of_the_build()
        with mock.patch.object(_patches, "_BUILD", digest):
            assert hits() == 0


def is_on():
    return hasattr(ShapeEnv.get_pruned_guards, "__wrapped__")


def test_install_outlives_a_block():
    with sizevars.inductor.enabled():
        sizevars.inductor.install()
    assert is_on()
    sizevars.inductor.uninstall()
    assert not is_on()


def test_overlapping_blocks_end_with_the_last():
    entered, may_leave = threading.Event(), threading.Event()

    def other():
        with sizevars.inductor.enabled():
            entered.set()
            may_leave.wait()

    thread = threading.Thread(target=other)
    with sizevars.inductor.enabled():
        thread.start()
        entered.wait()
    was_on = is_on()
    may_leave.set()
    thread.join()
    assert was_on and not is_on()


def test_the_variable_imports_nothing_of_inductor():
    script = """
import os, sys, torch
assert not {"sympy", "torch._inductor", "torch._dynamo"} & sys.modules.keys()
os.environ["TORCHINDUCTOR_SIZE_ASSERTS"] = "0"
torch.compile(lambda x: x + (x.shape[0] // 2 < 9), dynamic=True, backend="eager")(torch.ones(4))
assert sys.modules["sizevars"].inductor.stats()["answered"] and not torch._inductor.config.size_asserts
"""
    subprocess.run([sys.executable, "-c", script], env={**os.environ, "SIZEVARS_INDUCTOR": "1"}, check=True)
