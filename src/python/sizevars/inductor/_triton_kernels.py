"""Gives each Triton kernel with dynamic sizes its variants, of which the wrapper picks one at the launch."""

from __future__ import annotations

import inspect
import threading
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import sympy
from torch._inductor import config
from torch._inductor.codegen.cpp_utils import cexpr
from torch._inductor.codegen.triton import TritonScheduling
from torch._inductor.codegen.wrapper import PythonWrapperCodegen, SymbolicCallArg
from torch._inductor.virtualized import V

from .._errors import Error
from ._launch import SizevarsLauncher
from ._lifetimes import Function
from ._report import REPORT
from ._triton_source import Kernel
from ._triton_variants import Definition, Variants, choice_at, quoted
from ._versions import hints_of

_WITHOUT_HINT = 1024  # only decides which variant is compiled with the graph


# ---- A wrapper in Python ----


def _with_a_launcher(name: str, own: Definition, variants: Variants, example: Sequence[int]) -> str:
    """It takes the place of Inductor's definition, and ends by giving `name` the launcher."""
    sources, function = [*variants.sources, own.source], variants.in_python(f"{name}_plan")
    first = sources[choice_at(example, f"{name}_plan", function)[0]]
    later = ", ".join("None" if one is first else quoted(one) for one in sources)
    return (
        f"{own._replace(source=first)}{name}_first = {name}\n\n"
        f"{inspect.getsource(SizevarsLauncher)}\n{function}\n"
        f"{name} = SizevarsLauncher(async_compile, {own.name!r}, {own.device!r}, {variants.places}, "
        f"{name}_plan, [{later}], lambda: {name}_first)\n"
    )


def _is_launched_from_python() -> bool:
    """The other ways to launch take a kernel apart, and so need Inductor's own object."""
    options = config.triton
    takes_apart = options.multi_kernel or options.autotune_at_compile_time or options.store_cubin
    return not (V.graph.cpp_wrapper or V.graph.fx_wrapper or config.benchmark_kernel or takes_apart)


# ---- AOTInductor ----


class _Packaged(NamedTuple):
    """A variant that is one more kernel of the package."""

    name: str
    place: int
    examples: dict[str, int]
    """The further arguments, with the values at which it is tuned."""


class _AheadOfTime:
    """Nothing can be compiled at the launch. Inductor tunes each kernel by running it at the example's sizes,
    so the package has the variants that are right there. Inductor's own kernel stands in for the others."""

    def __init__(self, name: str, own: Definition, variants: Variants) -> None:
        self._name, self._own, self._variants = name, own, variants
        self._function = variants.in_python("plan")
        self._packaged: list[_Packaged] | None = None
        self._results = list(dict.fromkeys(name for row in variants.precomputed for name in row))
        self._plan = variants.in_cpp(f"{name}_plan", self._results)

    def _define(self, wrapper: Any, example: Sequence[int]) -> list[_Packaged]:
        variants, (first, rows) = self._variants, choice_at(example, "plan", self._function)
        places = [k for k in range(len(rows)) if k == first or (k > first and variants.bits[k] == 32)]
        packaged = []
        for place in places:
            name = f"{self._name}_variant{place}"
            text = str(self._own._replace(source=variants.sources[place])).replace(self._name, name)
            wrapper.src_to_kernel[text] = name
            wrapper.define_kernel(name, text)
            packaged.append(
                _Packaged(name, place, dict(zip(variants.precomputed[place], rows[place], strict=True)))
            )
        if packaged:
            wrapper.header.splice(self._plan)
        return packaged

    def launch(self, wrapper: Any, call: Function, arguments: list[Any], types: list[Any]) -> None:
        """`call` writes the launch of one kernel. Only the first launch in the graph is tuned."""
        places = self._variants.places
        if self._packaged is None:
            example = [int(wrapper.generate_example_arg_value(arguments[k], types[k])) for k in places]
            self._packaged = self._define(wrapper, example)
        if not self._packaged:
            call(self._name, arguments, types)
            return
        sizes = (arguments[k] for k in places)
        code = (cexpr(V.graph.sizevars.simplify(n)) if isinstance(n, sympy.Expr) else str(n) for n in sizes)
        names = ", ".join(f"sv_{name}" for name in ["variant", *self._results])
        start = f"if (const auto [{names}] = {self._name}_plan({', '.join(code)}); "
        for name, place, examples in self._packaged:
            wrapper.writeline(f"{start}sv_variant <= {place}) {{")
            more = [
                SymbolicCallArg(sympy.Symbol(f"sv_{key}"), sympy.Integer(n)) for key, n in examples.items()
            ]
            call(name, [*arguments, *more], [*types, *map(type, more)])
            start = "} else if ("
        wrapper.writeline("} else {")
        call(self._name, arguments, types)
        wrapper.writeline("}")


