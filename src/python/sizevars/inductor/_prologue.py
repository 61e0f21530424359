"""Makes each generated wrapper test the facts that its kernels rest on, before it launches them.

Those facts are checked elsewhere too, unless a host or the adapter is at fault. Then there is an error that
names the fact, in place of a wrong value.
"""

from __future__ import annotations

import contextlib
import threading
import weakref
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

from torch._inductor import ir
from torch._inductor.codegen.cpp_wrapper_cpu import CppWrapperCpu
from torch._inductor.codegen.wrapper import PythonWrapperCodegen
from torch._inductor.virtualized import V

from .._context import Context, Language
from .._errors import Error
from ..sympy import Node
from ._lifetimes import Function, ShapeEnv, flag, graph_in_lowering, replaced
from ._reader import Reader, symbols_of
from ._sizes import Fact, Limit, Sizes, ends_of, in_order, range_under

_Answer = TypeVar("_Answer")

ORIGIN = "sizevars compiled this graph for sizes where that holds"


class _Reliance:
    """What the answers for one graph, with its branches and bodies, rest on."""

    def __init__(self) -> None:
        self.facts: dict[Fact, None] = {}
        self.answers: dict[Hashable, object] = {}  # those that are accounted for


class _ThisThread(threading.local):
    is_as_pytorch = False


_THIS_THREAD = _ThisThread()
_RELIANCES: weakref.WeakKeyDictionary[Any, _Reliance] = weakref.WeakKeyDictionary()
_BOUND: weakref.WeakKeyDictionary[Any, Iterable[Node]] = weakref.WeakKeyDictionary()  # by each wrapper


def _root_of(graph: Any) -> Any:
    return _root_of(graph.parent) if hasattr(graph, "parent") else graph


def as_pytorch_would(is_so: bool) -> contextlib.AbstractContextManager[None]:
    """For answers that PyTorch alone would give too. Those may take a size to be above 1, as it does, with no
    test: hosts that go round Dynamo run graphs at 1, and are no worse off for them."""
    return flag(_THIS_THREAD, "is_as_pytorch", is_so)


def _is_special_case(fact: Fact) -> bool:
    return isinstance(fact, Limit) and not fact.is_upper and fact.value in (1, 2)


def relied_on(
    sizes: Sizes,
    key: Hashable,
    ask: Callable[[Reader], _Answer],
    is_claim: Callable[[_Answer], bool] = lambda answer: answer is not False,
) -> _Answer:
    """As Sizes.answer(). An answer such as "not known" claims nothing, and so rests on nothing."""
    answer, graph = sizes.answer(key, ask), graph_in_lowering()
    if not (sizes.facts and graph and is_claim(answer)):
        return answer
    reliance = _RELIANCES.setdefault(_root_of(graph), _Reliance())
    if reliance.answers.get((key, _THIS_THREAD.is_as_pytorch), reliance) != answer:
        granted = {
            *reliance.facts,
            *filter(_is_special_case, sizes.facts if _THIS_THREAD.is_as_pytorch else ()),
        }
        reliance.facts.update(dict.fromkeys(sizes.facts_needed(key, ask, granted)))
        reliance.answers[key, _THIS_THREAD.is_as_pytorch] = answer
    return answer


def _condition_of(fact: Fact) -> Node:
    if not isinstance(fact, Limit):
        return fact
    return fact.symbol <= fact.value if fact.is_upper else fact.symbol >= fact.value


def statements_that_test(env: ShapeEnv, facts: list[Fact], language: Language) -> str:
    """The library's prologue for these facts, on sizes that the wrapper has in variables."""
    limits = sorted(
        (fact for fact in facts if isinstance(fact, Limit)), key=lambda f: f.value * (-1) ** f.is_upper
    )
    conditions = [fact for fact in facts if not isinstance(fact, Limit)]
    symbols = in_order({limit.symbol for limit in limits}.union(*map(symbols_of, conditions)))
    reader = Reader(Context(width="unbounded"))
    for symbol in symbols:
        sources = env.var_to_sources.get(symbol)
        reader.context.set_origin(f"{ORIGIN}; {symbol} is {sources[0].name}" if sources else ORIGIN)
        lo, hi = ends_of(symbol, range_under(symbol, limits))
        reader.declare(symbol, "size", lo=lo, hi=hi)
    reader.context.set_origin(ORIGIN)
    for condition in conditions:
        # A fact can be read only under those that it needs, and another graph may have their symbols.
        with contextlib.suppress(Error):
            reader.context.assert_at_run_time(reader.read_fact(condition))
    given = [reader.from_sympy(symbol) for symbol in symbols]
    return reader.context.prologue(language, statements_only=True, given_sizes=given)


def _in_a_cpp_block(statements: str) -> str:
    """A guard's values may pass 64 bits at valid sizes, since Dynamo tests it on Python's integers."""
    return (
        f"try {{\n{statements}}} catch (const std::invalid_argument &sv_error) {{\n"
        '    if (std::string(sv_error.what()).rfind("overflow", 0) != 0)\n        throw;\n}'
    )


def _facts_to_test(graph: Any, bound: set[Node]) -> list[Fact]:
    """Data that is born inside the graph has Inductor's own assertions, which _places.py keeps in front."""
    env = graph.sizevars.shape_env
    asserted = {one.scalar for one in graph.operations if isinstance(one, ir.AssertScalar)}
    needed = _RELIANCES.get(graph, _Reliance()).facts
    facts = [fact if isinstance(fact, Limit) else replaced(env, fact) for fact in needed]
    return [
        fact
        for fact in facts
        if ({fact.symbol} if isinstance(fact, Limit) else symbols_of(fact)) <= bound
        and _condition_of(fact) not in asserted
    ]


def _noting_bound_symbols(original: Function) -> Function:
    def assign(wrapper: Any, name: str, value: Any, bound: Any, *arguments: Any, **keywords: Any) -> Any:
        _BOUND[wrapper] = bound
        return original(wrapper, name, value, bound, *arguments, **keywords)

    return assign


def _with_a_prologue(original: Function) -> Function:
    def generate(wrapper: Any, *arguments: Any, **keywords: Any) -> Any:
        is_outermost = not hasattr(wrapper, "parent_wrapper")
        if is_outermost and (facts := _facts_to_test(V.graph, set(_BOUND.get(wrapper, ())))):
            is_cpp = isinstance(wrapper, CppWrapperCpu)
            text = statements_that_test(V.graph.sizevars.shape_env, facts, "cpp" if is_cpp else "python")
            wrapper.lines[:0] = (_in_a_cpp_block(text) if is_cpp else text).splitlines()
        return original(wrapper, *arguments, **keywords)

    return generate


WRAPPED: list[tuple[Any, str, Function]] = [
    (PythonWrapperCodegen, "codegen_input_symbol_assignment", _noting_bound_symbols),
    (CppWrapperCpu, "codegen_input_symbol_assignment", _noting_bound_symbols),
    (PythonWrapperCodegen, "generate", _with_a_prologue),
]
