"""Writes a copy of an ONNX model in which every value has its shape, and says what it requires of its
inputs."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
from google.protobuf.message import DecodeError

from .._errors import Error
from . import Analysis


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
    parser.add_argument("--lang", choices=("python", "c", "cpp"), default="python", help="of that code")
    options = parser.parse_args()
    for path in filter(None, (options.result, options.prologue)):
        if path.exists() and options.model.exists() and path.samefile(options.model):
            parser.error(f"{path} is the input, which is never changed")
    if options.prologue and options.prologue.resolve() == options.result.resolve():
        parser.error("the model and the prologue need a file each")
    return options


def _report(analysis: Analysis) -> Iterator[str]:
    for output in analysis.model.graph.output:
        shape = analysis.shape_of(output.name)
        yield f"{output.name}: " + ("no shape" if shape is None else f"[{', '.join(map(str, shape))}]")
    for condition, node in analysis.requirements:
        yield f"requires {condition}  # {node}"
    for name, (node, least, most) in analysis.data_sizes.items():
        yield f"{name} in {'' if least is None else least}..{'' if most is None else most}  # {node}"
    for operator in analysis.unknown_operators:
        yield f"unknown operator: {operator}"
    for operator in analysis.operators_without_rule:
        yield f"no requirements are known of: {operator}"
    yield f"open: {analysis.open_dimensions} dimensions, and {analysis.open_ranks} tensors with no shape"


def _weight_files(model: Any) -> list[str]:
    entries = (entry for tensor in model.graph.initializer for entry in tensor.external_data)
    return sorted({entry.value for entry in entries if entry.key == "location"})


def main() -> int:
    options = _arguments()
    try:
        analysis = Analysis(onnx.load_model_from_string(options.model.read_bytes()), options.assume)
        lines = list(_report(analysis))
        prologue = options.prologue and analysis.prologue(options.lang)
        options.result.write_bytes(analysis.model.SerializeToString())
        if prologue:
            options.prologue.write_text(prologue, encoding="utf-8")
    except DecodeError:
        print(f"{options.model}: this is not an ONNX model, or it is damaged", file=sys.stderr)
        return 1
    except (Error, OSError) as error:
        print(error if isinstance(error, OSError) else f"{options.model}: {error}", file=sys.stderr)
        return 1
    missing = [name for name in _weight_files(analysis.model) if not (options.result.parent / name).exists()]
    print(*lines, *(f"to run {options.result}, put {name} beside it" for name in missing), sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