def _is_ahead_of_time() -> bool:
    """Without tuning at compile time, only the kernels that the example launches would be compiled."""
    return bool(V.graph.aot_mode and V.graph.cpp_wrapper and config.triton.autotune_at_compile_time)


def _choosing_a_variant(original: Function) -> Function:
    def generate_kernel_call(wrapper: Any, kernel_name: str, call_args: Any, **keywords: Any) -> Any:
        def call(name: str, arguments: list[Any], types: list[Any]) -> None:
            original(wrapper, name, arguments, **{**keywords, "arg_types": types})

        if kernel := vars(wrapper).get("sizevars_kernels", {}).get(kernel_name):
            return kernel.launch(wrapper, call, call_args, keywords["arg_types"])
        return original(wrapper, kernel_name, call_args, **keywords)

    return generate_kernel_call


# ---- The definition of a kernel ----


class _ThisThread(threading.local):
    kernel: Any = None


_THIS_THREAD = _ThisThread()


def _example_for(kernel: Any) -> dict[str, int]:
    sizes = {name: size for size, name in kernel.args.sizevars.items()}
    sizes.update((f"{tree.prefix}numel", tree.numel) for tree in kernel.range_trees)
    allocator = V.graph.sizevars
    hints = hints_of(allocator.shape_env)
    values = {
        name: allocator.remove_precomputed_replacements(sympy.sympify(size)).xreplace(hints)
        for name, size in sizes.items()
    }
    return {name: int(value) for name, value in values.items() if isinstance(value, (int, sympy.Integer))}


def _with_variants(wrapper: Any, name: str, definition: str, example: Mapping[str, int]) -> str:
    own = Definition.read(definition)
    if not (kernel := Kernel(own.source)).sizes:
        return definition
    variants = Variants(kernel, example)
    if _is_launched_from_python():
        return _with_a_launcher(name, own, variants, [example.get(n, _WITHOUT_HINT) for n in kernel.sizes])
    vars(wrapper).setdefault("sizevars_kernels", {})[name] = _AheadOfTime(name, own, variants)
    return definition


def _noting_the_kernel(original: Function) -> Function:
    def define_kernel(scheduling: Any, source: str, schedule: Any, kernel: Any) -> Any:
        outer, _THIS_THREAD.kernel = _THIS_THREAD.kernel, kernel if hasattr(kernel, "range_trees") else None
        try:
            return original(scheduling, source, schedule, kernel)
        finally:
            _THIS_THREAD.kernel = outer

    return define_kernel


def _defining_variants(original: Function) -> Function:
    def define_kernel(wrapper: Any, name: str, definition: str, *arguments: Any, **keywords: Any) -> Any:
        if _THIS_THREAD.kernel is not None and (_is_launched_from_python() or _is_ahead_of_time()):
            try:
                definition = _with_variants(wrapper, name, definition, _example_for(_THIS_THREAD.kernel))
            except (Error, RecursionError) as error:
                REPORT.note_fallback("a Triton kernel", error)
        return original(wrapper, name, definition, *arguments, **keywords)

    return define_kernel


WRAPPED: list[tuple[Any, str, Function]] = [
    (TritonScheduling, "define_kernel", _noting_the_kernel),
    (PythonWrapperCodegen, "define_kernel", _defining_variants),
    (PythonWrapperCodegen, "generate_kernel_call", _choosing_a_variant),
]
