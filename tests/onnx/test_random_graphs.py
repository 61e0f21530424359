"""Random graphs against onnxruntime: each shape is right, and the requirements hold just where it runs."""

import itertools
import os
import random

import pytest
from onnx_support import Runner, disagreements, parse

import sizevars.onnx

GRAPHS = 300 * int(os.environ.get("SIZEVARS_TEST_MULTIPLIER", "1"))
END = 2**63 - 1


class Builder:
    """Every step takes an image of rank 4 to another."""

    def __init__(self, rng):
        self.rng, self.lines, self.images = rng, [], ["x"]

    def op(self, name, *inputs, **attributes):
        result = f"v{len(self.lines)}"
        given = ", ".join(f"{key} = {value}".replace("'", '"') for key, value in attributes.items())
        self.lines.append(f"{result} = {name}{f'<{given}>' if given else ''}({', '.join(inputs)})")
        return result

    def ints(self, *numbers):
        return self.op("Constant", value_ints=list(numbers))

    def size(self, x, axis):
        return self.op("Shape", x, start=axis, end=axis + 1)

    def formula(self, x):
        rng, size = self.rng, self.size(x, self.rng.choice([2, 3]))
        c = self.ints(rng.choice([2, 3, 4, -2]))
        if rng.random() < 0.2:
            scaled = self.op(
                rng.choice(["Div", "Mul"]),
                self.op("Cast", size, to=1),
                self.op("Constant", value_float=rng.choice([3.0, 0.5, 4.0])),
            )
            return self.op("Cast", self.op(rng.choice(["Ceil", "Floor", "Identity"]), scaled), to=7)
        size = self.op("Sub", size, self.ints(rng.choice([0, 0, 1, 5])))
        name = rng.choice(["Div", "Mod", "Add", "Min", "Max", "Mul", "fmod"])
        return self.op("Mod", size, c, fmod=1) if name == "fmod" else self.op(name, size, c)

    def window(self):
        rng = self.rng
        kernel = [rng.randint(1, 4), rng.randint(1, 3)]
        settings = {"kernel_shape": kernel, "strides": [rng.randint(1, 3), rng.randint(1, 2)]}
        if rng.random() < 0.2:
            return settings | {"auto_pad": repr(rng.choice(["SAME_UPPER", "VALID"]))}
        settings["pads"] = [rng.randrange(size) for size in kernel * 2]
        return settings | {"dilations": [rng.choice([1, 1, 2]), 1]}

    def conv(self, x):
        window = self.window()
        shape = self.op(
            "Concat", self.size(x, 1), self.size(x, 1), self.ints(*window["kernel_shape"]), axis=0
        )
        return self.op(
            self.rng.choice(["Conv", "Conv", "ConvTranspose"]), x, self.op("ConstantOfShape", shape), **window
        )

    def pool(self, x):
        window = self.window()
        window.pop("dilations" if self.rng.random() < 0.5 else "", None)
        return self.op("MaxPool", x, **window, ceil_mode=int("pads" in window and self.rng.random() < 0.5))

    def slice(self, x):
        rng = self.rng
        step = rng.choice([1, 1, 2, 3, -1, -2])
        start, end = (
            rng.choice([self.formula(x), self.ints(rng.choice([0, 1, -1, -3, 4, 7, -END]))]) for _ in range(2)
        )
        end = rng.choice([end, self.ints(END if step > 0 else -END)])
        return self.op("Slice", x, start, end, self.ints(rng.choice([2, -1])), self.ints(step))

    def reshape(self, x):
        rng = self.rng
        sizes = rng.choice(
            [
                [self.ints(-1), self.ints(rng.randint(1, 4))],
                [self.formula(x), self.ints(-1)],
                [self.size(x, 3), self.size(x, 2)],
            ]
        )
        return self.op("Reshape", x, self.op("Concat", self.ints(0, 0), *sizes, axis=0))

    def pad(self, x):
        mode = self.rng.choice(["constant", "constant", "edge", "reflect"])
        amounts = [self.ints(self.rng.randint(0, 2)), self.ints(self.rng.randint(-(mode == "constant"), 3))]
        return self.op(
            "Pad",
            x,
            self.op("Concat", self.ints(0, 0, 0), amounts[0], self.ints(0, 0, 0), amounts[1], axis=0),
            mode=repr(mode),
        )

    def positions(self, x):
        count = self.op("Squeeze", self.formula(x))
        steps = self.op(
            "Range",
            self.op("Constant", value_int=self.rng.choice([0, 1])),
            count,
            self.op("Constant", value_int=1),
        )
        return self.op("Gather", x, steps, axis=self.rng.choice([2, 3]))

    def step(self):
        rng = self.rng
        x, other = self.images[-1], rng.choice(self.images)
        scales = [1.0, 1.0, rng.choice([2.0, 0.5, 1.5]), 2.0]
        steps = [
            lambda: self.op("Concat", x, other, axis=rng.choice([1, 2, -1])),
            lambda: self.op("Add", x, other),
            lambda: self.op("MatMul", x, other),
            lambda: self.op("Transpose", x, perm=[0, 1, 3, 2]),
            lambda: self.op("Resize", x, '""', self.op("Constant", value_floats=scales)),
            lambda: self.op("Tile", x, self.ints(1, 1, 2, 1)),
            lambda: self.op("ReduceSum", x, self.ints(rng.choice([2, 3]))),
            lambda: self.op("SpaceToDepth", x, blocksize=2),
            lambda: self.op("Expand", x, self.formula(x)),
            *(
                lambda make=make: make(x)
                for make in (self.conv, self.pool, self.slice, self.reshape, self.pad, self.positions) * 2
            ),
        ]
        self.images.append(rng.choice(steps)())


@pytest.mark.parametrize("seed", range(GRAPHS))
def test_a_random_graph(seed):
    rng = random.Random(seed)
    builder = Builder(rng)
    for _ in range(rng.randint(1, 4)):
        builder.step()
    text = (
        f"g (float[1, 2, h, w] x) => (float[?, ?, ?, ?] {builder.images[-1]}) {{\n"
        + "\n".join(builder.lines)
        + "\n}"
    )
    model = parse(text)
    points = [{"h": h, "w": w} for h, w in itertools.product([1, 2, 3, 4, 5, 8, 9, 12], repeat=2)]
    try:
        runner = Runner(model)
    except Exception:
        pytest.skip("onnxruntime does not load it")
    runs = [runner.shapes_at(point) for point in points]
    # What onnxruntime does with an empty tensor differs from one operator to the next.
    full = [
        point
        for point, real in zip(points, runs, strict=True)
        if not real or all(0 not in shape for shape in real.values())
    ]
    try:
        found = list(disagreements(model, full))
    except sizevars.onnx.ModelError as error:
        found = [f"{error}, but it runs at {point}" for point in full if runner.shapes_at(point)]
    assert not found, f"{found[0]}\n{text}"
