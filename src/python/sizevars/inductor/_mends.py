"""Where stronger answers would lead PyTorch into a fault of its own, or cost it a step that it relies on."""

from __future__ import annotations

import contextlib
import operator
import threading
from collections.abc import Iterable
from typing import Any

import sympy
import torch
from torch._dynamo.source import ConstantSource
from torch._inductor import bounds, ir
from torch._inductor.codegen import common, simd, triton
from torch._inductor.graph import GraphLowering
from torch._inductor.sizevars import SizeVarAllocator
from torch._inductor.virtualized import V
from torch._subclasses import fake_impls
from torch.fx.experimental.symbolic_shapes import (
    GuardOnDataDependentSymNode,
    ShapeEnv,
    has_free_unbacked_symbols,
)
from torch.utils._sympy.functions import (
    CeilToInt,
    FloatTrueDiv,
    FloorDiv,
    FloorToInt,
    IntTrueDiv,
    Min,
    Mod,
    RoundToInt,
    ToFloat,
    TruncToInt,
)
from torch.utils._sympy.numbers import int_oo
from torch.utils._sympy.symbol import SymT, symbol_is_type
from torch.utils._sympy.value_ranges import ValueRanges

from ..sympy import Node
from ._lifetimes import Function, flag, has_guards, replaced
from ._prologue import as_pytorch_would
from ._reader import symbols_of
from ._versions import hints_of


class _ThisThread(threading.local):
    leaves_all_to_pytorch = False


THIS_THREAD = _ThisThread()
_ROUNDINGS = TruncToInt, FloorToInt, CeilToInt, RoundToInt


def _leaving_data_to_pytorch(nodes: Iterable[Any]) -> contextlib.AbstractContextManager[None]:
    symbols = frozenset().union(*(symbols_of(sympy.sympify(node)) for node in nodes))
    has_data = any(symbol_is_type(symbol, SymT.UNBACKED_INT) for symbol in symbols)
    return flag(THIS_THREAD, "leaves_all_to_pytorch", has_data)


def _keeping_checks_of_data(original: Function) -> Function:
    """A check also narrows ranges, replaces symbols and serves as an axiom, so only PyTorch may drop one."""

    def assert_at_run_time(env: Any, condition: Any, *arguments: Any, **keywords: Any) -> Any:
        with _leaving_data_to_pytorch([condition]):
            return original(env, condition, *arguments, **keywords)

    return assert_at_run_time


class _NoMatchError(AssertionError):
    """Inductor catches this, and then reshapes by way of one flat dimension."""


def _asserting_no_match_of_data(original: Function) -> Function:
    def check_equals(allocator: Any, left: Any, right: Any) -> Any:
        if THIS_THREAD.leaves_all_to_pytorch and not allocator.statically_known_equals(left, right):
            raise _NoMatchError
        return original(allocator, left, right)

    return check_equals


def _reshaping_data_plainly(original: Function) -> Function:
    """Inductor matches the sizes of a reshape by divisibility, and where it overshoots, it asserts that they
    are equal. Of sizes from data that is believed and never checked, so only a match that is shown counts."""

    def reshape_indexer(old_size: Any, new_size: Any, *arguments: Any) -> Any:
        # PyTorch alone may not see that there is no element, and then finds no match.
        if any(V.graph.sizevars.statically_known_equals(size, 0) for size in (*old_size, *new_size)):
            return lambda _: [sympy.S.Zero] * len(old_size)
        try:
            with _leaving_data_to_pytorch([*old_size, *new_size]):
                return original(old_size, new_size, *arguments)
        except (GuardOnDataDependentSymNode, _NoMatchError):
            if len(old_size) != 1:
                raise
        # Inductor would now copy the tensor, but one dimension splits with no matching.
        strides = ir.FlexibleLayout.contiguous_strides(new_size)
        return lambda index: [sympy.Add(*map(operator.mul, index, strides))]

    return reshape_indexer


