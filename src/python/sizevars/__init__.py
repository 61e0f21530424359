"""A symbolic shape and index simplifier. Its parts `sympy`, `inductor` and `onnx` load on first use."""

import importlib
from typing import TYPE_CHECKING

from ._context import Context, Language, SourceLanguage
from ._errors import (
    ArgumentError,
    ContradictionError,
    DivisionError,
    Error,
    FrozenError,
    LimitError,
    NoHintError,
    OutOfMemoryError,
    ParseError,
    ShapeError,
    ThreadError,
    UnsupportedError,
)
from ._expr import Expr, Kind, Operand, Table
from ._native import version as __version__
from ._plan import Loops, PlacedAccess, PlacedValue, Plan, Variant, VariantCode
from ._records import Cost, Explanation, Finding, Kernel, Nest, Schema, Step, Tiles
from ._tensor import Inverse, Layout, Source, Tensor

__all__ = [
    "ArgumentError",
    "Context",
    "ContradictionError",
    "Cost",
    "DivisionError",
    "Error",
    "Explanation",
    "Expr",
    "Finding",
    "FrozenError",
    "Inverse",
    "Kernel",
    "Kind",
    "Language",
    "Layout",
    "LimitError",
    "Loops",
    "Nest",
    "NoHintError",
    "Operand",
    "OutOfMemoryError",
    "ParseError",
    "PlacedAccess",
    "PlacedValue",
    "Plan",
    "Schema",
    "ShapeError",
    "Source",
    "SourceLanguage",
    "Step",
    "Table",
    "Tensor",
    "ThreadError",
    "Tiles",
    "UnsupportedError",
    "Variant",
    "VariantCode",
    "__version__",
]

if TYPE_CHECKING:
    from . import inductor as inductor
    from . import onnx as onnx
    from . import sympy as sympy
else:

    def __getattr__(name: str) -> object:
        if name in ("inductor", "onnx", "sympy"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
