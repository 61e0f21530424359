"""Goes through a graph's nodes in order, and into its subgraphs and functions."""

from __future__ import annotations

import collections
import contextlib
import functools
from collections.abc import Callable, Iterator, Mapping, MutableMapping, Sequence
from typing import Any, NamedTuple

import onnx

from .._errors import ArgumentError, Error, LimitError, ShapeError, UnsupportedError
from ._cases import by_cases, settled
from ._node import Node, Rule
from ._sizes import Sizes
from ._types import Types, schema_of, type_sources
from ._values import Container, Either, UnknownShape, Value

_DEEPEST = 64
_MOST_NODES = 10**7


class ModelError(ShapeError):
    """A model that is damaged, or whose shapes can never agree."""


class Scope(NamedTuple):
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


@contextlib.contextmanager
def refusing_damage(model: Any) -> Iterator[None]:
    """Whatever the block runs into in a damaged model becomes a ModelError."""
    if not isinstance(model, onnx.ModelProto):
        raise TypeError(f"expected an onnx.ModelProto, but got {type(model).__name__}")
    if not model.HasField("graph"):
        raise ModelError("the model has no graph")
    try:
        yield
    except (ModelError, LimitError, ArgumentError, UnsupportedError):
        raise
    except (Error, ValueError) as error:
        raise ModelError(str(error)) from error
    except (AttributeError, TypeError) as error:
        raise ModelError(f"the model is malformed ({error})") from error


def copy_of(message: Any) -> Any:
    copy = type(message)()
    copy.CopyFrom(message)
    return copy


def label_of(proto: Any) -> str:
    return f"{proto.op_type} `{proto.name or ', '.join(proto.output)}`"


