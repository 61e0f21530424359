"""Random chains of views, held against PyTorch at every small choice of sizes that their guards allow.

SIZEVARS names the command. SIZEVARS_TEST_MULTIPLIER=N runs N times as many chains.
"""

import functools
import itertools
import json
import os
import random
import subprocess
from collections import Counter
from dataclasses import dataclass

import pytest
import torch

COMMAND = os.environ.get("SIZEVARS", "build/sizevars")
CHAINS = 300 * int(os.environ.get("SIZEVARS_TEST_MULTIPLIER", "1"))
POINTS = [{"n": n, "m": m} for n in range(6) for m in range(6)]
SIZES = ["n", "m", "n", "m", "2*n", "m + 1", "1", "2", "3", "4"]
TARGETS = [*SIZES, "n*m", "0", "n // 2"]
POSITIONS = ["0", "0", "1", "2", "-1", "-2", "n", "m - 2", "-n", str(2**63 - 1)]
STEPS = ["1", "1", "2", "3", "m"]
STRIDES = ["0", "1", "1", "2", "5", "n", "m", "2*m + 1", "n*m", "30"]
FUNCTIONS = {"Min": min, "Max": max, "Abs": abs, "ModularIndexing": lambda a, d, m: a // d % m}
REFUSALS = (RuntimeError, IndexError, ValueError)


@functools.cache
def compiled(text):
    return compile(text, "<answer>", "eval")


def value(text, point):
    """No answer here divides by zero in an arm that is not chosen, so Where can be a function."""
    return eval(compiled(text), {**FUNCTIONS, "Where": lambda c, a, b: a if c else b}, point)


def listed(items):
    return f"[{', '.join(map(str, items))}]"


def numbered(sizes, strides=None):
    """A tensor whose elements are their own offsets."""
    strides = torch.empty(sizes).stride() if strides is None else strides
    span = (
        0 if 0 in sizes else 1 + sum((size - 1) * stride for size, stride in zip(sizes, strides, strict=True))
    )
    return torch.arange(span).as_strided(sizes, strides)


def apply(name, tensor, arguments):
    if name == "broadcast":
        result = tensor + arguments[0]
        return numbered(list(result.shape), list(result.stride()))
    return getattr(torch.ops.aten, name)(tensor, *arguments)


def random_step(rng, rank):
    def dim():
        return rng.randint(-rank, rank - 1) if rank and rng.random() < 0.95 else rng.randint(-rank - 1, rank)

    def some(pool, count):
        return [rng.choice(pool) for _ in range(count)]

    shape = some(TARGETS, rng.randint(0, 3))
    if rng.random() < 0.8:
        shape.insert(rng.randint(0, len(shape)), "-1")
    new_rank = rng.randint(0, 3)
    steps = {
        "view": [listed(shape)],
        "reshape": [listed(shape)],
        "flatten": [dim(), dim()],
        "permute": [listed(rng.sample(range(rank), rank))],
        "transpose": [dim(), dim()],
        "slice": [dim(), rng.choice(POSITIONS[:5]), rng.choice(POSITIONS[3:]), rng.choice(STEPS)],
        "select": [dim(), rng.choice(POSITIONS[:-1])],
        "expand": [listed(some(SIZES, rng.randint(0, 1)) + some(["-1"] * 10 + TARGETS, rank))],
        "squeeze": [dim()],
        "unsqueeze": [dim()],
        "unfold": [dim(), rng.choice(TARGETS), rng.choice(STEPS)],
        "diagonal": [rng.choice(POSITIONS[:-1]), dim(), dim()],
        "as_strided": [listed(some(SIZES, new_rank)), listed(some(STRIDES, new_rank)), rng.choice(STRIDES)],
        "broadcast": ["t0"],
    }
    name = rng.choice([*steps, "view", "reshape", "reshape", "slice", "permute"])
    return name, ", ".join(map(str, steps[name]))


@dataclass
class Chain:
    hints: dict
    sizes: str
    strides: str
    steps: list
    is_refused: bool = False

    def run(self, point):
        """The input, the last tensor, and whether that is in new memory."""
        base = tensor = numbered(value(self.sizes, point), value(self.strides or "None", point))
        for name, arguments in self.steps:
            tensor = apply(name, tensor, value(f"[{arguments}]", point | {"t0": base}))
        return base, tensor, tensor.untyped_storage() is not base.untyped_storage()

    def problem(self, has_hints):
        lines = [f"size {name}" + (f" = {hint}" if has_hints else "") for name, hint in self.hints.items()]
        lines.append(f"input t0 {self.sizes}" + (f" strides {self.strides}" if self.strides else ""))
        lines += [f"tensor t{k + 1} = {name}(t{k}, {rest})" for k, (name, rest) in enumerate(self.steps)]
        if not self.is_refused:
            base, tensor, _ = self.run(self.hints)
            last = f"t{len(self.steps)}"
            lines += [f"layout {last}", "push"]
            lines += [f"{last}{listed(f'i{k}' for k in range(tensor.dim()))}"]
            lines += [f"invert {last} t0{listed(f'i{k}' for k in range(base.dim()))}", "pop"]
        return "\n".join(lines) + "\n"


def random_chain(rng):
    rank = rng.randint(0, 3)
    hints = {name: rng.choice([0, 1, 2, 3, 4, 4, 5, 6, 6]) for name in "nm"}
    strides = listed(rng.choices(STRIDES, k=rank)) if rng.random() < 0.25 else ""
    chain = Chain(hints, listed(rng.choices(SIZES, k=rank)), strides, [])
    length = rng.randint(1, 5)
    while len(chain.steps) < length and not chain.is_refused:
        chain.steps.append(random_step(rng, rank))
        try:
            rank = chain.run(hints)[1].dim()
        except REFUSALS:
            chain.is_refused = rng.random() < 0.1
            if not chain.is_refused:
                chain.steps.pop()
    return chain


def answers_to(problem):
    result = subprocess.run(
        [COMMAND, "simplify", "--json", "-"], input=problem, capture_output=True, text=True, check=False
    )
    assert result.returncode in (0, 1), result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def guards_hold(answers, point):
    try:
        return all(value(guard, point) for answer in answers for guard in answer.get("guards", ()))
    except ZeroDivisionError:
        return False


def elements(tensor, point):
    """Each element, with the point that has its index as i0, i1, ..., some of which count from the end."""
    indices = itertools.product(*map(range, tensor.shape))
    for count, (index, element) in enumerate(zip(indices, tensor.flatten().tolist(), strict=True)):
        signed = (i - tensor.shape[k] * (count >> k & 1) for k, i in enumerate(index))
        yield point | {f"i{k}": i for k, i in enumerate(signed)}, element


def check_layout(layout, tensor, is_copy, is_result, point):
    assert layout["copy"] == is_copy
    assert value(layout["offset"], point) == tensor.storage_offset() or tensor.numel() == 0
    for size, stride, answer in zip(tensor.shape, tensor.stride(), layout["strides"], strict=True):
        assert size <= 1 or value(answer, point) == stride or (is_result and tensor.numel() == 0)


def overlaps(tensor):
    return tensor.unique().numel() < tensor.numel()


def check_inverse(inverse, base, view, point):
    assert not overlaps(view)
    held = set(view.flatten().tolist())
    for at, offset in elements(base, point):
        assert value(inverse["held"], at) == (offset in held)
        if offset in held:
            index = tuple(value(item, at) for item in inverse["index"])
            assert min(index, default=0) >= 0 and view[index] == offset


def check_point(chain, answers, point, has_hints):
    *_, layout, element, inverse = answers
    base, tensor, is_copy = chain.run(point)
    assert [value(size, point) for size in layout["sizes"]] == list(tensor.shape)
    is_result = any(name == "broadcast" for name, _ in chain.steps)
    if has_hints:
        check_layout(layout, tensor, is_copy, is_result, point)
    elif is_result:
        return  # an offset is in the result, whose order may be ours
    assert "error" not in element or (tensor.numel() == 0 and "out of range" in element["error"])
    for at, offset in elements(tensor, point):
        assert value(element["result"], at) == offset
    if "error" not in inverse and guards_hold([inverse], point):
        assert not is_copy
        check_inverse(inverse, base, tensor, point)


def check_completeness(chain, answers):
    """At the hints, the guards hold, and only a copy, an overlap or arbitrary strides have no inverse."""
    assert guards_hold(answers, chain.hints)
    base, tensor, is_copy = chain.run(chain.hints)
    may_interleave = chain.strides or any(name in ("as_strided", "unfold") for name, _ in chain.steps)
    assert "error" not in answers[-1] or is_copy or overlaps(tensor) or may_interleave or not base.numel()


def check_chain(chain, has_hints, counts):
    answers = answers_to(chain.problem(has_hints))
    if chain.is_refused:
        assert ["error" in answer for answer in answers] == [False] * (len(chain.steps) - 1) + [True]
        counts["refusals"] += 1
        return
    if not has_hints and len(answers) <= len(chain.steps):
        assert "cannot " in answers[-1]["error"] or "contradicts" in answers[-1]["error"]
        return
    assert len(answers) == len(chain.steps) + 3, answers[-1]
    if has_hints:
        check_completeness(chain, answers)
    counts["inverses"] += "error" not in answers[-1]
    for point in [chain.hints, *POINTS]:
        if guards_hold(answers[:-1], point):
            counts["points"] += 1
            try:
                check_point(chain, answers, point, has_hints)
            except Exception as error:
                error.add_note(f"at {point}: {answers}")
                raise


def needs_hints(chain):
    """Only hints say where a refusal belongs, and what rank squeeze gives."""
    return chain.is_refused or any(name == "squeeze" for name, _ in chain.steps)


@pytest.mark.parametrize("has_hints", [True, False])
def test_views_agree_with_pytorch(has_hints):
    counts = Counter()
    for seed in range(CHAINS):
        chain = random_chain(random.Random(seed))
        if not has_hints and needs_hints(chain):
            continue
        try:
            check_chain(chain, has_hints, counts)
        except Exception as error:
            error.add_note(f"seed {seed}:\n{chain.problem(has_hints)}")
            raise
    assert counts["points"] > 8 * CHAINS and counts["inverses"] > CHAINS // 4
    assert counts["refusals"] > CHAINS // 50 or not has_hints
