"""Reads the integer arithmetic of a Triton kernel that Inductor has written, by what Triton computes.

All that is not understood stays as it is, so it still sees the kernel's own arguments and indices.
"""

from __future__ import annotations

import ast
import functools
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from .._context import Context
from .._errors import UnsupportedError
from .._expr import Expr, Kind

_HEURISTICS = "pointwise", "reduction", "persistent_reduction"
_ROOT = re.compile(r"([xyz]|r\d_)index")
_SIZE = re.compile(r"ks\d+|([xyz]|r\d_)numel")
_PART_OF_A_ROOT = re.compile(r"([xyz]|r\d_)\d+")
_BITS = {"tl.int32": 32, "tl.int64": 64}
_ARITHMETIC: dict[type, Any] = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_TRUNCATING: dict[type, Any] = {ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod}
_ORDERS: dict[type, Any] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_HELPERS: dict[str, Callable[..., Expr]] = {
    "triton_helpers.div_floor_integer": operator.floordiv,
    "triton_helpers.remainder_integer": operator.mod,
    "tl_math.abs": abs,
}


def own_name(name: str) -> str:
    """That of the copy which has the variant's type."""
    return f"{name}_"


class Kernel:
    """The parts of the source that a variant changes."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.function, self.signature = _function_and_signature(source)
        self.types: dict[str, str] = ast.literal_eval(self.signature)
        self.assignments: dict[str, list[ast.Assign]] = {}
        self.changing: set[str] = set()  # names that are not always the same expression
        self._note_assignments()
        self.roots = [match[1] for name in self.assignments if (match := _ROOT.fullmatch(name))]
        self.sizes = [name for name in self.types if _SIZE.fullmatch(name) and name not in self.assignments]
        needed = {f"{root}{part}" for root in self.roots for part in ("index", "numel", "mask")}
        if needed & self.changing or any(self.types[size] not in ("i32", "i64") for size in self.sizes):
            raise UnsupportedError("the loops or the sizes have a form that is not known")

    def _note_assignments(self) -> None:
        nodes = list(ast.walk(self.function))
        plain = [node for node in nodes if isinstance(node, ast.Assign) and len(node.targets) == 1]
        for node in sorted(plain, key=lambda node: node.lineno):
            if isinstance(node.targets[0], ast.Name):
                self.assignments.setdefault(node.targets[0].id, []).append(node)
        targets = {node.targets[0] for node in plain}
        stored = (node for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
        self.changing = {name.id for name in stored if name not in targets}
        for name, (first, *later) in self.assignments.items():
            if any(ast.dump(one.value) != ast.dump(first.value) for one in later):
                self.changing.add(name)

    def value_of(self, name: str) -> ast.expr | None:
        is_fixed = name in self.assignments and name not in self.changing
        return self.assignments[name][0].value if is_fixed else None

    def masks_of(self, root: str) -> list[ast.expr]:
        """None where Inductor knows that every block is whole."""
        masks = [assignment.value for assignment in self.assignments.get(f"{root}mask", ())]
        text = ast.unparse(masks[0]) if masks else ""
        if text == f"{root}index < {root}numel":
            return masks
        if not re.fullmatch(r"tl\.full\(.*, True, tl\.int1\)(\[.*\])?", text):
            raise UnsupportedError("a mask has a form that is not known")
        return []


def _function_and_signature(source: str) -> tuple[ast.FunctionDef, ast.expr]:
    function = ast.parse(source).body[-1]
    match function:
        case ast.FunctionDef(decorator_list=[ast.Call(func=ast.Attribute(attr=kind), keywords=options), _]):
            metas = [option.value for option in options if option.arg == "triton_meta"]
            if kind in _HEURISTICS and metas and isinstance(metas[0], ast.Dict) and source.isascii():
                keys = [key and ast.literal_eval(key) for key in metas[0].keys]
                return function, metas[0].values[keys.index("signature")]
    raise UnsupportedError("it is no plain loop over a grid")


class Number(NamedTuple):
    value: Expr
    bits: int
    roots: frozenset[str]
    """The loops whose blocks give it its shape."""


class Site(NamedTuple):
    """Code that a variant replaces."""

    node: ast.expr
    number: Number
    form: str
    """With `{}` for the new code."""
    is_address: bool


def _range_for(size: str, example: int) -> dict[str, int | None]:
    """Other launches run Inductor's own kernel. A grid that is folded along y may run far past its count."""
    if size.endswith("numel"):
        return {"lo": 1, "hi": 2**30 if size[0] in "yz" else None}
    return {"lo": None if example < 0 else min(example, 1)}


