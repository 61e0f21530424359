"""Stands in for Triton's integer scalars: `//` and `%` truncate, and results wrap to their type.

A plain int is a constexpr, and computes as in Python until it meets a tensor.
"""

import operator
import sys
import types


class Tensor:
    def __init__(self, value, bits):
        half = 1 << (bits - 1)
        self.value = value & 1 if bits == 1 else (value + half) % (2 * half) - half
        self.bits = bits

    def __int__(self):
        return self.value

    def __bool__(self):
        raise TypeError("a tensor has no truth value")

    def __neg__(self):
        return Tensor(-self.value, self.bits)

    def __invert__(self):
        return Tensor(~self.value, self.bits)


def as_tensor(operand):
    if isinstance(operand, Tensor):
        return operand
    assert -(2**31) <= operand < 2**31, "a literal that is not an int32"
    return Tensor(int(operand), 1 if isinstance(operand, bool) else 32)


def lifted(function, result_bits=None):
    def apply(a, b):
        a, b = as_tensor(a), as_tensor(b)
        bits = max(a.bits, b.bits)
        if function in (quotient, remainder):
            assert (a.value, b.value) != (-(1 << (bits - 1)), -1), "the quotient overflows"
        return Tensor(int(function(a.value, b.value)), result_bits or bits)

    return apply


def quotient(a, b):
    magnitude = abs(a) // abs(b)
    return magnitude if (a < 0) == (b < 0) else -magnitude


def remainder(a, b):
    return a - b * quotient(a, b)


def define_operators():
    arithmetic = {name: getattr(operator, f"__{name}__") for name in ("add", "sub", "mul", "and", "or")}
    for name, function in {**arithmetic, "floordiv": quotient, "mod": remainder}.items():
        apply = lifted(function)
        setattr(Tensor, f"__{name}__", apply)
        setattr(Tensor, f"__r{name}__", lambda a, b, apply=apply: apply(b, a))
    for name in ("eq", "ne", "lt", "le", "gt", "ge"):
        setattr(Tensor, f"__{name}__", lifted(getattr(operator, name), 1))


def where(condition, then, otherwise):
    assert as_tensor(condition).bits == 1
    return lifted(lambda a, b: a if int(condition) else b)(then, otherwise)


def argument_types(values):
    """The ways in which a kernel may receive its arguments. Triton makes a constexpr of a 1."""
    narrowest = [Tensor(value, 32 if -(2**31) <= value < 2**31 else 64) for value in values]
    specialised = [1 if tensor.value == 1 else tensor for tensor in narrowest]
    return narrowest, specialised, [Tensor(value, 64) for value in values]


define_operators()
language = types.SimpleNamespace(
    int64=64,
    constexpr=int,
    static_range=range,
    where=where,
    minimum=lifted(min),
    maximum=lifted(max),
    abs=lambda a: Tensor(abs(int(a)), as_tensor(a).bits),
    cast=lambda a, bits: Tensor(int(a), bits),
    full=lambda _shape, value, bits: Tensor(value, bits),
)
sys.modules["triton.language"] = language
sys.modules["triton"] = types.SimpleNamespace(jit=lambda function: function, language=language)
