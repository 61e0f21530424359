"""The results that have several parts."""

from __future__ import annotations

from typing import Literal, NamedTuple, get_args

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


class Tiles(NamedTuple):
    """A loop split into whole tiles and a tail; see `sv_tiles`."""

    count: Expr  # type: ignore[assignment]
    whole: tuple[Expr, ...]
    tail_start: Expr
    tail_length: Expr
    tail: tuple[Expr, ...]


class Step(NamedTuple):
    """One rule that fired, and the facts that it took."""

    rule: str
    before: Expr
    after: Expr
    facts: tuple[Expr, ...]


class Explanation(NamedTuple):
    steps: tuple[Step, ...]
    facts: tuple[Expr, ...]


Verdict = Literal["not refuted", "proved", "refuted", "proved if"]  # in the order of `sv_verdict`


class Finding(NamedTuple):
    """The outcome of a claim. It has no truth value, since "not refuted" is neither."""

    result: Verdict
    at: dict[str, int]
    """The counterexample, if there is one."""
    points: int
    fault: Literal["undefined", "collision", "hole", "outside"] | None
    """What is wrong there, unless the claim is just false."""
    parts: dict[str, int]
    """The values there of the names that let() has given."""
    other: dict[str, int]
    """The second step of a collision."""
    other_parts: dict[str, int]
    place: tuple[int, ...]
    picture: str | None
    needs: tuple[Expr, ...] = ()
    """The guards and assertions of "proved if"."""
    mask: Expr | None = None
    """The mask or the extent that is undefined, if the claim is not to blame."""

    @classmethod
    def from_parts(cls, found: _native._Finding) -> Finding:
        verdict, points, definitions, place, is_missed, is_undefined, picture, needs, mask = found
        at, parts, other, other_parts = (
            {str(name): value.evaluate({}) if value.is_condition else int(value) for name, value in pairs}
            for pairs in definitions
        )
        fault: Literal["undefined", "collision", "hole", "outside"] | None = None
        if is_undefined or place:
            fault = (
                "undefined" if is_undefined else "collision" if other else "hole" if is_missed else "outside"
            )
        return cls(
            get_args(Verdict)[verdict],
            at,
            points,
            fault,
            parts,
            other,
            other_parts,
            tuple(map(int, place)),
            picture,
            needs,
            mask,
        )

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
