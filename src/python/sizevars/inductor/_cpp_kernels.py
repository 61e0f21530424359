"""Prints the divisions of a C++ kernel from the library's plan.

PyTorch's have branches, which keep the compiler from moving them out of a loop. A multiply and a shift have
none, and their constants are computed once, at the head of the kernel. No fact of the graph is used: only
that a loop's variable is inside its loop, and that a size is not negative.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import re
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any

import sympy
from torch._inductor import config
from torch._inductor.codegen import cpp, cpp_utils
from torch._inductor.utils import parallel_num_threads, sympy_product
from torch._inductor.virtualized import V
from torch.utils._sympy.functions import ModularIndexing
from torch.utils._sympy.symbol import SymT, symbol_is_type

from .._context import Context
from .._errors import Error, UnsupportedError
from .._expr import Expr, Kind
from .._plan import Variant
from ..sympy import Converter, Node, function_name
from ._lifetimes import Function
from ._reader import is_call, is_polynomial, symbols_of
from ._report import REPORT
from ._sizes import in_order
from ._splits import split_loops

_HEADER = "#include <torch/csrc/inductor/cpp_prefix.h>\n"
_NAME = re.compile(r"\w+")
_DIVISIONS = "FloorDiv", "CleanDiv", "ModularIndexing", "Mod", "PythonMod"
_CALLS = *_DIVISIONS, "Min", "Max", "Abs", "Identity"


class _Head:
    """The values that a kernel computes before its loops, and the code of each division so far."""

    def __init__(self, arguments: Any) -> None:
        self.context = Context()
        self.arguments = arguments
        self.printed: dict[tuple[Node, tuple[Any, ...]], str] = {}
        self.steps: dict[str, None] = {}  # the code for the count of each nest of loops
        self._names: dict[str, str] = {}  # by their code

    def name_for(self, code: str) -> str:
        return self._names.setdefault(code, f"head{len(self._names)}")

    def lines_for(self, body: str) -> list[str]:
        used, lines = set(_NAME.findall(body)), []
        for code, name in reversed(self._names.items()):
            if name in used:
                used.update(_NAME.findall(code))
                lines.append(f"const int64_t {name} = {code};")
        return lines[::-1]

    def sizes(self) -> dict[str, Node]:
        """The graph's symbol for each of the kernel's."""
        return {name: symbol for symbol, name in self.arguments.sizevars.items()}

    def has_only_sizes(self, node: Node) -> bool:
        return self.sizes().keys() >= {symbol.name for symbol in symbols_of(node)}


class _ThisThread(threading.local):
    head: _Head | None = None


_THIS_THREAD = _ThisThread()


def _hoisted(head: _Head, division: Node, code: str) -> str:
    """It now runs even where the loops are empty. Like PyTorch's quotient, it is 0 if a divisor is."""
    tests = [f"({cpp_utils.cexpr(part)}) != 0" for part in division.args[1:] if not part.is_Integer]
    return head.name_for(f"{' && '.join(tests)} ? {code} : 0" if tests else code)


class _KernelReader(Converter):
    """Reads the symbols and calls of a kernel's own code. A division of sizes is one more size."""

    def __init__(self, head: _Head, loops: dict[Node, Node]) -> None:
        super().__init__(head.context)
        self._head, self._loops = head, loops

    def _read_symbol(self, symbol: Node) -> Expr:
        size = self._head.sizes().get(symbol.name)
        if size is not None and size.is_integer:
            # Inductor calls all its own symbols natural, but a precomputed size need not be.
            is_natural = size.is_nonnegative and not symbol_is_type(size, SymT.PRECOMPUTED_SIZE)
            return self.context.size(symbol.name, lo=0 if is_natural else None)
        if symbol in self._loops:
            return self.context.var(symbol.name, self.from_sympy(self._loops[symbol]))
        if re.fullmatch(r"x\d+(_inner|_tail)?|tmp\d+", symbol.name):
            return self.context.integer(symbol.name, lo=0 if symbol.name[0] == "x" else None)
        raise UnsupportedError(f"`{symbol}` is no integer of the kernel")

    def _read(self, node: Node) -> Expr:
        if is_call(node) and (function_name(node) not in _CALLS or not node.is_integer):
            raise UnsupportedError(f"`{function_name(node)}` stays as PyTorch prints it")
        if function_name(node) not in _DIVISIONS:
            return super()._read(node)
        exact = self._read_division(function_name(node), *map(self.from_sympy, node.args))
        if not self._head.has_only_sizes(node):
            return exact
        lo, hi = self.context.bounds(exact)
        name = cpp_utils.CppPrinter()._print(node)
        return self.context.size(name, lo=lo and min(lo, 0), hi=hi and max(hi, 0))

    def _read_division(self, name: str, a: Expr, b: Expr, modulus: Expr | None = None) -> Expr:
        if name == "PythonMod":
            return a % b
        if name == "Mod":
            return self._remainder_in_c(a, b)
        return a // b if modulus is None else self._remainder_in_c(a if str(b) == "1" else a // b, modulus)

    def _remainder_in_c(self, a: Expr, b: Expr) -> Expr:
        if self.context.prove((a >= 0) & (b >= 0)):
            return a % b
        return self.context.where(a < 0, -1, 1) * (abs(a) % abs(b))