def _terms_of(node: ast.expr) -> list[ast.expr]:
    is_sum = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add)
    return [*_terms_of(node.left), *_terms_of(node.right)] if is_sum else [node]  # type: ignore[attr-defined]


def _combined(function: Callable[..., Expr], *operands: Number) -> Number:
    roots = frozenset().union(*(operand.roots for operand in operands))
    return Number(function(*(one.value for one in operands)), max(one.bits for one in operands), roots)


class Reader:
    """Declares the kernel's sizes and loops. What a reading needs of the sizes becomes a fact of the context,
    which the prologue then tests at each launch."""

    def __init__(self, kernel: Kernel, example: Mapping[str, int]) -> None:
        self.kernel, self.context = kernel, Context()
        self.example = {own_name(size): value for size, value in example.items() if size in kernel.sizes}
        self._read: dict[ast.expr, Number | None] = {}
        self._names: dict[str, Number] = {}
        for size in kernel.sizes:
            symbol = self.context.size(own_name(size), **_range_for(size, example.get(size, 1)))
            self._names[size] = Number(symbol, int(kernel.types[size][1:]), frozenset())
        for root in kernel.roots:
            if not (count := self.number(ast.Name(f"{root}numel"))):
                raise UnsupportedError("a loop has no extent")
            var = self.context.var(own_name(f"{root}index"), count.value)
            bits = 64 if "tl.int64" in self._text_behind(root) else 32
            self._names[f"{root}index"] = Number(var, bits, frozenset([root]))

    def _text_behind(self, root: str) -> str:
        values = (self.kernel.value_of(root + part) for part in ("index", "offset", "base"))
        return " ".join(ast.unparse(value) for value in values if value)

    def given_sizes(self) -> list[Expr]:
        return [self._names[size].value for size in self.kernel.sizes]

    # ---- Numbers ----

    def number(self, node: ast.expr) -> Number | None:
        if node not in self._read:
            self._read[node] = self._read_number(node)
        return self._read[node]

    def _numbers(self, nodes: list[ast.expr]) -> list[Number]:
        """Empty unless all are read."""
        numbers = [number for node in nodes if (number := self.number(node))]
        return numbers if len(numbers) == len(nodes) else []

    def _read_number(self, node: ast.expr) -> Number | None:
        match node:
            case ast.Constant(value=int(value)) if not isinstance(value, bool):
                return Number(self.context.expr(value), 32 if value < 2**31 else 64, frozenset())
            case ast.Name(id=name) if name in self._names:
                return self._names[name]
            case ast.Name(id=name) if _PART_OF_A_ROOT.fullmatch(name) or _SIZE.fullmatch(name):
                return self.number(definition) if (definition := self.kernel.value_of(name)) else None
            case ast.UnaryOp(op=ast.USub(), operand=operand) if number := self.number(operand):
                return _combined(operator.neg, number)
            case ast.BinOp(left=left, op=op, right=right):
                return self._read_extreme(node) or self._read_operation(
                    type(op), self._numbers([left, right])
                )
            case ast.Call(
                func=ast.Attribute(value=ast.Name(id=module), attr=name), args=arguments, keywords=[]
            ):
                helper = _HELPERS.get(f"{module}.{name}")
                operands = self._numbers(arguments) if helper else []
                if helper and operands and all(self._is_at_least(one.value, 1) for one in operands[1:]):
                    return _combined(helper, *operands)
        return None

    def _read_operation(self, op: type, operands: list[Number]) -> Number | None:
        if operands and op in _ARITHMETIC:
            return _combined(_ARITHMETIC[op], *operands)
        if (
            operands
            and op in _TRUNCATING
            and all(map(self._is_at_least, (one.value for one in operands), (0, 1)))
        ):
            return _combined(_TRUNCATING[op], *operands)
        return None

    def _read_extreme(self, node: ast.expr) -> Number | None:
        """Inductor writes the lesser of two as `a*(a <= b) + b*(b < a)`, and the greater likewise."""
        match node:
            case ast.BinOp(left=ast.BinOp(right=ast.Compare(left=a, ops=[order], comparators=[b]))):
                x, y, sign = (
                    f"({ast.unparse(a)})",
                    f"({ast.unparse(b)})",
                    "<" if isinstance(order, ast.LtE) else ">",
                )
                form = ast.parse(f"{x}*({x} {sign}= {y}) + {y}*({y} {sign} {x})", mode="eval").body
                if ast.dump(form) == ast.dump(node) and (operands := self._numbers([a, b])):
                    return _combined(self.context.min if sign == "<" else self.context.max, *operands)
        return None

    def _is_at_least(self, value: Expr, least: int) -> bool:
        test = self.context.test_for_natural(value - least, self.example)
        if test.kind not in (Kind.TRUE, Kind.FALSE):
            self.context.assume(test)
        return test.kind != Kind.FALSE

    # ---- Conditions ----

    def _temporary(self, node: ast.expr) -> Number | None:
        """An index or a constant that has become a value of the kernel, which does not wrap in its type."""
        definition = self.kernel.value_of(node.id) if isinstance(node, ast.Name) else None
        number = None
        match definition:
            case (
                ast.Call(func=ast.Attribute(attr="to", value=index), args=[dtype], keywords=[])
                | ast.Call(func=ast.Attribute(attr="full"), args=[_, index, dtype], keywords=[])
            ) if ast.unparse(dtype) in _BITS:
                number = self.number(index) or self._temporary(index)
                number = number and number._replace(bits=min(number.bits, _BITS[ast.unparse(dtype)]))
            case ast.expr():
                number = self.number(definition)
        limit = 2 ** min(number.bits - 1, 62) if number else 0  # a wrapper in C++ must be able to test it
        fits = (
            number and self._is_at_least(number.value, -limit) and self._is_at_least(-number.value, 1 - limit)
        )
        return number if fits else None

    def _condition(self, node: ast.expr) -> Number | None:
        """1 or 0. A vector can be loaded whole only if Triton sees that its mask is the same in all lanes."""
        match node:
            case ast.Compare(left=ast.Name() as left, ops=[order], comparators=[right]) if (
                type(order) in _ORDERS
            ):
                a = self._temporary(left)
                b = a and self._temporary(right)
                if a and b and (a.roots or b.roots):
                    return _combined(lambda x, y: self.context.where(_ORDERS[type(order)](x, y), 1, 0), a, b)
        return None

    # ---- Sites ----

    def sites(self) -> list[Site]:
        return [
            site for statement in self.kernel.function.body for site in self._sites_of_statement(statement)
        ]

    def _sites_of_statement(self, statement: ast.stmt) -> Iterator[Site]:
        match statement:
            case ast.For(body=body):
                for inner in body:
                    yield from self._sites_of_statement(inner)
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name.startswith("tmp") and (
                condition := self._condition(value)
            ):
                yield Site(value, condition, "({}) != 0", False)
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if name.startswith(
                "tmp"
            ) or _PART_OF_A_ROOT.fullmatch(name):
                yield from self._sites_in(value)
            case ast.Expr(value=value):
                yield from self._sites_in(value)

    def _sites_in(self, node: ast.expr) -> Iterator[Site]:
        if (number := self.number(node)) is not None:
            if number.value.operands:
                yield Site(node, number, f"tl.cast({{}}, tl.int{number.bits})", False)
            return
        match node:
            case ast.BinOp(left=ast.Name(id=pointer), op=ast.Add(), right=offset) if (
                "*" in self.kernel.types.get(pointer, "")
            ):
                yield from self._sites_of_address(offset)
            case _:
                for child in ast.iter_child_nodes(node):
                    yield from self._sites_in(child) if isinstance(child, ast.expr) else ()

    def _sites_of_address(self, node: ast.expr) -> Iterator[Site]:
        """The terms that are read come first, in 64 bits, so no partial sum is narrower than it was."""
        match node:
            case ast.Call(func=ast.Attribute(attr="broadcast_to"), args=[offset, _]):
                node = offset
        terms = [node] if self.number(node) else _terms_of(node)
        numbers = [number for term in terms if (number := self.number(term))]
        others = "".join(f" + ({ast.unparse(term)})" for term in terms if not self.number(term))
        if not any(number.roots for number in numbers):
            yield from self._sites_in(node)
            return
        total = functools.reduce(functools.partial(_combined, operator.add), numbers)
        yield Site(node, total, f"tl.cast({{}}, tl.int64){others}" if others else "{}", True)
