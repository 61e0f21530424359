"""Between our values and ONNX's types, and ONNX's own inference for the operators that have no rule."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping, Sequence, Set
from typing import Any

import onnx
from onnx import TensorProto, defs, helper

from .._errors import ShapeError
from ._node import Node
from ._sizes import Dim, Sizes
from ._values import FLOAT_BITS, Container, Value


@functools.cache
def schema_of(domain: str, operator: str, opset: int) -> Any:
    """None if ONNX does not know the operator."""
    try:
        return defs.get_schema(operator, opset, domain)
    except defs.SchemaError:
        return None


@functools.cache
def type_sources(domain: str, operator: str, opset: int) -> Sequence[tuple[int | None, int]]:
    """For each output of a schema, the input whose type it has, or else its only type, or else 0."""
    schema = schema_of(domain, operator, opset)
    if schema is None or not schema.outputs:
        return [(0, 0)]
    inputs = [parameter.type_str for parameter in schema.inputs]
    sources: list[tuple[int | None, int]] = []
    allowed = {one.type_param_str: one.allowed_type_strs for one in schema.type_constraints}
    for output in schema.outputs:
        choices = allowed.get(output.type_str, [output.type_str])
        only = choices[0] if len(choices) == 1 else ""
        dtype = getattr(TensorProto, only.removeprefix("tensor(").removesuffix(")").upper() or "UNDEFINED", 0)
        sources.append((inputs.index(output.type_str) if output.type_str in inputs else None, dtype))
    return sources


def has_number(dim: Any) -> bool:
    return bool(dim.HasField("dim_value") and dim.dim_value >= 0)


def labels_in(graph: Any) -> set[str]:
    """The names and formulas that a graph and its subgraphs declare for dimensions."""
    entries = (*graph.input, *graph.value_info, *graph.output)
    labels = {dim.dim_param for one in entries for dim in one.type.tensor_type.shape.dim}
    inner = (one.g for node in graph.node for one in node.attribute if one.HasField("g"))
    return labels.union(*map(labels_in, inner))


class Types:
    def __init__(self, sizes: Sizes) -> None:
        self._sizes = sizes
        self._dims: dict[str, Dim] = {}  # by the text that they were written as
        self._texts: dict[int, str] = {}
        self._protos: dict[Any, Any] = {}
        self._unruled: set[str] = set()  # the sizes that are open only for want of a rule
        self._labelled: dict[str, int | str] = {}  # the size from data that each kept label names

    def text_of(self, size: Dim) -> int | str:
        size = self._sizes.simplify(size)
        if isinstance(size, int):
            return size
        text = self._texts.get(size._address)
        if text is None:
            text = self._texts[size._address] = str(size)
            self._dims[text] = size
        return text

    def proto_of(self, value: Value) -> Any:
        """None if not even the type is known. The result is shared."""
        if isinstance(value, Container):
            proto = self._sequence_type(value.items) if value.items else value.proto
            item = proto.sequence_type.elem_type
            return None if item.HasField("tensor_type") and not item.tensor_type.elem_type else proto
        key = value.dtype, None if value.shape is None else tuple(map(self.text_of, value.shape))
        if value.dtype and key not in self._protos:
            self._protos[key] = helper.make_tensor_type_proto(*key)
        return self._protos.get(key)

    def _sequence_type(self, items: Sequence[Value]) -> Any:
        shapes = [[*map(self.text_of, item.shape)] for item in items if item.shape is not None]
        has_rank = len(shapes) == len(items) and len(set(map(len, shapes))) == 1
        shared = [sizes[0] if len(set(sizes)) == 1 else None for sizes in zip(*shapes, strict=False)]
        return Container.sequence_type(items[0].dtype, shared if has_rank else None)

    def value_of(self, proto: Any, known: Mapping[str, Dim]) -> Value:
        """A dimension that is neither a number nor `known` gets a new name."""
        kind = proto.WhichOneof("value")
        if kind != "tensor_type":
            return Container(proto) if kind else Value()
        tensor = proto.tensor_type
        shape = [self._size_of(dim, known) for dim in tensor.shape.dim] if tensor.HasField("shape") else None
        return Value(shape, dtype=tensor.elem_type)

    def declared_value(self, proto: Any) -> Value:
        """Nothing checks a declared shape."""
        return self._rankless(proto) if self._sizes.is_strict else self.value_of(proto, self._sizes.inputs)

    def _rankless(self, proto: Any) -> Value:
        if proto.WhichOneof("value") in ("tensor_type", None):
            return Value(dtype=proto.tensor_type.elem_type)
        return (container := Container(proto)).without_shapes(container)

    def _size_of(self, dim: Any, known: Mapping[str, Dim]) -> Dim:
        if has_number(dim):
            return int(dim.dim_value)
        if dim.dim_param in known:
            return known[dim.dim_param]
        size = self._sizes.new_name()
        self._unruled.add(str(size))
        return size

    def _may_name(self, label: str, size: Dim) -> bool:
        """A label that an input or another size has too would say that the two are equal. Only where
        we have no rule is that the best that is known."""
        if not self._unruled.isdisjoint(map(str, getattr(size, "symbols", ()))):
            return bool(label)
        is_free = bool(label) and set(re.findall(r"\w+", label)).isdisjoint(self._sizes.inputs)
        return is_free and self._labelled.setdefault(label, self.text_of(size)) == self.text_of(size)

    def write(self, value: Value, entry: Any, stale_labels: Set[str]) -> None:
        """Where we know less than `entry` declares, that is kept."""
        declared = list(entry.type.tensor_type.shape.dim)
        for dim in declared:
            if dim.dim_param in stale_labels:
                dim.ClearField("dim_param")
        if value.shape is None and entry.HasField("type"):
            return
        kept = [
            (axis, dim.SerializeToString())
            for axis, (dim, size) in enumerate(zip(declared, value.shape or (), strict=False))
            if len(declared) == len(value.shape or ())
            and self._sizes.depends_on_data(self._sizes.simplify(size))
            and (has_number(dim) or self._may_name(dim.dim_param, size))
        ]
        entry.type.CopyFrom(self.proto_of(value))
        for axis, dim in kept:
            entry.type.tensor_type.shape.dim[axis].ParseFromString(dim)

    def by_onnx(self, node: Node, schema: Any, opsets: dict[str, int]) -> list[Value]:
        """ONNX carries a dimension's text along, but does no arithmetic on it."""
        named = {name: value for name, value in zip(node.proto.input, node.inputs, strict=True) if value}
        types = {name: self.proto_of(value) for name, value in named.items()}
        proto = helper.make_node(
            node.proto.op_type, node.proto.input, node.proto.output, domain=schema.domain
        )
        for name, attribute in node.attributes.items():
            proto.attribute.append(attribute)
            proto.attribute[-1].name = name
        if any(one is None for one in types.values()):
            return []
        data = {name: tensor for name, value in named.items() if (tensor := _as_constant(name, value))}
        imports = [helper.make_opsetid(*pair) for pair in opsets.items()]
        try:
            found = onnx.shape_inference.infer_node_outputs(schema, proto, types, data, opset_imports=imports)
        except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as error:
            # It also refuses some shapes only because they are symbolic.
            if any(value.count is None for value in named.values()):
                return []
            raise ShapeError(str(error)) from None
        read = self._rankless if self._sizes.is_strict else lambda one: self.value_of(one, self._dims)
        return [read(found[name]) if name in found else Value() for name in node.proto.output]


def _as_constant(name: str, value: Value) -> Any:
    elements, kind = value.elements, float if value.dtype in FLOAT_BITS else int
    if elements is None or not all(isinstance(element, kind) for element in elements):
        return None
    return helper.make_tensor(name, value.dtype, value.shape, elements)
