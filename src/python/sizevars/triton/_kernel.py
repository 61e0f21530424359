"""Reads the accesses of one launch from its kernel's IR."""

from __future__ import annotations

import dataclasses
import operator
import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from .._errors import UnsupportedError
from .._expr import Expr, Kind
from . import _compile
from ._control import ControlFlow, Steps, UnrolledEnd, fits_in, step_of
from ._ir import Line, Operation, bits_of, shape_of
from ._model import MOST_LANES, PROGRAMS, Access, Launch, Pointer, Step, Symbols
from ._values import (
    Address,
    Block,
    Extent,
    Index,
    NeedsConstantsError,
    Notes,
    Term,
    Tile,
    Value,
    applied,
    merged,
)

_GRID_LIMITS = 2**31 - 1, 65535, 65535  # CUDA's
_Kind = Literal["load", "store", "atomic"]


class Number(NamedTuple):
    value: Expr
    passed_as: Literal["needed", "annotated", "constant"]


class Descriptor(NamedTuple):
    """One that the host has made."""

    base: Pointer
    sizes: tuple[Expr, ...]
    strides: tuple[Expr, ...]
    lengths: tuple[int, ...]


Argument = Pointer | Descriptor | Number | None  # None is a float


class _Reader(ControlFlow):
    def __init__(
        self,
        symbols: Symbols,
        functions: Sequence[Operation],
        launch: Launch,
        grid: Sequence[Expr],
        line: Line,
    ) -> None:
        super().__init__(symbols, launch, line)
        self._grid = grid
        self._functions = {re.search(r'@("[^"]*"|[^(]*)', f.text)[1]: f for f in functions}  # type: ignore[index]
        self._pointers: list[Pointer] = []

    def read(self, arguments: Sequence[Argument]) -> None:
        numbers = [argument for argument in arguments if isinstance(argument, Number)]
        self._arithmetic.has_stand_ins = any(number.passed_as == "constant" for number in numbers)
        programs = []
        for axis, extent in enumerate(self._grid):
            self._launch.facts += [extent <= _GRID_LIMITS[axis]] if extent.symbols else []
            programs += [] if extent.same_as(1) else [Step(self._program(axis), extent)]
        self._call(next(iter(self._functions.values())), list(map(self._passed, arguments)), tuple(programs))

    def _program(self, axis: int) -> Expr:
        return self._symbols.number(PROGRAMS[axis], 0, _GRID_LIMITS[axis] - 1)

    def _passed(self, argument: Argument) -> Value:
        if isinstance(argument, Pointer):
            self._pointers.append(argument)
            place = len(self._pointers) - 1
            return Address((place,), self._arithmetic.literal(place), self._arithmetic.literal(0))
        if isinstance(argument, Descriptor):
            base, lengths = (
                self._passed(argument.base._replace(table=None)),
                map(self._arithmetic.literal, argument.lengths),
            )
            assert isinstance(base, Address)
            return Block(
                base, (*map(Tile.of, argument.sizes),), (*map(Tile.of, argument.strides),), (*lengths,), ()
            )
        if argument is None:
            return self._arithmetic.unknown("a float", None)
        value, passed_as = argument
        is_needed = passed_as != "annotated" and not value.is_condition
        return Tile.of(value, [value] * is_needed, is_constant=passed_as == "constant")

    def _require(self, fact: Expr, steps: Steps) -> None:
        """Triton tests it as it compiles, unless a condition on constants leaves the code out."""
        if self._is_dry or not self._symbols.has_only_sizes(fact):
            return
        tests = [
            step.value
            for step in steps
            if step.var is None and step.value.symbols and self._symbols.has_only_sizes(step.value)
        ]
        if tests and fact not in set(self._launch.facts):
            fact = self._symbols.any_of([*(~test for test in tests), fact])
        if not self._context.prove(fact) and fact not in set(self._launch.facts):
            self._launch.facts.append(fact)

    # ---- Memory ----

    def _access(self, kind: _Kind, address: Address, mask: Tile | None, rank: int, steps: Steps) -> None:
        if self._is_dry:
            return
        if not address.targets:
            self._leave_open(f"a {kind} through a pointer that is cast from an integer, or to another width")
            return
        lanes = tuple(self._symbols.number(f"lane{axis}", 0, MOST_LANES - 1) for axis in range(rank))
        index, which = address.index.at(lanes), address.which.at(lanes)
        tests = [mask.at(lanes)] if mask else []
        loops = self._loops_of_lanes(lanes, merged(index.notes, which.notes, *(test.notes for test in tests)))
        self._require(self._symbols.product(loop.value for loop in loops) <= MOST_LANES, steps)
        for target in address.targets:
            chosen = [applied(lambda k, target=target: k == target, which)] * (len(address.targets) > 1)
            inner = (*steps, *loops, *map(step_of, tests + chosen))
            access = Access(
                kind, self._pointers[target], index.value, inner, self._line, fits_in(index.notes)
            )
            self._launch.accesses.append(access)

    def _loops_of_lanes(self, lanes: Index, notes: Notes) -> list[Step]:
        """A lane on which nothing depends needs no loop."""
        lengths: dict[Expr, Expr] = {}
        for lane, length in (note for note in notes if isinstance(note, Extent)):
            if not self._context.prove(lengths.setdefault(lane, length) == length):
                raise NeedsConstantsError("one lane has two lengths")
        return [Step(lane, lengths[lane]) for lane in lanes if lane in lengths]

    def _tile_of(self, block: Block, checked: Sequence[int]) -> tuple[Address, Tile]:
        def position(index: Index, axis: int) -> Term:
            lane = self._arithmetic.lane(index[axis], block.lengths[axis].at(()).value)
            return applied(operator.add, block.offsets[axis].at(()), lane)

        def at(index: Index) -> Term:
            terms = [applied(operator.mul, position(index, k), s.at(())) for k, s in enumerate(block.strides)]
            return applied(lambda *parts: self._symbols.sum(parts), block.base.index.at(()), *terms)

        def is_inside(index: Index) -> Term:
            tests = [
                applied(lambda k, n: (k >= 0) & (k < n), position(index, k), block.sizes[k].at(()))
                for k in checked
            ]
            return applied(lambda *parts: self._symbols.all_of(parts), *tests)

        return dataclasses.replace(block.base, index=Tile(at)), Tile(is_inside)

    def _loaded(self, address: Address, mask: Tile | None, other: Tile | None, bits: int) -> Tile:
        pointer = self._pointers[address.targets[0]] if len(address.targets) == 1 else None
        if pointer is None or pointer.table is None:
            return self._unknown("a value that is loaded from memory which the launch writes", bits)
        table = self._symbols.table(pointer.table.name)

        def look_up(index: Expr) -> Expr:
            return self._context.build(Kind.LOOKUP, (table, self._symbols.sum([pointer.offset, index])))

        def without_fits(tile: Tile) -> Tile:  # the load has a claim of its own
            return Tile(
                lambda i: Term(tile.at(i).value, tuple(n for n in tile.at(i).notes if isinstance(n, Extent)))
            )

        value = without_fits(self._arithmetic.lifted(look_up, address.index))
        if mask is None:
            return value
        other = other or self._unknown("a masked load with no `other`", bits)
        chosen = self._arithmetic.chosen(without_fits(mask), value, other, is_scalar=False)
        assert isinstance(chosen, Tile)
        return chosen

    def _memory(self, operation: Operation, operands: Sequence[Any], steps: Steps) -> list[Value]:
        name, address = operation.name.removeprefix("tt.").removeprefix("descriptor_"), operands[0]
        kind: _Kind = "load" if name == "load" else "store" if name == "store" else "atomic"
        rank, other = len(shape_of(operation.types)), None
        if isinstance(address, Block):
            checked = operation.numbers("boundaryCheck")
            if "descriptor" in operation.name:
                rank = len(address.sizes)
                address, checked = (
                    dataclasses.replace(address, offsets=tuple(operands[1 : 1 + rank])),
                    [*range(rank)],
                )
            address, mask = self._tile_of(address, checked)
            is_padded = "descriptor" in operation.name or "padding = 1" in operation.text
            other = self._arithmetic.literal(0) if is_padded else None
        else:
            mask, other, *_ = [*operands[{"load": 1, "atomic_cas": 3}.get(name, 2) :], None, None]
        self._access(kind, address, mask, rank, steps)
        found = re.search(r"[<x]i(\d+)>", operation.types)
        if kind == "atomic" and operation.results:
            return [self._result_of_atomic(bits_of(operation.result_type))]
        if kind == "load" and found:
            return [self._loaded(address, mask, other, int(found[1]))]
        return [
            self._unknown(f"the result of `{operation.name}`", found and int(found[1]))
            for _ in operation.results
        ]

    def _result_of_atomic(self, bits: int | None) -> Tile:
        """A kernel that looks at it may take turns by it."""
        unknown = self._unknown("the result of an atomic", bits)

        def at(index: Index) -> Term:
            self._launch.has_lock = True
            return unknown.at(index)

        return Tile(at)

    def _block(self, operation: Operation, operands: Sequence[Any]) -> Block:
        shape = shape_of(operation.types)
        sizes, strides, offsets = (tuple(operands[1 + k * len(shape) :][: len(shape)]) for k in range(3))
        lengths = [
            getattr(size, "length", self._arithmetic.literal(n)) for size, n in zip(sizes, shape, strict=True)
        ]
        return Block(operands[0], sizes, strides, tuple(lengths), offsets)

    # ---- Values ----

    def _marker(self, marker: str, tiles: Sequence[Tile], steps: Steps) -> Tile:
        if marker == _compile.NARROW:
            return (
                self._arithmetic.fitting(tiles[0], 32, self._line, ()) if tiles[0].wide else Tile(tiles[0].at)
            )
        if marker == _compile.REQUIRED:
            self._require(tiles[0].at(()).value, steps)
        if marker == _compile.UNROLLED:
            return UnrolledEnd(tiles[0].at, tiles[0].wide, is_constant=True)
        if marker != _compile.LANES:
            return Tile(tiles[0].at, tiles[0].wide)
        length = tiles[1].at((self._context.expr(0),)).value
        if not self._symbols.has_only_sizes(length):
            raise NeedsConstantsError("the length of a tile varies")
        for fact in (length >= 1, length <= MOST_LANES, self._context.next_pow2(length) == length):
            self._require(fact, steps)
        tile = Tile(lambda index: self._arithmetic.lane(index[0], length) if index else tiles[0].at(()))
        vars(tile)["length"] = Tile.of(length)
        return tile

    def _source(self, operation: Operation) -> Tile | None:
        """The operations that have no operand."""
        if operation.name == "arith.constant" and (bits_of(operation.types) or " : " not in operation.text):
            found = re.match(r" (?:dense<)?(-?\d+|true|false)>?( :|$)", operation.text)
            words = {"true": True, "false": False}
            return found and self._arithmetic.literal(words[found[1]] if found[1] in words else int(found[1]))
        if operation.name in ("tt.get_program_id", "tt.get_num_programs"):
            extent = self._grid[axis := "xyz".index(operation.text.split()[0])]
            program = self._context.expr(0) if extent.same_as(1) else self._program(axis)
            return Tile.of(extent if "num" in operation.name else program)
        if operation.name == "tt.make_range":
            first, end = (operation.numbers(name)[0] for name in ("start", "end"))
            length = self._context.expr(end - first)
            lanes = Tile(lambda index: self._arithmetic.lane(index[0], length))
            return self._arithmetic.lifted(lambda lane: lane + first, lanes) if first else lanes
        return None

    def _pointer(self, operation: Operation, operands: Sequence[Any]) -> Value | None:
        arithmetic, first = self._arithmetic, operands[0]
        if operation.name == "tt.addptr":
            index = arithmetic.lifted(lambda *parts: self._symbols.sum(parts), first.index, operands[1])
            return Address(first.targets, first.which, Tile(index.at))
        if operation.name in ("tt.make_tensor_ptr", "tt.make_tensor_descriptor"):
            return self._block(operation, operands)
        if operation.name == "tt.advance":
            sums = (
                arithmetic.lifted(operator.add, *pair)
                for pair in zip(first.offsets, operands[1:], strict=True)
            )
            assert isinstance(first, Block)
            return dataclasses.replace(
                first, offsets=tuple(arithmetic.fitting(s, 32, self._line, ()) for s in sums)
            )
        widths = {max(int(bits), 8) for bits in re.findall(r"ptr<[a-z]+(\d+)", operation.types)}
        if operation.name == "tt.bitcast" and len(widths) == 1:
            return first  # type: ignore[no-any-return]
        if operation.name in ("tt.bitcast", "tt.int_to_ptr") and widths:
            return Address((), arithmetic.literal(-1), arithmetic.literal(0))
        return None

    def _results(self, operation: Operation, steps: Steps) -> list[Value]:
        name, arithmetic = operation.name, self._arithmetic
        operands = [self._values[operand] for operand in operation.operands]
        if name == "tt.call":
            callee = next(f for called, f in self._functions.items() if f"@{called}(" in operation.text)
            return self._call(callee, operands, steps)
        if re.fullmatch(r"tt\.(descriptor_)?(load|store|reduce(?<!tt.reduce)|atomic_\w+)", name):
            return self._memory(operation, operands, steps)
        if marker := re.search(r'symbol = "(sizevars_\w+)"', operation.text):
            return [self._marker(marker[1], operands, steps)]
        if name == "arith.select":
            return [
                arithmetic.chosen(*operands, is_scalar=not re.match(r"tensor<[\dx]+i1>,", operation.types))
            ]
        what = f"the result of `{name}`"
        if not operands:
            result: Value | None = self._source(operation)
        elif (results := arithmetic.moved(operation, operands)) or (
            name == "tt.reduce"
            and (results := arithmetic.reduced(operation, operands, f"{what} at {self._line}"))
        ):
            return results
        elif (result := self._pointer(operation, operands)) is None:
            result = self._number(operation, operands)
        return [result] if result else [self._unknown(what, bits) for bits in _result_bits(operation)]

    def _number(self, operation: Operation, operands: Sequence[Value]) -> Tile | None:
        tiles = [operand for operand in operands if isinstance(operand, Tile)]
        if len(tiles) < len(operands) and operation.name not in ("tt.ptr_to_int", "tt.print"):
            raise UnsupportedError(f"`{operation.name}` on a pointer")
        if any("ptr<" in inner.text for region in operation.regions for inner in region):
            raise UnsupportedError(f"an access inside `{operation.name}`")
        self._launch.has_unsigned |= bool(
            re.match(
                r"arith\.(extui .*i32>? to|(div|rem|shr|min|max)ui|cmpi +u)",
                f"{operation.name} {operation.text}",
            )
        )
        result = self._arithmetic.computed(operation, tiles, self._line) if tiles else None
        if result and operation.name == "arith.extsi" and "length" in vars(tiles[0]):
            vars(result)["length"] = vars(tiles[0])["length"]
        return result


def _result_bits(operation: Operation) -> list[int | None]:
    if operation.name == "arith.cmpf":
        return [1]
    types = operation.result_type.strip("()").split(", ")
    return (
        list(map(bits_of, types)) if len(types) == len(operation.results) else [None] * len(operation.results)
    )


def read_launch(
    symbols: Symbols,
    functions: Sequence[Operation],
    kernel: str,
    arguments: Sequence[Argument],
    grid: Sequence[Expr],
    line: Line,
) -> Launch:
    """What a launch writes is no table, so such a launch is read twice."""
    launch = Launch(kernel)
    _Reader(symbols, functions, launch, grid, line).read(arguments)
    written = {access.pointer.storage for access in launch.accesses if access.kind != "load"}
    if not any(isinstance(one, Pointer) and one.table and one.storage in written for one in arguments):
        return launch
    plain = [
        one._replace(table=None) if isinstance(one, Pointer) and one.storage in written else one
        for one in arguments
    ]
    return read_launch(symbols, functions, kernel, plain, grid, line)
