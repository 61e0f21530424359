"""Code that checks a model's inputs, and computes the shapes of its outputs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from .._context import Context, Language
from .._errors import UnsupportedError
from .._expr import Expr
from ._sizes import Requirement, Shape

# The library's prologue is for PyTorch's tensors, and ONNX's have no strides.
_FOR_ARRAYS = '''

class _Contiguous:
    def __init__(self, given):
        has_method = callable(getattr(given, "size", None))
        self.shape = tuple(given.size() if has_method else getattr(given, "shape", given))

    def size(self):
        return self.shape

    def stride(self):
        strides = [1]
        for size in self.shape[:0:-1]:
            strides.append(strides[-1] * max(size, 1))
        return strides[::-1]


def prologue(*inputs):
    """Takes each input, or its shape. Returns the shapes of the outputs, or raises ValueError."""
    return _prologue(*map(_Contiguous, inputs))
'''


def prologue_of(
    language: Language,
    names: Iterable[str],
    inputs: Mapping[str, Shape | None],
    conditions: Sequence[Requirement],
    outputs: Iterable[Sequence[int | Expr]],
) -> str:
    context, taken = Context(), set(names)
    for name in names:
        context.size(name)
    for position, (label, shape) in enumerate(inputs.items()):
        if shape is None:
            raise UnsupportedError(f"the input `{label}` has no shape to check")
        name = label if label.isascii() and label.isidentifier() else f"input{position}"
        while name in taken or name in ("if", "else", "and", "or", "not", "True", "False"):
            name += "_"
        taken.add(name)
        context.set_origin(f"input {label}")
        context.input(name, [str(size) for size in shape])
    for condition, node in conditions:
        context.set_origin(node)
        context.assert_at_run_time(str(condition))
    for sizes in outputs:
        context.output([str(size) for size in sizes])
    return (
        context.prologue("python", "_prologue") + _FOR_ARRAYS
        if language == "python"
        else context.prologue(language)
    )
