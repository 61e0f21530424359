"""Rebuilds one graph, node by node.

A fact is used only after the node that checks it, and that node stays as it is, even if nothing reads its
result. So the first node that fails in the original gets the same inputs here, and fails too.
"""

from __future__ import annotations

import collections
import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from onnx import GraphProto, helper

from .._expr import Expr
from ._builder import Builder, Cannot
from ._graph import copy_of, subgraphs_of
from ._node import Node
from ._rewrites import VIEWS, are_equal, cheapest_reshape, copying_sizes, plainer_inputs, unchanged_input
from ._sizes import Shape
from ._values import FLOAT_BITS, INTEGER_RANGES, Value


def _operators(names: str) -> frozenset[str]:
    return frozenset(names.split())


# These fail only where their rules say so, whatever the data.
_TOTAL = VIEWS | _operators(
    "Abs Add And Cast CastLike Ceil Clip Concat Constant ConstantOfShape Cos Dropout Equal Erf Exp Expand "
    "Floor Gemm Greater GreaterOrEqual Identity Less LessOrEqual Log MatMul Max Min Mul Neg Not Or Pad Pow "
    "Range Reciprocal Relu Round Shape Sigmoid Sin Size Slice Split Sqrt Sub Tanh Tile Transpose Where"
)
_ON_SIZES = VIEWS | _operators("Add Cast Concat Div Equal Gather Max Min Mod Mul Neg Slice Sub Where")
_BROADCASTING = _operators("Add Div Equal Greater GreaterOrEqual Less LessOrEqual Max Min Mod Mul Sub Where")
# Some runtimes need a quantising node for each use.
_NEVER_SHARED = ("Random", "Bernoulli", "Multinomial", "Dropout", "Constant", "QuantizeL", "DequantizeL")


def names_read_by(node: Any) -> Iterator[str]:
    yield from node.input
    for graph in subgraphs_of(node):
        yield from (output.name for output in graph.output)
        for inner in graph.node:
            yield from names_read_by(inner)


def _needed_for_data(graph: Any) -> set[str]:
    """The values that would stay if no shape were read."""
    needed = {output.name for output in graph.output}
    for node in reversed(graph.node):
        if node.op_type not in ("Shape", "Size") and not needed.isdisjoint(node.output):
            needed.update(names_read_by(node))
    return needed


def _only_computes_sizes(node: Node) -> bool:
    operator = node.proto.op_type
    if operator == "Cast" and node.attribute("to") not in INTEGER_RANGES:
        return False
    are_known = all(one.has_elements and one.dtype not in FLOAT_BITS for one in node.given())
    is_moved = operator in ("Slice", "Gather", *VIEWS)
    settings = (element for one in node.given()[1:] if is_moved for element in one.elements or ())
    return are_known and operator in _ON_SIZES and all(isinstance(element, int) for element in settings)


def _with_vectors_for_scalars(node: Node) -> list[Value | None]:
    """Sizes are computed as vectors of one element, and beside a tensor those broadcast as scalars do."""
    if node.proto.op_type not in _BROADCASTING or not any(one.shape for one in node.given()):
        return node.inputs

    def is_size(value: Value) -> bool:
        return value.shape == () and isinstance((value.elements or [0])[0], Expr)

    return [value.reshaped([1]) if value and is_size(value) else value for value in node.inputs]


