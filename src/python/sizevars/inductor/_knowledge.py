"""What a shape environment knows, as our declarations and facts.

A query gets the ranges of its own symbols, and the facts that have no other symbol. That limit is needed:
PyTorch stores with a cached graph only the guards on that graph's own sizes, so no answer may rest on others.
A question on data is the exception, since there the cache's key holds all the facts.
"""

from __future__ import annotations

import contextlib
import itertools
import threading
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

import sympy
from torch._dynamo.source import TensorPropertySource
from torch.utils._sympy.singleton_int import SingletonInt

from .._errors import Error, UnsupportedError
from ..sympy import Node, sign_range
from ._lifetimes import Range, ShapeEnv, are_all_axioms_enforced, enforced_assertions, enforced_range
from ._reader import Reader, symbols_of
from ._report import REPORT
from ._versions import hints_of

_Answer = TypeVar("_Answer")

# A context only grows, so these two bound the memory.
_MAX_QUERIES_IN_A_CONTEXT = 2000
_MAX_CONTEXTS = 64
_MOST_CONNECTED = 64


def in_order(symbols: Iterable[Node]) -> list[Node]:
    """Answers depend on the order of declarations, and the order of a set on the hash seed."""
    return sorted(symbols, key=lambda symbol: symbol.name)


def declare_in_range(reader: Reader, symbol: Node, kind: str, known: Range) -> None:
    """As in PyTorch, a known range overrules the symbol's sign. An end that is not an integer is open."""
    if known is None:
        lo, hi = sign_range(symbol)
    else:
        lo, hi = (int(end) if end.is_Integer else None for end in (known.lower, known.upper))
    reader.declare(symbol, "integer" if lo is None or lo < 0 else kind, lo=lo, hi=hi)


def assume_if_possible(reader: Reader, fact: Node) -> None:
    """To leave a fact out is always sound."""
    with contextlib.suppress(Error):
        reader.context.assume(reader.read_fact(fact))


class Sizes:
    """A context for one set of sizes, and the answers that it has given."""

    def __init__(self, ranges: Mapping[Node, Range], dimensions: Iterable[Node] = ()) -> None:
        self.ranges = ranges
        self.facts_seen = self.query_count = 0
        self._answers: dict[Hashable, Any] = {}
        self._reader = Reader(REPORT.new_context(), frozenset(dimensions))
        for symbol in in_order(ranges):
            declare_in_range(self._reader, symbol, "size", ranges[symbol])

    def catch_up(self, facts: list[Node]) -> None:
        for fact in facts[self.facts_seen :]:
            if self.ranges.keys() >= symbols_of(fact):
                assume_if_possible(self._reader, fact)
                self._answers.clear()
        self.facts_seen = len(facts)

    def answer(self, key: Hashable, ask: Callable[[Reader], _Answer]) -> _Answer:
        """Runs `ask` in a scope of its own, unless `key` has its answer already."""
        if key not in self._answers:
            self.query_count += 1
            with inner_scope(self._reader) as reader:
                self._answers[key] = ask(reader)
        answer: _Answer = self._answers[key]
        return answer


@contextlib.contextmanager
def inner_scope(reader: Reader) -> Iterator[Reader]:
    with reader.context.scope(rollback=True):
        yield reader.for_inner_scope()


