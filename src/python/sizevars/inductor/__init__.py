"""Makes `torch.compile` ask sizevars its questions about sizes and indices. See docs/inductor.md."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from ._report import REPORT

__all__ = ["Stats", "UnsupportedVersionError", "enabled", "install", "recompilations", "stats", "uninstall"]

_installed: list[contextlib.ExitStack] = []


class UnsupportedVersionError(RuntimeError):
    """The adapter replaces private functions of PyTorch, so it runs only where it has been tested."""


class Stats(TypedDict):
    answered: int
    fell_back: int
    reasons: dict[str, int]


def _patch(any_version: bool, dump: str | os.PathLike[str] | None) -> None:
    import torch

    from . import _versions

    untested = f"sizevars.inductor is tested with PyTorch {_versions.TESTED[0]} to {_versions.TESTED[-1]}"
    if not (any_version or os.environ.get("SIZEVARS_INDUCTOR") == "any" or _versions.is_tested()):
        raise UnsupportedVersionError(
            f"{untested}, but this is {torch.__version__}. Run `python -m sizevars.inductor` to test it; "
            "if that passes, use install(any_version=True), or set SIZEVARS_INDUCTOR=any"
        )
    dump = dump or os.environ.get("SIZEVARS_INDUCTOR_DUMP")
    REPORT.start(Path(dump) if dump else None)
    try:
        from ._patches import apply_patches

        _installed.append(apply_patches())
    except (ImportError, AttributeError) as error:
        raise UnsupportedVersionError(
            f"{untested}, and cannot run on {torch.__version__}: {error}"
        ) from error


def _drop_compiled_code() -> None:
    import torch

    torch.compiler.reset()


def install(*, any_version: bool = False, dump: str | os.PathLike[str] | None = None) -> None:
    """Takes effect for all that is compiled from now on, and zeroes stats(). A second call does nothing.

    `any_version` accepts a PyTorch that is not tested. Each query is added to the problem file `dump`.
    """
    if not _installed:
        _patch(any_version, dump)
        _drop_compiled_code()


def uninstall() -> None:
    """Puts PyTorch's own code back."""
    if _installed:
        _installed.pop().close()
        _drop_compiled_code()


@contextlib.contextmanager
def enabled(*, any_version: bool = False, dump: str | os.PathLike[str] | None = None) -> Iterator[None]:
    """As install(), for one block. What is compiled before it or in it stays compiled."""
    if _installed:
        yield
        return
    _patch(any_version, dump)
    try:
        yield
    finally:
        if _installed:
            _installed.pop().close()


def stats() -> Stats:
    """How many queries sizevars has answered since install(), how many it has left to PyTorch, and why."""
    return Stats(
        answered=REPORT.answered, fell_back=REPORT.reasons.total(), reasons=dict(REPORT.reasons.most_common())
    )


def recompilations() -> list[str]:
    """Why each of the latest graphs was refused for the sizes of a call, oldest first."""
    return list(REPORT.recompilations)
