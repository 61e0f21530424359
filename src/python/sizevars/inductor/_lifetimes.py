"""Which of a shape environment's facts are checked at run time. docs/inductor.md has the reasons.

_places.py says where in the program a check on data runs.
"""

from __future__ import annotations

import contextlib
import enum
import functools
import importlib
import inspect
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import sympy
import torch
from torch._dynamo import convert_frame
from torch._dynamo.output_graph import OutputGraph
from torch._dynamo.source import TensorProperty, TensorPropertySource
from torch._inductor import config, virtualized
from torch._inductor.graph import GraphLowering
from torch._inductor.virtualized import V
from torch.fx.experimental.sym_node import SymNode
from torch.fx.experimental.symbolic_shapes import ShapeEnv as TorchShapeEnv
from torch.fx.experimental.symbolic_shapes import _has_uninterpretable_sympy_function
from torch.utils._sympy.functions import TruncToInt
from torch.utils._sympy.numbers import int_oo
from torch.utils._sympy.value_ranges import ValueRanges

from .._errors import UnsupportedError
from ..sympy import Node
from ._reader import symbols_of
from ._versions import hints_of

ShapeEnv: TypeAlias = Any
Range: TypeAlias = Any  # a ValueRanges, or None
Function: TypeAlias = Callable[..., Any]


class Checker(enum.Enum):
    """Who tests the sizes of the inputs."""

    DYNAMO = enum.auto()
    OWNER = enum.auto()  # of an environment that was made by hand, and has no graph
    EXPORT = enum.auto()
    NOBODY = enum.auto()


class Snapshot(NamedTuple):
    facts: list[Node]
    ranges: Mapping[Node, Range]


@dataclass
class Lifetimes:
    """What PyTorch does not record of an environment. It is an attribute, so that a copy has it too."""

    checker: Checker = Checker.OWNER
    guards: Snapshot | None = None
    """Once the guards have been issued. PyTorch goes on recording them, but nothing tests the later ones."""
    checks: Snapshot | None = None
    """Likewise for checks on data, once Inductor has begun to emit them."""
    specialisations: list[Node] = field(default_factory=list)
    born: set[Node] = field(default_factory=set)
    """The symbols from data that are sure to have their values where the program is being traced."""
    is_being_traced: bool = False
    """By Dynamo, whose births outside any branch last until it has traced the whole program."""
    born_in_forward: frozenset[Node] = frozenset()
    is_open: dict[Node, bool] = field(default_factory=dict)
    """For each question since the latest birth."""
    open_at_birth: dict[Node, list[Node]] = field(default_factory=dict)
    has_key_without_facts: bool = False
    is_copy: bool = False

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, is_copy=True)


def lifetimes_of(env: ShapeEnv) -> Lifetimes:
    if "sizevars" not in vars(env):
        env.sizevars = Lifetimes()
    lifetimes: Lifetimes = env.sizevars
    return lifetimes


class _ThisThread(threading.local):
    is_standalone = False
    is_issuing_guards = False


THIS_THREAD = _ThisThread()


@contextlib.contextmanager
def flag(state: object, name: str, value: bool = True) -> Iterator[None]:
    """Sets an attribute for one block, unless it is set already."""
    before = getattr(state, name)
    setattr(state, name, before or value)
    try:
        yield
    finally:
        setattr(state, name, before)


def forget_answers(env: ShapeEnv) -> None:
    """PyTorch caches what we told it, as if a fact never ended."""
    for method in (env.simplify, env._inner_evaluate_expr, env._maybe_evaluate_static):
        method.cache_clear()


# ---- Guards, and the ranges of the inputs' sizes ----


def graph_in_lowering() -> GraphLowering | None:
    """In Inductor's subprocess mode `V.graph` raises outside lowering."""
    graph = virtualized._graph._get_handler(check_poisoned=False)
    return graph if isinstance(graph, GraphLowering) else None


def checker_of(env: ShapeEnv) -> Checker:
    """Inductor's code is called by Dynamo, or else by a host that tests nothing."""
    lifetimes, graph = lifetimes_of(env), graph_in_lowering()
    if torch.compiler.is_exporting():
        lifetimes.checker = Checker.EXPORT
    if (
        V.aot_compilation is True
        or THIS_THREAD.is_standalone
        or config.unsafe_skip_cache_dynamic_shape_guards
    ):
        return Checker.NOBODY
    if graph and (lifetimes.checker is not Checker.DYNAMO or graph.fx_wrapper):
        return Checker.NOBODY
    if lifetimes.is_copy:  # the guards of Inductor's subprocess mode do not come back
        _freeze_guards(env)
    return lifetimes.checker


def has_guards(env: ShapeEnv) -> bool:
    return checker_of(env) in (Checker.DYNAMO, Checker.OWNER)


