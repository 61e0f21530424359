"""The kernels that the adapter plans: split loops, reciprocals, and the variants of a Triton kernel."""

import contextlib
import re
from unittest import mock

import interpreted_triton
import pytest
import torch
import torch.nn.functional as F
from index_programs import (
    PROGRAMS,
    circular_pad,
    grouped_scale,
    relative_shift,
    tokens_to_image,
    with_gradients,
)
from models import use_vector_kernels
from torch._inductor import config, cpp_builder
from torch._inductor.codecache import PyCodeCache
from torch._inductor.graph import GraphLowering
from torch._inductor.utils import run_and_get_code
from torch.utils.checkpoint import checkpoint

pytestmark = pytest.mark.usefixtures("adapter")


@pytest.fixture(autouse=True)
def fresh_kernels():
    PyCodeCache.cache_clear()
    with config.patch({"fx_graph_cache": False, "compile_threads": 1, "cpp.simdlen": None}):
        use_vector_kernels(True)
        yield


def code_for(function, *calls, wrap=lambda function: function):
    """The one graph must be right at each call's shapes."""
    compiled, sources = wrap(torch.compile(function, dynamic=True, fullgraph=True)), []
    for shapes in calls:
        inputs = [torch.randn(shape) for shape in shapes]
        with torch.compiler.set_stance("fail_on_recompile" if sources else "default"):
            actual, sources = (compiled(*inputs), sources) if sources else run_and_get_code(compiled, *inputs)
        torch.testing.assert_close(actual, wrap(function)(*inputs), atol=1e-4, rtol=1e-4)
    return "".join(sources)


def loops_of(code):
    """What follows the head of a C++ kernel."""
    return code[code.index("for(") : code.index("async_compile.wait")]


def test_a_loop_splits_at_a_symbolic_divisor():
    loops = loops_of(code_for(grouped_scale, *PROGRAMS[grouped_scale]))
    assert "x2" in loops and not re.search("div_floor|sv_by_reciprocal| % ", loops)


def test_a_division_that_stays_has_no_branch():
    loops = loops_of(code_for(relative_shift, *PROGRAMS[relative_shift]))
    assert "sv_by_reciprocal" in loops and not re.search("div_floor| % ", loops)


def test_digits_join_at_the_steps_that_a_mask_lets_through():
    assert ") >= 0 ? ({" in code_for(relative_shift, *PROGRAMS[relative_shift], wrap=with_gradients)


@pytest.mark.parametrize("threads", [1, 2])
def test_whole_vectors_have_a_loop_of_their_own(threads):
    def rows(x):
        return x.softmax(-1) + x.sum(0), x.t().contiguous() * 2, x * 3

    with config.patch({"cpp.threads": threads}):
        assert "for(; " in code_for(rows, [(333, 420)], [(9, 16)], [(2, 3)], [(17, 41)])


def test_the_masks_of_a_pad_have_32_bits():
    code = code_for(circular_pad, *PROGRAMS[circular_pad], wrap=with_gradients)
    assert "VecMask<int32_t" in code and "VecMask<int64_t" not in code


@pytest.mark.parametrize("start", [0, 2**31 - 5, 2**63 - 5])
def test_a_mask_is_right_far_from_its_bound_and_where_its_lanes_wrap(start):
    def compared(x, bounds, start):
        steps = torch.arange(x.shape[1])
        return [
            x * test
            for i in (steps, -3 * steps, steps + start)
            for test in (i < bounds, bounds <= i, i == bounds)
        ]

    ends = [-(2**63), -(2**32), -(2**30) - 1, -9, 0, 11, 2**30 + 1, 2**31, 2**32 + 3, 2**63 - 1]
    inputs = torch.randn(len(ends), 32), torch.tensor(ends)[:, None], start
    actual, (code,) = run_and_get_code(torch.compile(compared, dynamic=True), *inputs)
    torch.testing.assert_close(actual, compared(*inputs))
    assert "std::clamp<int64_t>" in code


