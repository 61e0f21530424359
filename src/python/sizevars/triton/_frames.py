"""Which code is the user's, and where in it a trace is."""

from __future__ import annotations

import ast
import functools
import linecache
import os
import re
import sys
import sysconfig
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy
import sympy
import torch
import triton

from ._backward import run_with_backward
from ._ir import Line

_PACKAGES = torch.__file__, triton.__file__, sympy.__file__, numpy.__file__, os.path.dirname(__file__)
_LIBRARIES = tuple(os.path.dirname(path) + os.sep for path in _PACKAGES)
_PYTHON, _INSTALLED = (sysconfig.get_path(name) + os.sep for name in ("stdlib", "purelib"))


def is_users(file: str) -> bool:
    is_python = file.startswith((_PYTHON, "<frozen")) and not file.startswith(_INSTALLED)
    is_pytest = f"{os.sep}_pytest{os.sep}" in file or f"{os.sep}pluggy{os.sep}" in file
    return not (is_python or is_pytest or file.startswith(_LIBRARIES))


def _users_frames() -> Iterator[types.FrameType]:
    """From the innermost on. Those that have called the check are not the wrapper's."""
    frame: types.FrameType | None = sys._getframe(1)
    while frame and frame.f_code is not run_with_backward.__code__:
        if is_users(frame.f_code.co_filename):
            yield frame
        frame = frame.f_back


def users_line() -> Line:
    return next((Line(frame.f_code.co_filename, frame.f_lineno) for frame in _users_frames()), Line("", 0))


@functools.cache
def _statements_at(file: str, line: int) -> list[ast.stmt]:
    """Those that enclose it."""
    nodes = ast.walk(ast.parse("".join(linecache.getlines(file))))
    return [
        node for node in nodes if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0)
    ]


def is_in_a_try() -> bool:
    """Whether the wrapper might catch an error from here."""
    return any(
        isinstance(statement, ast.Try)
        and statement.handlers
        and frame.f_lineno < statement.handlers[0].lineno
        for frame in _users_frames()
        for statement in _statements_at(frame.f_code.co_filename, frame.f_lineno)
    )


def is_in_a_message() -> bool:
    """Whether text that the wrapper makes here is only for a person to read."""
    line = users_line()
    match _statements_at(*line)[-1:]:
        case [ast.Raise()]:
            return True
        case [ast.Assert(msg=message)]:
            return message is not None
        case [ast.Expr(ast.Call(func=called))]:
            return bool(re.search("print|warn|log|_check", ast.unparse(called)))
    return False


def for_the_user(theirs: Callable[..., Any], ours: Callable[..., Any]) -> Callable[..., Any]:
    """PyTorch and Triton still get the truth."""

    def function(*arguments: Any, **keywords: Any) -> Any:
        return (ours if is_users(sys._getframe(1).f_code.co_filename) else theirs)(*arguments, **keywords)

    return function