class Knowledge:
    """Follows one shape environment. It holds no reference to it, and never changes it."""

    def __init__(self) -> None:
        self._facts: list[Node] = []
        self._axiom_count, self._last_axiom = 0, None
        self._assertion_count: int | None = None  # while only assertions are followed
        self._contexts: dict[frozenset[Node], Sizes] = {}
        self._groups: dict[Node, dict[frozenset[Node], None]] = {}  # the symbols of each fact on a symbol
        self._facts_grouped = 0

    def _forget(self) -> None:
        self._facts, self._contexts, self._groups, self._facts_grouped = [], {}, {}, 0

    def _follow(self, env: ShapeEnv) -> None:
        if self._assertion_count is None and are_all_axioms_enforced(env):
            self._follow_axioms(env.axioms)
        else:
            self._follow_assertions(env)

    def connected_to(self, env: ShapeEnv, symbols: frozenset[Node]) -> frozenset[Node]:
        """With the symbols that a chain of facts leads to, the nearest first."""
        self._follow(env)
        for group in map(symbols_of, self._facts[self._facts_grouped :]):
            for symbol in group:
                self._groups.setdefault(symbol, {})[group] = None
        self._facts_grouped = len(self._facts)
        found, queue = set(symbols), in_order(symbols)
        for symbol in queue:
            for group in self._groups.get(symbol, ()):
                if len(found) >= _MOST_CONNECTED:
                    return frozenset(found)
                queue += in_order(group - found)
                found |= group
        return frozenset(found)

    def about(self, env: ShapeEnv, symbols: frozenset[Node]) -> Sizes:
        """The context for those of `symbols` that the environment has."""
        self._follow(env)
        known = env.var_to_range
        ranges = {symbol: enforced_range(env, symbol, known[symbol]) for symbol in symbols if symbol in known}
        key = frozenset(ranges)
        sizes = self._contexts.pop(key, None)
        if sizes is None or sizes.ranges != ranges or sizes.query_count > _MAX_QUERIES_IN_A_CONTEXT:
            refuse_jagged(env, key)
            sizes = Sizes(ranges, (symbol for symbol in key if _is_dimension(env, symbol)))
        self._contexts[key] = sizes
        if len(self._contexts) > _MAX_CONTEXTS:
            del self._contexts[next(iter(self._contexts))]
        sizes.catch_up(self._facts)
        return sizes

    def _follow_assertions(self, env: ShapeEnv) -> None:
        if self._assertion_count is None:
            self._forget()
        if self._assertion_count != env.num_deferred_runtime_asserts:
            self._facts = list(dict.fromkeys([*self._facts, *enforced_assertions(env)]))
            self._assertion_count = env.num_deferred_runtime_asserts

    def _follow_axioms(self, axioms: dict[Node, Node]) -> None:
        """Guards and assertions are added at the end. A temporary specialisation is taken away again."""
        newest_first = reversed(axioms)
        added = list(itertools.islice(newest_first, max(len(axioms) - self._axiom_count, 0)))
        if len(axioms) < self._axiom_count or next(newest_first, None) is not self._last_axiom:
            self._forget()
            added = list(reversed(axioms))
        self._facts += [axiom for axiom in reversed(added) if axioms[axiom] is sympy.true]
        self._axiom_count, self._last_axiom = len(axioms), next(reversed(axioms), None)


def _is_dimension(env: ShapeEnv, symbol: Node) -> bool:
    return any(isinstance(source, TensorPropertySource) for source in env.var_to_sources.get(symbol, ()))


def refuse_jagged(env: ShapeEnv, symbols: Iterable[Node]) -> None:
    if any(isinstance(hints_of(env).get(symbol), SingletonInt) for symbol in symbols):
        raise UnsupportedError("a jagged size is not a number")


class _PerThread(threading.local):
    """Every query opens a scope, so threads cannot share a context."""

    def __init__(self) -> None:
        self.knowledge: weakref.WeakKeyDictionary[ShapeEnv, Knowledge] = weakref.WeakKeyDictionary()


_THIS_THREAD = _PerThread()


def _knowledge_of(env: ShapeEnv) -> Knowledge:
    knowledge = _THIS_THREAD.knowledge
    if env not in knowledge:
        knowledge[env] = Knowledge()
    return knowledge[env]


def sizes_of(env: ShapeEnv, symbols: frozenset[Node]) -> Sizes:
    return _knowledge_of(env).about(env, symbols)


def connected_to(env: ShapeEnv, symbols: frozenset[Node]) -> frozenset[Node]:
    """The symbols whose facts may serve a question on these."""
    has_data = any(map(env.is_unbacked_symint, symbols))
    return _knowledge_of(env).connected_to(env, symbols) if has_data else symbols


def replaced(env: ShapeEnv, node: Node) -> Node:
    """`node` with the sizes that the environment has solved for put in."""
    node = sympy.sympify(node, strict=True)
    return node if env.replacements.keys().isdisjoint(symbols_of(node)) else env.replace(node)


def declare_loops(
    reader: Reader, env: ShapeEnv, symbols: frozenset[Node], extents: Mapping[Node, Node]
) -> None:
    """Declares those of `symbols` that are not sizes. `extents` has the loops that the query lies in."""
    for symbol in in_order(symbols - env.var_to_range.keys() - extents.keys()):
        declare_in_range(reader, symbol, "integer", None)
    for var, extent in extents.items():
        reader.declare(var, "var", reader.from_sympy(extent))
