"""What a check gives."""

from __future__ import annotations

import dataclasses
import os
from typing import Any, Literal

from ._claims import FaultKind

Rank = Literal["at the example", "at other sizes", "depends on loaded values", "needs a huge tensor"]


def place_of(file: str, line: int) -> str:
    relative = os.path.relpath(file) if file else ""
    return f"{file if relative.startswith('..') else relative}:{line}"


def _bytes(count: int) -> str:
    power = min(max(count.bit_length() - 1, 0) // 10, 6)
    return f"{count / 1024**power:.1f} {' KMGTPE'[power]}iB" if power else f"{count} bytes"


@dataclasses.dataclass(frozen=True)
class Finding:
    """A fault, and the smallest arguments at which it was found."""

    kind: FaultKind
    rank: Rank
    kernel: str
    file: str
    line: int
    message: str
    arguments: dict[str, str]
    """The shape of each tensor, and the value of each integer."""
    config: str = ""
    program: tuple[int, ...] = ()
    lane: tuple[int, ...] = ()
    index: int | None = None
    values: dict[str, int] = dataclasses.field(default_factory=dict)
    """The elements of integer tensors that lead to it."""
    bytes: int = 0
    """Of the largest tensor."""
    is_confirmed: bool = False
    """Whether it happened under Triton's interpreter."""
    also: tuple[str, ...] = ()
    """Other places with the same cause."""

    def __str__(self) -> str:
        size = f", of {_bytes(self.bytes)}" if self.rank == "needs a huge tensor" else ""
        given = [f"{name} = {value}" for name, value in (*self.arguments.items(), *self.values.items())]
        step = [f"{word} {list(at)}" for word, at in (("program", self.program), ("lane", self.lane)) if at]
        kernel = f" in `{self.kernel}`" if self.kernel else ""
        rows = [
            f"{place_of(self.file, self.line)}: {self.kind}{kernel}, {self.rank}{size}",
            self.message + (f" ({', '.join(step)})" if step else ""),
            "with " + ", ".join([*given, *filter(None, [self.config])]),
            "confirmed under Triton's interpreter" * self.is_confirmed,
            f"also at {', '.join(self.also)}" * bool(self.also),
        ]
        return "\n    ".join(filter(None, rows))


@dataclasses.dataclass(frozen=True)
class MissingAssert:
    """A condition that the example meets and the wrapper does not test, and a fault that it prevents."""

    condition: str
    kind: FaultKind
    file: str
    line: int

    def __str__(self) -> str:
        return f"assert {self.condition}  # or else: {self.kind} at {place_of(self.file, self.line)}"


@dataclasses.dataclass(frozen=True)
class Open:
    """What was neither proved nor refuted."""

    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{place_of(self.file, self.line)}: {self.reason}" if self.file else self.reason


@dataclasses.dataclass(frozen=True)
class Report:
    function: str
    findings: tuple[Finding, ...] = ()
    """The likeliest to matter come first."""
    missing_asserts: tuple[MissingAssert, ...] = ()
    open: tuple[Open, ...] = ()
    assumptions: tuple[str, ...] = ()
    kernels: tuple[str, ...] = ()
    paths: int = 0
    """Those that the wrapper lets through."""
    accesses: int = 0
    settled_accesses: int = 0
    """Those that are proved to be inside their tensors, or have a finding or a missing assert."""
    problems: str = dataclasses.field(default="", repr=False)
    """The claims, as a problem file."""

    @property
    def is_proved(self) -> bool:
        return not (self.findings or self.missing_asserts or self.open)

    def as_json(self) -> dict[str, Any]:
        fields = dataclasses.asdict(self)
        del fields["problems"]
        return {"is_proved": self.is_proved, **fields}

    def __str__(self) -> str:
        counts = {"findings": self.findings, "missing asserts": self.missing_asserts, "open": self.open}
        verdict = ", ".join(f"{word}: {len(items)}" for word, items in counts.items() if items) or "proved"
        seen = f"kernels: {len(self.kernels)}, accesses: {self.accesses}, paths: {self.paths}"
        rows = [f"{self.function}: {verdict} ({seen})"]
        rows += map(str, self.findings)
        sections = {
            "Missing asserts": self.missing_asserts,
            "Open": self.open,
            "The proof assumes": self.assumptions if self.is_proved else (),
        }
        for title, items in sections.items():
            rows += [f"{title}:", *(f"    {item}" for item in items)] if items else []
        return "\n".join(rows)
