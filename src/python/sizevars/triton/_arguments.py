"""A wrapper's arguments as symbols: each size, each integer, and the order of each tensor's dimensions."""

from __future__ import annotations

import dataclasses
import inspect
import itertools
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, TypedDict

import torch
from torch.utils import _pytree as pytree

from .._errors import ArgumentError
from .._expr import Expr
from . import _places
from ._backward import Seed, ones_in
from ._model import Symbols
from ._places import BROADCAST

MOST_DIMENSIONS = 6


class Contents(TypedDict, total=False):
    """What is known of the values of an integer tensor. An end may be a function of the arguments."""

    sorted: bool
    distinct: bool
    least: int | Callable[..., int]
    most: int | Callable[..., int]


@dataclasses.dataclass(eq=False)
class Given:
    """A tensor whose layout the caller picks. `places` is empty if there is only one."""

    label: str
    sizes: list[Expr]
    places: list[Expr]

    def places_at(self, point: Mapping[str, int]) -> list[int]:
        return [point[str(place)] for place in self.places] or [0] * len(self.sizes)


class Gradient(Given):
    """Unlike an argument it may be broadcast, as that of `y.sum()` is."""


@dataclasses.dataclass(eq=False)
class Input(Given):
    example: torch.Tensor
    contents: Contents

    def shape_at(self, point: Mapping[str, int]) -> list[int]:
        return [point[str(size)] for size in self.sizes]

    def empty_at(self, point: Mapping[str, int]) -> torch.Tensor:
        order = _places.order_of(self.places_at(point))
        return torch.empty_permuted(self.shape_at(point), order, dtype=self.example.dtype)


def layouts_of(one: Given) -> list[tuple[int, ...]]:
    return _places.all_places(len(one.places), isinstance(one, Gradient))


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
        self._gradients: dict[tuple[int, int], Gradient] = {}  # by the number and the rank of a result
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
        self.inputs.append(Input(label, sizes, places, value, contents))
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

    def gradient(self, number: int, sizes: list[Expr]) -> Gradient:
        """That of the result with this number. Its sizes differ from path to path, and its places do not."""
        if (key := (number, len(sizes))) not in self._gradients:
            label, last = f"gradient {number}", len(sizes) - 1
            places = [self._symbol(label, f"place{d}", d, BROADCAST, last) for d in range(len(sizes))]
            self._gradients[key] = Gradient(label, sizes, places)
        return dataclasses.replace(self._gradients[key], sizes=sizes)

    def gradients_at(self, point: Mapping[str, int]) -> Seed:
        def places_of(number: int, rank: int) -> Sequence[int]:
            one = self._gradients.get((number, rank))
            return one.places_at({**self.point, **point}) if one else range(rank)

        return ones_in(places_of)

    def strides_of(self, one: Given, may_be_empty: bool) -> list[Expr]:
        where = self._symbols.context.where
        sizes = [self._symbols.context.max(n, 1) if may_be_empty else n for n in one.sizes]
        pairs = list(zip(sizes, one.places, strict=True))

        def stride(place: Expr) -> Expr:
            dense = self._symbols.product(where(p > place, size, 1) for size, p in pairs if p is not place)
            return where(place == BROADCAST, 0, dense) if isinstance(one, Gradient) else dense

        return list(map(stride, one.places))

    def with_a_place_in(self, used: Collection[Expr]) -> list[Given]:
        tensors = [*self.inputs, *self._gradients.values()]
        return [one for one in tensors if any(place in used for place in one.places)]

    def layouts_exist(self, used: set[Expr]) -> Iterator[Expr]:
        """The places of a tensor count from 0, with none taken twice and none left out."""
        for one in self.with_a_place_in(used):
            pairs = itertools.combinations(one.places, 2)
            if not isinstance(one, Gradient):
                yield from (a != b for a, b in pairs)
                continue
            yield from ((a != b) | (a == BROADCAST) for a, b in pairs)
            for a in one.places:
                yield self._symbols.any_of([a <= 0, *(a == b + 1 for b in one.places if b is not a)])

    def layouts(self, used: set[Expr]) -> Iterator[dict[Expr, int]]:
        """Each choice of places for the tensors that have one in `used`. Row-major order is the first."""
        tensors = self.with_a_place_in(used)
        places = [place for one in tensors for place in one.places]
        for choice in itertools.product(*map(layouts_of, tensors)):
            yield dict(zip(places, itertools.chain(*choice), strict=True))

    def described(self, point: Mapping[str, int]) -> dict[str, str]:
        described = {
            one.label: f"{one.shape_at(point)} {_places.described(one.places_at(point))}".rstrip()
            for one in self.inputs
        }
        for one in self._gradients.values():
            if layout := _places.described(one.places_at(point)):
                described[one.label] = layout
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
