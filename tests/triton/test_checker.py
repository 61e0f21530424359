"""sizevars.triton.check() on right kernels, and on the same with one fault."""

import dataclasses
import doctest
import functools
import json
import os
import subprocess
import sys
from pathlib import Path

import kernel_mutants
import pytest
import right_kernels
import torch
import triton
import triton.language as tl

import sizevars
from sizevars.triton import assert_proved, check
from sizevars.triton._calls import Calls
from sizevars.triton._prover import one_name_for_equal_sizes


@pytest.fixture
def changed(tmp_path):
    def report(name, old, new, **options):
        assert kernel_mutants.SOURCE.count(old) == 1
        module = kernel_mutants.loaded(kernel_mutants.SOURCE.replace(old, new), tmp_path / "changed é.py")
        return check(getattr(module, name), *right_kernels.example(name), **options)

    return report


def line_of(text):
    return kernel_mutants.SOURCE[: kernel_mutants.SOURCE.index(text)].count("\n") + 1


@pytest.mark.parametrize("name", right_kernels.SPELLINGS)
def test_a_right_kernel_is_proved(name):
    report = assert_proved(getattr(right_kernels, name), *right_kernels.example(name))
    assert report.accesses == report.settled_accesses >= 2


OUTSIDE, EXAMPLE, OTHER = "out of bounds", "at the example", "at other sizes"
FAULTS = [
    ("scale", "tl.load(y + i, mask=i < n)", "tl.load(y + i)", OUTSIDE, EXAMPLE),
    ("scale", "(triton.cdiv(n, 8),)", "(min(triton.cdiv(n, 8), 2),)", "unwritten", OTHER),
    ("center", "row * row_stride + c", "row * columns + c", OUTSIDE, OTHER),  # in another layout
    ("flip", 'triton.cdiv(rows, meta["tile"])', "triton.cdiv(rows, 8)", "unwritten", EXAMPLE),
    ("product", "right += n", "right += m", OUTSIDE, OTHER),
    (
        "tiles",
        "tl.load(source, boundary_check=(0, 1))",
        "tl.load(source, boundary_check=(1,))",
        OUTSIDE,
        EXAMPLE,
    ),
    ("described", "(out, [rows, columns]", "(out, [rows + 1, columns]", OUTSIDE, EXAMPLE),
    ("lookup", "row < 0 or row >= rows", "row >= rows", OUTSIDE, "depends on loaded values"),
    ("histogram", "tl.atomic_add(", "tl.store(", "race", EXAMPLE),
    ("histogram", "torch.zeros(bins)", "torch.empty(bins)", "unwritten", EXAMPLE),
    ("total", "_total_of_blocks[(count,)]", "_total_of_blocks[(x.shape[0] // 4,)]", "unwritten", EXAMPLE),
    ("total", "result += tl.load(partial + block)", "tl.load(partial + block - 1)", OUTSIDE, EXAMPLE),
    (
        "described",
        "target.store(",
        "tl.make_tensor_descriptor(x, [rows + 1, columns], [columns, 1], [2, 8]).load([rows, 0]);"
        "target.store(",
        OUTSIDE,
        EXAMPLE,
    ),
    ("persistent", "count, tl.num_programs(0))", "count, 2)", "race", EXAMPLE),
    ("join", "out[:, columns:] = y", "out[1:, columns:] = y[1:]", "unwritten", EXAMPLE),
    (
        "halves",
        "tl.load(x + row * pitch + c, mask=c < half)",
        "tl.load(x + row * half + c, mask=c < half)",
        OUTSIDE,
        EXAMPLE,
    ),
    ("countdown", "range(columns - 1, -1, -1)", "range(columns - 1, 0, -1)", "unwritten", EXAMPLE),
]


@pytest.mark.parametrize(("name", "old", "new", "kind", "rank"), FAULTS)
def test_a_fault_is_found_and_confirmed(changed, name, old, new, kind, rank):
    first = changed(name, old, new).findings[0]
    assert (first.kind, first.rank, first.is_confirmed) == (kind, rank, True)


def test_a_finding_has_its_place_and_the_smallest_arguments(changed):
    (finding,) = changed(*FAULTS[0][:3]).findings
    assert (Path(finding.file).name, finding.line) == ("changed é.py", line_of(FAULTS[0][1]))
    assert (finding.kernel, finding.arguments) == ("_scale", {"x": "[1]", "y": "[1]"})
    assert (finding.program, finding.lane, finding.index) == ((0, 0, 0), (1,), 1)


