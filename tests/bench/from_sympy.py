"""Times each recorded index from SymPy through sizevars and back, beside Inductor's simplify_with_ranges."""

import argparse
import gc
import re
import statistics
import time
from pathlib import Path
from typing import NamedTuple

import sympy
from torch._inductor.sizevars import SizeVarAllocator
from torch.utils._sympy import functions
from torch.utils._sympy.value_ranges import ValueRanges, int_oo

import sizevars
from sizevars.sympy import Converter

SIZE = re.compile(r"^size (\w+) = (\d+) in (\d+)\.\.(\d*)$", re.MULTILINE)
LOOP = re.compile(r"^var (\w+) < (.*)$", re.MULTILINE)
QUERY = re.compile(r"^simplify (.*)$", re.MULTILINE)


class Query(NamedTuple):
    sizes: dict  # the hint and the ends
    loops: dict
    index: sympy.Expr


def queries_in(path):
    """Cases with facts or with other integers are left out, as simplify_with_ranges takes neither."""
    for case in path.read_text(encoding="utf-8").split("\ncase ")[1:]:
        if re.search(r"^(assume|int) ", case, re.MULTILINE):
            continue
        names, sizes, loops = dict(vars(functions)), {}, {}
        for name, hint, lo, hi in SIZE.findall(case):
            names[name] = sympy.Symbol(name, integer=True, positive=int(lo) > 0 or None, nonnegative=True)
            sizes[names[name]] = int(hint), int(lo), int(hi) if hi else None
        for name, extent in LOOP.findall(case):
            names[name] = sympy.Symbol(name, integer=True, nonnegative=True)
            loops[names[name]] = sympy.sympify(extent, names)
        for text in QUERY.findall(case):
            index = sympy.sympify(text, names)
            if index.free_symbols <= {*sizes, *loops}:
                yield Query(sizes, loops, index)


def through_sizevars(query):
    def run():
        context = sizevars.Context()
        converter = Converter(context)
        for size, (hint, lo, hi) in query.sizes.items():
            context.size(size.name, hint, lo=lo, hi=hi)
        for var, extent in query.loops.items():
            context.var(var.name, converter.from_sympy(extent))
        return converter.to_sympy(context.simplify(converter.from_sympy(query.index)))

    return run


def through_inductor(query):
    allocator = SizeVarAllocator()
    for size, (hint, lo, hi) in query.sizes.items():
        allocator.shape_env.backed_var_to_val[size] = sympy.Integer(hint)
        allocator.shape_env.var_to_range[size] = ValueRanges(lo, int_oo if hi is None else hi)
    return lambda: allocator.simplify_with_ranges(query.index, query.loops)


def microseconds(run):
    sympy.core.cache.clear_cache()
    start = time.perf_counter()
    run()
    return 1e6 * (time.perf_counter() - start)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    queries = [query for path in parser.parse_args().files for query in queries_in(path)]
    gc.disable()
    tools = through_sizevars, through_inductor
    pairs = [[microseconds(tool(query)) for tool in tools] for query in queries]
    ours, theirs = zip(*pairs, strict=True)
    print("| from SymPy and back | queries | median, µs | total, ms |\n" + "| --- " * 4 + "|")
    for name, times in (("sizevars", ours), ("Inductor", theirs)):
        print(f"| {name} | {len(times)} | {statistics.median(times):.0f} | {sum(times) / 1000:.0f} |")
    print(f"Inductor takes {sum(theirs) / sum(ours):.0f} times the total.")


if __name__ == "__main__":
    main()
