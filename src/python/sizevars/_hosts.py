"""What the adapters share. Each replaces private functions of its host, so it checks the version."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple, TypeAlias
from unittest import mock

Function: TypeAlias = Callable[..., Any]
Wrapping: TypeAlias = tuple[
    Any, str, Function
]  # an owner, the name of its function, and a decorator for that


class UnsupportedVersionError(RuntimeError):
    """The adapter is not tested with this version of its host, or cannot run on it."""


class Host(NamedTuple):
    adapter: str
    name: str
    tested: Sequence[str]
    """Each is a major and a minor number."""

    def is_tested(self, version: str) -> bool:
        return ".".join(version.split(".")[:2]) in self.tested

    def refusal(self, reason: str) -> UnsupportedVersionError:
        versions = f"{self.tested[0]} to {self.tested[-1]}"
        return UnsupportedVersionError(f"{self.adapter} is tested with {self.name} {versions}{reason}")


def wrap_all(undo: ExitStack, wrappings: Iterable[Wrapping]) -> None:
    for owner, name, wrap in wrappings:
        original = getattr(owner, name)
        wrapper = functools.wraps(original)(wrap(original))
        is_static = isinstance(inspect.getattr_static(owner, name), staticmethod)
        undo.enter_context(mock.patch.object(owner, name, staticmethod(wrapper) if is_static else wrapper))
