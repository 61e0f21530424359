"""Reads and writes a model whose weights may be in files of their own."""

from __future__ import annotations

import math
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
from google.protobuf.message import DecodeError
from onnx import external_data_helper

from .._errors import ArgumentError
from ._graph import ModelError, copy_of, refusing_damage, subgraphs_of
from ._values import is_followed


def _tensors_in(holder: Any) -> Iterator[Any]:
    """Of a graph or a function."""
    sparse = list(getattr(holder, "sparse_initializer", ()))
    yield from getattr(holder, "initializer", ())
    for node in holder.node:
        for attribute in node.attribute:
            yield from (attribute.t, *attribute.tensors)
            sparse += (attribute.sparse_tensor, *attribute.sparse_tensors)
        for graph in subgraphs_of(node):
            yield from _tensors_in(graph)
    yield from (tensor for one in sparse for tensor in (one.values, one.indices))


def _external_tensors(model: Any) -> list[Any]:
    tensors = (tensor for holder in (model.graph, *model.functions) for tensor in _tensors_in(holder))
    return list(filter(external_data_helper.uses_external_data, tensors))


def _location_of(tensor: Any) -> Any:
    entry = next((entry for entry in tensor.external_data if entry.key == "location"), None)
    if entry is None or os.path.isabs(entry.value) or ".." in Path(entry.value).parts:
        raise ModelError(f"the tensor `{tensor.name}` names no file in the model's folder")
    return entry


def _read_into(tensor: Any, path: Path) -> None:
    length = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize * math.prod(tensor.dims)
    with path.open("rb") as file:
        file.seek(external_data_helper.ExternalDataInfo(tensor).offset or 0)
        tensor.raw_data = file.read(length)
    if len(tensor.raw_data) < length:
        raise ModelError(f"the file `{path.name}` ends before the tensor `{tensor.name}` does")
    tensor.ClearField("external_data")
    tensor.ClearField("data_location")


def load(path: str | os.PathLike[str]) -> Any:
    """The model with its small constants. Its external weights stay in their files, which may be absent."""
    with refusing_damage(model := onnx.ModelProto(graph={})):
        try:
            model.ParseFromString(Path(path).read_bytes())
        except DecodeError:
            raise ModelError("this is not an ONNX model, or it is damaged") from None
        for tensor in filter(is_followed, _external_tensors(model)):
            if (source := Path(path).parent / _location_of(tensor).value).exists():
                _read_into(tensor, source)
    return model


def require_apart(target: Path, model: Any, path: Path) -> None:
    """From the files of the model that is stored at `path`."""
    locations = {_location_of(tensor).value for tensor in _external_tensors(model)}
    files = filter(Path.exists, (path, *(path.parent / location for location in locations)))
    if target.exists() and any(map(target.samefile, files)):
        raise ArgumentError(f"{target} is a file of {path}, which is never changed")


def may_be_written_with(target: Path, path: Path) -> bool:
    """Whether save() may write `target` for a model at `path`."""
    name = re.escape(str(path.parent.resolve() / path.name))
    return target.resolve() == path.resolve() or bool(
        re.fullmatch(rf"{name}\.data\d*", str(target.resolve()))
    )


def save(model: Any, path: str | os.PathLike[str], original: str | os.PathLike[str]) -> list[str]:
    """In another folder than that of `original`, it gets copies of the weights' files, named after it.

    Returns the names of those that are absent.
    """
    path, original = Path(path), Path(original)
    entries = list(map(_location_of, _external_tensors(model := copy_of(model))))
    sources = {entry.value: original.parent / entry.value for entry in entries}
    present = [name for name, source in sources.items() if source.exists()]
    moved = [] if path.parent.samefile(original.parent) else present
    copies = {name: path.with_name(f"{path.name}.data{k or ''}") for k, name in enumerate(moved)}
    for target in (path, *copies.values()):
        require_apart(target, model, original)
    for name, target in copies.items():
        shutil.copyfile(sources[name], target)
    for entry in entries:
        entry.value = copies[entry.value].name if entry.value in copies else entry.value
    path.write_bytes(model.SerializeToString())
    return sorted(sources.keys() - present)
