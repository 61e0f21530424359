"""Reads the accesses of one launch from its kernel's IR."""

from __future__ import annotations

import collections
import dataclasses
import graphlib
import operator
import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from .._errors import UnsupportedError
from .._expr import Expr, Kind
from . import _compile
from ._ir import NAME, Line, Operation, bits_of, shape_of
from ._model import MOST_LANES, PROGRAMS, Access, Fit, Launch, Pointer, Step, Symbols
from ._values import (
    Address,
    Arithmetic,
    Block,
    Extent,
    Index,
    NeedsConstantsError,
    Notes,
    Term,
    Tile,
    Value,
    applied,
    mapped,
    merged,
    only_if,
)

_GRID_LIMITS = 2**31 - 1, 65535, 65535  # CUDA's
_Kind = Literal["load", "store", "atomic"]
_Steps = tuple[Step, ...]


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


def _fits_in(notes: Notes) -> tuple[Fit, ...]:
    return tuple(note for note in notes if isinstance(note, Fit))


def _step(term: Term, var: Expr | None = None) -> Step:
    return Step(var, term.value, _fits_in(term.notes))


def _blocks_in_order(region: Sequence[Operation]) -> list[list[Operation]]:
    """Each starts with its label, and follows all that branch to it."""
    blocks = [[] if region and region[0].name[0] == "^" else [Operation("^bb0", [], "", None)]]
    for operation in region:
        if operation.name[0] == "^" and blocks[-1]:
            blocks.append([])
        blocks[-1].append(operation)
    named = {block[0].name: block for block in blocks}
    order = graphlib.TopologicalSorter(dict.fromkeys(named, ()))
    for name, block in named.items():
        for successor in re.findall(r"\^\w+", block[-1].text if block[-1].name.startswith("cf.") else ""):
            order.add(successor, name)
    return [named[name] for name in order.static_order()]


class _Way(NamedTuple):
    """How control gets to a block or out of a region, and the values that it brings."""

    masks: _Steps
    values: list[Value]


