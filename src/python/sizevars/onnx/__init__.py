"""The shape of every value of an ONNX model, and what the model requires of its inputs. See docs/onnx.md."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Mapping
from typing import Any

import onnx

from .._context import Context, Language
from .._errors import UnsupportedError
from . import (  # noqa: F401 (they fill the table)
    _attention,
    _conditions,
    _control,
    _elementwise,
    _images,
    _layers,
    _layout,
    _runtime,
    _sequences,
)
from ._cases import settled
from ._files import load, save
from ._graph import ModelError, Walker, constants_of, copy_of, refusing_damage
from ._inputs import NO_LABELS, Inputs, has_fixed_shape
from ._losses import Loss, losses_in
from ._node import RULES, Node, Rule
from ._prologue import prologue_of
from ._simplify import simplify
from ._sizes import DataSize, Requirement, Shape, Sizes
from ._types import labels_in
from ._values import Container, UnknownShape, Value

__all__ = [
    "RULES",
    "Analysis",
    "DataSize",
    "Loss",
    "ModelError",
    "Node",
    "Requirement",
    "Rule",
    "UnknownShape",
    "Value",
    "infer_shapes",
    "load",
    "save",
    "simplify",
]


class Analysis:
    """Infers the shapes of a copy of `model`. Raises ModelError if it is damaged, or if they can never agree.

    `facts` are conditions on the inputs' dimensions, and on the values of small inputs. `rules` add to RULES,
    or take their place.
    """

    def __init__(
        self, model: Any, facts: Iterable[str] = (), rules: Mapping[str, Rule] | None = None
    ) -> None:
        with refusing_damage(model):
            self.model = copy_of(model)
            """The copy, in which every value has its type and shape."""
            self._sizes = Sizes(
                {name for label in labels_in(model.graph) for name in re.findall(r"\w+", label)}
            )
            self._walker = Walker(self.model, self._sizes, {**RULES, **(rules or {})})
            self._infer([facts] if isinstance(facts, str) else list(facts))

    def _infer(self, facts: list[str]) -> None:
        graph = self.model.graph
        constants, labels = self._constants(), labels_in(onnx.GraphProto(input=graph.input))
        self._inputs = Inputs([one for one in graph.input if one.name not in constants], self._sizes, facts)
        self._inputs.assume_facts()
        self._values = {**constants, **self._inputs.values}
        self._walker.walk_main_graph(graph, self._values)
        for one in reversed(list(graph.input)):
            if one.name in self._walker.fixed_inputs:
                graph.input.remove(one)
        stale_labels = NO_LABELS | (labels - self._sizes.inputs.keys())
        for one, values in self._walker.graphs.values():
            self._write_types(one, values, stale_labels)

    def _constants(self) -> dict[str, Value]:
        """From version 4 of the format, an initializer that is also an input is only a default."""
        constants = constants_of(self.model.graph)
        for one in self.model.graph.input if self.model.ir_version >= 4 else ():
            default = constants.pop(one.name, None)
            if default and has_fixed_shape(one, default):
                constants[one.name] = default.but(defaults=frozenset([one.name] * default.has_elements))
        return constants

    def _write_types(self, graph: Any, values: Mapping[str, Value], stale_labels: frozenset[str]) -> None:
        described = {one.name: one for one in (*graph.value_info, *graph.output)}
        for name in (name for node in graph.node for name in node.output if name):
            value = settled(self._sizes, values[name])
            if self._walker.types.proto_of(value) is not None:
                entry = described.get(name) or graph.value_info.add(name=name)
                self._walker.types.write(value, entry, stale_labels)

    def shape_of(self, name: str) -> Shape | None:
        """Of a value of the main graph. None if even the rank is open."""
        shape = settled(self._sizes, self._values[name]).shape
        return shape and tuple(map(self._sizes.simplify, shape))

    @property
    def unknown_operators(self) -> list[str]:
        return list(self._walker.unknown)

    @property
    def operators_without_rule(self) -> list[str]:
        """ONNX's own inference gave their shapes, so what they require is not among the requirements."""
        return list(self._walker.without_rule)

    @functools.cached_property
    def _shapes(self) -> list[Shape | None]:
        names = [name for node in self.model.graph.node for name in node.output if name]
        return [self.shape_of(name) for name in names if not isinstance(self._values[name], Container)]

    @property
    def open_ranks(self) -> int:
        """The tensors of the main graph that have no shape."""
        return sum(shape is None for shape in self._shapes)

    @property
    def open_dimensions(self) -> int:
        """The dimensions in the main graph that the inputs' shapes do not determine."""
        return sum(self._sizes.depends_on_data(size) for shape in self._shapes for size in shape or ())

    @functools.cached_property
    def data_sizes(self) -> dict[str, DataSize]:
        """The new names in the main graph's shapes, and in the bounds of those."""
        born = self._sizes.from_data
        pending = [size for shape in self._shapes for size in shape or ()]
        used: set[str] = set()
        for size in pending:
            for name in {str(symbol) for symbol in getattr(size, "symbols", ())} & born.keys() - used:
                used.add(name)
                pending += [end for end in born[name][1:] if end is not None]
        return {name: born[name] for name in born if name in used}

    @functools.cached_property
    def losses(self) -> list[Loss]:
        """The nodes of the main graph at which a rank or a size becomes open."""
        return list(losses_in(self.model.graph, self._values, self._sizes, self._inputs))

    @functools.cached_property
    def requirements(self) -> list[Requirement]:
        """What the model needs of its inputs' dimensions, besides the facts."""
        context, found = Context(), self._sizes.requirements  # in a new context no requirement is a fact
        for name in self._sizes.inputs:
            context.size(name)
        for fact in self._inputs.facts:
            context.assume(str(fact))
        lowest = context.lowest_terms([str(one.condition) for one in found])
        return [Requirement(condition, found[source].node) for condition, source in lowest]

    def prologue(self, language: Language = "python") -> str:
        """Code that checks the facts and the requirements. It returns the shapes of the outputs, with -1 for
        a size from data, and none for an output whose rank is open."""
        if any(isinstance(value, Container) for value in self._inputs.values.values()):
            raise UnsupportedError("a prologue takes only tensors")
        shapes = [self.shape_of(one.name) for one in self.model.graph.output]
        is_open = self._sizes.depends_on_data
        outputs = [shape and [-1 if is_open(size) else size for size in shape] for shape in shapes]
        conditions = [*(Requirement(fact, "a given fact") for fact in self._inputs.facts), *self.requirements]
        return prologue_of(language, list(self._sizes.inputs), self._inputs, conditions, outputs)


def infer_shapes(model: Any, facts: Iterable[str] = (), rules: Mapping[str, Rule] | None = None) -> Any:
    """A copy of the model, in which every value has its type and shape. The arguments are those of
    Analysis."""
    return Analysis(model, facts, rules).model
