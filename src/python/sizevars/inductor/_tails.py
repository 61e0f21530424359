"""Keeps a C++ loop whose length is a dynamic size as fast as a static one.

Inductor writes one loop that asks at each step whether it has a whole vector or the tail. Here the whole
vectors get a loop of their own.
"""

from __future__ import annotations

import re
import sys
import threading
from typing import Any
from unittest import mock

from torch._inductor import cpp_builder
from torch._inductor.codegen import cpp

from ._lifetimes import Function

_FOR_GCC = "falign-jumps=32", "funroll-loops", "-param=max-unrolled-insns=48"


class _ThisThread(threading.local):
    loop: Any = None  # the one that was opened last
    shared_loops = 0  # so many outer loops hold other kernels too


_THIS_THREAD = _ThisThread()


def _may_step(proxy: Any, loop: Any) -> bool:
    """Whether the body has the loop's variable to itself, and each of its branches tests that variable."""
    return (
        len(proxy.kernels) > 1
        and len(proxy.itervars) > _THIS_THREAD.shared_loops
        and loop is not None
        and loop.var == proxy.itervars[-1]
        and not (loop.parallel or loop.collapsed or loop.simd_omp)
        and all(loop.var in kernel.active_ranges for kernel in proxy.kernels)
    )


def _repeating_the_first_branch(original: Function) -> Function:
    """The branches have disjoint ranges. So the first may take all its steps, and the others see the next."""

    def gen_body(proxy: Any, code: Any) -> None:
        start, loop = len(code._lines), _THIS_THREAD.loop
        original(proxy, code)
        first = code._lines[start] if len(code._lines) > start else None
        if isinstance(first, str) and _may_step(proxy, loop):
            code._lines[start] = re.sub(
                r"^( *)if\(C10_LIKELY(.*)\)$", rf"\1for(; \2; {loop.var} += {loop.steps})", first
            )

    return gen_body


def _inlining_all_calls(original: Function) -> Function:
    """With a tail, each helper has two callers, and then GCC keeps a Welford step out of line."""

    def codegen_group(group: Any, *arguments: Any, **keywords: Any) -> Any:
        code = original(group, *arguments, **keywords)
        is_wanted = group.args.sizevars and sys.platform != "win32"
        return code.replace('extern "C" ', 'extern "C" [[gnu::flatten]] ', 1) if is_wanted else code

    return codegen_group


def _tuning_short_loops(original: Function) -> Function:
    """A loop of a few instructions takes up to 60% longer if it happens to cross a cache line. GCC counts the
    head of an OpenMP loop as the target of a jump, and unlike Clang it unrolls no loop of unknown length."""

    def optimization_flags(compiler: str, *arguments: Any, **keywords: Any) -> Any:
        flags, for_the_linker = original(compiler, *arguments, **keywords)
        if sys.platform != "win32":
            flags = [*flags, "falign-loops=32", *_FOR_GCC * cpp_builder._is_gcc(compiler)]
        return flags, for_the_linker

    return optimization_flags


def _noting_the_loop(original: Function) -> Function:
    def lines(loop: Any) -> Any:
        _THIS_THREAD.loop = loop
        return original(loop)

    return lines


def _noting_shared_loops(original: Function) -> Function:
    def codegen_outer_loop_node(scheduling: Any, node: Any) -> Any:
        with mock.patch.object(_THIS_THREAD, "shared_loops", node.outer_loop_fusion_depth):
            return original(scheduling, node)

    return codegen_outer_loop_node


WRAPPED: list[tuple[Any, str, Function]] = [
    (cpp.CppKernelProxy, "gen_body", _repeating_the_first_branch),
    (cpp.KernelGroup, "codegen_group", _inlining_all_calls),
    (cpp_builder, "_get_optimization_cflags", _tuning_short_loops),
    (cpp.LoopLevel, "lines", _noting_the_loop),
    (cpp.CppScheduling, "codegen_outer_loop_node", _noting_shared_loops),
]
