"""Writes a copy of an ONNX model in which every value has its shape, and says what it requires of its
inputs."""

from __future__ import annotations

import argparse
import collections
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx

from .._errors import Error
from . import Analysis, load, save, simplify
from ._files import may_be_written_with, require_apart
from ._graph import subgraphs_of


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m sizevars.onnx", description=__doc__)
    parser.add_argument("model", type=Path, metavar="IN")
    parser.add_argument("result", type=Path, metavar="OUT")
    parser.add_argument(
        "--assume", action="append", default=[], metavar="FACT", help="such as 'height >= 32'"
    )
    parser.add_argument(
        "--prologue", type=Path, metavar="FILE", help="also write code that checks the inputs"
    )
    parser.add_argument("--simplify", action="store_true", help="write the model with fewer nodes instead")
    parser.add_argument("--lang", choices=("python", "c", "cpp"), default="python", help="of that code")
    options = parser.parse_args()
    if options.prologue and may_be_written_with(options.prologue, options.result):
        parser.error("the prologue needs a file apart from OUT and its weights, OUT.data")
    return options


def _report(analysis: Analysis) -> Iterator[str]:
    for output in analysis.model.graph.output:
        shape = analysis.shape_of(output.name)
        yield f"{output.name}: " + ("no shape" if shape is None else f"[{', '.join(map(str, shape))}]")
    for condition, node in analysis.requirements:
        yield f"requires {condition}  # {node}"
    for name, (node, least, most) in analysis.data_sizes.items():
        yield f"{name} in {'' if least is None else least}..{'' if most is None else most}  # {node}"
    for node, fact in analysis.losses:
        yield f"a shape is lost at {node}" + (f"; keep it with --assume {fact!r}" if fact else "")
    for operator in analysis.unknown_operators:
        yield f"unknown operator: {operator}"
    for operator in analysis.operators_without_rule:
        yield f"no requirements are known of: {operator}"
    yield f"open: {analysis.open_dimensions} dimensions, and {analysis.open_ranks} tensors with no shape"


def _operators_in(graph: Any) -> Iterator[str]:
    for node in graph.node:
        yield node.op_type
        for inner in subgraphs_of(node):
            yield from _operators_in(inner)


def _census(old: Any, new: Any) -> Iterator[str]:
    before, after = (collections.Counter(_operators_in(model.graph)) for model in (old, new))
    rows: list[tuple[str, object, object]] = [
        (name, before[name], after[name]) for name in sorted(before | after)
    ]
    rows = [("operator", "before", "after"), *rows, ("all", before.total(), after.total())]
    width = max(len(name) for name, *_ in rows)
    yield from (f"{name:{width}} {a:>7} {b:>7}" for name, a, b in rows)


def main() -> int:
    options = _arguments()
    try:
        model, stored = load(options.model), onnx.load(options.model, "protobuf", load_external_data=False)
        for target in filter(None, (options.result, options.prologue)):
            require_apart(target, stored, options.model)
        analysis = Analysis(model, options.assume)
        result = simplify(model, options.assume) if options.simplify else analysis.model
        lines = [*_report(analysis), *(_census(model, result) if options.simplify else ())]
        prologue = options.prologue and analysis.prologue(options.lang)
        absent = save(result, options.result, options.model)
        if prologue:
            options.prologue.write_text(prologue, encoding="utf-8")
    except (Error, OSError) as error:
        print(error if isinstance(error, OSError) else f"{options.model}: {error}", file=sys.stderr)
        return 1
    print(*lines, *(f"to run {options.result}, put {name} beside it" for name in absent), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
