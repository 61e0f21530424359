"""Compiles models with and without `sizevars.inductor`, in turns. docs/inductor.md gives the method."""

import argparse
import gc
import logging
import multiprocessing
import re
import statistics
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import torch
from architectures import ARCHITECTURES
from models import use_vector_kernels
from torch._dynamo.utils import counters
from torch._inductor import config
from torch._inductor.async_compile import AsyncCompile

import sizevars.inductor

DIVISION = re.compile(r"div_floor_integer|div_mod| % ")


class Result(NamedTuple):
    seconds: float
    graphs: int
    divisions: int
    kernel_ms: float
    answered: int
    fell_back: int


class KernelWatch:
    """Collects the source of each generated kernel, and the time spent in them."""

    def __init__(self):
        self.sources, self.seconds = [], 0
        build = AsyncCompile.cpp_pybinding

        def build_timed(compiler, types, source):
            self.sources.append(source)
            return self.timed(build(compiler, types, source))

        AsyncCompile.cpp_pybinding = build_timed

    def timed(self, kernel):
        def run(*arguments):
            start = time.thread_time()
            kernel(*arguments)
            self.seconds += time.thread_time() - start

        return run

    def least_ms(self, call):
        times = []
        for _ in range(100):
            self.seconds = 0
            call()
            times.append(self.seconds)
        return 1000 * min(times)


def measure(name, with_adapter, dynamic):
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    model, watch = ARCHITECTURES[name], KernelWatch()
    module = model.build().eval()
    expected = [model.run(module, shape) for shape in model.shapes]
    torch.compiler.reset()
    counters.clear()
    if with_adapter:
        sizevars.inductor.install()
    compiled = torch.compile(module, dynamic=dynamic)
    start = time.process_time()
    outputs = [model.run(compiled, shape) for shape in model.shapes]
    seconds = time.process_time() - start
    torch.testing.assert_close(outputs, expected, atol=1e-4, rtol=1e-3)
    divisions = len(DIVISION.findall("".join(watch.sources)))
    kernel_ms = watch.least_ms(lambda: model.run(compiled, model.shapes[-1]))
    return Result(
        seconds, counters["stats"]["unique_graphs"], divisions, kernel_ms, **sizevars.inductor.stats()
    )


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def compare(name, dynamic, repeats):
    """The best of each figure, without the adapter and with it."""
    runs = [[in_new_process(measure, name, mode, dynamic) for mode in (False, True)] for _ in range(repeats)]
    return [Result(*map(min, zip(*results, strict=True))) for results in zip(*runs, strict=True)]


def warm_up():
    """Pays for the imports and tables that the first compilation in a process needs."""
    module = torch.nn.Sequential(torch.nn.Conv2d(2, 2, 1), torch.nn.Linear(4, 4), torch.nn.Softmax(-1))
    for has_gradient in (False, True):
        with torch.set_grad_enabled(has_gradient):
            output = torch.compile(module, dynamic=True)(torch.randn(3, 2, 5, 4))
    output.sum().backward()
    gc.collect()
    gc.freeze()


def print_row(name, alone, ours):
    share = ours.fell_back / (ours.answered + ours.fell_back)
    print(
        f"| {name} | {alone.seconds:.1f} / {ours.seconds:.1f} | {alone.seconds / ours.seconds:.2f} "
        f"| {alone.graphs} / {ours.graphs} | {alone.divisions} / {ours.divisions} "
        f"| {alone.kernel_ms:.3f} / {ours.kernel_ms:.3f} | {share:.1%} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help=f"of {', '.join(ARCHITECTURES)}; all by default")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--static", action="store_true", help="compile each shape on its own")
    parser.add_argument("--scalar", action="store_true", help="generate no vector kernels")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    config.compile_threads, config.fx_graph_cache = 1, False
    torch._functorch.config.enable_autograd_cache = False
    use_vector_kernels(not options.scalar)
    warm_up()
    print("| model | compile, s | speed-up | graphs | divisions | kernels, ms | fell back |")
    print("| --- " * 7 + "|")
    rows = []
    for name in options.models or ARCHITECTURES:
        rows.append(compare(name, not options.static, options.repeats))
        print_row(name, *rows[-1])
    print_row("total", *(Result(*map(sum, zip(*column, strict=True))) for column in zip(*rows, strict=True)))
    speed_up = statistics.geometric_mean(alone.seconds / ours.seconds for alone, ours in rows)
    print(f"Compilation is {speed_up:.2f} times as fast in geometric mean.")


if __name__ == "__main__":
    sys.exit(main())
