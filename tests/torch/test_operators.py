"""The shape functions of docs/examples/operators, against the real operators."""

import os
import random
import shlex
import subprocess
from pathlib import Path

import prologues
import pytest
import torch
from libtorch import FLAGS

HERE = Path(__file__).parent
PROBLEMS = {path.stem: path.read_text() for path in sorted(HERE.glob("../../docs/examples/operators/*.szv"))}
PROBLEMS["clamp"] = (
    "op clamp.Tensor(Tensor self, Tensor? min=None, Tensor? max=None) -> Tensor\noutput broadcast()"
)


def test_cpp_and_lazy(tmp_path):
    code = [
        prologues.generate(text, *options)
        for name, text in PROBLEMS.items()
        for options in (["cpp", "--name", f"{name}_shape"], ["lazy"])
    ]
    (tmp_path / "shape_functions.h").write_text("".join(code))
    compiler = [*shlex.split(os.environ["CXX"]), "-Wall", "-Wextra", "-Werror", "-I", tmp_path]
    subprocess.run([*compiler, HERE / "operators.cpp", *FLAGS, "-o", tmp_path / "operators"], check=True)
    lines = subprocess.check_output([tmp_path / "operators"], text=True).splitlines()
    assert [line for line in lines if not line.startswith("tried")][:10] == []
    assert len(lines) == len(PROBLEMS)
    assert all(int(count) >= 50 for line in lines for count in line.split()[2:]), lines


def tensor(rng, *choices):
    return torch.zeros([rng.choice(sizes) for sizes in choices][rng.random() < 0.2 :])


SMALL, SIDE = [2, 2, 2, 1, 3], range(1, 8)
ARGUMENTS = {
    "addmm": lambda rng: [tensor(rng, SMALL, SMALL) for _ in range(3)],
    "bmm": lambda rng: [tensor(rng, SMALL, SMALL, SMALL) for _ in range(2)],
    "conv2d": lambda rng: [
        tensor(rng, SMALL, SMALL, SIDE, SIDE),
        tensor(rng, *[SMALL] * 4),
        None,
        [rng.choice(SMALL)],
    ],
    "max_pool2d": lambda rng: [tensor(rng, SMALL, SMALL, SIDE, SIDE), [rng.choice(SMALL), 3]],
    "pixel_shuffle": lambda rng: [tensor(rng, SMALL, SIDE, SMALL, SMALL), rng.choice(SMALL)],
    "view_copy": lambda rng: [torch.zeros(2, 1, rng.choice(SIDE)), [-1, rng.choice(SIDE)]],
    "add_out": lambda rng: [tensor(rng, SMALL, SMALL) for _ in range(2)],
}
REAL_NAMES = {"max_pool2d": "max_pool2d_with_indices", "add_out": "add"}


@pytest.mark.parametrize("name", ARGUMENTS)
def test_python(name):
    rng, outcomes = random.Random(0), set()
    prologue = prologues.load(prologues.generate(PROBLEMS[name], "python"))
    for _ in range(300):
        arguments, keywords = ARGUMENTS[name](rng), {"out": torch.empty(0)} if name == "add_out" else {}
        try:
            shapes = prologue(*arguments, **keywords)
        except ValueError:
            shapes = None
        try:
            results = getattr(torch.ops.aten, REAL_NAMES.get(name, name))(*arguments, **keywords)
            expected = tuple(
                result.shape for result in (results if isinstance(results, tuple) else [results])
            )
        except RuntimeError:
            expected = None
        assert shapes == expected, arguments
        outcomes.add(shapes is None)
    assert outcomes == {True, False}
