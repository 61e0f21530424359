"""The claims of a path: bounds, overflows, races and unwritten elements."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from .._expr import Expr, Kind
from ._model import PROGRAMS, Access, Fit, Launch, Path, Run, Step, Symbols, Use
from ._prover import OTHER, Statement

FaultKind = Literal["out of bounds", "race", "unwritten", "overflow"]
MOST_COMBINATIONS = 256  # of the configurations of several launches that write one tensor


class Claim(NamedTuple):
    kind: FaultKind
    statement: Statement
    launch: Launch | None
    access: Access
    other: Access | None = None
    """The second access of a race."""
    fits: tuple[Fit, ...] = ()
    use: Use | None = None
    writers: tuple[Launch, ...] = ()


def plain(steps: Iterable[Step]) -> tuple[tuple[Expr | None, Expr], ...]:
    return tuple((step.var, step.value) for step in steps if step.value.kind != Kind.TRUE)


def _is_an_element(index: Expr, runs: Sequence[Run]) -> Iterator[Expr]:
    """Each stride in turn gives a coordinate, and nothing may be left. The span bounds the first one."""
    for place, (size, stride) in enumerate(runs):
        if place:
            yield (index if stride.same_as(1) else index // stride) < size
        index %= stride
    if runs and not runs[-1].stride.same_as(1):
        yield index == 0


def _bounds(symbols: Symbols, launch: Launch, access: Access) -> Claim:
    index, pointer = access.index, access.pointer
    inside = symbols.all_of([index >= 0, index < pointer.span, *_is_an_element(index, pointer.runs)])
    return Claim("out of bounds", Statement("check", (inside,), plain(access.steps)), launch, access)


def _overflows(symbols: Symbols, launch: Launch, access: Access) -> Iterator[Claim]:
    """A mask or an extent is computed at each step of the loops around it, and an index under the masks."""
    for count, fits in enumerate([*(step.fits for step in access.steps), access.fits]):
        if fits:
            goal = symbols.all_of(fit.condition for fit in fits)
            yield Claim(
                "overflow",
                Statement("check", (goal,), plain(access.steps[:count])),
                launch,
                access,
                fits=fits,
            )


def _union(symbols: Symbols, accesses: Sequence[Access]) -> tuple[Expr, tuple[tuple[Expr | None, Expr], ...]]:
    """The addresses and the steps of several accesses, as those of one with an outer loop that picks."""
    if len(accesses) == 1:
        return accesses[0].address, plain(accesses[0].steps)
    context, which = symbols.context, symbols.number("which")
    alike: dict[
        tuple[Expr, tuple[tuple[Expr, Expr], ...]], list[Expr]
    ] = {}  # they differ in their masks alone
    for access in accesses:
        loops, mask = _loops_and_mask(symbols, access.steps)
        alike.setdefault((access.address, tuple(loops.items())), []).append(mask)

    def picked(values: Sequence[Expr]) -> Expr:
        result = values[-1]
        for number, value in reversed(list(enumerate(values[:-1]))):
            result = result if value.same_as(result) else context.where(which == number, value, result)
        return result

    rows = [dict(loops) for _, loops in alike]
    names = sorted(dict.fromkeys(var for row in rows for var in row), key=_depth_of)
    extents = [(var, picked([row.get(var, context.expr(1)) for row in rows])) for var in names]
    masks = [symbols.any_of(some) for some in alike.values()]
    if len(rows) == 1:
        return accesses[0].address, (*extents, (None, masks[0]))
    mask = symbols.all_of((which != k) | mask for k, mask in enumerate(masks) if mask.kind != Kind.TRUE)
    return picked([address for address, _ in alike]), (
        (which, context.expr(len(rows))),
        *extents,
        (None, mask),
    )


def _depth_of(var: Expr) -> tuple[int, int]:
    name = str(var)
    stem = name.rstrip("0123456789")
    return ("program", "step", "lane", "element").index(stem), int(name[len(stem) :])


def _loops_and_mask(symbols: Symbols, steps: Sequence[Step]) -> tuple[dict[Expr, Expr], Expr]:
    """An extent that reads a table may have a value only under the masks before it."""
    loops, masks = {}, list[Expr]()
    for var, value in plain(steps):
        if var is None:
            masks.append(value)
        else:
            is_plain = not masks or symbols.has_only_sizes(value)
            loops[var] = value if is_plain else symbols.context.where(symbols.all_of(masks), value, 0)
    return loops, symbols.all_of(masks)


def _distinct(accesses: Iterable[Access]) -> list[Access]:
    return list({(a.kind, a.address, plain(a.steps)): a for a in reversed(list(accesses))}.values())[::-1]


def _races(symbols: Symbols, launch: Launch) -> Iterator[Claim]:
    """Each element that is written has one program, which is the only one that touches it."""
    for a, b in itertools.combinations_with_replacement(_distinct(launch.accesses), 2):
        programs = tuple(step.var for step in a.steps if step.var is not None and str(step.var) in PROGRAMS)
        if (
            programs
            and a.pointer.storage == b.pointer.storage
            and {a.kind, b.kind} not in ({"load"}, {"atomic"})
        ):
            yield Claim("race", _race(symbols, a, b, programs), launch, a, b)


def _race(symbols: Symbols, a: Access, b: Access, programs: tuple[Expr, ...]) -> Statement:
    if len({(one.address, plain(one.steps)) for one in (a, b)}) == 1:
        return Statement("exclusive", (a.address,), plain(a.steps), programs)
    second = Statement("check", (b.address,), plain(b.steps))
    own = symbols.used_in([*second.parts, *(var for var, _ in second.steps if var is not None)])
    others = {
        symbol: symbols.number(f"{symbol}{OTHER}", *symbols.ranges[str(symbol)])
        for symbol in own
        if str(symbol) in symbols.ranges and str(symbol) not in symbols.sizes
    }
    second = second.substituted(others)
    steps = (*plain(a.steps), *((var if var is None else others[var], value) for var, value in second.steps))
    is_one_program = symbols.all_of(program == others[program] for program in programs)
    return Statement("check", ((a.address != second.values[0]) | is_one_program,), steps)


def _stores(accesses: Iterable[Access], storage: int) -> list[Access]:
    return [access for access in accesses if access.kind == "store" and access.pointer.storage == storage]


def _coverage(symbols: Symbols, path: Path, stores: Sequence[Access], storage: int) -> Statement:
    length = path.storages[storage].length
    if not stores:
        return Statement(
            "covers", (symbols.context.expr(0), length), ((symbols.number("which"), symbols.context.expr(0)),)
        )
    whole = [store for store in stores if store.is_whole]
    address, steps = _union(symbols, whole[:1] or _distinct(stores))
    return Statement("covers", (address, length), steps)


def _shared_loops(a: Access, b: Access) -> set[Expr]:
    loops = [
        {step.var for step in one.steps if step.var is not None and str(step.var).startswith("step")}
        for one in (a, b)
    ]
    return loops[0] & loops[1]


def _is_stored_first(load: Access, store: Access) -> bool:
    """By the same program, at the same step."""
    return load.address.same_as(store.address) and set(plain(store.steps)) <= set(plain(load.steps))


def _reads(path: Path) -> Iterator[tuple[int, Launch | None, Use, list[Access]]]:
    """Each read of a tensor that was made empty: its event, and the earlier stores of its own launch."""
    for position, event in enumerate(path.events):
        if isinstance(event, Use):
            yield position, None, event, []
            continue
        for launch in event:
            for place, access in enumerate(launch.accesses):
                if access.kind == "store" or not path.storages[access.pointer.storage].empty_at:
                    continue
                stores = _stores([*launch.prepared, *launch.accesses[:place]], access.pointer.storage)
                if not any(_is_stored_first(access, store) for store in stores):
                    earlier = [store for store in stores if not _shared_loops(store, access)]
                    yield position, launch, Use(access, f"read by `{launch.kernel}`"), earlier


def _unwritten(symbols: Symbols, path: Path) -> Iterator[Claim]:
    for position, launch, use, own in _reads(path):
        storage = use.access.pointer.storage
        events = [event for event in path.events[:position] if isinstance(event, list)]
        rows = [
            event
            for event in events
            if any(_stores([*one.prepared, *one.accesses], storage) for one in event)
        ]
        if math.prod(map(len, rows)) > MOST_COMBINATIONS:
            path.unmodelled.append(
                (use.access.line, f"more than {MOST_COMBINATIONS} combinations of configurations")
            )
        for writers in itertools.islice(itertools.product(*rows), MOST_COMBINATIONS):
            stores = _stores((a for writer in writers for a in (*writer.prepared, *writer.accesses)), storage)
            statement = _coverage(symbols, path, [*stores, *own], storage)
            yield Claim("unwritten", statement, launch, use.access, use=use, writers=writers)


def claims_of(symbols: Symbols, path: Path) -> Iterator[Claim]:
    for launch in (launch for launch in path.launches if launch.kernel):
        for access in launch.accesses:
            yield _bounds(symbols, launch, access)
            yield from _overflows(symbols, launch, access)
        yield from _races(symbols, launch)
    yield from _unwritten(symbols, path)


def facts_of(symbols: Symbols, path: Path, launches: Iterable[Launch | None]) -> list[Expr]:
    """The guards, and that each launch is made: those of `launches` as they are, and others in some way."""
    facts, chosen = list(path.guards), list(launches)
    for event in (event for event in path.events if isinstance(event, list)):
        choices = [launch for launch in event if launch in chosen] or event
        shared = set.intersection(*(set(one.facts) for one in choices))
        common = [fact for fact in choices[0].facts if fact in shared]
        rests = [[fact for fact in one.facts if fact not in shared] for one in choices]
        facts += common + ([symbols.any_of(map(symbols.all_of, rests))] if all(rests) else [])
    return list(dict.fromkeys(facts))