def replaced(env: ShapeEnv, node: Node) -> Node:
    """`node` with the sizes that the environment has solved for put in."""
    node = sympy.sympify(node, strict=True)
    return node if env.replacements.keys().isdisjoint(symbols_of(node)) else env.replace(node)


@functools.lru_cache(maxsize=1 << 14)
def _truncates(node: Node) -> bool:
    return bool(node.has(TruncToInt))


def _recorded_guards(env: ShapeEnv) -> list[Node]:
    """Less those that are issued in another form: `int(a / b)` as `a // b`, or as if a size were above 1."""
    return [
        guard.expr
        for guard in env.guards
        if not _truncates(guard.expr)
        and not (guard.size_oblivious and env.size_like & symbols_of(guard.expr))
    ]


def _freeze_guards(env: ShapeEnv) -> None:
    lifetimes = lifetimes_of(env)
    lifetimes.guards = lifetimes.guards or Snapshot(_recorded_guards(env), dict(env.var_to_range))


def natural_range(symbol: Node) -> Range:
    """What needs no test: PyTorch makes such a symbol only for a size."""
    return ValueRanges(0, int_oo) if symbol.is_nonnegative else ValueRanges.unknown_int()


def _exported_range(env: ShapeEnv, symbol: Node, known: Range) -> Range:
    """An exported program tests no stride, and a least size only above 2. The root of a derived `Dim` is
    tested through the sizes that are derived from it."""
    sources = [one for one in env.var_to_sources.get(symbol, ()) if isinstance(one, TensorPropertySource)]
    if sources and all(source.prop is not TensorProperty.SIZE for source in sources):
        return natural_range(symbol)
    derived = [] if sources else [size for size in env.replacements.values() if symbols_of(size) == {symbol}]
    is_tested = known.lower > 2 and all(size.xreplace({symbol: known.lower}) > 2 for size in derived)
    return known if is_tested or known.lower <= 0 else ValueRanges(0, known.upper)


# ---- Checks on data ----


def are_checks_emitted(env: ShapeEnv) -> bool:
    """Strict export keeps Dynamo from emitting them, and emits them itself."""
    is_dropped = not config.scalar_asserts or getattr(config, "do_not_emit_runtime_assertions", False)
    is_dropped |= torch._dynamo.config.do_not_emit_runtime_asserts and not torch.compiler.is_exporting()
    is_dropped |= config.fx_wrapper or bool((graph := graph_in_lowering()) and graph.fx_wrapper)
    return not is_dropped and (lifetimes_of(env).checks is not None or not env.runtime_asserts_frozen)


def _recorded_checks(env: ShapeEnv) -> list[Node]:
    """Inductor has no place for one without data, and export none for one with a float."""
    groups = (group for symbol, group in env.deferred_runtime_asserts.items() if symbol is not None)
    return [one.expr for group in groups for one in group if not _is_uninterpretable(one.expr)]


_is_uninterpretable = functools.lru_cache(maxsize=1 << 14)(_has_uninterpretable_sympy_function)


# ---- All the facts ----


def enforced_range(env: ShapeEnv, symbol: Node, known: Range) -> Range:
    """As much of `known` as is tested. Raises UnsupportedError for data that nothing tests."""
    if known is None or symbol not in env.var_to_range or not known.is_int:
        return known
    lifetimes = lifetimes_of(env)
    if symbol not in hints_of(env):
        if not are_checks_emitted(env):
            raise UnsupportedError("the checks on data are turned off")
        snapshot = lifetimes.checks
    elif (checker := checker_of(env)) is Checker.NOBODY:
        return natural_range(symbol)
    elif checker is Checker.EXPORT:
        return _exported_range(env, symbol, known)
    else:
        snapshot = lifetimes.guards
    return snapshot.ranges.get(symbol, natural_range(symbol)) if snapshot else known


def enforced_facts(env: ShapeEnv) -> list[Node]:
    """A guard is tested before the graph runs, and a check as soon as all of its symbols are born."""
    lifetimes, facts = lifetimes_of(env), []
    if has_guards(env):
        guards = lifetimes.guards.facts if lifetimes.guards else _recorded_guards(env)
        facts += [replaced(env, guard) for guard in (*guards, *lifetimes.specialisations)]
    if are_checks_emitted(env):
        facts += lifetimes.checks.facts if lifetimes.checks else _recorded_checks(env)
    return facts


def version_of_facts(env: ShapeEnv) -> Hashable:
    """It changes whenever enforced_facts() does."""
    counts = len(env.guards), len(env.replacements), env.num_deferred_runtime_asserts
    return has_guards(env), counts[2] and are_checks_emitted(env), counts, *lifetimes_of(env).specialisations


def may_pytorch_know_more(env: ShapeEnv) -> bool:
    """Whether it trusts conditions on the inputs' sizes that we do not."""
    return not has_guards(env) or bool(env.deferred_runtime_asserts.get(None))


