"""Runs a wrapper, and then its backward pass."""

from __future__ import annotations

import gc
import types
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils import _pytree as pytree

from ._places import strides_in

Seed = Callable[[int, Any], Any]  # gives the gradient of a result, which it takes after its number


def tensors_in(values: Any) -> list[Any]:
    return [value for value in pytree.tree_leaves(values) if isinstance(value, torch.Tensor)]


def _tensors_held_by(result: Any) -> list[Any]:
    """Also those in a dataclass or any other object."""
    held, seen, tensors = [result], set(), []
    for value in held:
        if id(value) in seen or isinstance(value, (type, types.ModuleType, torch.nn.Module)):
            continue
        seen.add(id(value))
        if isinstance(value, torch.Tensor):
            tensors.append(value)
        elif isinstance(value, types.FunctionType):
            held += value.__closure__ or ()
        elif not isinstance(value, (torch.SymInt, torch.SymFloat, torch.SymBool, torch.autograd.graph.Node)):
            held += gc.get_referents(value)
    return tensors


def _leaves_of(outputs: Sequence[Any]) -> list[Any]:
    nodes = list(dict.fromkeys(output.grad_fn for output in outputs))
    seen = set(nodes)
    for node in nodes:
        fresh = dict.fromkeys(other for other, _ in node.next_functions if other and other not in seen)
        nodes += fresh
        seen.update(fresh)
    return [node.variable for node in nodes if hasattr(node, "variable")]


def ones_in(places_of: Callable[[int, int], Sequence[int]]) -> Seed:
    """`places_of` takes the number and the rank of a result."""

    def seed(number: int, root: Any) -> Any:
        strides = strides_in(places_of(number, root.dim()), root.shape, lambda size: max(size, 1))
        return torch.ones(root.numel(), dtype=root.dtype).as_strided(root.shape, strides)

    return seed


ROW_MAJOR_ONES = ones_in(lambda _, rank: range(rank))


def run_with_backward(
    function: Callable[..., Any], arguments: Sequence[Any], use: Callable[[list[Any], str], None], seed: Seed
) -> None:
    """Each result that needs a gradient gets one from `seed`. `use` is told what the caller gets."""
    outputs = _tensors_held_by(function(*arguments))
    use(outputs, "returned")
    if roots := tuple(output for output in outputs if output.grad_fn):
        seeds = tuple(seed(number, root) for number, root in enumerate(roots))
        # torch.autograd.grad() would run without the pretended device.
        gradients = torch.autograd.graph._engine_run_backward(
            roots,
            seeds,
            False,
            False,
            tuple(_leaves_of(roots)),
            allow_unreachable=True,
            accumulate_grad=False,
        )
        use(tensors_in(gradients), "returned as a gradient")
