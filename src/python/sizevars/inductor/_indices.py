"""Inductor's questions on index formulas: their simplest form, their strides, and which loops fuse."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import sympy
from torch._inductor.virtualized import V

from .._errors import Error, UnsupportedError
from ..sympy import Node, function_name
from ._knowledge import declare_loops, sizes_of
from ._lifetimes import ShapeEnv, replaced
from ._prologue import relied_on
from ._reader import Reader, is_polynomial, symbols_of
from ._versions import hints_of
from ._width import Intervals, would_widen
from ._writer import Writer

Allocator: TypeAlias = Any  # a SizeVarAllocator
_Answer = TypeVar("_Answer")
_ZERO, _ONE = sympy.S.Zero, sympy.S.One
_LANE = sympy.Symbol("_lane", integer=True, nonnegative=True)


def ask_in_loops(
    env: ShapeEnv,
    key: Hashable,
    nodes: Sequence[Node],
    extents: Mapping[Node, Node],
    ask: Callable[[Reader], _Answer],
) -> _Answer:
    """Only the loops that `nodes` use are declared: another may be empty, and in it anything would hold."""
    symbols = frozenset().union(*map(symbols_of, nodes))
    loops = {var: replaced(env, extent) for var, extent in extents.items() if var in symbols}
    symbols = symbols.union(*map(symbols_of, loops.values()))

    def in_loops(reader: Reader) -> _Answer:
        declare_loops(reader, env, symbols, loops)
        return ask(reader)

    return relied_on(sizes_of(env, symbols), (key, *nodes, *loops.items()), in_loops)


def _number(env: ShapeEnv, node: Node) -> Node:
    node = replaced(env, node)
    if not isinstance(node, sympy.Expr):
        raise UnsupportedError("expected a number")
    return node


def _check_width(allocator: Allocator, index: Node, extents: Mapping[Node, Node]) -> None:
    """Raises UnsupportedError unless `index` suits the type of a kernel with these loops."""

    def expanded(node: Node) -> Node:
        return allocator.remove_precomputed_replacements(sympy.sympify(node))

    extents = {var: expanded(extent) for var, extent in extents.items()}
    Intervals(hints_of(allocator.shape_env), extents).of(expanded(index))


def simplify_with_ranges(allocator: Allocator, expr: Node, var_ranges: Mapping[Node, Node]) -> Node:
    """Joining dimensions is part of this."""
    expr = allocator.simplify(expr)
    if is_polynomial(expr):
        return expr

    def simplify_inside(call: Node) -> Node:
        if function_name(call) not in ("Identity", "ModularIndexing"):
            return call
        operands = tuple(allocator.simplify_with_ranges(operand, var_ranges) for operand in call.args)
        # PyTorch's constructor drops multiples of the modulus, which changes C's remainder of a negative.
        rebuilt = call.func(*operands)
        return rebuilt if (rebuilt.func, rebuilt.args) == (call.func, operands) else call

    def ask(reader: Reader) -> tuple[Node, list[Node]]:
        reader.is_for_kernel = True
        simplified = Writer(reader).write(reader.context.simplify(reader.from_sympy(expr)))
        return simplified, [opaque.node for opaque in reader.opaques.values()]

    env = allocator.shape_env
    simplified, opaques = ask_in_loops(env, "simplify", [_number(env, expr)], var_ranges, ask)
    simplified = simplified.xreplace(
        {call: simplify_inside(call) for call in opaques if simplified.has(call)}
    )
    _check_width(allocator, simplified, var_ranges)
    widens = functools.partial(would_widen, sizes=env.var_to_range, extents=var_ranges)
    if simplified != expr and widens(simplified) and not widens(expr):
        raise UnsupportedError("an index may not fit in its kernel's type")
    return simplified


def is_natural(env: ShapeEnv, node: Node, extents: Mapping[Node, Node]) -> bool:
    """At each step where it has a value."""
    node = _number(env, node)

    def ask(reader: Reader) -> bool:
        return bool(reader.context.prove(reader.read_fact(node) >= 0))

    with contextlib.suppress(Error):
        return bool(node.is_nonnegative) or ask_in_loops(env, "natural", [node], extents, ask)
    return False


def stride_vars(
    allocator: Allocator, index: Node, vars: Sequence[Node], support_vars: Sequence[Node]
) -> list[Node]:
    """The first step along each of `vars`, from where all of `support_vars` are 0. Entries may be 0."""
    index = _number(allocator.shape_env, index)
    origin = {var: _ZERO for var in support_vars if var != 0}
    if any(var != 0 and var not in origin for var in vars):
        raise UnsupportedError("a variable is not among its own support")

    def ask(reader: Reader) -> list[Node]:
        # Strides end up in layouts, where Inductor compares their spellings with those of sizes.
        reader.keeps_calls_without = frozenset(origin)
        start = reader.at(origin).from_sympy(index)

        def first_step(var: Node) -> Node:
            step = reader.at({**origin, var: _ONE}).from_sympy(index) - start
            return Writer(reader).write(reader.context.simplify(step))

        return [first_step(var) if var in symbols_of(index) else _ZERO for var in vars]

    return list(ask_in_loops(allocator.shape_env, (tuple(vars), *origin), [index], {}, ask))


def stride_at_vec_range(index: Node, var: Node, vec_length: int | None = None) -> Node:
    """The step along `var`, within any block of `vec_length` steps that starts at a multiple of that."""
    if not hasattr(V.graph, "sizevars") or not isinstance(index, sympy.Expr) or vec_length == 1:
        raise UnsupportedError("expected an index of the graph being compiled, and room for a step")
    if var not in symbols_of(index):
        return _ZERO
    env = V.graph.sizevars.shape_env
    index = _number(env, index)
    here = int(vec_length) * var + _LANE if vec_length else var

    def ask(reader: Reader) -> Node:
        reader.is_for_kernel, reader.keeps_calls_without = True, symbols_of(index) - env.var_to_range.keys()
        step = reader.at({var: here + 1}).from_sympy(index) - reader.at({var: here}).from_sympy(index)
        step = reader.context.simplify(step)
        varies = {str(reader.from_sympy(symbol)) for symbol in symbols_of(here)}
        varies.update(name for name, opaque in reader.opaques.items() if opaque.values)
        if varies.isdisjoint(map(str, step.symbols)):
            return Writer(reader).write(step)
        return index.xreplace({var: var + 1}) - index

    return ask_in_loops(env, "step", [index, here], {_LANE: (vec_length or 1) - 1}, ask)


def operands_of_calls(node: Node) -> Iterator[Node]:
    """Those that are more than a symbol. Sums and products may wrap around; these must not."""
    for part in node.args:
        if part.args and not (node.is_Add or node.is_Mul or node.is_Pow):
            yield part
        yield from operands_of_calls(part)


class _Fusion:
    """Inductor applies a fusion by itself: the inner variable takes the fused count, and the outer becomes 0.
    So two loops fuse if f(inner + size*outer, 0) equals f(inner, outer), for every formula f as written."""

    def __init__(
        self, allocator: Allocator, vars: Sequence[Node], sizes: Sequence[Node], formulas: Sequence[Node]
    ):
        self._env, self._vars = allocator.shape_env, vars
        self._operands = {part for formula in formulas for part in operands_of_calls(sympy.sympify(formula))}
        self._formulas = [replaced(self._env, formula) for formula in dict.fromkeys(formulas)]
        self._strides = [allocator.stride_vars(f, vars) for f in self._formulas if isinstance(f, sympy.Expr)]
        self.sizes: list[Node | None] = [
            None if size == 1 else size for size in map(allocator.simplify, sizes)
        ]

    def fuse(self) -> None:
        positions, changed = range(len(self.sizes) - 1, -1, -1), True
        while changed:
            changed = False
            for inner, outer in itertools.permutations(positions, 2):
                inner_size, outer_size = self.sizes[inner], self.sizes[outer]
                if inner_size is not None and outer_size is not None and self._can_fuse(inner, outer):
                    self.sizes[inner], self.sizes[outer], changed = inner_size * outer_size, None, True

    def _can_fuse(self, inner: int, outer: int) -> bool:
        """Strides that do not match could still fuse, but at the cost of vector loads."""
        size = self.sizes[inner]
        pair = self._vars[inner], self._vars[outer], size
        if not all(self._is_product(strides[outer], strides[inner], size) for strides in self._strides):
            return False
        if not all(self._is_unchanged(formula, *pair) for formula in self._formulas):
            return False
        if not all(self._is_unchanged(replaced(self._env, operand), *pair) for operand in self._operands):
            raise UnsupportedError("the fused count would make an operand larger")
        return True

    def _is_product(self, product: Node, a: Node, b: Node) -> bool:
        if product.is_Integer and a.is_Integer and (b.is_Integer or a == 0):
            return bool(product == a * b)

        def ask(reader: Reader) -> bool:
            return bool(
                reader.context.prove(
                    reader.from_sympy(product) == reader.from_sympy(a) * reader.from_sympy(b)
                )
            )

        return ask_in_loops(self._env, "product", [product, a, b], {}, ask)

    def _is_unchanged(self, formula: Node, inner: Node, outer: Node, size: Node) -> bool:
        if symbols_of(formula).isdisjoint([inner, outer]):
            return True
        if not (inner.is_Symbol and outer.is_Symbol):
            return False
        loops = [(var, size) for var, size in zip(self._vars, self.sizes, strict=True) if var != 0]
        gone = {var: _ZERO for var, size in loops if size is None}
        fused = inner + size * outer

        def ask(reader: Reader) -> bool:
            before = reader.at(gone).from_sympy(formula)
            after = reader.at({**gone, inner: fused, outer: _ZERO}).from_sympy(formula)
            return bool(reader.context.prove(before == after))

        extents = {var: size for var, size in loops if size is not None}
        return ask_in_loops(self._env, (inner, outer, *gone), [formula, fused], extents, ask)


def _reindex(sizes: Sequence[Node | None], index: Sequence[Node]) -> list[Node]:
    kept = [position for position, size in enumerate(sizes) if size is not None]
    values = dict(zip(kept, index, strict=True))
    return [values.get(position, _ZERO) for position in range(len(sizes))]


def _prune(sizes: Sequence[Node | None], items: Sequence[Node]) -> list[Node]:
    return [item for item, size in zip(items, sizes, strict=True) if size is not None]


def simplify_loops(
    allocator: Allocator, index_vars: Sequence[Node], sizes: Sequence[Node], index_formulas: Sequence[Node]
) -> tuple[list[Node], Callable[..., list[Node]], Callable[..., list[Node]]]:
    fusion = _Fusion(allocator, [sympy.sympify(var) for var in index_vars], sizes, index_formulas)
    fusion.fuse()
    kept = _prune(fusion.sizes, fusion.sizes)
    return kept, functools.partial(_reindex, fusion.sizes), functools.partial(_prune, fusion.sizes)
