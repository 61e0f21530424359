"""Random operations that give new tensors, held against PyTorch at every small choice of sizes.

SIZEVARS_TEST_MULTIPLIER=N runs N times as many.
"""

import itertools
import os
import random

import pytest
import torch
import torch.nn.functional as F

import sizevars

CASES = 60 * int(os.environ.get("SIZEVARS_TEST_MULTIPLIER", "1"))
POINTS = [{"n": n, "m": m} for n in range(5) for m in range(5)]
SIZES = ["n", "m", "n", "m", "n + 1", "2*m", "1", "2", "3"]
MODES = ["constant", "reflect", "replicate", "circular"]
END = 2**63 - 1


def some(rng, pool, count):
    return [rng.choice(pool) for _ in range(count)]


def near(rng, shape):
    return [size if rng.random() < 0.75 else rng.choice(SIZES) for size in shape]


def dim(rng, rank):
    return rng.randint(-rank, rank - 1) if rank and rng.random() < 0.95 else rng.randint(-rank - 1, rank)


def python_slice(x, dim, start, end, step):
    return x.index_select(dim, torch.tensor(range(x.shape[dim])[start:end:step], dtype=torch.int64))


def window(rng, count, *names):
    pools = {"stride": ["1", "2", "3", "m"], "dilation": ["1", "1", "2"]}
    return {name: some(rng, pools.get(name, ["0", "0", "1", "2"]), count) for name in names}


def draw(rng, name):
    """Shapes, arguments and keywords, and the call in PyTorch. A size is a text."""
    rank, slid = rng.randint(0, 3), rng.randint(1, 2)
    shape, image = some(rng, SIZES, rank), some(rng, SIZES, slid + rng.choice([1, 2, 2]))
    dims = [dim(rng, rank) for _ in range(rng.randint(0, 2))]
    if name == "cat":
        return (
            [shape, near(rng, shape), near(rng, shape)],
            [dim(rng, rank)],
            {},
            lambda *a: torch.cat(a[:-1], a[-1]),
        )
    if name == "split":
        (first, second), axis = some(rng, ["n", "m", "1", "n - 1"], 2), dim(rng, rank)
        if -rank <= axis < rank and rng.random() < 0.6:
            second = f"{shape[axis]} - ({first})"
        return [shape], [[first, second], axis], {}, torch.split_with_sizes
    if name == "pad":
        mode = rng.choice(MODES)
        amounts = some(rng, ["0", "1", "2", "n"] + ["-1"] * (mode != "circular"), 2 * slid)
        return [image], [amounts], {"mode": mode}, F.pad
    if name == "python_slice":
        ends = some(rng, ["0", "1", "3", "-1", "-3", "m", "-m", str(END), str(-END)], 2)
        return [["2", *shape]], [-1, *ends, rng.choice(["-1", "-2", "-3", "2"])], {}, python_slice
    if name in ("flip", "sum", "amax"):
        return (
            [shape],
            [dims],
            {} if name == "flip" else {"keepdim": rng.random() < 0.5},
            getattr(torch, name),
        )
    if name == "tile":
        return [shape], [some(rng, ["1", "2", "m", "n - 1"], rng.randint(0, 3))], {}, torch.tile
    if name == "matmul":
        return [shape, near(rng, [*shape[:-2], *shape[-1:], "3"][: rng.randint(1, 4)])], [], {}, torch.matmul
    if name in ("conv", "conv_transpose"):
        groups, channels = rng.choice(["1", "1", "2"]), image[-slid - 1]
        weight = ["2", rng.choice([channels, "1"])] if name == "conv" else [rng.choice([channels, "2"]), "3"]
        settings = window(rng, slid, "stride", "padding", "dilation", *["output_padding"] * (name != "conv"))
        kernel = some(rng, ["1", "2", "3"], slid)
        return [image, weight + kernel], [], settings | {"groups": groups}, getattr(F, f"{name}{slid}d")
    if name == "pool":
        settings = window(rng, slid, "stride", "padding", "dilation") | {"ceil_mode": rng.random() < 0.5}
        return [image], [some(rng, ["1", "2", "3", "4"], slid)], settings, getattr(F, f"max_pool{slid}d")
    if name == "resize":
        return [image], [some(rng, [*SIZES, "3*n // 2"], slid)], {}, F.interpolate
    if name == "broadcast_any":
        return [shape, some(rng, SIZES, rng.randint(0, 3))], [], {}, torch.add
    if name == "expand_any":
        return [shape], [near(rng, ["2", *shape])], {}, torch.Tensor.expand
    index = {"gather": near(rng, shape), "index_select": some(rng, SIZES, rng.choice([0, 1, 1, 2]))}.get(name)
    if index is None:
        return [some(rng, SIZES, 2), shape], [], {}, lambda x, i: F.embedding(0 * i.long(), x)
    return [shape, index], [dim(rng, rank)], {}, lambda x, i, d: getattr(torch, name)(x, d, 0 * i.long())


