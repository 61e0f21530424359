"""Makes `torch.compile` ask sizevars its questions about sizes and indices. See docs/inductor.md."""

from __future__ import annotations

import collections
from contextlib import ExitStack

__all__ = ["UnsupportedVersionError", "install", "stats", "uninstall"]

_SUPPORTED_VERSION = "2.14"

_counts: collections.Counter[str] = collections.Counter()
_installed: list[ExitStack] = []


class UnsupportedVersionError(RuntimeError):
    """The adapter replaces private functions of PyTorch, so it runs only where it has been tested."""


def install() -> None:
    """Takes effect for all that is compiled from now on, and zeroes stats(). A second call does nothing."""
    import torch

    if str(torch.__version__).split(".")[:2] != _SUPPORTED_VERSION.split("."):
        raise UnsupportedVersionError(
            f"sizevars.inductor supports PyTorch {_SUPPORTED_VERSION}, but this is {torch.__version__}"
        )
    if not _installed:
        from ._patches import apply_patches

        _counts.clear()
        _installed.append(apply_patches(_counts))


def uninstall() -> None:
    """Puts PyTorch's own code back."""
    if _installed:
        _installed.pop().close()


def stats() -> dict[str, int]:
    """How many queries sizevars has answered since install(), and how many it has left to PyTorch."""
    return {"answered": _counts["answered"], "fell_back": _counts["fell_back"]}
