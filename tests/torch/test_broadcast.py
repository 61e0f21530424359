"""The strides of random elementwise results, held against eager PyTorch wherever their guards allow."""

import itertools
import random
from collections import Counter

import pytest
import torch
from prologues import MULTIPLIER
from test_views import answers_to, guards_hold, listed, numbered, value

CASES = 400 * MULTIPLIER
POINTS = [{"n": n, "m": m} for n, m in itertools.product([1, 2, 3, 5], repeat=2)]
SIZES = ["n", "m", "n", "m", "2*n", "1", "1", "2", "3"]
STRIDES = ["0", "1", "1", "2", "3", "7", "n", "m", "n*m", "40"]
OPERATIONS = {1: torch.neg, 2: torch.add, 3: torch.addcmul}


class Program:
    """Statements, each with the function that gives its tensor at a point."""

    def __init__(self):
        self.lines, self.makers = [], {}

    def add(self, statement, maker):
        name = f"t{len(self.lines)}"
        self.lines.append(statement.format(name))
        self.makers[name] = maker
        return name

    def input(self, sizes, strides=None):
        given = f" strides {listed(strides)}" if strides else ""
        return self.add(
            f"input {{}} {listed(sizes)}{given}",
            lambda at: numbered(value(listed(sizes), at), value(listed(strides), at) if strides else None),
        )

    def view(self, name, tensor, arguments):
        return self.add(
            f"tensor {{}} = {name}({tensor}, {arguments})",
            lambda at: getattr(torch.ops.aten, name)(self.makers[tensor](at), *value(f"[{arguments}]", at)),
        )

    def broadcast(self, operands):
        return self.add(
            f"tensor {{}} = broadcast({', '.join(operands)})",
            lambda at: OPERATIONS[len(operands)](*(self.makers[name](at) for name in operands)),
        )


def random_tensor(rng, program, sizes, depth):
    """A tensor of these sizes, made in one of the ways that give a layout."""
    rank = len(sizes)
    way = rng.choice(["permute"] * 4 + ["expand", "slice", "unsqueeze", "reshape", "broadcast", "input"])
    if depth == 0 or rank == 0 or way == "input":
        return program.input(sizes, rng.choices(STRIDES, k=rank) if rng.random() < 0.2 else None)
    dim = rng.randrange(rank)

    def source(other_sizes):
        return random_tensor(rng, program, other_sizes, depth - 1)

    if way == "broadcast":
        return random_result(rng, program, sizes, depth - 1)
    if way == "expand":
        return program.view(way, source(stretched(rng, sizes)), listed(sizes))
    if way == "slice":
        longer = [*sizes[:dim], f"2*{sizes[dim]}", *sizes[dim + 1 :]]
        return program.view(way, source(longer), f"{dim}, 0, {longer[dim]}, 2")
    if way == "unsqueeze" and sizes[dim] == "1":
        return program.view(way, source(sizes[:dim] + sizes[dim + 1 :]), dim)
    if way == "reshape":
        merged = [*sizes[:dim], "*".join(sizes[dim : dim + 2]), *sizes[dim + 2 :]]
        return program.view(way, source(merged), listed(sizes))
    order = rng.sample(range(rank), rank)
    return program.view("permute", source([sizes[order.index(k)] for k in range(rank)]), listed(order))


def stretched(rng, sizes):
    kept = sizes[rng.choice([0, 0, rng.randint(0, len(sizes))]) :]
    return [rng.choice([size, size, "1"]) for size in kept]


def random_result(rng, program, sizes, depth):
    others = rng.choice([0, 1, 1, 1, 2])
    shapes = [sizes] + [rng.choice([sizes, stretched(rng, sizes)]) for _ in range(others)]
    rng.shuffle(shapes)
    return program.broadcast([random_tensor(rng, program, shape, depth) for shape in shapes])


def check_case(seed, has_hints, counts):
    """as_strided succeeds only if the layout is said to be PyTorch's."""
    rng, program = random.Random(seed), Program()
    hints = rng.choice(POINTS)
    result = random_result(rng, program, rng.choices(SIZES, k=rng.randint(2, 5)), 2)
    sizes = [f"size {name}" + (f" = {hint}" if has_hints else "") for name, hint in hints.items()]
    probe = [f"layout {result}", f"tensor probe = as_strided({result}, [0], [1], 0)"]
    problem = "\n".join([*sizes, *program.lines, *probe])
    *steps, layout, probed = answers_to(problem)
    if "error" in probed:
        assert not has_hints and "no hint" in probed["error"], problem
        return
    counts["sure"] += 1
    assert guards_hold(steps, hints), problem
    for point in filter(lambda point: guards_hold(steps, point), POINTS):
        counts["points"] += 1
        tensor = program.makers[result](point)
        dimensions = zip(tensor.shape, tensor.stride(), layout["strides"], strict=True)
        if any(size > 1 and value(answer, point) != stride for size, stride, answer in dimensions):
            # See "Results" in docs/tensors.md.
            is_derived = "reshape" in problem or problem.count("broadcast") > 1
            assert is_derived and 1 in (*tensor.shape, *point.values()), (seed, point, problem)
            counts["swayed by a size of 1"] += 1
            break


@pytest.mark.parametrize("has_hints", [True, False])
def test_results_have_the_strides_of_pytorch(has_hints):
    counts = Counter()
    for seed in range(CASES):
        check_case(seed, has_hints, counts)
    assert counts["sure"] > CASES // 2 and counts["points"] > 8 * counts["sure"]
    assert counts["swayed by a size of 1"] <= CASES // 1000
