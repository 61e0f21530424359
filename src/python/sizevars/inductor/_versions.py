"""All that differs between the versions of PyTorch."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import torch

if TYPE_CHECKING:  # SymPy takes a third of a second to import
    from ..sympy import Node

_HINTS = "backed_var_to_val" if torch.__version__ >= "2.11.0a0" else "var_to_val"


def hints_of(env: Any) -> Mapping[Node, Node]:
    """The example of each size that does not come from data."""
    hints: Mapping[Node, Node] = getattr(env, _HINTS)
    return hints


def replacements_version(env: Any) -> int:
    """Newer versions keep each node's expression until this changes."""
    return getattr(env, "_replacements_version_counter", -1)
