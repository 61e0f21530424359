"""Parses the text of Triton's IR. Its Python binding gives no integer attributes of an operation."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Mapping
from typing import NamedTuple

import triton

NAME = r"%[\w.$#-]+"
_OWN_FILES = os.path.dirname(triton.__file__) + os.sep
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_LOCATION = re.compile(rf" loc\((?:{_QUOTED}|[^()\"]|\((?:{_QUOTED}|[^()\"]|\([^()]*\))*\))*\)")


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"


@dataclasses.dataclass
class Operation:
    name: str
    """`^label` for the start of a block."""
    results: list[str]
    text: str
    """What follows the name, without locations."""
    line: Line | None
    regions: list[list[Operation]] = dataclasses.field(default_factory=list)

    @property
    def operands(self) -> list[str]:
        return re.findall(NAME, re.sub(_QUOTED, "", self.text))

    @property
    def types(self) -> str:
        return self.text.rpartition(" : ")[2]

    @property
    def result_type(self) -> str:
        return re.split(r"->| to ", self.types)[-1].strip()

    def numbers(self, attribute: str) -> list[int]:
        found = re.search(rf"\b{attribute} = (?:array<i32: )?([-\d, ]+)", self.text)
        return [int(number) for number in re.findall(r"-?\d+", found[1])] if found else []


def shape_of(type_text: str) -> tuple[int, ...]:
    found = re.search(r"tensor<((?:\d+x)+)", type_text)
    return tuple(map(int, found[1].split("x")[:-1])) if found else ()


def bits_of(type_text: str) -> int | None:
    """Of an integer, or of each in a tile."""
    found = re.search(r"(?:^|\dx|[ (])i(\d+)[>)]?$", type_text)
    return int(found[1]) if found else None


def _unescaped(quoted: str) -> str:
    """MLIR writes a byte that is not plain ASCII as a backslash and two digits."""
    escapes = rb"\\(\\|[0-9A-F]{2})"
    return os.fsdecode(
        re.sub(escapes, lambda m: b"\\" if m[1] == b"\\" else bytes([int(m[1], 16)]), quoted[1:-1].encode())
    )


def _line_of(location: str, locations: Mapping[str, str]) -> Line | None:
    """The innermost place that is not in Triton's own files."""
    text = locations.get(location, "")
    if found := re.match(rf"({_QUOTED}):(\d+)", text):
        line = Line(_unescaped(found[1]), int(found[2]))
        return None if line.file.startswith(_OWN_FILES) else line
    lines = (_line_of(inner, locations) for inner in re.findall(r"#loc\d*", re.sub(_QUOTED, "", text)))
    return next(filter(None, lines), None)


def _operation_from(text: str, line: Line | None) -> Operation:
    found = re.match(r'(?:(%[^=]*?) = )?"?([\^\w.]+)"?(.*)', text)
    assert found, text
    results = list[str]()
    for result in (found[1] or "").replace(",", " ").split():
        name, _, count = result.partition(":")
        results += [f"{name}#{i}" for i in range(int(count))] if count else [name]
    return Operation(found[2], results, found[3], line)


def parse(module: str) -> list[Operation]:
    """The functions, of which the kernel is the first."""
    locations = dict(re.findall(r"^(#loc\d*) = loc\((.*)\)$", module, re.MULTILINE))
    owners = [Operation("", [], "", None, [[]])]
    for row in map(str.strip, module.splitlines()):
        if not row or row.startswith("#"):
            continue
        found = re.search(r" loc\((#loc\d*)\)$", row)
        line = _line_of(found[1], locations) if found else None
        text = _LOCATION.sub("", row.partition("  //")[0] if row[0] == "^" else row)
        if text[0] == "}":
            operation = owners.pop()
            operation.line = line
            operation.text += text[2:] if text.startswith("}) :") else ""
        else:
            owners[-1].regions[-1].append(operation := _operation_from(text, line))
        if text.endswith("{"):
            operation.regions.append([])
            owners.append(operation)
    return owners[0].regions[0][0].regions[0]
