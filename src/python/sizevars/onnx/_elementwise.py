"""The operators that work element by element, and the constants and shapes that they compute with."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy
from onnx import TensorProto, helper

from .._errors import ShapeError
from .._floats import Ratio, of_integer
from . import _floats
from ._node import Node, rule
from ._sizes import Dim, Shape, Sizes
from ._values import FLOAT_BITS, INTEGER_RANGES, MOST_ELEMENTS, UnknownShape, Value, count_of


def _truncating_quotient(sizes: Sizes, a: Dim, b: Dim) -> Dim:
    sizes.require(b != 0, "it divides by zero")
    if sizes.holds(sizes.all(a >= 0, b > 0)):
        return a // b
    magnitude = sizes.max(a, -a) // sizes.max(b, -b)
    return sizes.where(sizes.any(sizes.all(a >= 0, b > 0), sizes.all(a < 0, b < 0)), magnitude, -magnitude)


def _remainder(sizes: Sizes, a: Dim, b: Dim) -> Dim:
    sizes.require(b != 0, "it divides by zero")
    return a % b


def _power(_: Sizes, a: Dim, b: Any) -> Dim | None:
    return a**b if isinstance(b, int) and 0 <= b <= 8 else None


def _plainly(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda _, *operands: function(*operands)


def _choice(sizes: Sizes, condition: Any, then: Any, otherwise: Any) -> Any:
    if all(isinstance(arm, bool) or getattr(arm, "is_condition", False) for arm in (then, otherwise)):
        return sizes.any(sizes.all(condition, then), sizes.all(sizes.negate(condition), otherwise))
    return sizes.where(condition, then, otherwise)


_ON_INTEGERS: dict[str, Callable[..., Any]] = {
    "Add": _plainly(operator.add),
    "Sub": _plainly(operator.sub),
    "Mul": _plainly(operator.mul),
    "Div": _truncating_quotient,
    "Mod": _remainder,
    "fmod": lambda sizes, a, b: a - b * _truncating_quotient(sizes, a, b),
    "Pow": _power,
    "Neg": _plainly(operator.neg),
    "Abs": _plainly(abs),
    "Sign": lambda sizes, a: sizes.min(sizes.max(a, -1), 1),
    "Relu": lambda sizes, a: sizes.max(a, 0),
    "Min": lambda sizes, *numbers: functools.reduce(sizes.min, numbers),
    "Max": lambda sizes, *numbers: functools.reduce(sizes.max, numbers),
    "Equal": _plainly(operator.eq),
    "Less": _plainly(operator.lt),
    "LessOrEqual": _plainly(operator.le),
    "Greater": _plainly(operator.gt),
    "GreaterOrEqual": _plainly(operator.ge),
    "And": Sizes.all,
    "Or": Sizes.any,
    "Xor": _plainly(operator.ne),
    "Not": Sizes.negate,
    "Where": _choice,
}
_ON_FLOATS = {
    "Add": numpy.add,
    "Sub": numpy.subtract,
    "Mul": numpy.multiply,
    "Div": numpy.divide,
    "Floor": numpy.floor,
    "Ceil": numpy.ceil,
    "Sqrt": numpy.sqrt,
    "Pow": numpy.power,
}


def fitted(sizes: Sizes, number: Any, dtype: int) -> Any:
    """None where it may wrap. No size wraps in 64 bits, and that none does in 32 becomes a requirement."""
    number = None if number is None else sizes.simplify(number)
    if number is None or dtype == TensorProto.BOOL or isinstance(number, bool):
        return number
    if dtype == TensorProto.INT64 and not isinstance(number, int):
        return number
    least, most = INTEGER_RANGES[dtype]
    fits = sizes.all(number >= least, number <= most)
    return number if (sizes.restrict if dtype == TensorProto.INT32 else sizes.holds)(fits) else None


def _on_floats(sizes: Sizes, name: str, dtype: int, *numbers: Any) -> Any:
    if not any(isinstance(number, Ratio) for number in numbers):
        with numpy.errstate(all="ignore"):
            result = float(_ON_FLOATS[name](*numpy.array(numbers, helper.tensor_dtype_to_np_dtype(dtype))))
        # Libraries round a power differently, but they agree on the root of a square.
        return result if name != "Pow" or (numbers[1] == 0.5 and result.is_integer()) else None
    if name in ("Sqrt", "Pow"):
        return None
    if name in ("Floor", "Ceil"):
        return _floats.rounded(numbers[0], name == "Ceil")
    return _floats.combine(sizes, name, numbers[0], numbers[1], FLOAT_BITS[dtype])


def _spread(value: Value, shape: Shape, count: int) -> Sequence[Any] | None:
    elements = value.elements
    if elements is None or len(elements) == count:
        return elements
    return value.moved(shape, lambda array: numpy.broadcast_to(array, shape)).elements


def _unless_open(elements: list[Any]) -> list[Any] | None:
    return None if any(element is None for element in elements) else elements


def _elements(node: Node, name: str, operands: list[Value], shape: Shape) -> list[Any] | None:
    count, sizes, dtype = count_of(shape), node.sizes, operands[-1].dtype
    is_float = dtype in FLOAT_BITS
    if count is None or count > MOST_ELEMENTS or name not in (_ON_FLOATS if is_float else _ON_INTEGERS):
        return None
    if not all(one.has_elements for one in operands):
        return None
    if any(one.dtype != dtype if is_float else one.dtype in FLOAT_BITS for one in operands):
        return None
    columns = _unless_open([_spread(one, shape, count) for one in operands])
    if columns is None:
        return None
    rows = zip(*columns, strict=True)
    if is_float:
        return _unless_open([_on_floats(sizes, name, dtype, *row) for row in rows])
    dtype = TensorProto.BOOL if name.startswith(("Equal", "Less", "Greater")) else dtype
    dtype = operands[0].dtype if name == "Pow" else dtype
    return _unless_open([fitted(sizes, _ON_INTEGERS[name](sizes, *row), dtype) for row in rows])


def _shifted_ends(name: str, operands: list[Value]) -> tuple[Dim, Dim] | None:
    """Of a range plus a number, such as positions after those in a cache."""
    if name not in ("Add", "Sub") or operands[0].dtype != TensorProto.INT64:
        return None
    steps, shift = operands if operands[0].ends or name == "Sub" else operands[::-1]
    if not steps.ends or shift.count != 1 or not shift.elements:
        return None
    amount = shift.elements[0] if name == "Add" else -shift.elements[0]
    return steps.ends[0] + amount, steps.ends[1] + amount


@rule(
    "Add Sub Mul Div Mod Pow Min Max Sum Mean Equal Less LessOrEqual Greater GreaterOrEqual And Or Xor Not "
    "Where BitShift BitwiseAnd BitwiseOr BitwiseXor StringConcat Neg Abs Sign Relu Floor Ceil Sqrt"
)
def _broadcasting(node: Node) -> Value:
    shape = node.shape(0)
    for position in range(1, len(node.inputs)):
        shape = node.sizes.broadcast_shapes(shape, node.shape(position))
    name = "fmod" if node.attributes and node.attribute("fmod", 0) else node.proto.op_type
    return Value(shape, _elements(node, name, node.given(), shape), ends=_shifted_ends(name, node.given()))


@rule(
    "Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Cos Cosh CumSum CumProd Dropout Elu Erf Exp Gelu "
    "HardSigmoid HardSwish Hardmax IsInf IsNaN LRN LeakyRelu Log LogSoftmax LpNormalization "
    "MeanVarianceNormalization Mish Reciprocal RegexFullMatch Round Selu Shrink Sigmoid Sin "
    "Sinh Softmax Softplus Softsign Swish Tan Tanh ThresholdedRelu Trilu RotaryEmbedding "
    "TensorScatter GroupNormalization"
)
def _same_shape(node: Node) -> list[Value]:
    return [Value(node.input().shape) for _ in node.proto.output]


@rule("Bernoulli EyeLike RandomNormalLike RandomUniformLike")
def _same_shape_in_any_type(node: Node) -> Value:
    return Value(node.input().shape, dtype=node.attribute("dtype", node.input().dtype))


@rule("Identity")
def _identity(node: Node) -> Value:
    return node.input()


def require_spreads(node: Node, position: int, shape: Shape) -> None:
    """An input, if it is given, broadcasts to `shape` without changing it."""
    own = node.input(position).shape if node.has(position) else None
    if own is not None and len(own) > len(shape):
        raise ShapeError(f"input number {position} has too many dimensions")
    for size, target in zip(reversed(own or ()), reversed(shape), strict=False):
        fits = size is target or node.sizes.any(size == 1, size == target)
        node.sizes.require(fits, f"the size {size} does not broadcast to {target}")


@rule("PRelu")
def _prelu(node: Node) -> Value:
    require_spreads(node, 1, node.shape())
    return Value(node.shape())


@rule("Clip")
def _clip(node: Node) -> Value:
    value = node.input()
    elements: Sequence[Dim] | None = value.elements if value.dtype in INTEGER_RANGES else None
    for position, limit in ((1, node.sizes.max), (2, node.sizes.min)):
        if node.has(position):
            count = node.sizes.product(node.input(position).shape or ())
            node.sizes.require(count == 1, "a limit is not one number")
        if elements is not None and node.has(position):
            end = node.input(position).elements
            elements = end and [node.sizes.simplify(limit(element, end[0])) for element in elements]
    return Value(value.shape, elements)


def _cast_element(sizes: Sizes, element: Any, source: int, dtype: int) -> Any:
    if dtype in FLOAT_BITS and isinstance(element, (int, float)):
        with numpy.errstate(all="ignore"):
            return float(numpy.array(element).astype(helper.tensor_dtype_to_np_dtype(dtype)))
    if isinstance(element, Ratio):
        if dtype in FLOAT_BITS:
            return element if FLOAT_BITS[dtype] >= FLOAT_BITS[source] else None
        return fitted(sizes, _floats.truncated(sizes, element), dtype) if dtype in INTEGER_RANGES else None
    if dtype == TensorProto.BOOL:
        return sizes.simplify(element != 0)
    if isinstance(element, float):
        return fitted(sizes, int(element), dtype) if math.isfinite(element) else None
    number = sizes.where(element, 1, 0) if source == TensorProto.BOOL else element
    if dtype in FLOAT_BITS:
        return of_integer(number, FLOAT_BITS[dtype])
    return fitted(sizes, number, dtype)


@rule("Cast CastLike")
def _cast(node: Node) -> Value:
    value = node.input()
    dtype = node.input(1).dtype if node.has(1) else node.attribute("to")
    if dtype == value.dtype:
        return value
    is_followed = dtype == TensorProto.BOOL or dtype in INTEGER_RANGES or dtype in FLOAT_BITS
    elements: Sequence[Any] | None = value.elements if is_followed else None
    if elements is not None:
        elements = _unless_open([_cast_element(node.sizes, one, value.dtype, dtype) for one in elements])
    return Value(value.shape, elements, dtype=dtype, ends=value.ends if dtype == TensorProto.INT64 else None)


# ---- Constants and shapes ----


@rule("Constant")
def _constant(node: Node) -> Value:
    if len(node.attributes) != 1:
        raise ShapeError("it must have one attribute")
    (name,) = node.attributes
    given = node.attribute(name)
    if name == "value":
        return Value.of_constant(given)
    if name == "sparse_value":
        return Value(given.dims, dtype=given.values.data_type)
    dtype = {"f": TensorProto.FLOAT, "i": TensorProto.INT64}.get(name[len("value_")], TensorProto.STRING)
    elements = given if isinstance(given, list) else [given]
    is_followed = dtype != TensorProto.STRING and len(elements) <= MOST_ELEMENTS
    return Value([len(given)] if given is elements else [], elements if is_followed else None, dtype=dtype)


@rule("Shape")
def _shape(node: Node) -> Value:
    shape = list(node.shape())
    if node.attributes:
        shape = shape[node.attribute("start", 0) : node.attribute("end", None)]
    return Value([len(shape)], shape)


@rule("Size")
def _size(node: Node) -> Value:
    return Value([], [node.sizes.product(node.shape())])


@rule("ConstantOfShape")
def _constant_of_shape(node: Node) -> Value:
    given = node.attribute("value", None)
    filling = Value([], [0.0], dtype=TensorProto.FLOAT) if given is None else Value.of_constant(given)
    shape = node.numbers(0, least=0)
    return filling.moved(shape, lambda _: numpy.zeros(shape, int))


@rule("Range")
def _range(node: Node) -> Value:
    sizes = node.sizes
    start, limit, step = (_whole_number(node, position) for position in range(3))
    if sizes.depends_on_data(step):
        return Value([sizes.new_name()])
    sizes.require(step != 0, "its step is 0")
    count = sizes.simplify(sizes.max(-((start - limit) // step), 0))
    if node.input().dtype not in INTEGER_RANGES:
        return Value([count])
    last = start + step * (count - 1)
    steps = range(count) if isinstance(count, int) and count <= MOST_ELEMENTS else None
    elements = None if steps is None else [sizes.simplify(start + step * k) for k in steps]
    return Value([count], elements, ends=(sizes.min(start, last), sizes.max(start, last)))


def _whole_number(node: Node, position: int) -> Dim:
    value = node.input(position)
    if value.dtype in INTEGER_RANGES:
        return node.numbers(position)[0]
    number: Any = (value.elements or [None])[0]
    if isinstance(number, float) and number.is_integer() and abs(number) < 2**22:
        return int(number)
    is_whole = isinstance(number, Ratio) and isinstance(number.denominator, int) and number.denominator == 1
    whole = _floats.truncated(node.sizes, number) if is_whole else None
    if whole is None:
        raise UnknownShape
    return whole
