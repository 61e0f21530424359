"""Makes JAX ask sizevars what it cannot decide of symbolic dimensions. See docs/jax.md."""

from __future__ import annotations

import contextlib

import jax

from .._hosts import Host, UnsupportedVersionError, wrap_all

__all__ = ["UnsupportedVersionError", "install", "uninstall"]

_HOST = Host("sizevars.jax", "JAX", ("0.9", "0.10"))
_installed: list[contextlib.ExitStack] = []


def install(*, any_version: bool = False) -> None:
    """Takes effect for all that is traced from now on. A second call does nothing.

    `any_version` accepts a JAX that is not tested.
    """
    if not (any_version or _HOST.is_tested(jax.__version__)):
        raise _HOST.refusal(f", but this is {jax.__version__}. To try it, use install(any_version=True)")
    if _installed:
        return
    with contextlib.ExitStack() as undo:
        try:
            from ._patches import WRAPPED

            wrap_all(undo, WRAPPED)
        except (ImportError, AttributeError) as error:
            raise _HOST.refusal(f", and cannot run on {jax.__version__}: {error}") from error
        _installed.append(undo.pop_all())
    jax.clear_caches()


def uninstall() -> None:
    """Puts JAX's own code back. What has been exported stays right."""
    if _installed:
        _installed.pop().close()
        jax.clear_caches()
