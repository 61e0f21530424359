"""Waits for the first shape environment, which every compilation and export begins with."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_SHAPES = "torch.fx.experimental.symbolic_shapes"
_undo_steps: list[Callable[[], None]] = []


def stop_waiting() -> bool:
    """Whether anything was waiting."""
    was_waiting = bool(_undo_steps)
    while _undo_steps:
        _undo_steps.pop()()
    return was_waiting


def _wait_in(shapes: ModuleType, start: Callable[[], None]) -> None:
    def __init__(env: object, *arguments: Any, **keywords: Any) -> None:
        start()
        shapes.ShapeEnv.__init__(env, *arguments, **keywords)

    original, shapes.ShapeEnv.__init__ = shapes.ShapeEnv.__init__, __init__
    _undo_steps.append(lambda: setattr(shapes.ShapeEnv, "__init__", original))


class _ImportWatch:
    def __init__(self, start: Callable[[], None]) -> None:
        self._start = start

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != _SHAPES:
            return None
        stop_waiting()
        spec: Any = importlib.util.find_spec(name)
        load = spec.loader.exec_module

        def load_and_wait(module: ModuleType) -> None:
            load(module)
            _wait_in(module, self._start)

        spec.loader.exec_module = load_and_wait
        found: ModuleSpec = spec
        return found


def wait_for_shapes(start: Callable[[], None]) -> None:
    """`start` must call stop_waiting()."""
    if _SHAPES in sys.modules:
        _wait_in(sys.modules[_SHAPES], start)
    else:
        sys.meta_path.insert(0, watch := _ImportWatch(start))
        _undo_steps.append(lambda: sys.meta_path.remove(watch))
