"""Checks the Triton kernels that a function launches, at all sizes and with no GPU. See docs/triton.md."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import torch

from .._errors import ArgumentError
from . import _gpu
from ._arguments import Arguments, Contents
from ._ir import Line
from ._launches import Kernels
from ._model import Path, Symbols
from ._paths import Explorer
from ._process import in_a_fork
from ._prover import Prover
from ._refusals import path_at
from ._report import Finding, MissingAssert, Open, Report
from ._scopes import prepare_modules
from ._verdicts import Verdicts

__all__ = ["Contents", "Finding", "MissingAssert", "Open", "Report", "assert_proved", "check"]

MOST_PATHS = 200
_FEW_PATHS = 8
_NOWHERE = Line("", 0)
_ASSUMPTIONS = (
    "Only sizes, layouts, integers and the values of tensors differ from the example.",
    "Arguments are dense, gradients are dense or broadcast, and none overlap.",
    "In those, a dimension of size 1 has the stride that a longer one would, also after `contiguous()`.",
    "The only backward pass is one `torch.autograd.grad` of the results.",
    "No 64-bit value wraps.",
    _gpu.ASSUMPTION,
)


def name_of(function: Callable[..., Any]) -> str:
    inner = function.func if isinstance(function, functools.partial) else function
    if getattr(inner, "__name__", "") == "apply":
        inner = getattr(inner, "__self__", inner)
    return str(getattr(inner, "__qualname__", type(inner).__name__)).rpartition("<locals>.")[2]


def _assumptions(example: Path, arguments: Arguments, most_elements: int | None) -> Iterator[str]:
    yield from _ASSUMPTIONS
    tables = {table.argument: table for table in example.tables.values()}
    for one in (one for one in arguments.inputs if one.contents):
        table = tables[one.label]
        ends = {"least": f"at least {table.lo}", "most": f"at most {table.hi}"}
        known = [*table.order.split(), *(text for key, text in ends.items() if key in one.contents)]
        yield f"The values of `{one.label}` are {' and '.join(known or ['any'])}."
    if most_elements is not None:
        yield f"No tensor has more than {most_elements} elements."


def _leave_open(verdicts: Verdicts, explorer: Explorer, arguments: Arguments) -> None:
    """The values that a trace gives a tensor are not the example's, so a refusal of those says nothing."""
    example = explorer.paths[0]
    for one in arguments.inputs:
        if not torch._prims_common.is_non_overlapping_and_dense_or_false(one.example):
            verdicts.leave_open(
                _NOWHERE, f"not followed: the example's own layout of `{one.label}`, which is not dense"
            )
    if example.is_refused and (not example.reads_values or all(path.error for path in explorer.paths)):
        verdicts.leave_open(_NOWHERE, f"the example raises: {example.error}")
    for path in explorer.paths:
        for line, what in (*path.unmodelled, *(item for one in path.launches for item in one.unmodelled)):
            verdicts.leave_open(line, f"not modelled: {what}")
        if path.error and not path.is_refused:
            verdicts.leave_open(_NOWHERE, f"a path cannot be traced: {path.error}")
    for line, what in explorer.left:
        verdicts.leave_open(line, f"not followed: {what}")


def _settle_all(explorer: Explorer, verdicts: Verdicts) -> None:
    """The calls that are like the example come first. A path that their missing asserts rule out is spared,
    and once there is something to mend, so are all but a few of the others."""
    verdicts.settle([explorer.paths[0], *explorer.follow(lambda: verdicts.usual, is_last=False)])
    for count, path in enumerate(explorer.follow(lambda: verdicts.asserted, is_last=True), 1):
        verdicts.settle([path])
        if count >= _FEW_PATHS and (verdicts.findings or verdicts.missing_asserts):
            what = "further paths, with sizes that are 0 or are equal only in the example"
            verdicts.leave_open(_NOWHERE, f"not followed until the above is mended: {what}")
            break


def _report(
    function: Callable[..., Any],
    example: Sequence[Any],
    contents: Mapping[int, Contents],
    most_elements: int | None,
    most_paths: int,
) -> Report:
    symbols = Symbols()
    arguments = Arguments(symbols, function, example, contents)
    if most_elements is not None and any(one.example.numel() > most_elements for one in arguments.inputs):
        raise ArgumentError(f"the example itself has a tensor of more than {most_elements} elements")
    prover = Prover(symbols, arguments)
    prepare_modules(function)
    with _gpu.pretended_gpu():
        explorer = Explorer(
            prover, functools.partial(path_at, Kernels(symbols), function, arguments), most_paths
        )
        verdicts = Verdicts(prover, function, explorer.paths[0], most_elements)
        _settle_all(explorer, verdicts)
    _leave_open(verdicts, explorer, arguments)
    kernels = tuple(
        dict.fromkeys(one.kernel for path in explorer.paths for one in path.launches if one.kernel)
    )
    if not kernels and not verdicts.open:
        verdicts.leave_open(_NOWHERE, "no kernel is launched")
    return Report(
        name_of(function),
        tuple(verdicts.findings),
        tuple(verdicts.missing_asserts),
        tuple(verdicts.open),
        tuple(_assumptions(explorer.paths[0], arguments, most_elements)),
        kernels,
        paths=sum(not path.error for path in explorer.paths),
        accesses=len(verdicts.accesses),
        settled_accesses=sum(verdicts.accesses.values()),
        problems="\n".join(dict.fromkeys(verdicts.problems)),
    )


def check(
    function: Callable[..., Any],
    *example: Any,
    contents: Mapping[int, Contents] | None = None,
    most_elements: int | None = None,
    most_paths: int = MOST_PATHS,
) -> Report:
    """Settles bounds, races, unwritten elements and overflows, at all arguments that `function` lets through.

    `contents` has what is known of integer tensors, by position. `most_elements` leaves larger tensors out.
    """
    return in_a_fork(lambda: _report(function, example, contents or {}, most_elements, most_paths))


def assert_proved(function: Callable[..., Any], *example: Any, **options: Any) -> Report:
    """As check(), but raises an AssertionError with the report unless all is proved."""
    __tracebackhide__ = True
    report = check(function, *example, **options)
    if not report.is_proved:
        raise AssertionError(str(report))
    return report
