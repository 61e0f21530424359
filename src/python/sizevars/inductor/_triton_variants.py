"""Writes the variants of the library's plan into the source of a Triton kernel."""

from __future__ import annotations

import ast
import itertools
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from .._context import Language
from .._errors import UnsupportedError
from .._expr import Expr
from .._plan import Variant
from ._triton_source import Kernel, Reader, Site, own_name

_VECTOR_BITS, _MOST_LANES = 128, 8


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


class Definition(NamedTuple):
    """The call by which a wrapper compiles a kernel."""

    name: str
    source: str
    device: str

    @staticmethod
    def read(text: str) -> Definition:
        match ast.parse(text.strip(), mode="eval").body:
            case ast.Call(
                args=[ast.Constant(str(name)), ast.Constant(str(source))],
                keywords=[ast.keyword("device_str", ast.Constant(str(device)))],
            ):
                return Definition(name, source, device)
        raise UnsupportedError("it is defined in a way that is not known")

    def __str__(self) -> str:
        return f"async_compile.triton({self.name!r}, {quoted(self.source)}, device_str={self.device!r})\n"


def quoted(source: str) -> str:
    return "'''" + source.replace("\\", "\\\\").replace("'''", r"\'\'\'") + "'''"


class Variants:
    """The fastest comes first, and each later one has a weaker test."""

    def __init__(self, kernel: Kernel, example: Mapping[str, int]) -> None:
        self._reader = reader = Reader(kernel, example)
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
        passed = [argument.arg for argument in kernel.function.args.args]
        self._choice = plan.choice
        self._parameters = [str(size) for size in reader.given_sizes()]
        self.bits = [variant.bits for variant in plan.variants]
        self.sources = [writer.source() for writer in writers]
        self.precomputed = [writer.precomputed for writer in writers]  # the further arguments of each
        self.places = [passed.index(size) for size in kernel.sizes]  # of the sizes among the arguments

    def _prologue(self, language: Language) -> str:
        sizes = self._reader.given_sizes()
        return self._reader.context.prologue(language, statements_only=True, given_sizes=sizes)

    def in_python(self, name: str) -> str:
        """A function of the sizes. It gives the place of the variant, and the further arguments of each.
        It raises ValueError for none."""
        rows = ", ".join(f"[{', '.join(row)}]" for row in self.precomputed)
        body = f"{self._prologue('python')}return {self._choice}, [{rows}]\n"
        return f"def {name}({', '.join(self._parameters)}):\n{textwrap.indent(body, '    ')}"

    def in_cpp(self, name: str, results: Sequence[str]) -> str:
        """A function of the sizes. It gives the place of the variant, or one past the last, and `results`."""
        parameters = ", ".join(f"int64_t {size}" for size in self._parameters)
        body = f"{self._prologue('cpp')}return {{{', '.join([str(self._choice), *results])}}};\n"
        return (
            "#include <array>\n#include <stdexcept>\n#include <string>\n"
            f"static std::array<int64_t, {1 + len(results)}> {name}({parameters}) try {{\n"
            f"{textwrap.indent(body, '    ')}"
            f"}} catch (const std::invalid_argument &) {{\n    return {{{len(self.sources)}}};\n}}\n"
        )


def choice_at(sizes: Sequence[int], name: str, function: str) -> tuple[int, list[list[int]]]:
    """What a function of Variants.in_python() gives, with -1 for none."""
    scope: dict[str, Any] = {}
    exec(function, scope)
    try:
        place, rows = scope[name](*sizes)
    except (ValueError, ZeroDivisionError):
        return -1, []
    return int(place), rows
