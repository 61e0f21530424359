"""Simplifies a model's shape computations, from facts that the simplified model still checks."""

from __future__ import annotations

import collections
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Any

import onnx
from onnx import TensorProto, helper

from .._errors import UnsupportedError
from .._expr import Expr
from ._builder import Builder, Cannot, Names
from ._control import branch_of, condition_of
from ._graph import Scope, Walker, constants_of, copy_of, opsets_of, refusing_damage, subgraphs_of
from ._inputs import Inputs
from ._node import RULES, Node
from ._rewriter import Rewriter, keep_only, names_read_by
from ._sizes import Sizes
from ._types import has_number
from ._values import Value, is_followed


def _definitions_in(graph: Any) -> Iterator[str]:
    sparse = (one.values for one in graph.sparse_initializer)
    yield from {one.name for one in (*graph.input, *graph.initializer, *sparse)}
    for node in graph.node:
        yield from node.output
        yield from [node.name] * node.name.startswith("sizevars_") * (node.name not in node.output)
        for inner in subgraphs_of(node):
            yield from _definitions_in(inner)


def _leaves_a_guess(node: Node, results: Sequence[Value]) -> bool:
    """After a loop of no steps, a runtime shapes a scanned output by what it has inferred of the body."""
    if node.proto.op_type != "Loop" or node.proto.domain not in ("", "ai.onnx"):
        return False
    carried = len(node.proto.input) - 2
    types = (one.type.tensor_type for one in node.attribute("body").output[1 + carried :])
    are_fixed = (one.HasField("shape") and all(map(has_number, one.shape.dim)) for one in types)
    return any(
        one.shape is None and not fixed for one, fixed in zip(results[carried:], are_fixed, strict=False)
    )


def _with_ancestors(graph: Any, names: Set[str]) -> set[str]:
    found = set(names)
    for node in reversed(graph.node):
        if not found.isdisjoint(node.output):
            found.update(filter(None, (*node.output, *names_read_by(node))))
    return found


class _Simplifier(Walker):
    """Functions are entered for their shapes, and stay as they are. So do the nodes that give `frozen`."""

    def __init__(self, model: Any, sizes: Sizes, main: Rewriter, frozen: Set[str]) -> None:
        super().__init__(model, sizes, RULES)
        self._rewriter, self._frozen = main, frozen
        self._outermost: Any = None  # the node of the main graph that is being visited
        self.guessed: set[str] = set()
        """The outputs of each such node in which a runtime may have to guess a shape."""
        self._inlines_next = False
        self._rewritten: dict[int, tuple[Any, Any]] = {}  # each subgraph, and its latest new form

    def _walk_graph(self, graph: Any, scope: Scope) -> list[Value]:
        is_inlined, self._inlines_next = self._inlines_next, False
        if scope.caller or scope.depth == 0 or is_inlined:
            return super()._walk_graph(graph, scope)
        self._rewritten.pop(id(graph), None)
        outer = self._rewriter
        self._rewriter = outer.inside(graph)
        try:
            for one in graph.input:
                self._rewriter.offer(one.name, scope.values[one.name])
            outputs = super()._walk_graph(graph, scope)
            self._rewritten[id(graph)] = graph, self._rewriter.finished(outputs)
            return outputs
        finally:
            self._rewriter = outer

    def _visit(self, node: Node, scope: Scope, declared: Any) -> Sequence[Value]:
        if scope.depth == 0:
            self._outermost = node.proto
        results = (super()._visit if scope.caller else self._rewrite_node)(node, scope, declared)
        if _leaves_a_guess(node, results):
            self.guessed.update(filter(None, self._outermost.output))
        return results

    def _rewrite_node(self, node: Node, scope: Scope, declared: Any) -> Sequence[Value]:
        proto, sizes, rewriter = node.proto, self._sizes, self._rewriter
        is_frozen = not self._frozen.isdisjoint(self._outermost.output)
        is_standard = proto.domain in ("", "ai.onnx") and node.opset >= 7 and not self._function_of(proto)
        is_standard &= not is_frozen
        if is_standard and proto.op_type == "If" and isinstance(condition := condition_of(node), bool):
            branch, self._inlines_next = branch_of(node, condition), True
            try:
                with rewriter.inlining(branch, proto.output):
                    return node.infer_subgraph(branch, [])
            finally:
                self._inlines_next = False  # if the branch was never entered
        copy = rewriter.renamed(proto) if is_frozen else rewriter.prepared(node, is_standard)
        before = sizes.facts_learnt, len(sizes.from_data)
        results = super()._visit(node, scope, declared)
        for old, new in zip(subgraphs_of(proto), subgraphs_of(copy), strict=True):
            _, rewritten = self._rewritten.pop(id(old), (old, None))
            new.CopyFrom(rewriter.copied(old) if rewritten is None or is_frozen else rewritten)
        if is_standard and proto.op_type in RULES and not subgraphs_of(proto):
            rewriter.add(copy, node, results, (sizes.facts_learnt, len(sizes.from_data)) != before)
        else:
            rewriter.keep(copy)
        for name, value in zip(proto.output, results, strict=False):
            rewriter.offer(name, value)
        return results


def _fix_dimensions(graph: Any, facts: Sequence[str]) -> dict[str, int]:
    """Those that the facts leave one value. A runtime checks a number among the inputs' dimensions."""
    sizes = Sizes()
    inputs = Inputs([copy_of(one) for one in graph.input], sizes, facts)
    inputs.assume_facts()
    fixed = {}
    for one in graph.input:
        for dim, size in zip(
            one.type.tensor_type.shape.dim, inputs.values[one.name].shape or (), strict=False
        ):
            if isinstance(size, Expr) and isinstance(number := sizes.simplify(size), int):
                fixed[str(size)] = dim.dim_value = number
    return fixed