def _viewing_data_plainly(original: Function) -> Function:
    """PyTorch takes a dimension into a view unless it knows that the view is long enough. If we prove a size
    from data to be at most 1, it finds no view, and then asserts that the size is 1."""

    def compute_stride(old_shape: Any, old_stride: Any, new_shape: Any, *rest: Any, **keywords: Any) -> Any:
        nodes = [size.node for size in (*old_shape, *new_shape) if isinstance(size, torch.SymInt)]
        with _leaving_data_to_pytorch(node.expr for node in nodes if node.is_symbolic()):
            return original(old_shape, old_stride, new_shape, *rest, **keywords)

    return compute_stride


def _is_solvable(equation: Node) -> bool:
    """Whether PyTorch might solve it for one size. It does not look into quotients and remainders."""
    if equation.has(FloorDiv, Mod):
        return False
    difference = sympy.expand(equation.lhs - equation.rhs)
    terms = [term.as_coeff_Mul()[1] for term in sympy.Add.make_args(difference)]
    return any(term.is_Symbol and sum(term in symbols_of(other) for other in terms) == 1 for term in terms)


def _unifying_equal_sizes(original: Function) -> Function:
    """PyTorch gives two sizes one symbol when it guards that they are equal, and fuses by the symbols. An
    equation that we prove needs no guard, but still needs that step."""

    def evaluate(env: Any, question: Any, *arguments: Any, **keywords: Any) -> Any:
        has_hints = hints_of(env).keys() >= symbols_of(question)
        with as_pytorch_would(has_hints):
            truth = original(env, question, *arguments, **keywords)
        is_equal = isinstance(question, sympy.Eq if truth is sympy.true else sympy.Ne)
        if is_equal and has_hints and has_guards(env) and not (env.frozen or env._suppress_guards_tls()):
            equation = replaced(env, sympy.Eq(question.lhs, question.rhs, evaluate=False))
            if (
                isinstance(equation, sympy.Eq)
                and _is_solvable(equation)
                and env._maybe_evaluate_static(equation)
            ):
                env._maybe_guard_rel(equation)
        return truth

    return evaluate


def _keeping_a_root_of_one(original: Function) -> Function:
    """With an example of 3, export would take the `k` of `3*Dim("k")` for the constant 1. That root is made
    after tracing, so nothing has treated it as a size above 1."""

    def create_symbol(env: Any, *arguments: Any, **keywords: Any) -> Any:
        is_root = isinstance(keywords.get("source"), ConstantSource) and keywords.get("constraint_dim")
        if is_root and keywords.get("val") == 1:
            keywords["do_not_specialize_zero_one"] = True
        return original(env, *arguments, **keywords)

    return create_symbol


def _dividing_open_ranges(original: Function) -> Function:
    """PyTorch looks only for the infinity of floats, and takes `int_oo / int_oo`."""

    def truediv(a: Any, b: Any) -> Any:
        ends = [(known.lower, known.upper) for known in map(ValueRanges.wrap, (a, b))]
        infinite = (int_oo, -int_oo, sympy.oo, -sympy.oo)
        are_open = all(lower in infinite or upper in infinite for lower, upper in ends)
        return ValueRanges.unknown() if are_open else original(a, b)

    return truediv


def _ordering_by_hints(original: Function) -> Function:
    """Once a view is known to be dense, Inductor sorts its strides with SymPy's `<`, which raises where it
    cannot decide. Given the environment it sorts them by their hints, and adds no guard."""

    def get_fill_order(strides: Any, shape_env: Any = None) -> Any:
        try:
            return original(strides, shape_env)
        except TypeError:
            return original(strides, V.graph.sizevars.shape_env)

    return get_fill_order


