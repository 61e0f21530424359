"""Export and AOTInductor, whose programs run without Dynamo's guards."""

import math

import pytest
import torch
import torch.nn.functional as F
from torch.export import Dim
from torch.export.dynamic_shapes import refine_dynamic_shapes_from_suggested_fixes

pytestmark = pytest.mark.usefixtures("adapter")


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


def export(function, example, dims=None, strict=False):
    return torch.export.export(
        Module(function), (example,), dynamic_shapes=dims and {"x": dims}, strict=strict
    )


def test_an_exported_program_is_right_at_size_one():
    def function(x):
        return x.flatten().roll(1)[-2:] + 0.5

    program = export(function, torch.randn(5, 2), {0: Dim("b", min=1, max=64)})
    options = {"aot_inductor.compile_wrapper_opt_level": "O0"}
    package = torch._inductor.aoti_compile_and_package(program, inductor_configs=options)
    x = torch.arange(34.0)[32:].view(1, 2)
    assert torch._inductor.aoti_load_package(package)(x).tolist() == [33.5, 32.5]


def test_aotinductor_is_right_beyond_a_range_that_it_does_not_check():
    program = export(lambda x: x[torch.arange(x.shape[0]) % 16] + 1, torch.ones(8), {0: Dim("n", max=16)})
    options = {"aot_inductor.compile_wrapper_opt_level": "O0"}
    package = torch._inductor.aoti_compile_and_package(program, inductor_configs=options)
    assert torch._inductor.aoti_load_package(package)(torch.arange(20.0))[-5:].tolist() == [16, 1, 2, 3, 4]


def test_a_check_still_refuses_a_divisor_of_zero():
    def function(x):
        a, b = x.tolist()
        for condition in (a >= 0, b >= 0, a % b < b):
            torch._check(condition)
        return x + a

    program = export(function, torch.tensor([9, 4])).module()
    assert program(torch.tensor([9, 2])).tolist() == [18, 11]
    with pytest.raises((RuntimeError, ZeroDivisionError)):
        program(torch.tensor([9, 0]))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: F.interpolate(x, scale_factor=1.5),
        lambda x: F.interpolate(x, scale_factor=1.3),
        lambda x: x.new_zeros(3, math.ceil(x.shape[2] / 4)) + 1,
        lambda x: x.new_zeros(3, torch.sym_int(x.shape[2] / 2)) + 1,
    ],
)
def test_sizes_from_floats_need_no_guard(function):
    program = export(function, torch.randn(2, 3, 32), {2: Dim("n", min=16, max=1024)}).module()
    x = torch.randn(2, 3, 77)
    assert torch.equal(program(x), function(x))


N, M = Dim("n", max=512), Dim("m")


@pytest.mark.parametrize(
    ("function", "shape", "dims", "fixes"),
    [
        (lambda x: x.view(-1, 4, 8).sum(1), (32, 8), {0: N}, ["_n = Dim('_n', min=1, max=128)", "n = 4*_n"]),
        (lambda x: x * (2 if x.shape[0] % 3 else 1), (3,), {0: M}, ["_m = Dim('_m')", "m = 3*_m"]),
        (
            lambda x: x * (2 if x.shape[0] % 3 == 2 else 1),
            (2,),
            {0: M},
            ["_m = Dim('_m', min=1)", "m = 3*_m - 1"],
        ),
        (lambda x: x[5:] + 1, (32, 8), {0: M}, ["m = Dim('m', min=7)"]),
        (lambda x: x * (2 if x.shape[0] // 3 else 1), (2, 8), {0: Dim("k", min=2)}, ["k = 2"]),
        (lambda x: x + x.t(), (32, 32), {0: M, 1: N}, ["m = n"]),
        (lambda x: x + torch.ones(32, 1), (32, 32), {0: M, 1: N}, ["m = 32"]),
        (lambda x: x.new_zeros(2, math.ceil(x.shape[0] * 0.25)), (25,), {0: M}, ["m = Dim('m', min=5)"]),
        (
            lambda x: x.view(4, -1, x.shape[1]),
            (32, 33),
            {0: M, 1: M + 1},
            ["_m = Dim('_m', min=1)", "m = 4*_m", "m + 1 = 4*_m + 1"],
        ),
    ],
)
def test_suggested_fixes_work_the_first_time(function, shape, dims, fixes):
    x = torch.randn(shape)
    with pytest.raises(torch._dynamo.exc.UserError) as refusal:
        export(function, x, dims)
    advice = str(refusal.value).split("The error above")[0]
    assert advice.split("Suggested fixes:")[1].strip().split("\n  ") == fixes
    fixed = refine_dynamic_shapes_from_suggested_fixes(advice, {"x": dims})["x"]
    assert torch.equal(export(function, x, fixed).module()(x), function(x))


def test_what_no_dim_can_say_is_spelt_out():
    with pytest.raises(torch._dynamo.exc.UserError, match="needs `m % 3 != 0`"):
        export(lambda x: x * (2 if x.shape[0] % 3 else 1), torch.randn(32), {0: M})


def test_an_automatic_range_is_as_tight_as_without_the_adapter():
    def function(x):
        torch._check(x.shape[0] // 4 > 1)
        return x * (2 if x.shape[0] >= 8 else 1)

    (known,) = export(function, torch.randn(32), {0: Dim.AUTO}).range_constraints.values()
    assert known.lower == 8
