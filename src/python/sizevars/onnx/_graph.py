"""Goes through a graph's nodes in order, and into its subgraphs and functions."""

from __future__ import annotations

import collections
import functools
from collections.abc import Mapping, MutableMapping, Sequence
from typing import Any, NamedTuple

from .._errors import Error, LimitError, ShapeError
from ._node import Node, Rule
from ._sizes import Sizes
from ._types import Types, schema_of, type_sources
from ._values import Container, UnknownShape, Value

_DEEPEST = 64
_MOST_NODES = 10**7


class ModelError(ShapeError):
    """A model that is damaged, or whose shapes can never agree."""


class _Scope(NamedTuple):
    values: MutableMapping[str, Value]
    opsets: dict[str, int]
    attributes: Mapping[str, Any]
    """Those of the call, inside a function."""
    caller: str
    """For messages. It is empty outside any function."""
    depth: int


def _domain_of(holder: Any) -> str:
    domain: str = holder.domain
    return "" if domain == "ai.onnx" else domain


def opsets_of(holder: Any) -> dict[str, int]:
    return {_domain_of(one): one.version for one in holder.opset_import}


def constants_of(graph: Any) -> dict[str, Value]:
    constants = {tensor.name: Value.of_constant(tensor) for tensor in graph.initializer}
    for sparse in graph.sparse_initializer:
        constants[sparse.values.name] = Value(sparse.dims, dtype=sparse.values.data_type)
    return constants


class Walker:
    def __init__(self, model: Any, sizes: Sizes, rules: Mapping[str, Rule]) -> None:
        self._sizes, self._rules, self.types = sizes, rules, Types(sizes)
        self._functions = {(one.domain, one.name, one.overload): one for one in model.functions}
        self._opsets, self._nodes_left = opsets_of(model), _MOST_NODES
        self.unknown: dict[str, None] = {}
        self.without_rule: dict[str, None] = {}
        self.graphs: dict[int, tuple[Any, Mapping[str, Value]]] = {}
        """Each graph of the model that was entered, with its values at the latest visit."""

    def walk_main_graph(self, graph: Any, values: dict[str, Value]) -> list[Value]:
        return self._walk_graph(graph, _Scope(values, self._opsets, {}, "", 0))

    def _walk_graph(self, graph: Any, scope: _Scope) -> list[Value]:
        self._walk_nodes(graph.node, scope, functools.cache(lambda: _declared_types(graph)))
        if not scope.caller:
            self.graphs[id(graph)] = graph, scope.values
        return [self._value_named(output.name, scope) for output in graph.output]

    def _walk_subgraph(self, scope: _Scope, graph: Any, inputs: Sequence[Value]) -> list[Value]:
        own = {**constants_of(graph), **{one.name: v for one, v in zip(graph.input, inputs, strict=False)}}
        if any(one.name not in own for one in graph.input):
            raise ShapeError("its subgraph has too many inputs")
        node = self._sizes.node
        try:
            values = collections.ChainMap(own, scope.values)
            return self._walk_graph(graph, scope._replace(values=values, depth=scope.depth + 1))
        finally:
            self._sizes.node = node

    def _call(self, function: Any, node: Node, scope: _Scope) -> list[Value]:
        given = {name: value for name, value in zip(function.input, node.inputs, strict=False) if value}
        attributes = {**{one.name: one for one in function.attribute_proto}, **node.attributes}
        opsets = {**scope.opsets, **opsets_of(function)}
        values: dict[str, Any] = {**dict.fromkeys(function.input), **given}
        inner = _Scope(values, opsets, attributes, f" in {self._sizes.node}", scope.depth + 1)
        self._walk_nodes(function.node, inner, dict)
        return [self._value_named(name, inner) for name in function.output]

    def _value_named(self, name: str, scope: _Scope) -> Value:
        if name not in scope.values:
            raise ShapeError(f"no input, initializer or earlier node gives `{name}`")
        return scope.values[name]

    def _walk_nodes(self, nodes: Any, scope: _Scope, declared: Any) -> None:
        self._nodes_left -= len(nodes)
        if scope.depth > _DEEPEST or self._nodes_left < 0:
            raise LimitError(
                f"calls and subgraphs nest over {_DEEPEST} deep, or reach over {_MOST_NODES} nodes"
            )
        infer_subgraph = functools.partial(self._walk_subgraph, scope)
        for proto in nodes:
            outputs = list(proto.output)
            label = self._sizes.node = f"{proto.op_type} `{proto.name or ', '.join(outputs)}`{scope.caller}"
            try:
                results = self._infer(self._node_of(proto, scope, infer_subgraph), scope, declared)
            except (ModelError, LimitError):
                raise
            except (Error, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
                cause = str(error) if isinstance(error, Error) else f"it is malformed ({error})"
                raise ModelError(f"{label}: {cause}") from error
            for position, name in enumerate(outputs):
                scope.values[name] = results[position] if position < len(results) else Value()

    def _node_of(self, proto: Any, scope: _Scope, infer_subgraph: Any) -> Node:
        inputs = [self._value_named(name, scope) if name else None for name in proto.input]
        attributes = {one.name: one for one in proto.attribute}
        for name, attribute in list(attributes.items()) if scope.caller else ():
            if attribute.ref_attr_name:
                del attributes[name]
                if attribute.ref_attr_name in scope.attributes:
                    attributes[name] = scope.attributes[attribute.ref_attr_name]
        opset = scope.opsets.get(_domain_of(proto), 0)
        return Node(proto, opset, inputs, attributes, self._sizes, infer_subgraph)

    def _infer(self, node: Node, scope: _Scope, declared: Any) -> Sequence[Value]:
        operator, domain = node.proto.op_type, _domain_of(node.proto)
        name = f"{domain}.{operator}" if domain else operator
        if not domain and not node.opset:
            raise ShapeError("the model imports no version of ONNX's operators")
        if self._functions and (function := self._functions.get((domain, operator, node.proto.overload))):
            return self._call(function, node, scope)
        schema, rule = schema_of(domain, operator, node.opset), self._rules.get(name)
        if not rule or _is_obsolete(node, name):
            (self.without_rule if schema else self.unknown)[name] = None
        else:
            try:
                found = rule(node)
                return self._completed(node, domain, [found] if isinstance(found, Value) else found)
            except UnknownShape:
                pass
        # ONNX's inference of one node crashes on an unknown operator in a subgraph.
        if schema and not any(one.HasField("g") for one in node.attributes.values()):
            found = self.types.by_onnx(node, schema, scope.opsets)
            return found or self._completed(node, domain, [Value() for _ in node.proto.output])
        types = declared()
        return [self.types.value_of(types[one]) if one in types else Value() for one in node.proto.output]

    def _completed(self, node: Node, domain: str, values: Sequence[Value]) -> Sequence[Value]:
        """With their sizes simplified, and the types that the operator's schema gives."""
        for position, value in enumerate(values):
            if value.shape:
                value.shape = tuple(map(self._sizes.simplify, value.shape))
            if not value.dtype and not isinstance(value, Container):
                sources = type_sources(domain, node.proto.op_type, node.opset)
                source, only = sources[min(position, len(sources) - 1)]
                value.dtype = node.input(source).dtype if source is not None and node.has(source) else only
        return values


def _is_obsolete(node: Node, name: str) -> bool:
    """Before opset 7, broadcasting and much else worked differently."""
    return node.opset < 7 and "." not in name


def _declared_types(graph: Any) -> dict[str, Any]:
    return {one.name: one.type for one in (*graph.value_info, *graph.output)}