class _Reader:
    def __init__(
        self,
        symbols: Symbols,
        functions: Sequence[Operation],
        launch: Launch,
        grid: Sequence[Expr],
        line: Line,
    ) -> None:
        self._symbols, self._context, self._launch, self._grid = symbols, symbols.context, launch, grid
        self._functions = {re.search(r'@("[^"]*"|[^(]*)', f.text)[1]: f for f in functions}  # type: ignore[index]
        self._values: dict[str, Any] = {}
        self._pointers: list[Pointer] = []
        self._line, self._is_dry = line, False
        self._arithmetic = Arithmetic(symbols, False)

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

    def _unknown(self, what: str, bits: int | None) -> Tile:
        return self._arithmetic.unknown(f"{what} at {self._line}", bits)

    def _leave_open(self, what: str) -> None:
        if not self._is_dry:
            self._launch.unmodelled.append((self._line, what))

    def _require(self, fact: Expr, steps: _Steps) -> None:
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

    # ---- Control ----

    def _call(self, function: Operation, arguments: Sequence[Value], steps: _Steps) -> list[Value]:
        outer, self._values = self._values, dict(zip(function.operands, arguments, strict=True))
        results = self._region(function.regions[0], steps)
        self._values = outer
        return results

    def _joined(self, ways: Sequence[_Way]) -> _Way:
        if len(ways) == 1:
            return ways[0]
        tests = [self._symbols.all_of(mask.value for mask in way.masks) for way in ways]
        fits = _fits_in(merged(*(mask.fits for way in ways for mask in way.masks)))
        values = ways[-1].values
        for way, test in zip(ways[-2::-1], tests[-2::-1], strict=True):
            condition = Tile(lambda _, test=test: Term(test, fits))  # type: ignore[misc]
            values = [
                self._arithmetic.chosen(condition, *pair) for pair in zip(way.values, values, strict=True)
            ]
        return _Way((Step(None, self._symbols.any_of(tests), fits),), values)

    def _region(self, region: Sequence[Operation], steps: _Steps, given: Sequence[Value] = ()) -> list[Value]:
        blocks = _blocks_in_order(region)
        ways = collections.defaultdict(list, {"^bb0": [_Way((), list(given))]})
        for label, *operations in (block for block in blocks if block[0].name in ways):
            masks, values = self._joined(ways[label.name])
            self._values.update(zip(label.operands, values, strict=False))
            for operation in operations:
                self._line = operation.line or self._line
                if operation.name in ("cf.br", "cf.cond_br"):
                    self._branch(operation, masks, ways)
                elif operation.name in ("scf.yield", "scf.condition", "tt.return"):
                    ways["end"].append(_Way(masks, [self._values[name] for name in operation.operands]))
                else:
                    results = self._results(operation, (*steps, *masks))
                    self._values.update(zip(operation.results, results, strict=True))
        return self._joined(ways["end"]).values if "end" in ways else []

    def _arms(self, condition: Tile) -> list[_Steps | None]:
        """The masks of the two arms; None for one that is never taken."""
        test = condition.at(())
        if not test.value.symbols:
            return [(), None] if test.value else [None, ()]
        return [(_step(test),), (_step(applied(operator.invert, test)),)]

    def _branch(self, operation: Operation, masks: _Steps, ways: dict[str, list[_Way]]) -> None:
        arms = self._arms(self._values[operation.operands[0]]) if operation.name == "cf.cond_br" else [()]
        for arm, (label, passed) in zip(arms, re.findall(r"(\^\w+)(\([^:]*)?", operation.text), strict=True):
            if arm is not None:
                ways[label].append(_Way((*masks, *arm), [self._values[n] for n in re.findall(NAME, passed)]))

    def _if(self, operation: Operation, steps: _Steps) -> list[Value]:
        condition = self._values[operation.operands[0]]
        arms = zip(operation.regions, self._arms(condition), strict=False)
        results = [self._region(region, (*steps, *arm)) for region, arm in arms if arm is not None]
        if len(results) < 2:
            return results[0] if results else []
        return [self._arithmetic.chosen(condition, *pair) for pair in zip(*results, strict=True)]

    def _counter(self) -> Tile:
        birth = self._arithmetic.tick()
        self._arithmetic.births[counter := self._symbols.number(f"step{birth}")] = birth
        return Tile.of(counter)

    def _for(self, operation: Operation, steps: _Steps) -> list[Value]:
        arithmetic, line = self._arithmetic, self._line
        var, *names = operation.operands
        (first, end, stride), carried = (self._values[name] for name in names[:3]), names[3::2]
        start, counter = arithmetic.clock, self._counter()
        if not (stride.is_constant or self._symbols.is_natural(stride.at(()).value)):
            self._leave_open("a loop whose step may be negative")
        count = arithmetic.lifted(self._count_of, first, end, stride)
        position = arithmetic.lifted(
            lambda a, n, d: self._symbols.sum([a, self._symbols.product([n, d])]), first, counter, stride
        )
        inner = (*steps, _step(count.at(()), counter.at(()).value))
        if operation.types.startswith("i32"):  # the step past the last is computed too
            after = arithmetic.fitting(
                arithmetic.lifted(operator.add, position, stride), 32, line, count.wide
            )
            inner += (Step(None, self._context.expr(True), _fits_in(after.at(()).notes)),)

        def run(values: Sequence[Value]) -> list[Value]:
            self._values.update(
                {var: Tile(position.at, count.wide)}, **dict(zip(carried, values, strict=True))
            )
            return self._region(operation.regions[0], inner)

        after_steps = self._closed_forms([self._values[name] for name in names[4::2]], run, start)
        run(after_steps(counter))
        return after_steps(
            arithmetic.lifted(lambda n: n if self._symbols.is_natural(n) else self._context.max(n, 0), count)
        )

    def _count_of(self, first: Expr, end: Expr, stride: Expr) -> Expr:
        length = end if first.same_as(0) else end - first
        if stride.same_as(1):
            return length
        return (length + stride - 1) // stride if self._symbols.is_natural(stride) else -(-length // stride)

    def _while(self, operation: Operation, steps: _Steps) -> list[Value]:
        """A step runs only if its test passes. That the tests before it passed too is left unknown."""
        names, (before, body) = operation.operands, operation.regions
        start, counter, what = self._arithmetic.clock, self._counter(), f"the `while` at {self._line}"
        goes_on = self._arithmetic.unknown(what, 1).at(())
        inner = (*steps, Step(counter.at(()).value, self._context.expr(2**62)), _step(goes_on))
        passed: list[Value] = []

        def run(values: Sequence[Value]) -> list[Value]:
            self._values.update(zip(names[::2], values, strict=True))
            test, *passed[:] = self._region(before, inner)
            assert isinstance(test, Tile)
            return self._region(body, (*inner, _step(test.at(()))), passed)

        run(self._closed_forms([self._values[name] for name in names[1::2]], run, start)(counter))
        return [mapped(lambda tile: self._like(tile, what), value) for value in passed]

    def _like(self, tile: Tile, what: str) -> Tile:
        """Any value of the same sort."""
        flag, number = (self._arithmetic.unknown(what, bits) for bits in (1, 64))
        return Tile(lambda index: (flag if tile.at(index).value.is_condition else number).at(index))

    def _closed_forms(
        self, firsts: Sequence[Value], run: Callable[[Sequence[Value]], list[Value]], start: int
    ) -> Callable[[Tile], list[Value]]:
        """The carried values after so many steps. A dry run shows which grow by a fixed amount."""
        what = f"a value that the loop at {self._line} carries"
        holes = [mapped(lambda t: Tile(self._like(t, what).at, t.wide), first) for first in firsts]
        was_dry, self._is_dry = self._is_dry, True
        nexts = run(holes) if firsts else []
        self._is_dry = was_dry

        def is_fixed(value: Expr) -> bool:
            return all(self._arithmetic.births.get(symbol, 0) <= start for symbol in value.symbols)

        def closed(count: Tile, first: Tile, hole: Tile, following: Tile) -> Tile:
            unknown = self._like(first, what)

            def at(index: Index) -> Term:
                old, new = hole.at(index).value, following.at(index)
                if old.is_condition or not is_fixed(growth := self._context.simplify(new.value - old)):
                    return unknown.at(index)
                if growth.same_as(0):
                    return first.at(index)
                now = applied(lambda a, n: a + n * growth, first.at(index), count.at(()))
                return Term(
                    now.value, merged(now.notes, notes_of_step(new.notes, old, now.value - growth, count))
                )

            return Tile(at, (*first.wide, *following.wide))

        def notes_of_step(notes: Notes, hole: Expr, value: Expr, count: Tile) -> Notes:
            """Those of the step before, if there is one."""
            fits = (
                Fit(n.condition.substitute({hole: value}), n.line) if isinstance(n, Fit) else n for n in notes
            )
            return only_if(count.at(()).value > 0, tuple(fits))

        rows = list(zip(firsts, holes, nexts, strict=True))
        return lambda count: [mapped(lambda *tiles: closed(count, *tiles), *row) for row in rows]

    # ---- Memory ----

    def _access(self, kind: _Kind, address: Address, mask: Tile | None, rank: int, steps: _Steps) -> None:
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
            inner = (*steps, *loops, *map(_step, tests + chosen))
            access = Access(
                kind, self._pointers[target], index.value, inner, self._line, _fits_in(index.notes)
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

    def _memory(self, operation: Operation, operands: Sequence[Any], steps: _Steps) -> list[Value]:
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

    def _marker(self, marker: str, tiles: Sequence[Tile], steps: _Steps) -> Tile:
        if marker == _compile.NARROW:
            return (
                self._arithmetic.fitting(tiles[0], 32, self._line, ()) if tiles[0].wide else Tile(tiles[0].at)
            )
        if marker == _compile.REQUIRED:
            self._require(tiles[0].at(()).value, steps)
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

    def _results(self, operation: Operation, steps: _Steps) -> list[Value]:
        name, arithmetic = operation.name, self._arithmetic
        control = {"scf.for": self._for, "scf.while": self._while, "scf.if": self._if}
        if name in control:
            return control[name](operation, steps)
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