def facts_for_cache_key(env: ShapeEnv) -> list[str]:
    """What a cached graph may rest on, beside the guards that are stored with it.

    A backward graph has no trace of the forward one's checks, nor of the sizes that they lead to.
    """
    lifetimes = lifetimes_of(env)
    key = [checker_of(env).name, *map(str, lifetimes.specialisations)]
    if not any(map(env.is_unbacked_symint, env.var_to_range)):
        lifetimes.has_key_without_facts = True
        return key
    ranges = {symbol: (known,) for symbol, known in env.var_to_range.items()}
    for snapshot in filter(None, (lifetimes.guards, lifetimes.checks)):
        ranges |= {symbol: (*ranges[symbol], known) for symbol, known in snapshot.ranges.items()}
    facts = [*enforced_facts(env), *ranges.items(), *lifetimes.born_in_forward]
    return [*key, str(are_checks_emitted(env)), *sorted(set(map(str, facts)))]


# ---- Watching PyTorch ----


def _is_made_by_dynamo(frame: Any) -> bool:
    while frame and frame.f_code.co_name == "__init__":
        if frame.f_code is OutputGraph.__init__.__code__:
            return True
        frame = frame.f_back
    return False


def _will_install_guards(frame: Any) -> bool:
    """A filter sees the guards only after the graph is compiled, so any filter may drop them."""
    while frame and (frame.f_globals is not vars(convert_frame) or frame.f_code.co_name != "_compile"):
        frame = frame.f_back
    return bool(frame and not frame.f_locals["export"] and not frame.f_locals["hooks"].guard_filter_fn)


def _noting_the_checker(original: Function) -> Function:
    def __init__(env: ShapeEnv, *arguments: Any, **keywords: Any) -> None:
        original(env, *arguments, **keywords)
        if _is_made_by_dynamo(inspect.currentframe()):
            checker = Checker.DYNAMO if _will_install_guards(inspect.currentframe()) else Checker.NOBODY
            env.sizevars = Lifetimes(checker, is_being_traced=True)

    return __init__


def _freezing_guards(original: Function) -> Function:
    def freeze(env: ShapeEnv) -> None:
        _freeze_guards(env)
        original(env)

    return freeze


def _freezing_checks(original: Function) -> Function:
    def freeze_runtime_asserts(env: ShapeEnv) -> None:
        if not env.runtime_asserts_frozen:
            lifetimes_of(env).checks = Snapshot(_recorded_checks(env), dict(env.var_to_range))
        original(env)

    return freeze_runtime_asserts


def _issuing_guards_whole(original: Function) -> Function:
    """PyTorch simplifies each guard as it issues it, and none may help to simplify itself away."""

    def produce_guards(env: ShapeEnv, *arguments: Any, **keywords: Any) -> Any:
        forget_answers(env)
        with flag(THIS_THREAD, "is_issuing_guards"):
            return original(env, *arguments, **keywords)

    return produce_guards


def _keeping_guards_on_replaced_sizes(_: Function) -> Function:
    """The cache would drop a guard on `m`, though the graph now has `m` under another name."""

    def get_pruned_guards(env: ShapeEnv, sizes: Any) -> list[Any]:
        symbols = {size.node.expr for size in sizes}
        return [guard for guard in env.guards if symbols_of(replaced(env, guard.expr)) <= symbols]

    return get_pruned_guards


def _following_a_specialisation(original: Function) -> Function:
    """Dynamo calls such a graph only where `check` holds."""

    @contextlib.contextmanager
    def specialise(env: ShapeEnv, source: Any, check: Function) -> Iterator[None]:
        size = torch.SymInt(SymNode(env.source_to_var[source.name], env, int, None))
        specialisations = lifetimes_of(env).specialisations
        with original(env, source, check):
            specialisations.append(check(size).node._expr)
            try:
                yield
            finally:
                specialisations.pop()
                forget_answers(env)

    return specialise


def _compiling_standalone(original: Function) -> Function:
    def standalone_compile(*arguments: Any, **keywords: Any) -> Any:
        with flag(THIS_THREAD, "is_standalone"):
            return original(*arguments, **keywords)

    return standalone_compile


WRAPPED: list[tuple[Any, str, Function]] = [
    (TorchShapeEnv, "__init__", _noting_the_checker),
    (TorchShapeEnv, "freeze", _freezing_guards),
    (TorchShapeEnv, "freeze_runtime_asserts", _freezing_checks),
    (TorchShapeEnv, "produce_guards_verbose", _issuing_guards_whole),
    (TorchShapeEnv, "get_pruned_guards", _keeping_guards_on_replaced_sizes),
    (TorchShapeEnv, "patch_source_specialization", _following_a_specialisation),
    (
        importlib.import_module("torch._inductor.standalone_compile"),
        "standalone_compile",
        _compiling_standalone,
    ),
]