WRAPS = [
    (
        "center",
        "row = tl.program_id(0).to(tl.int64)\n    c = tl.arange(0, block).to",
        "row = tl.program_id(0)\n    c = tl.arange(0, block).to",
    ),
    ("lookup", "tl.load(ids + place).to(tl.int64)", "tl.load(ids + place)"),
    ("shift", "(i + by) % n", "(i + by) % n.to(tl.int32)"),  # which does nothing to an `n` of 32 bits
    ("tiles", "rows < 2**30 and columns < 2**30\n    out", "rows < 2**30\n    out"),
]


@pytest.mark.parametrize(("name", "old", "new"), WRAPS)
def test_an_overflow_needs_a_huge_tensor(changed, name, old, new):
    (finding,) = changed(name, old, new).findings
    assert (finding.kind, finding.rank) == ("overflow", "needs a huge tensor")
    assert 2**32 < finding.bytes <= 2**35
    assert int(finding.message.split()[0]) >= 2**31 and finding.is_confirmed == (name != "lookup")


def test_huge_tensors_can_be_left_out(changed):
    report = changed(*WRAPS[0], most_elements=2**31 - 1)
    assert report.is_proved and "No tensor has more than 2147483647 elements." in report.assumptions


def test_sizes_that_the_example_has_equal_are_a_missing_assert(changed):
    report = changed("product", "assert b.shape[0] == k", "pass")
    assert not report.findings and not report.is_proved
    assert [one.condition for one in report.missing_asserts] == ["b.shape[0] == a.shape[1]"]


def test_an_integer_may_be_negative(changed):
    assert [one.condition for one in changed("shift", "assert by >= 0", "pass").missing_asserts] == [
        "by >= 0"
    ]


def test_an_empty_tensor_counts(changed):
    (finding,) = changed("total", "result = 0.0", "result = tl.load(partial)").findings
    assert (finding.kind, finding.arguments) == (OUTSIDE, {"x": "[0]"})


@triton.jit
def _scatter(x, places, out):
    i = tl.program_id(0)
    tl.store(out + tl.load(places + i), tl.load(x + i))


def scatter(x, places):
    assert places.shape[0] == x.shape[0]
    out = torch.zeros_like(x)
    _scatter[(x.shape[0],)](x, places, out)
    return out


def test_contents_are_assumed():
    example, inside = (torch.ones(3), torch.arange(3)), {"least": 0, "most": lambda x, _: x.shape[0] - 1}
    assert [one.kind for one in check(scatter, *example, contents={1: inside}).findings] == ["race"]
    assert (
        "`places`"
        in assert_proved(scatter, *example, contents={1: inside | {"distinct": True}}).assumptions[-1]
    )


@pytest.mark.parametrize("contents", [{0: {}}, {2: {}}, {1: {"unique": True}}])
def test_wrong_contents_are_refused(contents):
    with pytest.raises(sizevars.ArgumentError, match="`contents`"):
        check(scatter, torch.ones(3), torch.arange(3), contents=contents)


def test_an_access_in_a_gap_of_a_view_is_outside():
    """The kernel takes no strides, so it reads the elements that the view skips."""
    (finding,) = check(lambda x: right_kernels.scale(x[::2], x[::2]), torch.ones(13)).findings
    assert (finding.kind, finding.arguments, finding.index) == (OUTSIDE, {"x": "[3]"}, 1)
    assert finding.is_confirmed and "in a gap" in finding.message


@pytest.mark.parametrize("example", [torch.ones(26)[::2], torch.ones(1).expand(13)])
def test_an_example_that_is_not_dense_is_not_proved(example):
    assert "not dense" in check(right_kernels.scale, example, torch.ones(13)).open[0].reason


def test_computed_indices_are_left_open():
    report = check(lambda x: scatter(x, x.argsort()), torch.ones(3))
    assert not report.findings and "computed on the way" in report.open[0].reason


