"""The operator tests that ship in the onnx package, with the dimensions of their inputs made symbolic."""

import collections
from pathlib import Path

import onnx
import pytest
from onnx import numpy_helper
from onnx_support import shapes_of, value_of

import sizevars.onnx

CASES = sorted((Path(onnx.__file__).parent / "backend/test/data/node").iterdir())


def tensors(folder, kind, values):
    for position, value in enumerate(values):
        if value.type.HasField("tensor_type"):
            yield value, onnx.load_tensor(folder / "test_data_set_0" / f"{kind}_{position}.pb")


def is_setting(tensor):
    """Such as axes, a shape or scales, which an exporter would make constants."""
    return len(tensor.dims) <= 1 and tensor.data_type in (onnx.TensorProto.INT64, onnx.TensorProto.FLOAT)


def symbolic(folder, way):
    """The model, the values of its names, and the true type and shape of each output."""
    model, point = onnx.load(folder / "model.onnx"), {}
    for position, (value, tensor) in enumerate(list(tensors(folder, "input", model.graph.input))):
        if way != "all symbolic" and position and is_setting(tensor):
            model.graph.initializer.append(numpy_helper.from_array(numpy_helper.to_array(tensor), value.name))
            model.graph.input.remove(value)
        elif way != "static":
            for dim, size in zip(value.type.tensor_type.shape.dim, tensor.dims, strict=False):
                dim.dim_param = f"d{len(point)}"
                point[dim.dim_param] = size
    truths = {value.name: tensor for value, tensor in tensors(folder, "output", model.graph.output)}
    for value in model.graph.output:
        if value.name in truths:
            value.type.tensor_type.ClearField("shape")
    del model.graph.value_info[:]
    return model, point, truths


def grades(model, point, truths):
    shapes = shapes_of(model)
    for output in (one for one in model.graph.output if one.name in truths):
        truth, dims = truths[output.name], shapes.get(output.name)
        if output.type.tensor_type.elem_type != truth.data_type or len(
            truth.dims if dims is None else dims
        ) != len(truth.dims):
            yield "wrong"
            continue
        values = [None] * len(truth.dims) if dims is None else [value_of(dim, point) for dim in dims]
        for value, size in zip(values, truth.dims, strict=True):
            yield "open" if value is None else "resolved" if value == size else "wrong"


@pytest.mark.parametrize("way", ["all symbolic", "constant settings", "static"])
def test_no_shape_is_wrong_and_more_are_resolved_than_by_onnx(way):
    ours, theirs, wrong, behind = collections.Counter(), collections.Counter(), [], []
    for folder in CASES:
        model, point, truths = symbolic(folder, way)
        try:
            analysis = sizevars.onnx.Analysis(model)
        except sizevars.Error as error:
            wrong.append(f"{folder.name}: {error}")
            continue
        found = collections.Counter(grades(analysis.model, point, truths))
        by_onnx = collections.Counter(
            grades(onnx.shape_inference.infer_shapes(model, data_prop=True), point, truths)
        )
        is_allowed = all(
            one.condition.evaluate({str(s): point[str(s)] for s in one.condition.symbols})
            for one in analysis.requirements
        )
        wrong += [f"{folder.name}: {analysis.requirements}"] * (found["wrong"] > 0 or not is_allowed)
        behind += [folder.name] * (found["resolved"] < by_onnx["resolved"])
        ours, theirs = ours + found, theirs + by_onnx
    print(f"{way}: {len(CASES)} cases; sizevars {dict(ours)}; onnx {dict(theirs)}; behind on {behind}")
    assert not wrong, "\n".join(wrong)
    assert ours["resolved"] >= theirs["resolved"] > 1000


def passes_the_checks(model):
    try:
        onnx.checker.check_model(model, full_check=True)
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        return False
    return True


@pytest.mark.parametrize("write", [sizevars.onnx.infer_shapes, sizevars.onnx.simplify])
def test_a_written_model_passes_the_checks_that_its_original_passes(write):
    models = {folder.name: onnx.load(folder / "model.onnx") for folder in CASES}
    passing = {name: model for name, model in models.items() if passes_the_checks(model)}
    assert len(passing) > 1000
    assert [name for name, model in passing.items() if not passes_the_checks(write(model))] == []
