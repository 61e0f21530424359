"""Runs models in onnxruntime, and holds inferred shapes and requirements against what it does."""

import numpy
import onnx
import onnxruntime
from onnx import helper

from sizevars.onnx import Analysis

FUNCTIONS = {"Min": min, "Max": max, "Abs": abs, "Where": lambda c, a, b: a if c else b, "__builtins__": {}}
onnxruntime.set_default_logger_severity(4)


def parse(text, opset=18, more=""):
    return onnx.parser.parse_model(f'<ir_version: 9, opset_import: ["" : {opset}{more}]>\n{text}')


def value_of(dim, point):
    """None if it is open."""
    try:
        return dim.dim_value if dim.HasField("dim_value") else eval(dim.dim_param or "_", FUNCTIONS, point)
    except NameError:
        return None


def shapes_of(model):
    described = (*model.graph.value_info, *model.graph.output)
    return {
        one.name: one.type.tensor_type.shape.dim
        for one in described
        if one.type.tensor_type.HasField("shape")
    }


def texts_of(model, name):
    return [dim.dim_param or dim.dim_value for dim in shapes_of(model)[name]]


def session_of(model, is_optimised=False):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_mem_reuse = 1, False
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    if not is_optimised:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def outputs_of(session, feed):
    """None where onnxruntime fails."""
    try:
        return session.run(None, feed)
    except Exception:  # its errors share no narrower base
        return None


def feed_for(model, given):
    """For each input an array, or a shape to fill at random."""
    rng, feed = numpy.random.default_rng(0), {}
    for one, shape in zip(model.graph.input, given, strict=False):
        dtype = helper.tensor_dtype_to_np_dtype(one.type.tensor_type.elem_type)
        feed[one.name] = shape if isinstance(shape, numpy.ndarray) else (1 + rng.random(shape)).astype(dtype)
    return feed


def are_equal(first, second):
    return all(numpy.array_equal(a, b, equal_nan=True) for a, b in zip(first, second, strict=True))


def difference(old, new, feed):
    a, b = (session and outputs_of(session, feed) for session in (old, new))
    if a is None or b is None:
        return None if a is b else f"only the {'original' if a is None else 'simplified model'} fails"
    return None if are_equal(a, b) else "the outputs differ"


def differences(model, simplified, calls, is_optimised=False):
    """Yields a line for each call at which the two differ. None stands for a model that always fails.

    A call is left out if onnxruntime's optimiser changes the result of the original itself.
    """
    old, new = session_of(model), simplified and session_of(simplified, is_optimised)
    for given in calls:
        feed = feed_for(model, given)
        if (found := difference(old, new, feed)) and not (
            is_optimised and difference(old, session_of(model, True), feed)
        ):
            yield f"at {given} {found}"


class Runner:
    """Gives the shape of every value."""

    def __init__(self, model):
        self.model = onnx.ModelProto()
        self.model.CopyFrom(model)
        graph = self.model.graph
        self.names = [
            name for node in graph.node if node.op_type != "Constant" for name in node.output if name
        ]
        del graph.output[:]
        graph.output.extend(onnx.ValueInfoProto(name=name) for name in self.names)
        self.session = session_of(self.model)

    def shapes_at(self, point):
        """None where onnxruntime fails."""
        types = {one.name: one.type.tensor_type for one in self.model.graph.input}
        feed = {
            name: numpy.ones(
                [value_of(dim, point) for dim in one.shape.dim],
                helper.tensor_dtype_to_np_dtype(one.elem_type),
            )
            for name, one in types.items()
        }
        if (values := outputs_of(self.session, feed)) is None:
            return None
        return {
            name: v.shape for name, v in zip(self.names, values, strict=True) if isinstance(v, numpy.ndarray)
        }


def disagreements(model, points, allows_open=False, may_fail=False):
    """Yields a line for each point at which a shape is wrong, or the requirements are. With `may_fail` they
    need not be enough, as those of a loop's body are not listed."""
    analysis, runner = Analysis(model), Runner(model)
    inferred = shapes_of(analysis.model)
    types = {
        one.name: one.type.tensor_type.elem_type
        for one in (*analysis.model.graph.value_info, *analysis.model.graph.output)
    }
    for output in runner.session.get_outputs():
        if (
            types.get(output.name)
            and output.type != f"tensor({onnx.TensorProto.DataType.Name(types[output.name]).lower()})"
        ):
            yield f"{output.name} is a {output.type}"
    for point in points:
        real = runner.shapes_at(point)
        is_allowed = all(eval(str(one.condition), FUNCTIONS, point) for one in analysis.requirements)
        has_empty = real is not None and any(0 in shape for shape in real.values())
        if is_allowed != (real is not None) and (not may_fail if is_allowed else not has_empty):
            yield f"at {point} it {'runs' if real else 'fails'}, and requires {analysis.requirements}"
        for name, shape in real.items() if real and is_allowed else ():
            ours = [value_of(dim, point) for dim in inferred[name]] if name in inferred else None
            if allows_open and (ours is None or len(ours) == len(shape)):
                ours = [b if a is None else a for a, b in zip(ours or shape, shape, strict=True)]
            if ours != list(shape):
                yield f"at {point}, {name} is {shape} and not {ours}"
