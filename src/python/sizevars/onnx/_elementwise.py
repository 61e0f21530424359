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
from ._ends import combined_ends
from ._node import Node, replaced, rule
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
_ON_FLOATS: dict[str, Any] = {
    "Add": numpy.add,
    "Sub": numpy.subtract,
    "Mul": numpy.multiply,
    "Div": numpy.divide,
    "Min": numpy.minimum,
    "Max": numpy.maximum,
    "Neg": numpy.negative,
    "Reciprocal": numpy.reciprocal,
    "Round": numpy.rint,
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
        return None if sizes.is_too_long(number) else number
    least, most = INTEGER_RANGES[dtype]
    fits = sizes.all(number >= least, number <= most)
    return number if (sizes.restrict if dtype == TensorProto.INT32 else sizes.holds)(fits) else None


def _on_floats(sizes: Sizes, name: str, dtype: int, *numbers: Any) -> Any:
    if name in ("Min", "Max") and len(numbers) != 2:
        return functools.reduce(
            lambda a, b: a if a is None else _on_floats(sizes, name, dtype, a, b), numbers
        )
    if not any(isinstance(number, Ratio) for number in numbers):
        with numpy.errstate(all="ignore"):
            result = float(_ON_FLOATS[name](*numpy.array(numbers, helper.tensor_dtype_to_np_dtype(dtype))))
        # Libraries round a power differently, but they agree on the root of a square.
        return result if name != "Pow" or (numbers[1] == 0.5 and result.is_integer()) else None
    return _floats.apply(sizes, name, numbers, FLOAT_BITS[dtype])


def _spread(value: Value, shape: Shape, count: int) -> Sequence[Any] | None:
    elements = value.elements
    if elements is None or len(elements) == count:
        return elements
    return value.moved(shape, lambda array: numpy.broadcast_to(array, shape)).elements


def _unless_open(elements: list[Any]) -> list[Any] | None:
    return None if any(element is None for element in elements) else elements


def _may_wrap(operands: Sequence[Any]) -> bool:
    """As a size plus the largest integer does, which is how exporters spell "to the end"."""
    numbers = [abs(one) for one in operands if isinstance(one, int)]
    return 0 < len(numbers) < len(operands) and max(numbers) >= 2**40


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
    rows = list(zip(*columns, strict=True))
    if name in ("Add", "Sub", "Mul", "Pow") and not is_float and any(map(_may_wrap, rows)):
        return None
    if is_float:
        return _unless_open([_on_floats(sizes, name, dtype, *row) for row in rows])
    dtype = TensorProto.BOOL if name.startswith(("Equal", "Less", "Greater")) else dtype
    dtype = operands[0].dtype if name == "Pow" else dtype
    return _unless_open([fitted(sizes, _ON_INTEGERS[name](sizes, *row), dtype) for row in rows])


@rule(
    "Add Sub Mul Div Mod Pow Min Max Sum Mean Equal Less LessOrEqual Greater GreaterOrEqual And Or Xor Not "
    "Where BitShift BitwiseAnd BitwiseOr BitwiseXor StringConcat Neg Abs Sign Relu Floor Ceil Round Sqrt "
    "Reciprocal"
)
def _broadcasting(node: Node) -> Value:
    shape = node.shape(0)
    for position in range(1, len(node.inputs)):
        shape = node.sizes.broadcast_shapes(shape, node.shape(position))
    name = "fmod" if node.attributes and node.attribute("fmod", 0) else node.proto.op_type
    ends = combined_ends(node.sizes, name, node.given(), lambda *ends: _ON_INTEGERS[name](node.sizes, *ends))
    return Value(shape, _elements(node, name, node.given(), shape), ends=ends)


@rule(
    "Acos Acosh Asin Asinh Atan Atanh BitwiseNot Celu Cos Cosh CumSum CumProd Dropout Elu Erf Exp Gelu "
    "HardSigmoid HardSwish Hardmax IsInf IsNaN LRN LeakyRelu Log LogSoftmax LpNormalization "
    "MeanVarianceNormalization Mish RegexFullMatch Selu Shrink Sigmoid Sin "
    "Sinh Softmax Softplus Softsign Swish Tan Tanh ThresholdedRelu Trilu TensorScatter"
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


@rule("QuantizeLinear DequantizeLinear")
def _quantize(node: Node) -> Value:
    sizes, shape, scale = node.sizes, node.shape(), node.shape(1)
    if scale and node.input(1).count != 1:
        axis = node.axis(node.attribute("axis", 1), len(shape))
        if block := node.attribute("block_size", 0):
            node.require_shape(1, replaced(shape, axis, sizes.simplify(-(-shape[axis] // block))))
        else:
            fits = sizes.any(scale[0] == 1, scale[0] == shape[axis])
            sizes.require(fits, f"there are {scale[0]} scales for {shape[axis]} channels")
    like = 1 if node.proto.op_type == "DequantizeLinear" else 2
    usual = node.input(like).dtype if node.has(like) else TensorProto.UINT8
    return Value(shape, dtype=node.attribute("output_dtype", 0) or usual)


@rule("DynamicQuantizeLinear")
def _quantize_by_its_range(node: Node) -> list[Value]:
    return [Value(node.input().shape), Value([]), Value([])]


@rule("PRelu")
def _prelu(node: Node) -> Value:
    """onnxruntime broadcasts both ways."""
    return Value(node.like("Mul", node.shape(0), node.shape(1)))


def _limit_of(node: Node, position: int, attribute: str) -> Value | None:
    if not node.has(position):
        given = node.attribute(attribute, None)
        return None if given is None else Value([], [given], dtype=node.input().dtype)
    limit = node.input(position)
    node.sizes.require(node.sizes.product(limit.shape or ()) == 1, "a limit is not one number")
    return limit.reshaped([])


@rule("Clip")
def _clip(node: Node) -> Value:
    value = node.input()
    for name, limit in (("Max", _limit_of(node, 1, "min")), ("Min", _limit_of(node, 2, "max"))):
        if limit is not None and value.shape is not None:
            value = node.all_like(name, value, limit)[0].but(dtype=value.dtype)
    return value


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