def subgraphs_of(proto: Any) -> list[Any]:
    return [graph for one in proto.attribute for graph in ([one.g] if one.HasField("g") else one.graphs)]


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
        self.hides_a_value = False
        """Whether an initializer of a subgraph has the name of a value around it."""
        self.fixed_inputs: set[str] = set()
        """Those whose default values a shape or a requirement rests on."""
        self.graphs: dict[int, tuple[Any, Mapping[str, Value]]] = {}
        """Each graph of the model that was entered, with its values at the latest visit."""

    def walk_main_graph(self, graph: Any, values: dict[str, Value]) -> list[Value]:
        return self._walk_graph(graph, Scope(values, self._opsets, {}, "", 0))

    def _walk_graph(self, graph: Any, scope: Scope) -> list[Value]:
        self.graphs.pop(id(graph), None)
        self._walk_nodes(graph.node, scope, functools.cache(lambda: _declared_types(graph)))
        if not scope.caller:
            self.graphs[id(graph)] = graph, scope.values
        return [self._value_named(output.name, scope) for output in graph.output]

    def _walk_subgraph(self, scope: Scope, graph: Any, inputs: Sequence[Value]) -> list[Value]:
        own = {**constants_of(graph), **{one.name: v for one, v in zip(graph.input, inputs, strict=False)}}
        hiding = {tensor.name for tensor in graph.initializer if tensor.name in scope.values}
        own.update(dict.fromkeys(hiding, Value()))  # onnxruntime may take the outer value
        self.hides_a_value |= bool(hiding)
        if any(one.name not in own for one in graph.input):
            raise ShapeError("its subgraph has too many inputs")
        node = self._sizes.node
        try:
            values = collections.ChainMap(own, scope.values)
            outputs = self._walk_graph(graph, scope._replace(values=values, depth=scope.depth + 1))
            return list(map(_without_defaults, outputs))
        finally:
            self._sizes.node = node

    def _call(self, function: Any, node: Node, scope: Scope) -> list[Value]:
        given = {name: value for name, value in zip(function.input, node.inputs, strict=False) if value}
        attributes = {**{one.name: one for one in function.attribute_proto}, **node.attributes}
        opsets = {**scope.opsets, **opsets_of(function)}
        values: dict[str, Any] = {**dict.fromkeys(function.input), **given}
        inner = Scope(values, opsets, attributes, f" in {self._sizes.node}", scope.depth + 1)
        self._walk_nodes(function.node, inner, dict)
        return [self._value_named(name, inner) for name in function.output]

    def _value_named(self, name: str, scope: Scope) -> Value:
        if name not in scope.values:
            raise ShapeError(f"no input, initializer or earlier node gives `{name}`")
        return scope.values[name]

    def _walk_nodes(self, nodes: Any, scope: Scope, declared: Any) -> None:
        self._nodes_left -= len(nodes)
        if scope.depth > _DEEPEST or self._nodes_left < 0:
            raise LimitError(
                f"calls and subgraphs nest over {_DEEPEST} deep, or reach over {_MOST_NODES} nodes"
            )
        infer_subgraph = functools.partial(self._walk_subgraph, scope)
        for proto in nodes:
            outputs = list(proto.output)
            label = self._sizes.node = label_of(proto) + scope.caller
            try:
                results = self._visit(self._node_of(proto, scope, infer_subgraph), scope, declared)
            except (ModelError, LimitError):
                raise
            except (Error, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
                cause = str(error) if isinstance(error, Error) else f"it is malformed ({error})"
                raise ModelError(f"{label}: {cause}") from error
            for position, name in enumerate(outputs):
                scope.values[name] = results[position] if position < len(results) else Value()

    def _node_of(self, proto: Any, scope: Scope, infer_subgraph: Any) -> Node:
        inputs = [
            settled(self._sizes, self._value_named(name, scope)) if name else None for name in proto.input
        ]
        attributes = {one.name: one for one in proto.attribute}
        for name, attribute in list(attributes.items()) if scope.caller else ():
            if attribute.ref_attr_name:
                del attributes[name]
                if attribute.ref_attr_name in scope.attributes:
                    attributes[name] = scope.attributes[attribute.ref_attr_name]
        opset = scope.opsets.get(_domain_of(proto), 0)
        return Node(proto, opset, inputs, attributes, self._sizes, infer_subgraph)

    def _visit(self, node: Node, scope: Scope, declared: Any) -> Sequence[Value]:
        """What a rule learns of its inputs holds for the rest of this graph."""
        given = list(node.inputs)
        has_defaults = any(value and value.defaults for value in given)
        infer = functools.partial(
            self._infer_with_defaults if has_defaults else self._infer, node, scope, declared
        )
        results = self._infer_by_cases(node, infer)
        for name, old, new in zip(node.proto.input, given, node.inputs, strict=True):
            if new is not old and new is not None:
                scope.values[name] = new
        return results

    def _infer_by_cases(self, node: Node, infer: Callable[[], Sequence[Value]]) -> Sequence[Value]:
        """If the rank of an input depends on a condition. Often the node takes only one of the ranks."""
        given, sizes = list(node.inputs), self._sizes
        either = next((value for value in given if isinstance(value, Either)), None)
        if either is None or subgraphs_of(node.proto):
            return infer()

        def in_case(_: bool) -> Sequence[Value]:
            node.inputs = [value and settled(sizes, value) for value in given]
            try:
                return [*infer(), *[Value()] * count][:count]
            finally:
                node.inputs = list(given)

        count = len(node.proto.output)
        results = by_cases(sizes, either.condition, count, in_case)
        return results if settled(sizes, either) is either else in_case(True)

    def _infer_with_defaults(self, node: Node, scope: Scope, declared: Any) -> Sequence[Value]:
        """The caller may replace a default. So the node is first inferred without its values, and the
        input is fixed only if they make a difference."""
        given = list(node.inputs)
        defaults = frozenset().union(*(value.defaults for value in node.given())) - self.fixed_inputs
        if not defaults:
            return self._infer(node, scope, declared)
        node.inputs = [value and _without_defaults(value) for value in given]
        blind, learnt = self._infer(node, scope, declared), self._sizes.facts_learnt
        node.inputs = given
        results = self._infer(node, scope, declared)
        if self._sizes.facts_learnt > learnt or not all(map(self._is_no_better, results, blind)):
            self.fixed_inputs |= defaults
            return results
        return [_with_defaults(*pair, defaults) for pair in zip(blind, results, strict=True)]

    def _is_no_better(self, value: Value, other: Value) -> bool:
        if isinstance(value, Container):
            return not value.items
        if value.shape is None or other.shape is None or len(value.shape) != len(other.shape):
            return value.shape is None
        is_open = self._sizes.depends_on_data
        pairs = zip(value.shape, other.shape, strict=True)
        return all(a is b or (is_open(a) and is_open(b)) or self._sizes.holds(a == b) for a, b in pairs)

    def _function_of(self, proto: Any) -> Any:
        return self._functions and self._functions.get((_domain_of(proto), proto.op_type, proto.overload))

    def _infer(self, node: Node, scope: Scope, declared: Any) -> Sequence[Value]:
        operator, domain = node.proto.op_type, _domain_of(node.proto)
        name = f"{domain}.{operator}" if domain else operator
        if not domain and not node.opset:
            raise ShapeError("the model imports no version of ONNX's operators")
        if function := self._function_of(node.proto):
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
        types, read = declared(), self.types.declared_value
        return [read(types[one]) if one in types else Value() for one in node.proto.output]

    def _completed(self, node: Node, domain: str, values: Sequence[Value]) -> Sequence[Value]:
        """With their sizes simplified, and the types that the operator's schema gives."""
        completed = []
        for position, value in enumerate(values):
            if not isinstance(value, (Container, Either)):
                shape = value.shape and tuple(map(self._sizes.shortened, value.shape))
                value = value.but(shape=shape, dtype=value.dtype or _type_of_output(node, domain, position))
            completed.append(value)
        return completed


def _type_of_output(node: Node, domain: str, position: int) -> int:
    sources = type_sources(domain, node.proto.op_type, node.opset)
    source, only = sources[min(position, len(sources) - 1)]
    return node.input(source).dtype if source is not None and node.has(source) else only


def _without_defaults(value: Value) -> Value:
    return Value(value.shape, dtype=value.dtype) if value.defaults else value


def _with_defaults(blind: Value, sighted: Value, defaults: frozenset[str]) -> Value:
    """`blind`, and the elements that only the defaults give."""
    knows_more = sighted.has_elements or (sighted.ends and not blind.ends)
    if not knows_more or (blind.has_elements and repr(blind.elements) == repr(sighted.elements)):
        return blind
    return blind.but(elements=sighted.elements, ends=sighted.ends, defaults=defaults)


def _is_obsolete(node: Node, name: str) -> bool:
    """Before opset 7, broadcasting and much else worked differently."""
    return node.opset < 7 and "." not in name


def _declared_types(graph: Any) -> dict[str, Any]:
    return {one.name: one.type for one in (*graph.value_info, *graph.output)}
