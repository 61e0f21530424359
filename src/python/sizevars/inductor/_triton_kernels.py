"""Gives each Triton kernel with dynamic sizes the variants of the library's plan, and a launcher for them."""

from __future__ import annotations

import ast
import inspect
import itertools
import re
import textwrap
import threading
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import sympy
from torch._inductor import config
from torch._inductor.codegen.triton import TritonScheduling
from torch._inductor.codegen.wrapper import PythonWrapperCodegen
from torch._inductor.virtualized import V

from .._errors import Error, UnsupportedError
from .._expr import Expr
from .._plan import Plan, Variant
from ._launch import SizevarsLauncher
from ._lifetimes import Function
from ._report import REPORT
from ._triton_source import Kernel, Reader, Site, own_name
from ._versions import hints_of

_VECTOR_BITS, _MOST_LANES = 128, 8
_WITHOUT_HINT = 1024  # only decides which variant is compiled with the graph


class _Edit(NamedTuple):
    start: tuple[int, int]
    end: tuple[int, int]
    text: str


def _replacing(node: ast.expr, text: str) -> _Edit:
    return _Edit((node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0), text)


def _inserting(line: int, column: int, text: str) -> _Edit:
    return _Edit((line, column), (line, column), text)


def _edited(source: str, edits: list[_Edit]) -> str:
    starts = [0, 0, *itertools.accumulate(len(line) + 1 for line in source.split("\n"))]
    pieces, done = list[str](), 0
    for (line, column), (end_line, end_column), text in sorted(edits, key=lambda edit: edit[:2]):
        pieces += source[done : starts[line] + column], text
        done = starts[end_line] + end_column
    return "".join([*pieces, source[done:]])


class _VariantWriter:
    """Writes one variant into the kernel's source. Its precomputed sizes become more arguments."""

    def __init__(self, reader: Reader, sites: list[Site], variant: Variant) -> None:
        assert variant.code
        self._reader, self._kernel, self._sites = reader, reader.kernel, sites
        self._variant, self._code = variant, variant.code
        self._roots = {own_name(f"{root}index"): {root} for root in self._kernel.roots}
        for value in variant.values:
            self._roots[str(value.symbol)] = self._roots_of(value.value)
        text = " ".join(itertools.chain(*self._code))
        self._needs_helpers, self._used = "sv_" in text, set(re.findall(r"\w+", text))
        self.precomputed = [str(symbol) for symbol, _ in variant.precomputed if str(symbol) in self._used]

    def source(self) -> str:
        return _edited(self._kernel.source, [*self._arguments(), *self._values(), *self._accesses()])

    def _roots_of(self, expr: Expr) -> set[str]:
        return set().union(*(self._roots.get(str(symbol), ()) for symbol in expr.symbols))

    def _copy_of(self, name: str) -> str:
        return f"{own_name(name)} = tl.cast({name}, tl.int{self._variant.bits})"

    def _arguments(self) -> Iterator[_Edit]:
        """They follow the others, whose places Inductor's metadata names, and come before the blocks."""
        kernel = self._kernel
        last = [one for one in kernel.function.args.args if one.annotation is None][-1]
        types = list(kernel.types.items())
        place = list(kernel.types).index(last.arg) + 1
        types[place:place] = [(name, f"i{self._variant.bits}") for name in self.precomputed]
        yield _replacing(kernel.signature, repr(dict(types)))
        yield _inserting(
            last.lineno, last.end_col_offset or 0, "".join(f", {name}" for name in self.precomputed)
        )
        if self._needs_helpers:
            yield _inserting(
                kernel.function.decorator_list[0].lineno, 0, self._reader.context.preamble("triton")
            )

    def _values(self) -> Iterator[_Edit]:
        """Each follows the index of the innermost loop that it needs."""
        kernel = self._kernel
        values = list(zip(self._variant.values, self._code.values, strict=True))
        for depth, root in enumerate(kernel.roots, 1):
            sizes = [size for size in kernel.sizes if depth == 1 and own_name(size) in self._used]
            lines = list(map(self._copy_of, [*sizes, f"{root}index"]))
            lines += [f"{value.symbol} = {code}" for value, code in values if max(value.depth, 1) == depth]
            for index in kernel.assignments[f"{root}index"]:
                text = "".join(f"\n{' ' * index.col_offset}{line}" for line in lines)
                yield _inserting(index.end_lineno or 0, index.end_col_offset or 0, text)

    def _accesses(self) -> Iterator[_Edit]:
        for root, code in zip(self._kernel.roots, self._code.masks, strict=True):
            yield from (_replacing(mask, code) for mask in self._kernel.masks_of(root))
        for site, access, code in zip(self._sites, self._variant.accesses, self._code.accesses, strict=True):
            # A block keeps its shape, even where its value no longer depends on a loop.
            lost = sorted(site.number.roots - self._roots_of(access.index))
            shaped = " + ".join([f"({code})", *(f"0*{own_name(f'{root}index')}" for root in lost)])
            if site.number.roots or access.index.symbols:
                yield _replacing(site.node, site.form.replace("{}", shaped, 1))


