"""Times sizevars.onnx beside onnxruntime's symbolic inference, and runs each model and its simplified form at
random input sizes.
"""

import argparse
import logging
import random
import sys
import time

import onnx
from onnx_support import differences, disagreements, parse, value_of
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference

from sizevars.onnx import Analysis, simplify


def least_seconds(call, model, repeats=3):
    """None if the tool gives up."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        try:
            call(model)
        except Exception:
            return None
        times.append(time.process_time() - start)
    return min(times)


def ours(model):
    return Analysis(model).requirements


def theirs(model):
    return SymbolicShapeInference.infer_shapes(model, auto_merge=True)


def random_points(model, count):
    rng = random.Random(0)
    names = sorted(
        {dim.dim_param for one in model.graph.input for dim in one.type.tensor_type.shape.dim} - {""}
    )
    points = [
        {name: rng.randint(1, 3 if "batch" in name else rng.choice([3, 9, 40, 130])) for name in names}
        for _ in range(count)
    ]
    for point in points if "total_sequence_length" in names else ():  # or onnxruntime's attention may hang
        point["total_sequence_length"] = point["sequence_length"] + point["past_sequence_length"]
    return points


def faults_of(model, count):
    """The inputs get the names that the requirements have. Requirements on data are not listed."""
    analysis = Analysis(model)
    for old, new in zip(model.graph.input, analysis.model.graph.input, strict=True):
        old.CopyFrom(new)
    points, is_open = random_points(model, count), bool(analysis.data_sizes)
    yield from disagreements(model, points, allows_open=is_open, may_fail=is_open)
    dims = [one.type.tensor_type.shape.dim for one in model.graph.input]
    calls = [[[value_of(dim, point) for dim in one] for one in dims] for point in points]
    yield from differences(model, simplify(model), calls)


def chain(blocks):
    """Each block splits heads by a computed shape, and adds a size from data and a constant of its own."""
    lines = ["x0 = Identity(x)  rest = Constant<value_ints = [-1, 4]>()"]
    for k in range(blocks):
        lines.append(
            f"s{k} = Shape(x{k})  b{k} = Shape<end = 1>(x{k})  t{k} = Concat<axis = 0>(b{k}, rest)  "
            f"h{k} = Reshape(x{k}, t{k})  i{k} = NonZero(h{k})  "
            f"p{k} = Constant<value_ints = [0, 0, 0, {k}]>()  "
            f"w{k} = Pad(x{k}, p{k})  y{k} = Reshape(h{k}, s{k})  x{k + 1} = Add(x{k}, y{k})"
        )
    return parse(f"g (float[n, m] x) => (float[?, ?] x{blocks}) {{ {' '.join(lines)} }}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*")
    parser.add_argument("--points", type=int, default=100, help="random sizes for each model")
    options = parser.parse_args()
    logging.disable(logging.CRITICAL)
    both, faults = [], []
    for path in options.models:
        model = onnx.load(path)
        mine, other = least_seconds(ours, model), least_seconds(theirs, model)
        faults += [f"{path}: {line}" for line in faults_of(model, options.points)]
        both += [(mine, other)] * bool(other)
        print(
            f"{path}: {1000 * mine:.1f} ms; onnxruntime's "
            + (f"{1000 * other:.0f} ms" if other else "gives up")
        )
    if both:
        total, least = sum(b for _, b in both) / sum(a for a, _ in both), min(b / a for a, b in both)
        print(f"{total:.1f} times as fast on {len(both)} models, and at least {least:.1f}")
    small, large = (least_seconds(ours, chain(blocks)) for blocks in (500, 5000))
    print(f"45,000 nodes take {large:.2f} s, {large / small:.1f} times as long as 4,500")
    print(*faults[:20], f"{len(faults)} disagreements with onnxruntime", sep="\n")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
