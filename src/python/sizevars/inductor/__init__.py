"""Makes `torch.compile` ask sizevars its questions about sizes and indices. See docs/inductor.md."""

from __future__ import annotations

import contextlib
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from .._hosts import Host, UnsupportedVersionError
from ._autoload import stop_waiting, wait_for_shapes
from ._report import REPORT

__all__ = ["Stats", "UnsupportedVersionError", "enabled", "install", "recompilations", "stats", "uninstall"]

_HOST = Host("sizevars.inductor", "PyTorch", ("2.10", "2.11", "2.12", "2.13", "2.14"))

# The patches stay for as long as anything holds them: install(), the variable, or a block of enabled().
_holders: set[object] = set()
_undo = contextlib.ExitStack()
_INSTALLED = object()


class Stats(TypedDict):
    answered: int
    fell_back: int
    reasons: dict[str, int]


def _check_version(any_version: bool) -> None:
    import torch

    if not (
        any_version or os.environ.get("SIZEVARS_INDUCTOR") == "any" or _HOST.is_tested(str(torch.__version__))
    ):
        raise _HOST.refusal(
            f", but this is {torch.__version__}. Run `python -m sizevars.inductor` to test it; "
            "if that passes, use install(any_version=True), or set SIZEVARS_INDUCTOR=any"
        )


def _patch(any_version: bool, dump: str | os.PathLike[str] | None) -> None:
    import torch

    _check_version(any_version)
    dump = dump or os.environ.get("SIZEVARS_INDUCTOR_DUMP")
    REPORT.start(Path(dump) if dump else None)
    try:
        from ._patches import apply_patches

        _undo.enter_context(apply_patches())
    except (ImportError, AttributeError) as error:
        raise _HOST.refusal(f", and cannot run on {torch.__version__}: {error}") from error


def _between_compilations() -> contextlib.AbstractContextManager[object]:
    """Dynamo's lock, so that no thread's graph is traced with the adapter and lowered without it."""
    from torch._dynamo.convert_frame import compile_lock

    lock: contextlib.AbstractContextManager[object] = compile_lock
    return lock


def _hold(holder: object, any_version: bool, dump: str | os.PathLike[str] | None) -> None:
    with _between_compilations():
        was_awaited = stop_waiting()
        if not _holders:
            _patch(any_version, dump)
        _holders.update([holder, *[_INSTALLED] * was_awaited])


def _install_when_needed() -> None:
    """For SIZEVARS_INDUCTOR. It imports nothing of Inductor, which reads its settings on import."""

    def start() -> None:
        try:
            _hold(_INSTALLED, False, None)
        except UnsupportedVersionError as error:
            _warn_of(error)

    try:
        _check_version(False)
    except UnsupportedVersionError as error:
        _warn_of(error)
    else:
        wait_for_shapes(start)


def _warn_of(error: UnsupportedVersionError) -> None:
    warnings.warn(f"{error}. PyTorch runs without it.", stacklevel=1)


def _release(holder: object) -> None:
    with _between_compilations():
        _holders.discard(holder)
        if not _holders:
            _undo.close()


def _drop_compiled_code() -> None:
    import torch

    torch.compiler.reset()


def install(*, any_version: bool = False, dump: str | os.PathLike[str] | None = None) -> None:
    """Takes effect for all that is compiled from now on, and zeroes stats(). A second call does nothing.

    `any_version` accepts a PyTorch that is not tested. Each query is added to the problem file `dump`.
    """
    if _INSTALLED not in _holders:
        _hold(_INSTALLED, any_version, dump)
        _drop_compiled_code()


def uninstall() -> None:
    """Puts PyTorch's own code back, once no block of enabled() is open."""
    stop_waiting()
    if _INSTALLED in _holders:
        _release(_INSTALLED)
        _drop_compiled_code()


@contextlib.contextmanager
def enabled(*, any_version: bool = False, dump: str | os.PathLike[str] | None = None) -> Iterator[None]:
    """As install(), for one block. What is compiled before it or in it stays compiled."""
    block = object()
    _hold(block, any_version, dump)
    try:
        yield
    finally:
        _release(block)


def stats() -> Stats:
    """How many queries sizevars has answered since install(), how many it has left to PyTorch, and why."""
    return Stats(
        answered=REPORT.answered, fell_back=REPORT.reasons.total(), reasons=dict(REPORT.reasons.most_common())
    )


def recompilations() -> list[str]:
    """Why each of the latest graphs was refused for the sizes of a call, oldest first."""
    return list(REPORT.recompilations)
