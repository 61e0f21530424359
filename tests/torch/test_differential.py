"""A quick run of the fuzzer, and programs that are easy to get wrong. Each needs a new process."""

import subprocess
import sys

import pytest

KNOWN = """
from differential import trials
from differential.programs import Program
trials.prepare()
gather = ("x = x[torch.arange(u) % x.shape[0]]",)
hashing = "i = torch.arange(x.shape[0]); s = i * i % 1009; x = x + s * s % 1009"
count = "n = x.shape[0]; i = torch.arange(n)"
transposes = tuple(f"x = x.view(-1, {c}).t().flatten()" for c in (3, 7, 12, 5))
for program in [
    Program("static", "triton", (((320, 384), (0, 0)),), ("x = x.t().reshape(-1, 6).t().reshape(-1)",)),
    Program("static", "cpp", (((420 * 2**14,), (0, 0)),), transposes),
    Program("dynamic", "triton", (((840,), (0, 0)), ((420 * 2**14,), (0, 0))), transposes),
    Program("static", "cpp", (((100_000,), (0, 0)),), (hashing,)),
    Program("dynamic", "cpp", (((4, 16), (10, 2)),), (*gather, "x = x.reshape(-1, 8)"), checks=("u >= 0",)),
    Program(
        "backward", "cpp", (((0,), (2, 1)),), ("x = x[:u].unflatten(0, (-1, 4)).t()",),
        checks=("u >= 0",), recomputes=True,
    ),
    Program(
        "export", "cpp", (((3, 3), (0, 1)),), (*gather, "x = x[2:3:2].unflatten(1, (x.shape[1] // 3, 3))"),
        checks=("u >= 0",), dims=((0, 0, None),),
    ),
    Program(
        "backward", "cpp", (((4, 4, 2), (10, 2)),),
        ("x = x[:, :, torch.arange(u + v) // 2 % x.shape[2]].reshape(-1, 6).t().flatten()",),
        checks=("u >= 0", "v >= 0"),
    ),
    Program(
        "dynamic", "triton", (((6, 3, 4), (0, 0)),),
        (count, "x = x[(i.fmod(4) * 1520790931 + 57) % 4 * 1284281336 % n]", "x = x.roll(2, 0)[-1]"),
    ),
    Program(
        "dynamic", "triton", (((96,), (0, 0)),),
        (
            "x = x.unflatten(0, (x.shape[0] // 8, 8)).unflatten(0, (-1, 3)).transpose(0, 1)[:, :, :3:3]",
            "x = x.reshape(-1, 3).t().flatten()",
            f"{count}; x = x.index_select(0, torch.fmod(i, 8000) % 2147483647 * 3 % n)",
        ),
    ),
    Program(
        "backward", "cpp", (((4,), (6, 2)),),
        (*gather, "x = x[-1:]", "x = x.new_zeros(3, torch.sym_int(x.shape[-1] / 3)) + x.sum()"),
        checks=("u >= 0",),
    ),
    Program(
        "static", "triton", (((1,), (1, 0)), ((1,), (3, 0))),
        ("x = x[:u] * 2; w = k.max().item(); torch._check(u <= w); torch._check(w <= 1)",),
        checks=("u >= 0",),
    ),
    Program(
        "backward", "triton", (((5, 4), (7, 2)),),
        (
            "x = x[torch.arange(u + v) // 2 % x.shape[0]].reshape(-1, 2).t()",
            "x = (x.new_zeros(3, torch.sym_int(x.shape[-1] / 4)) + x.sum()).reshape(-1, 12)",
        ),
        checks=("u >= 0",), recomputes=True,
    ),
    Program(
        "dynamic", "cpp", (((5, 3), (7, 2)), ((5, 4), (2, 2))),
        ("x = x[:, :u].expand(3, -1, -1).repeat_interleave(2, 1)", "x = x.reshape(6, -1).t().flatten()"),
        checks=("u >= 0",),
    ),
    Program(
        "backward", "triton", (((3,), (98, 2)),),
        ("x = x[:u][-3:-1:2]", "x = x.argmax(0, keepdim=True) + x"), checks=("u >= 0",),
    ),
    Program("export", "cpp", (((4, 3), (0, 0)),), ("x = x.unfold(0, 4, 2)",), dims=((0, 0, 4096),)),
    Program("subprocess", "cpp", (((12, 5), (0, 0)),), ("x = x.t().flatten()",)),
    Program("subprocess", "cpp", (((12, 5), (2, 0)),), ("x = x + u",), checks=("u >= 0",)),
    Program(
        "cache", "cpp", (((5,), (7, 1)),), gather, recomputes=True,
        checks=("u >= 0", "u <= x.shape[0] + 2"), earlier_checks=("u >= 0", "u <= x.shape[0] - 1"),
    ),
]:
    outcome = trials.outcome_of(program, True)
    assert all(outcome[i] == "right" for i in range(len(program.inputs))), (program, outcome)
    assert not outcome.get("idle adapter") and (
        (program.checks and program.mode != "static") or not outcome.get("wide kernels")
    )
"""


# With no mask the kernel is right at the example's 64 elements.
LOST_MASK = """
from unittest import mock
from differential import trials
from differential.programs import Program
from torch._inductor.codegen.triton import TritonKernel
trials.prepare()
program = Program("dynamic", "triton", (((8, 8), (0, 0)),), ("x = x.t().flatten() + 1",))
assert trials.outcome_of(program, True)["checked"].startswith("proved")
with mock.patch.object(TritonKernel, "_has_constant_mask", lambda *_: True):
    outcome = trials.outcome_of(program, True)
assert outcome[0] == "right" and outcome["faults at other sizes"], outcome
"""


@pytest.mark.parametrize(
    "arguments",
    [["-c", KNOWN], ["-c", LOST_MASK], ["-m", "differential", "--count=30"]],
    ids=["known", "mask", "drawn"],
)
def test_the_adapter_does_no_worse(arguments):
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
