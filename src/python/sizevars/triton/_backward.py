"""Runs a wrapper, and then its backward pass."""

from __future__ import annotations

import gc
import types
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils import _pytree as pytree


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


def run_with_backward(
    function: Callable[..., Any], arguments: Sequence[Any], use: Callable[[list[Any], str], None]
) -> None:
    """Each output that needs a gradient gets a contiguous one. `use` is told what the caller gets."""
    outputs = _tensors_held_by(function(*arguments))
    use(outputs, "returned")
    if roots := tuple(output for output in outputs if output.grad_fn):
        seeds = tuple(torch.ones(root.shape, dtype=root.dtype) for root in roots)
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