class Rewriter:
    def __init__(self, graph: Any, builder: Builder, outer: Rewriter | None = None) -> None:
        self.builder, self._graph, self._is_main = builder, graph, outer is None
        self._names: collections.ChainMap[str, str] = (
            outer._names.new_child() if outer else collections.ChainMap()
        )
        self._twins: collections.ChainMap[Any, Any] = (
            outer._twins.new_child() if outer else collections.ChainMap()
        )
        self._viewed: dict[str, tuple[str, Shape]] = {}  # the tensor that each chain of views starts at
        self._checks: set[int] = set()  # positions in builder.nodes
        self._reserved = set() if outer else {output.name for output in graph.output}
        self._needed = _needed_for_data(graph)
        self._new = GraphProto(name=graph.name, doc_string=graph.doc_string, input=graph.input)
        if outer:
            for one in self._new.input:
                one.name = self._define(one.name)
            self._take_constants(graph)

    def inside(self, graph: Any) -> Rewriter:
        builder = self.builder
        return Rewriter(graph, Builder(builder.sizes, builder.opset, builder.names, builder), self)

    # ---- Names ----

    def _define(self, name: str) -> str:
        """All new names differ, so that no subgraph hides a value from the graph around it."""
        is_shared = self.builder.names.definitions[name] > 1 and len(self._names.maps) > 1
        self._names[name] = (
            self.builder.names.fresh() if name and (is_shared or name in self._reserved) else name
        )
        return self._names[name]

    def _take_constants(self, graph: Any) -> None:
        self._new.initializer.extend(graph.initializer)
        self._new.sparse_initializer.extend(graph.sparse_initializer)
        tensors = self._new.initializer[len(self._new.initializer) - len(graph.initializer) :]
        sparse = self._new.sparse_initializer[
            len(self._new.sparse_initializer) - len(graph.sparse_initializer) :
        ]
        for tensor in (*tensors, *(one.values for one in sparse)):
            tensor.name = self._names.maps[0].get(tensor.name) or self._define(tensor.name)

    def rename(self, name: str, new: str) -> None:
        self._names[name] = new

    def name_for(self, name: str, value: Value | None = None) -> str:
        if value is not None and value.has_elements and name in self._names:
            with contextlib.suppress(Cannot):
                return self.builder.tensor(value)
        return self._names.get(name, name)

    def offer(self, name: str, value: Value) -> None:
        """A tensor is not kept only to read a size that others have too."""
        shape, sizes = value.shape or (), self.builder.sizes
        stays = name in self._needed or name not in self._names or any(map(sizes.depends_on_data, shape))
        if name and shape and stays and not value.has_elements:
            self.builder.offer(self.name_for(name), shape)

    @contextlib.contextmanager
    def inlining(self, branch: Any, outputs: Sequence[str]) -> Iterator[None]:
        """The nodes of the block are those of a branch that is always taken."""
        self._names = self._names.new_child()
        self._needed |= _needed_for_data(branch)
        self._take_constants(branch)
        self._new.value_info.extend(branch.value_info)
        yield
        results = [self.name_for(output.name) for output in branch.output]
        self._names = self._names.parents
        self._names.update(zip(outputs, results, strict=True))

    # ---- Nodes ----

    def renamed(self, proto: Any) -> Any:
        copy = copy_of(proto)
        copy.input[:] = map(self.name_for, proto.input)
        return copy

    def prepared(self, node: Node, is_standard: bool) -> Any:
        """A copy that does just the same, by the facts before it."""
        if is_standard and _only_computes_sizes(node):  # its users will ask for its result, if they need it
            return self.renamed(node.proto)
        copy = copy_of(node.proto)
        copy.input[:] = map(
            self.name_for, node.proto.input, _with_vectors_for_scalars(node) if is_standard else node.inputs
        )
        if is_standard and copy.op_type == "Reshape" and node.has(1) and (target := copying_sizes(node)):
            with contextlib.suppress(Cannot):
                copy.input[1] = self.builder.vector(target)
                copy.ClearField("attribute")
        return copy

    def keep(self, copy: Any, may_fail: bool = True) -> None:
        copy.output[:] = list(map(self._define, copy.output))
        if may_fail:
            self._checks.add(len(self.builder.nodes))
        self.builder.nodes.append(copy)

    def pass_through(self, ones: Sequence[str], inputs: Mapping[str, Value]) -> None:
        """Keeps all nodes so far, and has an input's elements wait for these tensors, which each hold a 1."""
        builder = self.builder
        self._checks.update(range(len(builder.nodes)))
        tensors = (name for name, value in inputs.items() if value.shape and not value.has_elements)
        if ones and (name := next(filter(self._needed.__contains__, tensors), None)):
            shape = functools.reduce(
                functools.partial(builder.node, "Mul"), ones, builder.node("Shape", name)
            )
            self.rename(name, builder.node("Reshape", name, shape))

    def copied(self, graph: Any) -> Any:
        """A subgraph whose shapes are not known, with the new names."""
        inner = self.inside(graph)
        for node in graph.node:
            copy = inner.renamed(node)
            for subgraph in subgraphs_of(copy):
                subgraph.CopyFrom(inner.copied(subgraph))
            inner.keep(copy)
        return inner.finished([None] * len(graph.output))

    def _improve(self, copy: Any, node: Node, result: Value) -> None:
        root = self._viewed.get(copy.input[0]) if copy.op_type in VIEWS else None
        if root or copy.op_type == "Reshape":
            sources = [*filter(None, [root]), *[(copy.input[0], node.shape())] * (copy.op_type == "Reshape")]
            is_constant = copy.op_type != "Reshape"
            copy.input[:] = cheapest_reshape(
                self.builder, result.shape or (), sources, is_constant=is_constant
            )
            copy.op_type = "Reshape"
            copy.ClearField("attribute")
        for position, elements in plainer_inputs(self.builder, node, result).items():
            copy.input[position] = self.builder.vector(elements)

    def add(self, copy: Any, node: Node, results: Sequence[Value], checks_something: bool) -> None:
        """A standard node with no subgraph."""
        checks_something |= copy.op_type == "Pad" and node.attribute("mode", "constant") != "constant"
        outputs, first = list(copy.output), results[0] if results else Value()
        is_known = all(value.shape is not None for value in (*node.given(), *results[: len(outputs)]))
        is_sure = is_known and not checks_something and (copy.op_type in _TOTAL or first.has_elements)
        if len(outputs) == 1 and (is_sure or copy.op_type == "Identity"):
            if (position := unchanged_input(node, first)) is not None:
                return self.rename(outputs[0], copy.input[position])
            root = self._viewed.get(copy.input[0]) if copy.op_type in VIEWS else None
            if root and are_equal(node.sizes, root[1], first.shape):
                return self.rename(outputs[0], root[0])
            with contextlib.suppress(Cannot):
                self._improve(copy, node, first)
        key = self._key_of(copy)
        if key in self._twins:
            return self._names.update(zip(outputs, self._twins[key], strict=True))
        self.keep(copy, may_fail=not is_sure)
        if key:
            self._twins[key] = list(copy.output)
        if copy.op_type in VIEWS and is_known:
            source = self.name_for(node.proto.input[0]), node.shape()
            self._viewed[copy.output[0]] = self._viewed.get(source[0], source)
        return None

    @staticmethod
    def _key_of(copy: Any) -> Any:
        if copy.op_type.startswith(_NEVER_SHARED) and copy.op_type != "ConstantOfShape":
            return None
        attributes = sorted(one.SerializeToString() for one in copy.attribute)
        return copy.op_type, tuple(copy.input), tuple(attributes), tuple(map(bool, copy.output))

    # ---- The result ----

    def _add_outputs(self, values: Sequence[Value | None]) -> dict[str, str]:
        """Each comes from a node of its own. Returns the names that the main graph's get back."""
        names = list(map(self.name_for, (output.name for output in self._graph.output), values))
        free, renamed = {name for node in self.builder.nodes for name in node.output}, dict[str, str]()
        given = {one.name for one in (*self._graph.input, *self._graph.initializer)}
        for output, name in zip(self._graph.output, names, strict=True):
            self._new.output.append(output)
            if self._is_main and (output.name in given or output.name in renamed.values()):
                continue
            if name not in free:
                self.builder.nodes.append(
                    helper.make_node("Identity", [name], [name := self.builder.names.fresh()])
                )
            free.discard(name)
            self._new.output[-1].name = name
            renamed[name] = output.name
        return renamed if self._is_main else {}

    def finished(self, values: Sequence[Value | None]) -> Any:
        renamed, new, kept = self._add_outputs(values), self._new, []
        live = {output.name for output in new.output}
        for position, node in reversed(list(enumerate(self.builder.nodes))):
            if position in self._checks or not live.isdisjoint(node.output):
                kept.append(node)
                live.update(filter(None, names_read_by(node)))
        new.node.extend(reversed(kept))
        keep_only(new.initializer, lambda tensor: tensor.name in live)
        _rename(new, renamed)
        defined, counts = {name for node in new.node for name in node.output}, self.builder.names.definitions
        new.value_info.extend(self._graph.value_info)
        keep_only(new.value_info, lambda one: one.name in defined and counts[one.name] == 1)
        return new


def keep_only(entries: Any, is_kept: Callable[[Any], bool]) -> None:
    for position in reversed(range(len(entries))):
        if not is_kept(entries[position]):
            del entries[position]


def _rename(graph: Any, names: Mapping[str, str]) -> None:
    for output in graph.output:
        output.name = names.get(output.name, output.name)
    for node in graph.node if names else ():
        for field in (node.input, node.output):
            field[:] = [names.get(name, name) for name in field]
        for inner in subgraphs_of(node):
            _rename(inner, names)
