"""Keeps the arithmetic of a tensor right, at every size, once Inductor has folded it into an index.

A tensor of int64 does not wrap at 32 bits, and a narrower one wraps at its own width. An index has the type
of its kernel, which Inductor picks by the count of elements. The more we prove of signs, the more it folds.
"""

from __future__ import annotations

import contextlib
import copy
import sys
from collections.abc import Iterable, Iterator, Mapping
from operator import getitem
from typing import Any

import sympy
import torch
from torch._inductor import bounds, cpp_builder, index_propagation
from torch._inductor.codegen.simd_kernel_features import SIMDKernelFeatures
from torch._inductor.virtualized import V
from torch.utils._sympy.functions import ModularIndexing

from .._errors import Error, UnsupportedError
from ..sympy import Node
from ._indices import ask_in_loops, is_natural, operands_of_calls
from ._lifetimes import Function, ShapeEnv, has_guards, replaced
from ._reader import Reader, is_polynomial, symbols_of
from ._sizes import in_order
from ._versions import hints_of
from ._width import Intervals

_GROWING = "add", "sub", "mul", "square"
_BLIND_TO_WRAPPING = *_GROWING, "neg", "identity"
_NARROW = torch.int8, torch.uint8, torch.int16, torch.uint16, torch.int32, torch.uint32
_INT32, _INT64, _ADDRESSABLE = (-(2**31), 2**31 - 1), (-(2**63), 2**63 - 1), 2**48
_LARGEST_BLOCK = 2**20  # Triton's limit


def _loops_of(handler: Any) -> dict[Node, Node]:
    extents = {**handler.sizevars_loops, **handler.indirect_var_ranges}
    return {var: sympy.sympify(extent) for var, extent in extents.items()}


def _fit(
    env: ShapeEnv,
    values: Iterable[Node],
    loops: Mapping[Node, Node],
    ends: tuple[int, int],
    small: Iterable[Node] = (),
    limit: int = 0,
) -> bool:
    """Whether they are proved to lie between the ends, wherever those in `small` are within the limit."""
    values, small = ([replaced(env, node) for node in nodes] for nodes in (values, small))

    def ask(reader: Reader) -> bool:
        for number in map(reader.from_sympy, small):
            reader.context.assume((number >= -limit) & (number <= limit))
        numbers = map(reader.from_sympy, values)
        return all(reader.context.prove((number >= ends[0]) & (number <= ends[1])) for number in numbers)

    with contextlib.suppress(Error, RecursionError):
        return not values or ask_in_loops(env, (ends, len(values), limit), [*values, *small], loops, ask)
    return False


# ---- What is folded ----


def _has_narrow_tensors(graph: Any) -> bool:
    """Otherwise a narrow type comes from Inductor's own index arithmetic, which is not meant to wrap."""
    if "sizevars_has_narrow" not in vars(graph):
        made = (one for one in graph.graph.nodes if one.op != "placeholder" and one.target is not getitem)
        graph.sizevars_has_narrow = any(getattr(one.meta.get("val"), "dtype", 0) in _NARROW for one in made)
    return bool(graph.sizevars_has_narrow)


def _fits_64_bits(env: ShapeEnv, node: Node, loops: Mapping[Node, Node]) -> bool:
    """No size and no count of steps is past the addresses of a machine. Nor is a remainder by a size."""

    def is_size(part: Node) -> bool:
        return symbols_of(part.args[-1] if isinstance(part, ModularIndexing) else part).isdisjoint(loops)

    parts = enumerate(filter(is_size, sympy.ordered(node.atoms(sympy.Function, sympy.Mul, sympy.Pow))))
    sizes = {part: part.as_coeff_Mul()[0] * sympy.Symbol(f"_size{k}", integer=True) for k, part in parts}
    node = node.xreplace(sizes)
    plain = {var: n for var, n in loops.items() if var in symbols_of(node) and is_polynomial(n)}
    small = [sympy.Mul(*plain.values()), *in_order(symbols_of(node))]
    return _fit(env, [node], plain, _INT64, small, _ADDRESSABLE)


