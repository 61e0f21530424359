"""A layout as the *place* of each dimension in memory, from 0 for the outermost."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

BROADCAST = -1  # the place of a dimension whose stride is 0


@functools.cache
def all_places(rank: int, may_broadcast: bool) -> list[tuple[int, ...]]:
    """Row-major order is the first, and the gradient of a sum the next."""
    dense = list(itertools.permutations(range(rank)))
    counts = range(rank, 0, -1) if may_broadcast else ()
    others = (
        tuple(max(place - count, BROADCAST) for place in places) for count in counts for places in dense
    )
    return list(dict.fromkeys([dense[0], *others, *dense]))


def order_of(places: Sequence[int]) -> list[int]:
    """The dimensions, outermost first."""
    return sorted(range(len(places)), key=places.__getitem__)


def strides_in(places: Sequence[int], sizes: Sequence[Any], at_least_one: Callable[[Any], Any]) -> list[Any]:
    strides, step = [0] * len(sizes), 1
    for dimension in reversed(order_of(places)):
        if places[dimension] != BROADCAST:
            strides[dimension], step = step, step * at_least_one(sizes[dimension])
    return strides


def described(places: Sequence[int]) -> str:
    """Nothing for row-major order."""
    broadcast = [dimension for dimension, place in enumerate(places) if place == BROADCAST]
    order = order_of(places)[len(broadcast) :]
    parts = (
        f"broadcast along {broadcast}" * bool(broadcast),
        f"in the order {order}" * (order != sorted(order)),
    )
    return " and ".join(filter(None, parts))
