"""What a shape environment knows, as our declarations and facts.

A query gets the ranges of its own symbols, and the facts that have no other symbol. That limit is needed:
PyTorch stores with a cached graph only the guards on that graph's own sizes, so no answer may rest on others.
A question on data may reach further, since there the cache's key holds all the facts.
"""

from __future__ import annotations

import threading
import weakref
from collections.abc import Hashable, Iterable, Mapping

from torch.utils._sympy.singleton_int import SingletonInt

from .._errors import UnsupportedError
from ..sympy import Node
from ._lifetimes import ShapeEnv, enforced_facts, enforced_range, lifetimes_of, version_of_facts
from ._places import is_born, notice_a_graph
from ._reader import Reader, symbols_of
from ._sizes import Sizes, declare_in_range, in_order
from ._versions import hints_of

# A context only grows, so these two bound the memory.
_MAX_QUERIES_IN_A_CONTEXT = 2000
_MAX_CONTEXTS = 64
_MOST_CONNECTED = 64


class Knowledge:
    """Follows one shape environment. It holds no reference to it, and never changes it."""

    def __init__(self) -> None:
        self._version: Hashable = None
        self._forget()

    def _forget(self) -> None:
        self._facts: list[Node] = []
        self._contexts: dict[
            frozenset[Node], tuple[Sizes, int]
        ] = {}  # with the count of facts that it has seen
        self._groups: dict[Node, dict[frozenset[Node], None]] = {}  # the symbols of each fact on a symbol

    def facts(self, env: ShapeEnv) -> list[Node]:
        notice_a_graph(env)
        if self._version != (version := version_of_facts(env)):
            self._version, facts = version, dict.fromkeys(enforced_facts(env))
            if not facts.keys() >= set(self._facts):
                self._forget()
            old = set(self._facts)
            for fact in (fact for fact in facts if fact not in old):
                self._facts.append(fact)
                for symbol in symbols_of(fact):
                    self._groups.setdefault(symbol, {})[symbols_of(fact)] = None
        return self._facts

    def connected_to(self, env: ShapeEnv, symbols: frozenset[Node]) -> frozenset[Node]:
        """With the symbols that a chain of facts leads to, the nearest first. Each of those facts has run."""
        self.facts(env)
        found, queue = set(symbols), in_order(symbols)
        for symbol in queue:
            for group in self._groups.get(symbol, ()):
                if len(found) >= _MOST_CONNECTED:
                    return frozenset(found)
                if all(is_born(env, other) for other in group - found):
                    queue += in_order(group - found)
                    found |= group
        return frozenset(found)

    def about(self, env: ShapeEnv, symbols: frozenset[Node]) -> Sizes:
        """The context for those of `symbols` that the environment has."""
        facts, known = self.facts(env), env.var_to_range
        ranges = {symbol: enforced_range(env, symbol, known[symbol]) for symbol in symbols if symbol in known}
        key = frozenset(ranges)
        sizes, seen = self._contexts.pop(key, (None, 0))
        if sizes is None or sizes.ranges != ranges or sizes.query_count > _MAX_QUERIES_IN_A_CONTEXT:
            refuse_jagged(env, key)
            sizes, seen = Sizes(ranges), 0
        sizes.assume(facts[seen:])
        self._contexts[key] = sizes, len(facts)
        if len(self._contexts) > _MAX_CONTEXTS:
            del self._contexts[next(iter(self._contexts))]
        return sizes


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


def facts_of(env: ShapeEnv) -> list[Node]:
    return _knowledge_of(env).facts(env)


def connected_to(env: ShapeEnv, symbols: frozenset[Node]) -> frozenset[Node]:
    """The symbols whose facts may serve a question on these."""
    may_reach = any(map(env.is_unbacked_symint, symbols)) and not lifetimes_of(env).has_key_without_facts
    return _knowledge_of(env).connected_to(env, symbols) if may_reach else symbols


def declare_loops(
    reader: Reader, env: ShapeEnv, symbols: frozenset[Node], extents: Mapping[Node, Node]
) -> None:
    """Declares those of `symbols` that are not sizes. `extents` has the loops that the query lies in."""
    for symbol in in_order(symbols - env.var_to_range.keys() - extents.keys()):
        declare_in_range(reader, symbol, "integer", None)
    for var, extent in extents.items():
        reader.declare(var, "var", reader.from_sympy(extent))