def _is_exact(handler: Any, value: Any) -> bool:
    """Whether its type holds it at every size."""
    env, loops, dtype = handler.shape_env, _loops_of(handler), value.dtype
    if value.is_constant() or (dtype in _NARROW and not _has_narrow_tensors(V.graph)):
        return True
    if dtype in _NARROW:
        return _fit(env, [value.expr], loops, (torch.iinfo(dtype).min, torch.iinfo(dtype).max))
    if dtype.is_floating_point:
        whole = int(2 / torch.finfo(dtype).eps)
        return _fit(env, [value.expr], loops, (-whole, whole))
    if dtype == torch.bool:
        return _fit(env, [value.expr], loops, (0, 1))
    return value.expr.is_Symbol or _fits_64_bits(env, value.expr, loops)


def _may_fold(handler: Any, name: str, operands: list[Any], result: Any) -> bool:
    """Sums and products may wrap in 64 bits, as the index does too. A float may be rounded at any step."""
    if name in _GROWING:
        try:
            Intervals(hints_of(handler.shape_env), _loops_of(handler)).of(sympy.sympify(result.expr))
        except UnsupportedError:
            return False
    if result.dtype in (*_NARROW, torch.bool) and not _is_exact(handler, result):
        return False
    if name in _BLIND_TO_WRAPPING or result.dtype.is_floating_point:
        operands = [one for one in operands if one.dtype in _NARROW]
    return all(_is_exact(handler, one) for one in operands)


def _folding_only_what_is_exact(original: Function) -> Function:
    """Any other step stays an operation on values, and so does one that is too large at the hints."""

    def propagate_sympy(handler: Any, name: str, arguments: Any, keywords: Any) -> Any:
        result = original(handler, name, arguments, keywords)
        operands = [one.value for one in arguments if isinstance(one, index_propagation.IndexPropVar)]
        is_folded = result.is_symbolic and not all(one.is_constant() for one in operands)
        if is_folded and not _may_fold(handler, name, operands, result.value):
            return handler.fallback(name, arguments, keywords)
        return result

    return propagate_sympy


def _propagating_only_natural_remainders(original: Function) -> Function:
    """Inductor makes `fmod` a ModularIndexing, and rewrites that as if its dividend were not negative."""

    def propagate_sympy(handler: Any, name: str, arguments: Any, keywords: Any) -> Any:
        operands = (one.value.expr for one in arguments) if name == "mod" else ()
        if all(is_natural(handler.shape_env, operand, _loops_of(handler)) for operand in operands):
            return original(handler, name, arguments, keywords)
        return handler.fallback(name, arguments, keywords)

    return propagate_sympy


def _is_never_zero(handler: Any, divisor: Node) -> bool:
    """Where there are guards, one sets apart the sizes at which the program divides by zero."""
    env, is_nonzero = handler.shape_env, sympy.Ne(divisor, 0)
    if handler.statically_true(is_nonzero):
        return True
    has_hints = hints_of(env).keys() >= symbols_of(is_nonzero)
    return has_hints and has_guards(env) and not env.frozen and bool(env.evaluate_expr(is_nonzero))


def _propagating_no_division_by_zero(original: Function) -> Function:
    """A division of values raises for a divisor of 0. Once Inductor has made it an index, it does not."""

    def propagate_sympy(handler: Any, name: str, arguments: Any, keywords: Any) -> Any:
        if name in ("floordiv", "mod") and not _is_never_zero(handler, arguments[1].value.expr):
            return handler.fallback(name, arguments, keywords)
        return original(handler, name, arguments, keywords)

    return propagate_sympy


def _wrapping_only_negative_indices(original: Function) -> Function:
    """An index that is natural wherever it has a value needs no wrapping. Its bounds are still checked."""

    def indirect_indexing(
        handler: Any, index: Any, size: Any, check: bool = True, wrap_neg: bool = True
    ) -> Any:
        if wrap_neg and isinstance(index, index_propagation.IndexPropVar) and index.is_symbolic:
            wrap_neg = not is_natural(handler.shape_env, index.value.expr, _loops_of(handler))
        return original(handler, index, size, check, wrap_neg)

    return indirect_indexing


def _with_a_step(loops: dict[Node, Node]) -> dict[Node, Node]:
    """Inductor raises for a loop that it can see to be empty. Whatever holds at one step holds at none."""
    return {var: n if index_propagation.upper_bound(n) > 0 else 1 for var, n in loops.items()}


def _bounding_empty_loops(original: Function) -> Function:
    def initialise(analysis: Any, body: Any) -> None:
        stepping = copy.copy(body)
        stepping.var_ranges = _with_a_step(body.var_ranges)
        original(analysis, stepping)
        analysis.loop_body = body

    return initialise


