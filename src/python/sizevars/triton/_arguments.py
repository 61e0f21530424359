"""A wrapper's arguments as symbols: each size, each integer, and the order of each tensor's dimensions."""

from __future__ import annotations

import dataclasses
import inspect
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypedDict

import torch
from torch.utils import _pytree as pytree

from .._errors import ArgumentError
from .._expr import Expr
from ._model import Symbols

MOST_DIMENSIONS = 6


class Contents(TypedDict, total=False):
    """What is known of the values of an integer tensor. An end may be a function of the arguments."""

    sorted: bool
    distinct: bool
    least: int | Callable[..., int]
    most: int | Callable[..., int]


@dataclasses.dataclass(eq=False)
class Input:
    """`places` has each dimension's place in memory, from 0 for the outermost. It is empty below rank 2."""

    label: str
    example: torch.Tensor
    sizes: list[Expr]
    places: list[Expr]
    contents: Contents

    def shape_at(self, point: Mapping[str, int]) -> list[int]:
        return [point[str(size)] for size in self.sizes]

    def order_at(self, point: Mapping[str, int]) -> list[int]:
        """The dimensions, outermost first."""
        places = [point[str(place)] for place in self.places] or [0] * len(self.sizes)
        return sorted(range(len(places)), key=places.__getitem__)


def _parameter_names(function: Callable[..., Any], count: int) -> list[str]:
    positional = inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD
    owner = getattr(function, "__self__", None) if getattr(function, "__name__", "") == "apply" else function
    parameters = inspect.signature(getattr(owner, "forward", function)).parameters.values()
    names = [one.name for one in parameters if one.kind in positional]
    if getattr(owner, "setup_context", None) is torch.autograd.Function.setup_context:
        del names[:1]  # the context
    return [*names, *(f"args[{k}]" for k in range(len(names), count))][:count]


class Arguments:
    def __init__(
        self,
        symbols: Symbols,
        function: Callable[..., Any],
        example: Sequence[Any],
        contents: Mapping[int, Contents],
    ) -> None:
        self._symbols = symbols
        self.point: dict[str, int] = {}  # the example's
        self.inputs: list[Input] = []
        self.integers: list[Expr] = []
        _validate(example, contents)
        names = _parameter_names(function, len(example))
        leaves, self._structure = pytree.tree_flatten_with_path(tuple(example))
        self._leaves = [
            self._leaf(value, names[path[0].idx] + pytree.keystr(path[1:]), contents.get(path[0].idx, {}))
            for path, value in leaves
        ]

    def _symbol(self, label: str, suffix: str, value: int, lo: int | None = 0, hi: int | None = None) -> Expr:
        stem = re.sub(r"\W+", "_", f"{label}_{suffix}", flags=re.ASCII).strip("_")
        name = next(name for k in itertools.count() if (name := stem + "_" * k) not in self.point)
        self.point[name] = value
        written = label if suffix == "value" else f"{label}.shape[{suffix.removeprefix('size')}]"
        return self._symbols.size(name, written, lo, hi)

    def _leaf(self, value: Any, label: str, contents: Contents) -> Any:
        if type(value) is int:
            self.integers.append(self._symbol(label, "value", value, None))
            return self.integers[-1]
        if not isinstance(value, torch.Tensor):
            return value
        if same := [one for one in self.inputs if one.example is value]:
            return same[0]
        if value.dim() > MOST_DIMENSIONS:
            raise ArgumentError(f"`{label}` has {value.dim()} dimensions, and the limit is {MOST_DIMENSIONS}")
        order = list(range(value.dim())) if value.is_contiguous() else list(value.dim_order())
        sizes = [self._symbol(label, f"size{d}", size) for d, size in enumerate(value.shape)]
        dimensions = range(value.dim() if value.dim() > 1 else 0)
        places = [self._symbol(label, f"place{d}", order.index(d), 0, value.dim() - 1) for d in dimensions]
        self.inputs.append(Input(label, value, sizes, places, contents))
        return self.inputs[-1]

    def built(self, tensor: Callable[[Input], Any], integer: Callable[[Expr], Any]) -> tuple[Any, ...]:
        tensors = {one: tensor(one) for one in self.inputs}
        leaves = [
            tensors[leaf] if isinstance(leaf, Input) else integer(leaf) if isinstance(leaf, Expr) else leaf
            for leaf in self._leaves
        ]
        return tuple(pytree.tree_unflatten(leaves, self._structure))

    @property
    def sizes(self) -> list[Expr]:
        return [size for one in self.inputs for size in one.sizes]

    def strides_of(self, one: Input, may_be_empty: bool) -> list[Expr]:
        where, sizes = (
            self._symbols.context.where,
            [self._symbols.context.max(n, 1) if may_be_empty else n for n in one.sizes],
        )
        pairs = list(zip(sizes, one.places, strict=True))
        return [
            self._symbols.product(
                where(other > place, size, 1) for size, other in pairs if other is not place
            )
            for place in one.places
        ]

    def layouts_exist(self, used: set[Expr]) -> list[Expr]:
        """No two dimensions have one place."""
        rows = (one.places for one in self.inputs if not used.isdisjoint(one.places))
        return [a != b for places in rows for a, b in itertools.combinations(places, 2)]

    def layouts(self, used: set[Expr]) -> Iterator[dict[Expr, int]]:
        """Each choice of places for the tensors that have one in `used`. Row-major order is the first."""
        rows = [one.places for one in self.inputs if not used.isdisjoint(one.places)]
        for orders in itertools.product(*(itertools.permutations(range(len(row))) for row in rows)):
            yield dict(zip(itertools.chain(*rows), itertools.chain(*orders), strict=True))

    def described(self, point: Mapping[str, int]) -> dict[str, str]:
        described = {}
        for one in self.inputs:
            order = one.order_at(point)
            layout = "" if order == sorted(order) else f" in the order {order}"
            described[one.label] = f"{one.shape_at(point)}{layout}"
        return described | {self._symbols.sizes[str(n)]: str(point[str(n)]) for n in self.integers}


def _validate(example: Sequence[Any], contents: Mapping[int, Contents]) -> None:
    for position, known in contents.items():
        value = example[position] if position in range(len(example)) else None
        if not isinstance(value, torch.Tensor) or value.is_floating_point():
            raise ArgumentError(f"`contents` names argument {position!r}, which is no tensor of integers")
        if unknown := sorted(set(known) - set(Contents.__annotations__)):
            raise ArgumentError(
                f"`contents` has `sorted`, `distinct`, `least` and `most`, but no `{unknown[0]}`"
            )
        if known.get("sorted") and value.dim() != 1:
            raise ArgumentError(
                f"only a tensor of one dimension can be `sorted`, and argument {position} is none"
            )
        if broken := _broken_by(value.flatten().long(), known, example):
            raise ArgumentError(
                f"argument {position} of the example is not as `contents` says, by `{broken}`"
            )


def _broken_by(values: torch.Tensor, known: Contents, example: Sequence[Any]) -> str | None:
    """Else all might be proved only because no call meets the contents."""
    least, most = (end(*example) if callable(end) else end for end in (known.get("least"), known.get("most")))
    tests = {
        "least": least is not None and (values < least).any(),
        "most": most is not None and (values > most).any(),
        "sorted": known.get("sorted") and (values.diff() < 0).any(),
        "distinct": known.get("distinct") and len(values.unique()) < len(values),
    }
    return next((key for key, is_broken in tests.items() if is_broken), None)
