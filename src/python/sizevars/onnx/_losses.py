"""The nodes at which a shape is lost, and the facts that would keep it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ._cases import settled
from ._graph import label_of
from ._inputs import Inputs
from ._sizes import Dim, Sizes
from ._values import Container, Either, Value


class Loss(NamedTuple):
    node: str
    fact: str | None
    """With `...` for a number of your choice. None if no fact would help."""


def _loses(sizes: Sizes, inputs: list[Value], output: Value) -> bool:
    if isinstance(output, Container):
        return False
    if output.shape is None:
        return all(one.shape is not None or isinstance(one, Container) for one in inputs)
    names = [
        str(symbol) for size in map(sizes.simplify, output.shape) for symbol in getattr(size, "symbols", ())
    ]
    inherited = {
        str(symbol) for one in inputs for size in one.shape or () for symbol in getattr(size, "symbols", ())
    }
    return any(name in sizes.from_data and name not in inherited for name in names)


def losses_in(graph: Any, values: Mapping[str, Value], sizes: Sizes, inputs: Inputs) -> Iterator[Loss]:
    # The names of the inputs' values that each small tensor is computed from, if from nothing else.
    roots = {name: dict.fromkeys(names) for name, names in inputs.nameable_values.items()}
    for node in graph.node:
        given = [settled(sizes, values[name]) for name in node.input if name]
        results = [settled(sizes, values[name]) for name in node.output if name]
        named = {root: None for name in node.input for root in roots.get(name, ())}
        if named and all(name in roots or values[name].has_elements for name in node.input if name):
            roots.update(dict.fromkeys(node.output, named))
        if any(_loses(sizes, given, result) for result in results):
            yield Loss(label_of(node), _fact_for(sizes, node, given, results, list(named)))


def _fact_for(
    sizes: Sizes, node: Any, given: list[Value], results: list[Value], roots: list[str]
) -> str | None:
    if roots:
        return " and ".join(f"{name} == ..." for name in roots)
    tests: list[Dim] = [result.condition for result in results if isinstance(result, Either)]
    if node.op_type == "Squeeze" and len(given) == 1:
        tests = [sizes.simplify(size != 1) for size in given[0].shape or ()]
    elif node.op_type == "If":
        tests = list(given[0].elements or ())
    facts = [str(test) for test in tests if not isinstance(test, int) and not sizes.depends_on_data(test)]
    return " and ".join(facts) or None