def _noting_the_loops(original: Function) -> Function:
    def initialise(handler: Any, inner: Any, iter_ranges: Any, *arguments: Any, **keywords: Any) -> None:
        original(handler, inner, _with_a_step(iter_ranges), *arguments, **keywords)
        vars(handler)["sizevars_loops"] = iter_ranges

    return initialise


def _wrapping_in_cpp(original: Function) -> Function:
    """Otherwise the C++ compiler takes `i*i*i*i` to be natural, and drops the test of its sign."""

    def optimization_flags(*arguments: Any, **keywords: Any) -> Any:
        flags, for_the_linker = original(*arguments, **keywords)
        return flags if sys.platform == "win32" else [*flags, "fwrapv"], for_the_linker

    return optimization_flags


# ---- The type of the kernel ----


def _partial_sums(node: Node, loops: Mapping[Node, Node]) -> Iterator[Node]:
    """Those that a kernel may take in 32 bits. It gets its sizes in 64."""
    if node.is_integer and not symbols_of(node).isdisjoint(loops):
        terms = sympy.Add.make_args(node)
        narrow = [term for term in terms if term.is_Integer or not symbols_of(term).isdisjoint(loops)]
        for is_negative in (False, True):
            yield sympy.Add(*(term for term in narrow if term.could_extract_minus_sign() == is_negative))


def _values_of(body: Any, loops: Mapping[Node, Node]) -> Iterator[Node]:
    """All that must not wrap. The sums of an address may, as long as it ends inside its tensor."""
    for index in body.indexing_exprs.values():
        for operand in operands_of_calls(index):
            yield from _partial_sums(operand, loops)
    for node in body.get_nodes():
        if node.target in ("index_expr", "value_expr", "check_bounds"):
            index = body.indexing_exprs[node.args[1].args[0]]
            yield from _partial_sums(index, loops)
            if node.target == "index_expr" and node.args[2] in (torch.int32, torch.int64):
                yield index  # which is cast to the kernel's type


def _suits_32_bits(node: Any, count: Node) -> bool:
    """Inductor has guarded that the kernel's `count` of steps fits, and so does each tensor."""
    body, env = node._body, V.graph.sizevars.shape_env
    loops = {var: sympy.sympify(n) for var, n in {**body.var_ranges, **body.indirect_var_ranges}.items()}
    values = dict.fromkeys(value for value in _values_of(body, loops) if not value.is_Integer)
    buffers = map(V.graph.get_buffer, sorted(node.used_buffer_names()))
    storages = (one.get_layout().storage_size() for one in buffers if one.has_tensor_output())
    return not values or _fit(env, values, loops, _INT32, dict.fromkeys([count, *storages]), _INT32[1])


def _may_step_past_32_bits(features: Any) -> bool:
    """The loop of a reduction ends up to a block past its count. Beside a second row, that count is small."""
    end = sympy.sympify(features.reduction_numel + _LARGEST_BLOCK)
    return features.numel == 1 and not _fit(V.graph.sizevars.shape_env, [end], {}, _INT32)


def _widening_for_large_values(original: Function) -> Function:
    """A value that is small at the hints may pass 32 bits at other sizes. Then Inductor's own kernel gets 64,
    and its variants have 32 wherever their test at the launch allows."""

    def select_index_dtype(features: Any) -> Any:
        dtype, count = original(features), sympy.sympify(features.numel * features.reduction_numel)
        suits = (_suits_32_bits(one, count) for one in features.scheduler_nodes())
        is_too_narrow = dtype == torch.int32 and (_may_step_past_32_bits(features) or not all(suits))
        return torch.int64 if is_too_narrow else dtype

    return select_index_dtype


WRAPPED: list[tuple[Any, str, Function]] = [
    (index_propagation.IndexPropagation, "propagate_sympy", _propagating_only_natural_remainders),
    (index_propagation.IndexPropagation, "propagate_sympy", _propagating_no_division_by_zero),
    (index_propagation.IndexPropagation, "indirect_indexing", _wrapping_only_negative_indices),
    (index_propagation.IndexPropagation, "__init__", _noting_the_loops),
    (index_propagation.IndexPropagation, "propagate_sympy", _folding_only_what_is_exact),
    (bounds.BoundVars, "__init__", _bounding_empty_loops),
    (cpp_builder, "_get_optimization_cflags", _wrapping_in_cpp),
    (SIMDKernelFeatures, "select_index_dtype", _widening_for_large_values),
]