def _is_rounded_size(node: Node) -> bool:
    """Whether it rounds a float of sizes, and the host can compute that at every launch."""
    if not isinstance(node, _ROUNDINGS):
        return False
    kinds = SymT.SIZE, SymT.UNBACKED_INT, SymT.PRECOMPUTED_SIZE
    calls = (call for call in node.atoms(sympy.Function) if not isinstance(call, (*_ROUNDINGS, ToFloat)))
    return all(symbol_is_type(symbol, kinds) for symbol in node.free_symbols) and all(
        isinstance(call, (IntTrueDiv, FloatTrueDiv, FloorDiv)) and call.args[1].is_nonzero for call in calls
    )


def _rounding_sizes_on_the_host(original: Function) -> Function:
    """A size such as `int(n / 4)` enters an index where more loops fuse. Triton would divide in float32."""

    def rename_indexing(kernel: Any, index: Any) -> Any:
        if isinstance(index, sympy.Expr) and isinstance(kernel, triton.TritonKernel):
            rounded = sorted(filter(_is_rounded_size, index.atoms(sympy.Function)), key=str)
            index = index.xreplace({size: V.graph.sizevars.lookup_precomputed_size(size) for size in rounded})
        return original(kernel, index)

    return rename_indexing


def _masking_a_constant_index(original: Function) -> Function:
    """Triton code loads a constant index with no mask, and we prove more indices constant. A tensor that may
    be empty gets an index that is the same wherever it has an element, but is no constant."""

    def load(kernel: Any, name: str, index: Any, *arguments: Any, **keywords: Any) -> Any:
        if kernel._load_mask and not kernel.simplify_indexing(index).free_symbols:
            count = V.graph.get_numel(name)
            index = index if V.graph.sizevars.statically_known_gt(count, 0) else index + Min(0, count - 1)
        return original(kernel, name, index, *arguments, **keywords)

    return load


def _passing_no_layout_through_sizes(original: Function) -> Function:
    """The neighbours of a convolution prefer its layout. Inductor counts a size as a neighbour too, and so
    transposes any tensor that is shaped by it."""

    def find_nodes_prefer_channels_last(lowering: Any) -> Any:
        with contextlib.ExitStack() as undo:
            for node in lowering.module.graph.nodes:
                if isinstance(node.meta.get("val"), torch.SymInt):
                    undo.callback(setattr, node, "users", node.users)
                    node.users = {}
            return original(lowering)

    return find_nodes_prefer_channels_last


def _splitting_into_groups_of_one(original: Function) -> Function:
    """Inductor skips a loop that is proved to have one step, and then asks for the hint of its group."""

    def split(groups: Iterable[Node], *arguments: Any, **keywords: Any) -> Any:
        def is_one(size: Node) -> bool:
            return bool(has_free_unbacked_symbols(size) and V.graph.sizevars.statically_known_equals(size, 1))

        return original([sympy.S.One if is_one(size) else size for size in groups], *arguments, **keywords)

    return split


WRAPPED: list[tuple[Any, str, Function]] = [
    (ShapeEnv, "guard_or_defer_runtime_assert", _keeping_checks_of_data),
    (ir.View, "_dynamic_reshape_indexer", _reshaping_data_plainly),
    (SizeVarAllocator, "check_equals", _asserting_no_match_of_data),
    (fake_impls, "_compute_stride", _viewing_data_plainly),
    (ShapeEnv, "_evaluate_expr", _unifying_equal_sizes),
    (ShapeEnv, "create_symbol", _keeping_a_root_of_one),
    (bounds.ValueRangeAnalysis, "truediv", _dividing_open_ranges),
    (common.Kernel, "rename_indexing", _rounding_sizes_on_the_host),
    (triton.TritonKernel, "load", _masking_a_constant_index),
    (simd.SIMDKernel, "_split_iteration_ranges", _splitting_into_groups_of_one),
    (ir, "get_fill_order", _ordering_by_hints),
    (GraphLowering, "find_nodes_prefer_channels_last", _passing_no_layout_through_sizes),
]