def _lanes_for(kernel: Kernel) -> int:
    """As many of the narrowest elements as one load takes."""
    widths = [int(bits[1]) for kind in kernel.types.values() if (bits := re.match(r"\*\D+(\d+)", kind))]
    return min(_VECTOR_BITS // min(widths, default=_VECTOR_BITS), _MOST_LANES)


def _plan_function(name: str, reader: Reader, plan: Plan, writers: list[_VariantWriter]) -> str:
    """It gives the place of the variant, and the further arguments of each. It raises ValueError for none."""
    sizes = reader.given_sizes()
    rows = ", ".join(f"[{', '.join(writer.precomputed)}]" for writer in writers)
    body = (
        f"{reader.context.prologue(statements_only=True, given_sizes=sizes)}return {plan.choice}, [{rows}]\n"
    )
    return f"def {name}({', '.join(map(str, sizes))}):\n{textwrap.indent(body, '    ')}"


def _variant_at(example: list[int], name: str, function: str) -> int:
    scope: dict[str, Any] = {}
    exec(function, scope)
    try:
        return int(scope[name](*example)[0])
    except (ValueError, ZeroDivisionError):
        return -1


def _quoted(source: str) -> str:
    return "'''" + source.replace("\\", "\\\\").replace("'''", r"\'\'\'") + "'''"


def _with_variants(name: str, definition: str, example: Mapping[str, int]) -> str:
    """`definition` compiles Inductor's kernel. The result ends by giving `name` the launcher."""
    match ast.parse(definition.strip(), mode="eval").body:
        case ast.Call(
            args=[ast.Constant(str(inner)), ast.Constant(str(source))],
            keywords=[ast.keyword("device_str", ast.Constant(device))],
        ):
            kernel = Kernel(source)
        case _:
            raise UnsupportedError("it is defined in a way that is not known")
    if not kernel.sizes:
        return definition
    reader = Reader(kernel, example)
    sites = sorted(reader.sites(), key=lambda site: not site.is_address)
    addresses, values = (
        [site.number.value for site in sites if site.is_address is kind] for kind in (True, False)
    )
    plan = reader.context.plan_kernel(
        addresses,
        (),
        values,
        lanes=_lanes_for(kernel),
        keeps_loops=True,
        example=reader.example,
        language="triton",
    )
    writers = [_VariantWriter(reader, sites, variant) for variant in plan.variants]
    sources = [*(writer.source() for writer in writers), source]
    function = _plan_function(f"{name}_plan", reader, plan, writers)
    first = _variant_at([example.get(size, _WITHOUT_HINT) for size in kernel.sizes], f"{name}_plan", function)
    later = ", ".join("None" if one is sources[first] else _quoted(one) for one in sources)
    passed = [argument.arg for argument in kernel.function.args.args]
    places = [passed.index(size) for size in kernel.sizes]
    return (
        f"async_compile.triton({inner!r}, {_quoted(sources[first])}, device_str={device!r})\n"
        f"{name}_first = {name}\n\n{inspect.getsource(SizevarsLauncher)}\n{function}\n"
        f"{name} = SizevarsLauncher(async_compile, {inner!r}, {device!r}, {places}, {name}_plan, "
        f"[{later}], lambda: {name}_first)\n"
    )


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


def _is_launched_from_python() -> bool:
    """The other ways to launch take a kernel apart, and so need Inductor's own object."""
    takes_apart = (
        config.triton.multi_kernel or config.triton.autotune_at_compile_time or config.benchmark_kernel
    )
    return not (V.graph.cpp_wrapper or V.graph.fx_wrapper or takes_apart)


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
        if _THIS_THREAD.kernel is not None and _is_launched_from_python():
            try:
                definition = _with_variants(name, definition, _example_for(_THIS_THREAD.kernel))
            except (Error, RecursionError) as error:
                REPORT.note_fallback("a Triton kernel", error)
        return original(wrapper, name, definition, *arguments, **keywords)

    return define_kernel


WRAPPED: list[tuple[Any, str, Function]] = [
    (TritonScheduling, "define_kernel", _noting_the_kernel),
    (PythonWrapperCodegen, "define_kernel", _defining_variants),
]