def _expression_of(head: _Head, variant: Variant) -> str:
    assert variant.code
    divisions = (value for value in variant.values if value.value.kind in (Kind.FLOORDIV, Kind.MOD))
    if not all(
        value.multiplier is not None or value.value.operands[1].kind == Kind.INT for value in divisions
    ):
        raise UnsupportedError("a divisor varies, or may be negative")
    names: dict[str, str] = {}

    def renamed(code: str) -> str:
        return _NAME.sub(lambda name: names.get(name[0], name[0]), code)

    for symbol, value in variant.precomputed:
        names[str(symbol)] = head.name_for(renamed(head.context.print_as(value, "cpp", use_facts=False)))
    values = zip(variant.values, variant.code.values, strict=True)
    lines = "".join(f"const int64_t {value.symbol} = {code}; " for value, code in values)
    return renamed(f"({{ {lines}{variant.code.accesses[0]}; }})")


def _planned(
    head: _Head, node: Node, loops: dict[Node, Node], signs: Sequence[Node] = ()
) -> tuple[str, list[Node]]:
    """The code, and those of `signs` that it needs to be natural. It is empty if all are so anyway."""
    with head.context.scope(rollback=True):
        reader, taken = _KernelReader(head, loops), []
        for symbol in in_order(symbols_of(node)):
            reader.from_sympy(symbol)
        for number in signs:
            if not head.context.prove(is_natural := reader.from_sympy(number) >= 0):
                head.context.assume(is_natural)
                taken.append(number)
        if signs and not taken:
            return "", []
        values = [head.context.simplify(reader.from_sympy(node)) if taken else reader.from_sympy(node)]
        plan = head.context.plan_kernel(
            (), (), values, keeps_loops=True, has_one_variant=True, language="cpp"
        )
        return _expression_of(head, plan.variants[0]), taken


def _printed_once(
    head: _Head, node: Node, ours: Callable[[dict[Node, Node]], str], theirs: Callable[[], str]
) -> str:
    """`ours` takes the loops whose variables `node` has."""
    is_in_loops = isinstance(V.kernel, cpp.CppKernel)
    nest = zip(V.kernel.itervars, V.kernel.ranges, strict=True) if is_in_loops else ()
    key = node, tuple((var, extent) for var, extent in nest if var in symbols_of(node))
    if key not in head.printed:
        try:
            head.printed[key] = ours(dict(key[1]))
        except (Error, RecursionError) as error:
            REPORT.note_fallback("a division in a C++ kernel", error)
            head.printed[key] = theirs()
    return head.printed[key]


def stays_below(index: Node, limit: int) -> bool:
    """Of its magnitude, in the kernel that is being written. A loop of 2^56 steps would never end."""
    head, kernel = _THIS_THREAD.head, V.kernel
    if head is None:
        return False
    with contextlib.suppress(Error, RecursionError), head.context.scope(rollback=True):
        reader = _KernelReader(head, dict(zip(kernel.itervars, kernel.ranges, strict=True)))
        value = reader.from_sympy(kernel.rename_indexing(index))
        for extent in map(reader.from_sympy, kernel.ranges):
            head.context.assume((extent > 0) & (extent <= 2**56))
        return bool(head.context.prove((value > -limit) & (value < limit)))
    return False


def _printing_from_a_plan(original: Function) -> Function:
    def print_division(printer: Any, division: Node) -> Any:
        head, theirs = _THIS_THREAD.head, functools.partial(original, printer, division)
        if head is None or not division.is_integer:
            return theirs()
        if head.has_only_sizes(division):
            return _hoisted(head, division, theirs())
        return _printed_once(head, division, lambda loops: _planned(head, division, loops)[0], theirs)

    return print_division