class Square(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        return right_kernels.scale(x, x)

    @staticmethod
    def backward(ctx, gradient):
        (x,), out = ctx.saved_tensors, torch.empty_like(gradient)
        right_kernels._scale[(x.shape[0] // 8,)](x, gradient.contiguous(), out, x.shape[0], 8)
        return out


def test_the_backward_pass_is_checked():
    assert_proved(Square.apply, torch.ones(16))
    (finding,) = check(Square.apply, torch.ones(16, requires_grad=True)).findings
    assert "returned as a gradient" in finding.message and finding.is_confirmed


@pytest.mark.parametrize(
    ("new", "layout"),
    [
        ("columns, 1", "broadcast along [0, 1]"),
        ("gradient.stride(0), gradient.stride(1) or 1", "broadcast along [0, 1]"),
    ],
)
def test_a_gradient_may_be_broadcast(changed, new, layout):
    (finding,) = changed("double", "*gradient.stride()", new).findings
    assert (finding.kind, finding.arguments["gradient 0"], finding.is_confirmed) == (OUTSIDE, layout, True)


def test_a_gradient_may_be_transposed(changed):
    old = "out = torch.empty(gradient.shape)"
    report = changed("double", old, f"{old}; assert 0 not in gradient.stride()")
    assert report.is_proved
    report = changed("double", "*gradient.stride()", "gradient.stride(0), min(gradient.stride(1), 2) ** 2")
    assert report.findings[0].arguments["gradient 0"] == "in the order [1, 0]"


def test_a_gradient_that_is_none_is_left_open():
    class Twice(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x):
            ctx.set_materialize_grads(False)
            return right_kernels.scale(x, x), right_kernels.scale(x, x)

        @staticmethod
        def backward(ctx, first, second):
            return torch.empty_like(first) if second is None else first + second

    assert "a gradient that is None" in check(Twice.apply, torch.ones(3, requires_grad=True)).open[0].reason


@triton.jit
def _unrolled(x, n: tl.constexpr, is_static: tl.constexpr):
    if is_static:
        for i in tl.static_range(0, n, 4):
            tl.store(x + i, 0.0)
    else:
        for i in range(0, n, 4):
            tl.store(x + i, 0.0)


def test_only_a_true_loop_has_a_counter_that_wraps():
    assert_proved(lambda x: _unrolled[(1,)](x, x.shape[0], True), torch.ones(9))
    (finding,) = check(lambda x: _unrolled[(1,)](x, x.shape[0], False), torch.ones(9)).findings
    assert finding.kind == "overflow"


@triton.jit
def _exchange(out, other):
    tl.atomic_xchg(out + tl.program_id(0), 1)
    tl.atomic_xchg(other, 1)


def test_exchanges_do_not_race_but_have_bounds():
    def exchange(x, more):
        out, shared = (torch.zeros(n, dtype=torch.int32) for n in (x.shape[0], 1))
        _exchange[(x.shape[0] + more,)](out, shared)

    assert_proved(lambda x: exchange(x, 0), torch.ones(3))
    (finding,) = check(lambda x: exchange(x, 1), torch.ones(3)).findings
    assert (finding.kind, finding.is_confirmed) == (OUTSIDE, True)


@triton.jit
def _fill(out, n):
    tl.store(out + tl.program_id(0), 1.0, mask=tl.program_id(0) < n)


def test_a_write_may_go_to_a_copy():
    def fill(x):
        out = torch.empty_like(x)
        _fill[(x.numel(),)](out.reshape(-1), x.numel())
        return out

    (finding,) = check(fill, torch.ones(3, 4)).findings
    assert (finding.kind, finding.arguments) == ("unwritten", {"x": "[2, 2] in the order [1, 0]"})


def test_a_squeeze_is_a_path():
    def fill(x):
        out = torch.empty(x.shape[0])
        _fill[(x.squeeze(0).shape[0],)](out, 2**30)
        return out

    assert check(fill, torch.ones(3, 4)).findings[0].arguments["x"].startswith("[1,")


def test_the_wrapper_sees_a_gpu():
    def fill(x):
        assert x.is_cuda and isinstance(x.shape[0], int)
        count = torch.cuda.get_device_properties(x.device).multi_processor_count
        out = torch.empty(x.shape[0], device="cuda")
        _fill[(count,)](out, x.shape[0])
        return out

    assert [one.arguments for one in check(fill, torch.ones(3)).findings] == [{"x": "[133]"}]


@triton.jit
def _indirect(addresses):
    tl.store(tl.load(addresses).to(tl.pointer_type(tl.float32)), 1.0)


@triton.jit
def _counting(x, out):
    tl.store(out + tl.sum(tl.load(x + tl.arange(0, 2))), 1.0)


@triton.jit
def _rotating(a, b, c):
    for _ in range(3):
        tl.store(a + 1, 1.0)
        a, b, c = b, c, a


def with_a_number(x):
    _fill[(1,)](torch.zeros(1), len(x.numpy()) if x.shape[0] > 5 else 1)


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: _indirect[(1,)](x.new_zeros(1)), "cast from an integer"),
        (lambda x: _counting[(1,)](x.new_zeros(2), torch.zeros(4)), "tt.reduce"),
        (lambda _: _rotating[(1,)](*map(torch.zeros, (2, 2, 2))), "moves to another tensor"),
        (with_a_number, "cannot be traced"),
        (lambda x: [_fill[(1,)](torch.zeros(1), 1) for _ in range(x.shape[0])], "all but 4 of the values"),
        (lambda x: x + 1, "no kernel is launched"),
        (lambda x: x.view(7), "the example raises"),
    ],
)
def test_what_is_not_modelled_is_named(function, reason):
    report = check(function, torch.ones(2, dtype=torch.int64))
    assert not report.is_proved and not report.findings and reason in str(report)