def at(point, value):
    if isinstance(value, list):
        return [at(point, item) for item in value]
    return eval(value, {}, point) if isinstance(value, str) and value not in MODES else value


def in_pytorch(case, point):
    """Each element is its offset, plus 1000 for each input up to its own. None if PyTorch refuses."""
    shapes, arguments, keywords, call = case
    sizes = [torch.Size(at(point, shape)) for shape in shapes]
    inputs = [(torch.arange(size.numel()) + 1000.0 * (k + 1)).view(size) for k, size in enumerate(sizes)]
    try:
        results = call(
            *inputs, *at(point, arguments), **{key: at(point, value) for key, value in keywords.items()}
        )
    except (RuntimeError, IndexError, ValueError, AssertionError):
        return None
    return results if isinstance(results, tuple) else (results,)


def in_sizevars(context, name, case):
    shapes, arguments, keywords, _ = case
    x, *others = (context.input(f"x{k}", shape) for k, shape in enumerate(shapes))
    if name == "cat":
        return (context.cat([x, *others], *arguments),)
    arguments = [*arguments, *others] if name in ("gather", "index_select") else [*others, *arguments]
    results = getattr(x, name)(*arguments, **keywords)
    return results if isinstance(results, tuple) else (results,)


def assert_same_elements(ours, theirs, point):
    index = [ours.context.integer(f"i{k}", lo=0) for k in range(theirs.dim())]
    sources = ours.sources(*index)
    for position in itertools.product(*map(range, theirs.shape)):
        here = point | {f"i{k}": i for k, i in enumerate(position)}
        found = [
            1000 * (int(one.name[1:]) + 1) + one.offset.evaluate(here)
            for one in sources
            if one.mask.evaluate(here)
        ]
        assert found == [theirs[position].item()] or (not found and theirs[position] == 0)


MOVES = ["cat", "split", "pad", "flip", "python_slice", "tile", "expand_any"]
COMPUTED = ["sum", "amax", "matmul", "conv", "conv_transpose", "pool", "resize", "broadcast_any"]


def may_be_stricter(name, case, point, theirs):
    """The docs list these: some empty operands and results, and the choices of a broadcast in matmul."""
    has_empty = any(0 in at(point, shape) for shape in case[0]) or theirs[0].numel() == 0
    return name == "matmul" or (
        has_empty and name in ("conv", "conv_transpose", "pool", "cat", "pad", "tile")
    )


@pytest.mark.parametrize("has_hints", [False, True])
@pytest.mark.parametrize("name", [*MOVES, *COMPUTED, "gather", "index_select", "embedding"])
def test_an_operation(name, has_hints):
    compared = 0
    for seed in range(CASES):
        rng = random.Random(seed)
        case, hints, context = draw(rng, name), rng.choice(POINTS[6:]), sizevars.Context()
        for size in "nm":
            context.size(size, hints[size] if has_hints else None)
        try:
            ours = in_sizevars(context, name, case)
        except (sizevars.ShapeError, sizevars.ContradictionError):
            ours = None
        for point in POINTS:
            theirs, label = in_pytorch(case, point), (seed, case[:3], point)
            if ours is None or not all(guard.evaluate(point) for guard in context.guards()):
                is_elsewhere = has_hints and point != hints
                assert theirs is None or is_elsewhere or may_be_stricter(name, case, point, theirs), label
                continue
            assert theirs is not None, label
            compared += 1
            for mine, real in zip(ours, theirs, strict=True):
                assert [size.evaluate(point) for size in mine.layout.sizes] == list(real.shape), label
                assert not mine.layout.copy or name == "python_slice" or real.is_contiguous(), label
                if name in MOVES and real.numel():
                    with context.scope():
                        assert_same_elements(mine, real, point)
    assert compared > CASES
