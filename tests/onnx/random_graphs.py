"""Holds the shapes, the requirements and the simplified forms of random graphs against onnxruntime."""

import argparse
import copy
import itertools
import random
import sys

import onnx
from onnx import helper
from onnx_support import Runner, differences, disagreements, parse

import sizevars.onnx

END = 2**63 - 1
SIZES = [1, 2, 3, 4, 5, 8, 9, 12]


class Builder:
    """Every step takes an image of rank 4 to another."""

    def __init__(self, rng):
        self.rng, self.lines, self.images = rng, [], ["twin", "x"]
        self.names, self.depth = (f"v{k}" for k in itertools.count()), 0

    def op(self, name, *inputs, **attributes):
        result = next(self.names)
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
            limit = self.op("Constant", value_float=rng.choice([2.0, 1.0, 1e30]))
            name, *limits = rng.choice(
                [["Ceil"], ["Floor"], ["Identity"], ["Round"], ["Min", limit], ["Clip", '""', limit]]
            )
            return self.op("Cast", self.op(name, scaled, *limits), to=7)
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
        most = 1 if mode == "reflect" else 3  # onnxruntime would read past a short input
        amounts = [self.ints(self.rng.randint(-least, most)) for least in (0, mode == "constant")]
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
        if self.rng.random() < 0.5:
            steps = self.op(
                self.rng.choice(["Mul", "Sub", "Div", "Min"]), steps, self.ints(self.rng.choice([2, 3]))
            )
        return self.op("Gather", x, steps, axis=self.rng.choice([2, 3]))

    def subgraph(self, inputs, outputs):
        """`outputs` builds its nodes, and gives each result with its type."""
        outside = self.lines, self.images
        self.lines, self.images, self.depth = [], list(self.images), self.depth + 1
        text = f"g ({inputs}) => ({outputs()}) {{ {' '.join(self.lines)} }}"
        (self.lines, self.images), self.depth = outside, self.depth - 1
        return text

    def condition(self, x):
        if self.rng.random() < 0.25:
            mean = self.op("ReduceSum", self.op("Sin", x), keepdims=0)
            return self.op("Greater", mean, self.op("Constant", value_float=3.0))
        name = self.rng.choice(["Equal", "Less", "GreaterOrEqual"])
        return self.op(name, self.formula(x), self.ints(self.rng.choice([0, 1, 2, 4])))

    def choose(self, condition, *results, rank="[?, ?, ?, ?]"):
        then, otherwise = (
            self.subgraph("", lambda result=result: f"float{rank} {result()}") for result in results
        )
        return self.op("If", condition, then_branch=then, else_branch=otherwise)

    def branch(self, x):
        return self.choose(self.condition(x), lambda: self.steps(2), lambda: self.steps(2))

    def squeeze(self, x):
        """As PyTorch exports it. The next node takes only one of the two ranks."""
        is_one = self.op("Equal", self.size(x, 2), self.ints(1))
        either = self.choose(
            is_one, lambda: self.op("Squeeze", x, self.ints(2)), lambda: self.op("Identity", x), rank="[]"
        )
        if self.rng.random() < 0.3:
            return self.op("Reshape", either, self.ints(1, 2, -1, 1))
        if self.rng.random() < 0.5:
            return self.op("Transpose", either, perm=[0, 1, 3, 2])
        return self.op("Unsqueeze", self.op("Transpose", either, perm=[0, 1, 2]), self.ints(3))

    def loop(self, x):
        """It changes an image, or appends to it, or appends to a sequence."""
        rng, (step, going, carried) = self.rng, itertools.islice(self.names, 3)
        count = self.op("Squeeze", self.op("Min", self.formula(x), self.ints(3)))
        way = rng.choice(["change", "grow", "sequence"])
        kind = "seq(float[])" if way == "sequence" else "float[?, ?, ?, ?]"

        def outputs():
            self.images += [carried] * (way == "change")
            result = self.steps(2)
            if way == "grow":
                result = self.op("Concat", carried, result, axis=2)
            elif way == "sequence":
                result = self.op("SequenceInsert", carried, result)
            return f"bool {self.op('Identity', going)}, {kind} {result}"

        body = self.subgraph(f"int64 {step}, bool {going}, {kind} {carried}", outputs)
        if way != "sequence":
            return self.op("Loop", count, '""', x, body=body)
        first = self.op("SequenceEmpty") if rng.random() < 0.6 else self.op("SequenceConstruct", x)
        return self.op(
            "ConcatFromSequence", self.op("Loop", count, '""', first, body=body), axis=rng.choice([1, 2])
        )

    def stack(self, x):
        """It adds up what a loop scans. With no step, onnxruntime gives that the sizes that it can infer."""
        step, going = itertools.islice(self.names, 2)
        count = self.op("Squeeze", self.op("Min", self.formula(x), self.ints(3)))
        body = self.subgraph(
            f"int64 {step}, bool {going}",
            lambda: f"bool {self.op('Identity', going)}, float[?, ?, ?, ?] {self.steps(2)}",
        )
        return self.op("ReduceSum", self.op("Loop", count, '""', body=body), self.ints(0), keepdims=0)

    def views(self, x):
        flat = self.op(self.rng.choice(["Flatten", "Identity"]), self.op("Unsqueeze", x, self.ints(1)))
        return self.op(
            "Reshape",
            flat,
            self.op("Shape", self.rng.choice([x, *self.images])),
            allowzero=self.rng.randrange(2),
        )

    def steps(self, most):
        for _ in range(self.rng.randint(1, most)):
            self.step()
        return self.images[-1]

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
            lambda: self.op("ReduceSum", x, self.ints(rng.choice([2, 3, -1]))),
            lambda: self.op("SpaceToDepth", x, blocksize=2),
            lambda: self.op("Expand", x, self.formula(x)),
            lambda: self.op("Expand", x, self.op("Shape", other)),
            lambda: self.op("Add", x, self.op("Cast", self.formula(other), to=1)),
            lambda: self.op("ConstantOfShape", self.op("Shape", x)),
            *(lambda make=make: make(x) for make in (self.views, self.squeeze)),
            *(lambda make=make: make(x) for make in (self.branch, self.loop, self.stack) * (2 - self.depth)),
            *(
                lambda make=make: make(x)
                for make in (self.conv, self.pool, self.slice, self.reshape, self.pad, self.positions) * 2
            ),
        ]
        self.images.append(rng.choice(steps)())