def test_a_check_leaves_nothing_behind():
    cached = functools.cache(lambda n: torch.ones(n))
    report = check(lambda x: right_kernels.scale(x, x + cached(1)), torch.ones(3))
    assert "keeps a tensor" in report.open[0].reason
    assert cached.cache_info().currsize == 0 and not torch.ones(1).is_cuda


def test_the_claims_are_a_problem_file(changed):
    for report, verdicts in (
        (check(right_kernels.flip, torch.ones(3, 4)), {"proved"}),
        (changed(*FAULTS[0][:3]), {"proved", "refuted"}),
    ):
        assert {
            answer["result"] for answer in sizevars.Context().run(report.problems, file="claims")
        } == verdicts


def test_no_mutant_is_falsely_proved():
    tally = kernel_mutants.fuzz(0, 20)
    assert tally["reported"] and tally["proved"] and not tally["falsely proved"]


SCRIPT = """
import torch
from right_kernels import _scale, center

def halve(x, *, block=8):
    out = torch.empty_like(x)
    _scale[(x.shape[0] // block,)](x, x, out, x.shape[0], 8)
    return out

def test_center():
    for rows in (2, 3):
        assert center(torch.ones(rows, 4, device="cuda")).tolist() == [[-3] * 4] * rows

def test_halve():
    assert halve(torch.ones(16)).sum() == 16

if __name__ == "__main__":
    import sys
    for name in sys.argv[1:]:
        print(name)
        globals()[name]()
"""


def run(folder, *arguments, **environment):
    (folder / "test_it.py").write_bytes(b"\xef\xbb\xbf" + SCRIPT.replace("\n", "\r\n").encode())
    command = [sys.executable, "-m", *arguments]
    return subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.parametrize("interprets", ["0", "1"])
def test_the_command_checks_the_wrappers_of_a_script(tmp_path, interprets):
    arguments = "--json", "--problems", "claims.szv", "test_it.py", "test_center", "test_halve"
    done = run(tmp_path, "sizevars.triton", *arguments, TRITON_INTERPRET=interprets)
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(one["function"], one["is_proved"]) for one in reports] == [("center", True), ("halve", False)]
    assert done.returncode == 1 and "[2/2] checking halve" in done.stderr
    assert "\ncovers " in (tmp_path / "claims.szv").read_text()


@pytest.mark.parametrize(("names", "status"), [(["test_center"], 0), ([], 2), (["test_center", "absent"], 2)])
def test_the_exit_status(tmp_path, names, status):
    assert run(tmp_path, "sizevars.triton", "test_it.py", *names).returncode == status


def test_pytest_fails_the_test_of_a_faulty_wrapper(tmp_path):
    done = run(tmp_path, "pytest", "-q", "--check-triton", "test_it.py")
    assert "1 failed, 1 passed" in done.stdout and "unwritten in `_scale`" in done.stdout


def test_the_manual(tmp_path, monkeypatch):
    text = (Path(__file__).parents[2] / "docs/triton.md").read_text()
    (tmp_path / "scale_rows.py").write_text(text.split("```python\n")[1].partition("```")[0])
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    examples = doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, "triton.md", None, 0)
    assert doctest.DocTestRunner().run(examples) == (0, 9)


def written_up_to(count, n):
    out = torch.empty(n)
    _fill[(n,)](out, count)
    return out


@dataclasses.dataclass
class Result:
    out: torch.Tensor


def in_a_dataclass(x):
    return Result(written_up_to(100, x.shape[0]))


def by_type(x):
    return written_up_to(100 if type(x.shape[0]) is int else x.shape[0], x.shape[0])


def by_text(x):
    return written_up_to(x.shape[0] - (len(f"{x.shape[0]}") > 3), x.shape[0])