def test_each_thread_has_its_own_sizes():
    with config.patch({"cpp.threads": 2}):
        assert re.search(
            r"omp parallel.* firstprivate\(ks0, .*head0", code_for(circular_pad, *PROGRAMS[circular_pad])
        )


def test_a_small_launch_starts_no_threads():
    def rows(x):
        return x.amax(), x.softmax(-1), x[:, : x.shape[1] // 2] * 2

    with config.patch({"cpp.threads": 2}):
        assert re.search(r"omp parallel.* if\(.*ks0\*ks1.* >= \d+\)", code_for(rows, [(333, 420)], [(3, 5)]))


def test_short_loops_are_aligned_and_unrolled():
    flags = cpp_builder.CppTorchOptions().get_cflags()
    assert {"falign-loops=32", "falign-jumps=32", "funroll-loops"} <= set(flags)


def test_a_tile_with_rows_of_a_few_elements_is_scalar():
    def pixels(x):
        return x.view(len(x), 3, -1).transpose(1, 2).contiguous()

    def long_rows(x):
        return x.view(len(x), 16, -1).transpose(1, 2).contiguous()

    assert "transpose_mxn" not in code_for(pixels, [(5, 999)], [(2, 6)])
    assert "transpose_mxn" in code_for(long_rows, [(5, 1600)], [(2, 48)])


def test_a_reduction_and_its_neighbours_split_together():
    def normalised(x, skip):
        y = x.transpose(1, 2).reshape(skip.shape) + skip
        return y.softmax(-1), y.argmax(-1), y.var(-1)

    code_for(normalised, [(3, 5, 11, 24), (3, 11, 120)], [(2, 7, 4, 3), (2, 4, 21)])
    code_for(tokens_to_image, *PROGRAMS[tokens_to_image], wrap=with_gradients)


@pytest.mark.parametrize(
    "position",
    [
        lambda x: x.transpose(0, 2).reshape(-1).argmin(),
        lambda x: x.transpose(1, 2).flatten(1).max(1)[1],
        lambda x: x.transpose(1, 2).flatten(1).argmax(1),
    ],
)
def test_a_position_counts_along_the_whole_reduced_loop(position):
    code_for(position, [(3, 20, 33)], [(17, 9, 12)])


def test_a_dividend_may_be_negative():
    def buckets(x, y):
        offset = torch.arange(x.shape[0]) - 2 * y.shape[0]
        return x + offset // y.shape[0] + 100 * (offset % y.shape[0]) + 1e4 * offset.fmod(y.shape[0])

    calls = [(50,), (7,)], [(9,), (16,)], [(64,), (2,)]
    code_for(buckets, *calls)
    torch.compiler.reset()
    with interpreted_triton.triton_kernels():
        code_for(buckets, *calls)


def test_a_division_of_values_by_zero_raises():
    def buckets(x, y):
        return x + torch.arange(x.shape[0]) // (y.shape[0] // 4)

    compiled = torch.compile(buckets, dynamic=True, fullgraph=True)
    assert compiled(torch.zeros(6), torch.zeros(9)).tolist() == [0, 0, 1, 1, 2, 2]
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        compiled(torch.zeros(6), torch.zeros(3))


def test_a_size_does_not_pass_on_the_layout_of_a_convolution():
    def apart(x, y):
        image = F.conv2d(x.view(1, 4, -1, y.shape[0]), torch.ones(4, 4, 1, 1))
        return image, y.view(y.shape[0], 2, 2, 2).cos()

    preferring = []
    find = GraphLowering.find_nodes_prefer_channels_last

    def noting(lowering):
        preferring.extend(nodes := find(lowering))
        return nodes

    with (
        mock.patch.object(GraphLowering, "find_nodes_prefer_channels_last", noting),
        config.patch(force_layout_optimization=True),
    ):
        torch.compile(apart, dynamic=True)(torch.randn(4, 3, 5), torch.randn(5, 8))
    views = [node for node in preferring if "view" in node.name]
    assert [node.meta["val"].shape[1] for node in views] == [4]


def test_an_exported_kernel_survives_a_divisor_of_zero():
    class Merge(torch.nn.Module):
        def forward(self, x):
            return x.transpose(1, 2).reshape(x.shape) + 1

    dims = [torch.export.Dim.AUTO] * 3
    exported = torch.export.export(Merge(), (torch.randn(3, 5, 7),), dynamic_shapes=[dims])
    options = {"aot_inductor.compile_wrapper_opt_level": "O0"}
    loaded = torch._inductor.aoti_load_package(
        torch._inductor.aoti_compile_and_package(exported, inductor_configs=options)
    )
    for x in map(torch.randn, [(2, 9, 4), (2, 0, 4), (2, 3, 0)]):
        torch.testing.assert_close(loaded(x), Merge()(x))


@pytest.mark.parametrize("mode", ["nearest", "nearest-exact"])
def test_the_scale_of_upsampling_is_a_constant(mode):
    def doubled(x):
        return F.interpolate(x, (2 * x.shape[2], 3 * x.shape[3]), mode=mode) + 1

    def bounded(x):
        torch._check(x.shape[2] <= 4096)
        return F.interpolate(x, scale_factor=4.0, mode=mode) + 1

    assert "double" not in loops_of(code_for(doubled, [(2, 3, 5, 7)], [(3, 2, 41, 19)]))
    assert "convert<float>" not in loops_of(code_for(bounded, [(2, 3, 17)], [(3, 2, 4096)]))


@pytest.mark.parametrize("name", ["interleaved_rotation", "grouped_scale", "tiled_bias", "tokens_to_image"])
def test_every_variant_of_a_triton_kernel_is_right(name):
    program = next(program for program in PROGRAMS if program.__name__ == name)
    compiled, eager = with_gradients(torch.compile(program, dynamic=True)), with_gradients(program)
    with interpreted_triton.triton_kernels():
        for shapes in PROGRAMS[program]:
            inputs = [torch.randn(shape) for shape in shapes]
            torch.testing.assert_close(compiled(*inputs), eager(*inputs), atol=1e-4, rtol=1e-4)
            assert interpreted_triton.launchers()
            for steps in (1, 2):
                with interpreted_triton.slower_variants(steps):
                    torch.testing.assert_close(compiled(*inputs), eager(*inputs), atol=1e-4, rtol=1e-4)


def test_an_empty_tensor_is_not_read_at_a_constant_index():
    def last(x, counts):
        length, _ = counts.tolist()
        torch._check(length >= 0)
        return checkpoint(lambda x: (x[:length][-1:] + 1).square(), x, use_reentrant=False)

    compiled, x = torch.compile(last, dynamic=True), torch.ones(1, requires_grad=True)
    with interpreted_triton.triton_kernels(), torch._dynamo.config.patch(capture_scalar_outputs=True):
        for length, gradient in [(0, 0), (3, 4)]:
            assert torch.autograd.grad(compiled(x, torch.tensor([length, 4])).sum(), x)[0] == gradient


def test_a_variant_is_compiled_when_its_test_first_passes():
    def rows(x):
        return x[:, : x.shape[1] // 2] + 1

    compiled = torch.compile(rows, dynamic=True)
    with interpreted_triton.triton_kernels():
        for shape, variants in [((3, 16), {0}), ((5, 24), {0}), ((3, 14), {0, 1})]:
            torch.testing.assert_close(compiled(x := torch.randn(shape)), rows(x))
            (launcher,) = interpreted_triton.launchers()
            assert launcher.kernels.keys() == variants


def test_a_stride_past_32_bits_takes_the_wide_variant(tmp_path):
    """The file has holes, so only the rows that are read take memory."""
    (tmp_path / "rows").touch()
    storage = torch.from_file(str(tmp_path / "rows"), shared=True, size=2**32 + 64, dtype=torch.int8)
    compiled = torch.compile(lambda x: x + 1, dynamic=True)
    with interpreted_triton.triton_kernels():
        for stride, variants in [(2**31, {2}), (2**30 - 4, {2}), (2**30 - 8, {0, 2})]:
            x = storage.as_strided((3, 16 if stride != 2**30 - 8 else 8), (stride, 1))
            x.copy_(torch.arange(x.numel()).view(x.shape))
            assert torch.equal(compiled(x), x + 1)
            assert interpreted_triton.launchers()[0].kernels.keys() == variants


def hashed_rows(x):
    return x[(torch.arange(x.shape[0]) * 65537 + 95) % 5] + 1


def hashed_values(x):
    return (torch.arange(len(x)) * 65537 - 95) % 5 + x[:, 0]


def hashed_mask(x):
    i = torch.arange(len(x))
    return torch.where(i * i // 7 > 2**28, x[:, 0], 0)


def wrapping_bytes(x):
    return x[:, 0] + (torch.arange(len(x)).to(torch.int8) * 3).long() // 5


def wrapping_words(x):
    return x[:, 0] + torch.arange(len(x), dtype=torch.int32) * 65537 // 2**20


def wrapping_sources(x):
    n = x.shape[0]
    return torch.arange(n, dtype=torch.int16).long() + 1, torch.full((n,), n, dtype=torch.int32) * 50000 // 3


def wrapping_longs(x):
    i = torch.arange(n := x.shape[0])
    return i * i * i * i % 97, i * n * n * n % 13


def conversions(x):
    i = torch.arange(x.shape[0])
    return (i * 2).bool().long() + i, (i * 1001).float().long() % 7


@pytest.mark.parametrize("kernels", [contextlib.nullcontext, interpreted_triton.triton_kernels])
@pytest.mark.parametrize(
    "program",
    [
        hashed_rows,
        hashed_values,
        hashed_mask,
        wrapping_bytes,
        wrapping_words,
        wrapping_sources,
        wrapping_longs,
        conversions,
    ],
)
def test_the_arithmetic_of_a_tensor_keeps_its_width_past_the_example(program, kernels):
    with kernels():
        code_for(program, [(20, 3)], [(70001, 3)])


def test_a_kernel_that_may_need_64_bits_has_32_where_they_do():
    compiled = torch.compile(hashed_rows, dynamic=True)
    with interpreted_triton.triton_kernels():
        for rows, is_wide in [(20, False), (50000, True), (30000, False)]:
            compiled(torch.ones(rows, 3))
            assert interpreted_triton.Kernel.launched[-1].is_wide == is_wide


def test_the_loop_of_a_whole_reduction_does_not_step_past_32_bits():
    with interpreted_triton.triton_kernels():
        code_for(lambda x: x.argmax(), [(50,)], [(3000,)])
    assert interpreted_triton.Kernel.launched[-1].types["r0_numel"] == "i64"


def test_an_exported_triton_kernel_picks_its_variant_at_the_launch():
    class Rows(torch.nn.Module):
        def forward(self, x):
            return F.pad(hashed_rows(x.transpose(0, 1).flatten(0, 1)), (0, 0, 0, -x.shape[0] % 4))

    exported = torch.export.export(
        Rows(), (torch.randn(3, 5, 8),), dynamic_shapes=[[torch.export.Dim.AUTO] * 3]
    )
    options = {"aot_inductor.compile_wrapper_opt_level": "O0"}
    with interpreted_triton.triton_kernels():
        package = torch._inductor.aoti_compile_and_package(exported, inductor_configs=options)
        loaded = torch._inductor.aoti_load_package(package)
        for shape, ending in [((7, 2, 12), "variant0"), ((4, 9, 3), "variant1"), ((300, 200, 4), "_0")]:
            torch.testing.assert_close(loaded(x := torch.randn(shape)), Rows()(x))
            assert interpreted_triton.Kernel.launched[-1].name.endswith(ending)
        assert loaded(torch.ones(2, 3, 0)).shape == (8, 0)