def _joining_digits_where_natural(original: Function) -> Function:
    """Under the mask of a pad, an index is negative only at the steps that are left out. Its digits join for
    the others, so the kernel tests the sign."""

    def print_sum(printer: Any, total: Node, *arguments: Any, **keywords: Any) -> Any:
        head, theirs = _THIS_THREAD.head, functools.partial(original, printer, total, *arguments, **keywords)
        if head is None or is_polynomial(total):
            return theirs()
        digits = [call for call in total.atoms(ModularIndexing) if not head.has_only_sizes(call)]
        signs = list(sympy.ordered({call.args[0] for call in digits if not call.args[0].is_nonnegative}))

        def ours(loops: dict[Node, Node]) -> str:
            code, taken = _planned(head, total, loops, signs)
            test = " && ".join(f"({printer._print(number)}) >= 0" for number in taken)
            return f"({test} ? {code} : {theirs()})" if taken else str(theirs())

        return _printed_once(head, total, ours, theirs) if signs and len(digits) > 1 else theirs()

    return print_sum


def _with_a_head(original: Function) -> Function:
    """Templates write their own functions, and MSVC has neither a 128-bit type nor statement expressions."""

    def codegen_node(scheduling: Any, *arguments: Any, **keywords: Any) -> Any:
        group, outer = scheduling.kernel_group, _THIS_THREAD.head
        if sys.platform != "win32":
            if "sizevars_head" not in vars(group):
                group.sizevars_head = _Head(group.args)
            _THIS_THREAD.head = group.sizevars_head
        try:
            return original(scheduling, *arguments, **keywords)
        finally:
            _THIS_THREAD.head = outer

    return codegen_node


def _counting_the_steps(original: Function) -> Function:
    def finalize_kernel(group: Any, kernel: Any, nodes: Any) -> None:
        original(group, kernel, nodes)
        if head := _THIS_THREAD.head:
            counts = (sympy_product(itertools.chain(*node.get_ranges())) for node in nodes)
            head.steps.update((cpp_utils.cexpr(kernel.rename_indexing(count)), None) for count in counts)

    return finalize_kernel


def _with_clauses_for_threads(code: str, head: _Head) -> str:
    """Inductor starts no threads for a small static kernel. The same test runs here at the launch.

    A mask's lambda takes a size by reference. OpenMP would then share it, and load it at each use.
    """
    least = config.cpp.min_chunk_size * parallel_num_threads()
    names = [*head.sizes(), *re.findall(r"const int64_t (head\d+) =", code)]
    clauses = f"if({' + '.join(head.steps)} >= {least}) firstprivate({', '.join(names)})"
    return re.sub(r"#pragma omp parallel\b.*", lambda line: f"{line[0]} {clauses}", code)


def _writing_the_head(original: Function) -> Function:
    def codegen_group(group: Any, *arguments: Any, **keywords: Any) -> Any:
        head = vars(group).pop("sizevars_head", None)
        if head is None:
            return original(group, *arguments, **keywords)
        group.loops_code._lines[:0] = head.lines_for(" ".join([group.loops_code.getvalue(), *head.steps]))
        code = original(group, *arguments, **keywords)
        code = _with_clauses_for_threads(code, head) if head.sizes() else code
        return code.replace(_HEADER, _HEADER + head.context.preamble("cpp"), 1) if "sv_" in code else code

    return codegen_group


def _splitting_at_divisors(_: Function) -> Function:
    """Inductor's own split takes one constant divisor, and does not ask whether it divides the extent."""

    def try_loop_split(_: Any, nodes: list[Any]) -> Any:
        try:
            split_loops(nodes)
        except (Error, RecursionError) as error:
            REPORT.note_fallback("try_loop_split", error)
        return nodes

    return try_loop_split


WRAPPED: list[tuple[Any, str, Function]] = [
    (cpp.CppScheduling, "try_loop_split", _splitting_at_divisors),
    (cpp.CppScheduling, "codegen_node", _with_a_head),
    (cpp.KernelGroup, "finalize_kernel", _counting_the_steps),
    (cpp.KernelGroup, "codegen_group", _writing_the_head),
    (cpp_utils.CppPrinter, "_print_Add", _joining_digits_where_natural),
    *(
        (cpp_utils.CppPrinter, f"_print_{name}", _printing_from_a_plan)
        for name in ("FloorDiv", "ModularIndexing", "Mod", "PythonMod")
    ),
]