def by_offset(x):
    return written_up_to(x.shape[0] - x.storage_offset(), x.shape[0])


def resized(x):
    out = torch.zeros(1).resize_(x.shape[0])
    _fill[(x.shape[0],)](out, 100)
    return out


def with_a_fallback(x):
    try:
        return written_up_to(x.shape[0], x.shape[0])
    except RuntimeError:
        return written_up_to(100, x.shape[0])


def covering(configs, given, **_):
    return [config for config in configs if config.kwargs["block"] >= given["n"]][:1]


@triton.autotune(
    [triton.Config({"block": 8}), triton.Config({"block": 64})],
    key=[],
    prune_configs_by={"early_config_prune": covering},
)
@triton.jit
def _at_once(out, n, block: tl.constexpr):
    tl.store(out + tl.arange(0, block), 1.0, mask=tl.arange(0, block) < n)


def pruned_by_an_earlier_call(x):
    assert x.shape[0] <= 64
    _at_once[(1,)](out := torch.empty_like(x), x.shape[0])
    return out


@pytest.mark.parametrize(
    "function",
    [in_a_dataclass, by_type, by_text, by_offset, resized, with_a_fallback, pruned_by_an_earlier_call],
)
def test_a_fault_that_python_hides_is_not_proved(function):
    report = check(function, torch.ones(3))
    expected = {by_text: "values that a number may have", by_offset: "the offset", resized: "`resize_`"}
    expected[with_a_fallback] = "has been written"
    assert not report.is_proved and expected.get(function, "unwritten in") in str(report)


def test_a_message_may_have_a_size():
    def fill(x):
        assert x.shape[0] < 100, f"{x.shape} has {x.shape[0]} elements"
        return written_up_to(100, x.shape[0])

    assert assert_proved(fill, torch.ones(3)).paths == 2


def test_contents_end_with_any_change():
    def shifted(x, places):
        torch._foreach_add_([places], 1)
        return scatter(x, places)

    known = {1: {"least": 0, "most": lambda x, _: x.shape[0] - 1, "distinct": True}}
    assert check(shifted, torch.ones(3), torch.arange(3), contents=known).findings[0].kind == OUTSIDE


@pytest.mark.parametrize("options", [{"contents": {1: {"least": 9, "most": 5}}}, {"most_elements": 2}])
def test_a_proof_is_not_vacuous(options):
    with pytest.raises(sizevars.ArgumentError, match="example"):
        check(scatter, torch.ones(3), torch.arange(3), **options)


@triton.jit
def _locked(total, lock):
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(total, tl.load(total) + 1)
    tl.atomic_xchg(lock, 0)


def by_index(x):
    out = torch.empty_like(x)
    out[torch.arange(x.shape[0])] = x
    return right_kernels.scale(out, out)


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda x: _locked[(x.shape[0],)](torch.zeros(1), torch.zeros(1, dtype=torch.int32)), "a lock"),
        (by_index, "by index"),
    ],
)
def test_what_may_be_right_is_no_finding(function, reason):
    report = check(function, torch.ones(3))
    assert not report.findings and reason in str(report)


def test_each_setting_of_a_module_is_checked():
    class Fill(torch.nn.Module):
        is_short = False

        def forward(self, x):
            return written_up_to(2 if self.is_short else x.shape[0], x.shape[0])

    calls, module = Calls(), Fill()
    with calls.watched():
        for module.is_short in (False, True, False):
            module(torch.ones(3))
    assert [call.checked(None).is_proved for call in calls.take_new()] == [True, False]


def test_an_operand_that_gives_only_its_shape_is_not_read():
    def gradient(x):
        return torch.nn.grad.conv1d_input((1, 1, 4), torch.ones(1, 1, 2), torch.ones(1, 1, 3)), written_up_to(
            1, 1
        )

    assert assert_proved(gradient, torch.ones(3)).kernels == ("_fill",)


def test_each_closure_of_one_factory_is_checked():
    def wrapper_for(most):
        return lambda x: written_up_to(most or x.shape[0], x.shape[0])

    calls = Calls()
    with calls.watched():
        for most in (None, 2):
            wrapper_for(most)(torch.ones(3))
    assert [call.checked(None).is_proved for call in calls.take_new()] == [True, False]


@torch.library.custom_op("sizevars_test::filled", mutates_args=())
def filled(x: torch.Tensor, missing: int) -> torch.Tensor:
    out = torch.empty(x.shape, device=x.device)
    _fill[(x.shape[0],)](out, x.shape[0] - missing)
    return out