def _refusal(builder: Builder, fact: Expr, is_broken: str) -> str:
    """A tensor with one 1, from a node that fails where the fact does, and is named after it."""
    index = builder.node("Cast", is_broken, to=TensorProto.INT64)
    one = builder.node("Gather", builder.integers([1]), index)
    builder.nodes[-1].name += f": the model was simplified for {fact}"
    return one


def _check_facts(rewriter: Rewriter, inputs: Inputs) -> None:
    """An input passes through the checks, so that no optimiser takes them for dead code."""
    builder, ones = rewriter.builder, []
    for symbol, name, position in inputs.named_values:
        wide = builder.node("Cast", name, to=TensorProto.INT64)
        number = builder.node(
            "Gather", builder.node("Reshape", wide, builder.integers([-1])), builder.integers([position])
        )
        builder.offer_number(symbol, number)
        if inputs.values[name].dtype != TensorProto.BOOL:
            ones.append(_refusal(builder, symbol >= 0, builder.node("Less", number, builder.integers([0]))))
    for fact in inputs.facts:
        if not builder.sizes.holds(fact):
            ones.append(_refusal(builder, fact, builder.number(builder.sizes.simplify(~fact))))
            builder.sizes.require(fact, "the facts contradict one another")
    rewriter.pass_through(ones, inputs.values)


def _with_constants_apart(model: Any) -> None:
    """Before version 4 of the format every initializer is listed as an input, but is none."""
    if model.ir_version < 4:
        constants = {tensor.name for tensor in model.graph.initializer}
        keep_only(model.graph.input, lambda one: one.name not in constants)
        model.ir_version = 4


def _write_numbers(sizes: Sizes, graph: Any, values: Sequence[Value]) -> None:
    for output, value in zip(graph.output, values, strict=True):
        for dim, size in zip(output.type.tensor_type.shape.dim, value.shape or (), strict=False):
            if isinstance(number := sizes.simplify(size), int):
                dim.dim_value = number


def _rewrite(model: Any, facts: Sequence[str], frozen: Set[str]) -> _Simplifier:
    """In place."""
    _with_constants_apart(model)
    graph, sizes = model.graph, Sizes(is_strict=True)
    fixed, names = _fix_dimensions(graph, facts), Names(collections.Counter(_definitions_in(graph)))
    rewriter = Rewriter(graph, Builder(sizes, opsets_of(model).get("", 0), names))
    inputs = Inputs([copy_of(one) for one in graph.input], sizes, facts, fixed)
    for name, value in inputs.values.items():
        rewriter.offer(name, value)
    try:
        _check_facts(rewriter, inputs)
    except Cannot:
        raise UnsupportedError(
            f"one of {list(facts)} divides by a size that no earlier fact makes positive, or needs an "
            "operator that the model's opset lacks"
        ) from None
    sizes.draw_sample()
    walker = _Simplifier(model, sizes, rewriter, frozen)
    outputs = walker.walk_main_graph(graph, {**constants_of(graph), **inputs.values})
    new = rewriter.finished(outputs)
    if fixed:
        _write_numbers(sizes, new, outputs)
    _put_in(model, new, names)
    return walker


def _put_in(model: Any, new: Any, names: Names) -> None:
    graph = model.graph
    used = {name for node in new.node for name in names_read_by(node)}
    used.update(one.name for one in (*graph.input, *graph.output))
    for field in ("node", "output", "value_info"):
        graph.ClearField(field)
        getattr(graph, field).extend(getattr(new, field))
    graph.initializer.extend([*new.initializer, *names.constants.values()])
    graph.sparse_initializer.extend(new.sparse_initializer)
    keep_only(graph.initializer, lambda tensor: tensor.name in used)


def _passes_inference(model: Any) -> bool:
    """ONNX's own, which a runtime makes as it loads a model. The weights are left out."""
    old = model.graph
    graph = onnx.GraphProto(node=old.node, input=old.input, output=old.output, value_info=old.value_info)
    for tensor in old.initializer:
        if is_followed(tensor) and not tensor.external_data:
            graph.initializer.append(tensor)
        else:
            graph.input.append(helper.make_tensor_value_info(tensor.name, tensor.data_type, tensor.dims))
    light = onnx.ModelProto(ir_version=max(model.ir_version, 4), opset_import=model.opset_import, graph=graph)
    try:
        onnx.shape_inference.infer_shapes(light, strict_mode=True)
    except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError):
        return False
    return True


def simplify(model: Any, facts: Iterable[str] = ()) -> Any:
    """A copy with fewer nodes. It gives the same outputs, and fails where the model or one of the facts does.

    Constants may lay bare a mismatch in a branch that is never taken. Then the copy would not load, and so
    the model stays as it is.
    """
    facts = [facts] if isinstance(facts, str) else list(facts)
    with refusing_damage(model):
        walker = _rewrite(result := copy_of(model), facts, frozenset())
        if walker.guessed:  # the guess is the same if all that leads to it is
            walker = _rewrite(result := copy_of(model), facts, _with_ancestors(model.graph, walker.guessed))
    is_sound = not walker.hides_a_value and (_passes_inference(result) or not _passes_inference(model))
    return result if is_sound else copy_of(model)
