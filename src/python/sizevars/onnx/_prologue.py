"""Code that checks a model's inputs, and computes the shapes of its outputs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._context import Context, Language
from .._errors import UnsupportedError
from .._expr import Expr
from ._inputs import Inputs
from ._sizes import Requirement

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


def _value_as_a_shape(given, position):
    if not hasattr(given, "reshape") or int(given.reshape(-1)[position]) < 0:
        raise ValueError("an input whose value is in a fact must be an array with no negative element")
    return (int(given.reshape(-1)[position]),)


def prologue(*inputs):
    """Takes each input, or its shape. Returns the shapes of the outputs, or raises ValueError."""
    values = [_value_as_a_shape(inputs[k], position) for k, position in PLACES]
    shapes = _prologue(*map(_Contiguous, [*inputs, *values]))
    return shapes and tuple(None if k in OPEN_RANKS else shape for k, shape in enumerate(shapes))
'''


def prologue_of(
    language: Language,
    names: Iterable[str],
    inputs: Inputs,
    conditions: Sequence[Requirement],
    outputs: Sequence[Sequence[int | Expr] | None],
) -> str:
    if inputs.named_values and language != "python":
        raise UnsupportedError("only a prologue in Python can check a fact on the value of an input")
    context, taken = Context(), set(names)
    shapes = {name: value.shape for name, value in inputs.values.items()}
    places = [(list(shapes).index(name), position) for _, name, position in inputs.named_values]
    values = [(f"{name}_value", (symbol,)) for symbol, name, _ in inputs.named_values]
    for name in names:
        context.size(name)
    for position, (label, shape) in enumerate([*shapes.items(), *values]):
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
        context.output([str(size) for size in sizes or ()])
    if language != "python":
        return context.prologue(language)
    open_ranks = [position for position, sizes in enumerate(outputs) if sizes is None]
    wrapper = _FOR_ARRAYS.replace("PLACES", repr(places)).replace("OPEN_RANKS", repr(open_ranks))
    return context.prologue("python", "_prologue") + wrapper