def model_of(seed):
    """None if onnxruntime does not load it."""
    rng = random.Random(seed)
    builder = Builder(rng)
    result = builder.steps(4)
    outputs = f"float[?, ?, ?, ?] {result}, int64[?] {builder.formula(rng.choice(builder.images))}"
    inputs = "float[1, 2, h, w] x, float[1, 2, h, w] twin"
    model = parse(f"g ({inputs}) => ({outputs}) {{\n" + "\n".join(builder.lines) + "\n}")
    try:
        Runner(model)
    except Exception:  # its errors share no narrower base
        return None
    return model


def refuse_empty_parts(graph):
    """Each part of a Concat is also indexed, which fails if it has no element."""
    for node in list(graph.node):
        for attribute in node.attribute:
            refuse_empty_parts(attribute.g)
        for k, part in enumerate(node.input if node.op_type == "Concat" else ()):
            zero, row, first = (f"{node.output[0]}_{k}_{name}" for name in ("zero", "row", "first"))
            graph.node.append(helper.make_node("Constant", [], [zero], value_int=0))
            graph.node.append(helper.make_node("Flatten", [part], [row], axis=0))
            graph.node.append(helper.make_node("Gather", [row, zero], [first], axis=1))


def faults_of_shapes(model):
    """What onnxruntime does with an empty tensor differs from one operator to the next."""
    strict = copy.deepcopy(model)  # the values inside a subgraph cannot be looked at
    refuse_empty_parts(strict.graph)
    runner, strict = Runner(model), Runner(strict)
    runs = [
        (point := {"h": h, "w": w}, runner.shapes_at(point)) for h, w in itertools.product(SIZES, repeat=2)
    ]
    full = [
        point
        for point, real in runs
        if not real or (all(0 not in shape for shape in real.values()) and strict.shapes_at(point))
    ]
    is_open = any(node.op_type in ("If", "Loop") for node in model.graph.node)
    try:
        is_open |= bool(sizevars.onnx.Analysis(model).data_sizes)
        return list(disagreements(model, full, allows_open=is_open, may_fail=is_open))
    except sizevars.onnx.ModelError as error:
        return [f"{error}, but it runs at {point}" for point in full if runner.shapes_at(point)]


def faults_of_simplifying(model, is_optimised=False):
    """The two inputs need not have the same sizes, though their labels say so."""
    shapes = [(1, 2, h, w) for h, w in itertools.product([0, *SIZES], repeat=2)]
    feeds = [(shape, shape) for shape in shapes] + list(zip(shapes[::2], shapes[9::2], strict=False))
    try:
        simplified = sizevars.onnx.simplify(model)
    except sizevars.onnx.ModelError:  # onnxruntime overlooks some mismatches of empty tensors
        simplified, feeds = None, [feed for feed in feeds if 0 not in feed[0] + feed[1]]
    try:
        return list(differences(model, simplified, feeds, is_optimised))
    except Exception as error:
        return [f"the simplified model does not load: {error}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first graph")
    parser.add_argument("--count", type=int, default=10000)
    parser.add_argument("--optimised", action="store_true", help="run onnxruntime's optimiser after ours")
    options, loaded, findings = parser.parse_args(), 0, 0
    for seed in range(options.seed, options.seed + options.count):
        loaded += (model := model_of(seed)) is not None
        if model and (faults := faults_of_shapes(model) + faults_of_simplifying(model, options.optimised)):
            findings += 1
            print(f"# seed {seed}: {faults[0]}\n{onnx.printer.to_text(model.graph)}", flush=True)
    print(f"# graphs that load: {loaded}; findings: {findings}")
    sys.exit(findings > 0)