filled.register_fake(lambda x, _: torch.empty(x.shape, device=x.device))
filled.register_autograd(lambda _, gradient: (filled(gradient, 0), None))
LIBRARY = torch.library.Library("sizevars_test", "FRAGMENT")
LIBRARY.define("closed(Tensor x) -> Tensor")
LIBRARY.impl("closed", lambda x: torch.empty(x.shape, device=x.device), "Meta")


def test_a_custom_operator_is_traced_or_named():
    assert_proved(lambda x: filled(x, 0), torch.ones(3, requires_grad=True))
    (finding,) = check(lambda x: filled(x, 1), torch.ones(3)).findings
    assert (finding.kind, finding.is_confirmed) == ("unwritten", True)
    report = check(lambda x: torch.ops.sizevars_test.closed(filled(x, 0)), torch.ones(3))
    assert "`sizevars_test::closed`" in report.open[0].reason


def test_a_wrapper_may_run_its_own_backward_pass():
    def gradient(x):
        return torch.autograd.grad(Square.apply(x).sum(), x)

    assert [one.kind for one in check(gradient, torch.ones(16, requires_grad=True)).findings] == ["unwritten"]


@pytest.mark.parametrize(
    ("row", "kinds"),
    [
        ("tl.minimum(i + 1, rows - 1)", ["overflow"]),
        ("(i + tl.zeros([], tl.int32))", ["overflow"]),
        ("(i + tl.zeros([1], tl.int32))", ["overflow"]),
        ("(tl.minimum(i - 1, rows - 1) % rows).to(tl.int64)", [OUTSIDE]),
        ("((i - 1) % rows)", []),
        ("min(i + 1, rows - 1)", []),
        ("(i - 1 if i > 0 else 0)", []),
        ("(i > 0) * i", []),
    ],
)
def test_a_constant_wraps_only_once_it_is_a_tensor(tmp_path, row, kinds):
    source = f"""import triton, triton.language as tl
@triton.jit
def kernel(x, rows: tl.constexpr, columns: tl.constexpr):
    for i in tl.static_range(rows):
        tl.atomic_add(x + {row} * columns, 1.0)
def wrapper(x):
    assert x.shape[0] <= 8 and x.shape[1] > 0
    kernel[(1,)](x, *x.shape)
"""
    report = check(kernel_mutants.loaded(source, tmp_path / "unrolled.py").wrapper, torch.ones(3, 8))
    assert ([one.kind for one in report.findings], report.open) == (kinds, ())


def test_an_unsigned_value_may_pass_31_bits(changed):
    old = "tl.int64) * block + tl.arange(0, block)\n    tl.store(out + i, tl.load(x + i, mask"
    report = changed("scale", old, old.replace("int64", "uint32"), most_elements=2**32 - 100)
    assert not report.findings and "unsigned" in report.open[0].reason


def test_a_view_of_one_row_is_contiguous_with_its_own_strides():
    def fill(x):
        left = x.contiguous().chunk(2, -1)[0].contiguous()
        count = left.shape[0] * left.stride(0)
        _fill[(count,)](torch.zeros(left.shape), count)

    finding = check(fill, torch.ones(3, 4)).findings[0]
    assert (finding.kind, finding.arguments, finding.is_confirmed) == (OUTSIDE, {"x": "[1, 2]"}, True)


def test_a_view_outside_its_storage_is_refused():
    assert_proved(lambda x: _fill[(4,)](x.as_strided([4], [1]), 4), torch.ones(5))
    (finding,) = check(lambda x: _fill[(4,)](x.as_strided([4], [2]), 4), torch.ones(9)).findings
    assert finding.arguments == {"x": "[7]"}


def test_a_computed_size_of_1_is_broadcast():
    assert_proved(
        lambda x, y: right_kernels.scale(*[torch.ones(x.shape[0] - 1) * y] * 2), torch.ones(4), torch.ones(3)
    )


def test_sizes_that_are_tied_twice_keep_one_free_size_to_make_small():
    context = sizevars.Context()
    k, q, v = (context.size(f"{name}_size0") for name in "kqv")
    names = one_name_for_equal_sizes([q == k, v == q, v == k])
    assert {str(old): str(new) for old, new in names.items()} == {"q_size0": "k_size0", "v_size0": "k_size0"}


def test_the_length_of_a_tensor_stays_a_size(changed):
    assert changed("total", "(x, partial, x.shape[0])", "(x, partial, len(x))").is_proved
