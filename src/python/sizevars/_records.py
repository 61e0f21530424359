"""The results that have several parts."""

from __future__ import annotations

from typing import Literal, NamedTuple

from . import _native
from ._expr import Expr


class Cost(NamedTuple):
    hard: int
    operations: int


class _NestFields(NamedTuple):
    groups: tuple[tuple[Expr, ...], ...]
    vars: tuple[Expr, ...]
    sizes: tuple[Expr, ...]
    indices: tuple[Expr, ...]
    old_values: tuple[Expr, ...]


class Nest(_NestFields):
    """Fused loops; see `sv_nest`."""

    _handle: _native.Handle


def nest_from(parts: _native._Nest) -> Nest:
    nest = Nest(*parts[1:])
    nest._handle = parts[0]
    return nest


class Kernel(NamedTuple):
    """See `sv_kernel`. A definition is a symbol and its value."""

    nest: Nest
    precomputed: tuple[tuple[Expr, Expr], ...]
    temporaries: tuple[tuple[Expr, Expr], ...]
    sizes: tuple[Expr, ...]
    indices: tuple[Expr, ...]


class Step(NamedTuple):
    """One rule that fired, and the facts that it took."""

    rule: str
    before: Expr
    after: Expr
    facts: tuple[Expr, ...]


class Explanation(NamedTuple):
    steps: tuple[Step, ...]
    facts: tuple[Expr, ...]


class Finding(NamedTuple):
    """The outcome of a claim. It has no truth value, since "not refuted" is neither."""

    result: Literal["proved", "refuted", "not refuted"]
    at: dict[str, int]
    """The counterexample, if there is one."""
    points: int

    @classmethod
    def from_parts(cls, verdict: bool | None, at: tuple[tuple[Expr, Expr], ...], points: int) -> Finding:
        values = {str(symbol): int(value) for symbol, value in at}
        return cls("not refuted" if verdict is None else "proved" if verdict else "refuted", values, points)

    def __bool__(self) -> bool:
        raise TypeError("compare `result` with 'proved' or 'refuted'")


class Schema(NamedTuple):
    """See `sv_schema`."""

    schema: str
    kind: Literal["functional", "inplace", "out", "mutable"]
    dispatcher: str
    lazy_node: str | None = None
    lazy_values: list[str] | None = None
    out_variant: str | None = None
    copy_variant: str | None = None
