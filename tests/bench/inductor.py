"""Compiles models with and without `sizevars.inductor`, in turns. docs/inductor.md gives the method."""

import argparse
import gc
import logging
import math
import multiprocessing
import os
import signal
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

DEVICE = os.environ.get("SIZEVARS_TEST_DEVICE", "cpu")


class Result(NamedTuple):
    seconds: float
    graphs: int
    kernel_ms: float
    answered: int
    fell_back: int


class OutOfTime(BaseException):
    pass


def give_up(*_):
    raise OutOfTime


class KernelWatch:
    """Collects the time that is spent in generated kernels."""

    def __init__(self):
        self.seconds = 0
        build = AsyncCompile.cpp_pybinding

        def build_timed(compiler, types, source):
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


class TritonWatch:
    """The same on a GPU."""

    def least_ms(self, call):
        times = []
        for _ in range(20):
            with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
                call()
                torch.cuda.synchronize()
            times.append(sum(one.device_time for one in profile.events() if one.name.startswith("triton")))
        return min(times) / 1000


def measure(name, with_adapter, dynamic, limit):
    """With static shapes only the first is compiled. Past the limit, only the time is known."""
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    model, watch = ARCHITECTURES[name], KernelWatch() if DEVICE == "cpu" else TritonWatch()
    module = model.build().eval().to(DEVICE)
    shapes = model.shapes if dynamic else model.shapes[:1]
    expected = [model.run(module, shape, DEVICE) for shape in shapes]
    torch.compiler.reset()
    counters.clear()
    if with_adapter:
        sizevars.inductor.install()
    compiled = torch.compile(module, dynamic=dynamic)
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, limit, 1)
    start = time.process_time()
    try:
        outputs = [model.run(compiled, shape, DEVICE) for shape in shapes]
    except OutOfTime:
        return Result(limit, *[math.nan] * 4)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    seconds = time.process_time() - start
    torch.testing.assert_close(outputs, expected, atol=1e-4, rtol=1e-3)
    kernel_ms = watch.least_ms(lambda: model.run(compiled, shapes[-1], DEVICE))
    stats = sizevars.inductor.stats()
    graphs = counters["stats"]["unique_graphs"]
    return Result(seconds, graphs, kernel_ms, stats["answered"], stats["fell_back"])


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def compare(name, repeats, limit):
    """The best of each figure: without the adapter, with it, and without it for static shapes."""
    runs = {(False, True): [], (True, True): [], (False, False): []}
    for _ in range(repeats):
        for way, results in runs.items():
            if not results or results[0].seconds < limit:
                results.append(in_new_process(measure, name, *way, limit))
    return [Result(*map(min, zip(*results, strict=True))) for results in runs.values()]


def warm_up():
    """Pays for the imports and tables that the first compilation in a process needs."""
    module = torch.nn.Sequential(torch.nn.Conv2d(2, 2, 1), torch.nn.Linear(4, 4), torch.nn.Softmax(-1))
    for has_gradient in (False, True):
        with torch.set_grad_enabled(has_gradient):
            output = torch.compile(module, dynamic=True)(torch.randn(3, 2, 5, 4))
    output.sum().backward()
    gc.collect()
    gc.freeze()


def print_row(name, alone, ours, static):
    share = ours.fell_back / (ours.answered + ours.fell_back)
    over = "over " if math.isnan(alone.graphs) else ""
    row = (
        f"| {name} | {over}{alone.seconds:.1f} / {ours.seconds:.1f} "
        f"| {over}{alone.seconds / ours.seconds:.2f} "
        f"| {static.seconds:.1f} | {alone.graphs} / {ours.graphs} "
        f"| {alone.kernel_ms:.3f} / {ours.kernel_ms:.3f} | {share:.1%} |"
    )
    print(row.replace("nan", "?"), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help=f"of {', '.join(ARCHITECTURES)}; all by default")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--limit", type=float, default=300, help="seconds for one compilation")
    parser.add_argument("--scalar", action="store_true", help="generate no vector kernels")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    torch.set_num_threads(1)
    config.compile_threads, config.fx_graph_cache = 1, False
    torch._functorch.config.enable_autograd_cache = False
    torch.backends.cudnn.allow_tf32 = False
    if DEVICE == "cpu":  # a process that has looked for the GPU cannot fork
        use_vector_kernels(not options.scalar)
        warm_up()
    print("| model | compile, s | speed-up | static, s | graphs | kernels, ms | fell back |")
    print("| --- " * 7 + "|")
    rows = []
    for name in options.models or ARCHITECTURES:
        rows.append(compare(name, options.repeats, options.limit))
        print_row(name, *rows[-1])
    speed_up = statistics.geometric_mean(alone.seconds / ours.seconds for alone, ours, _ in rows)
    print(f"Compilation is {speed_up:.2f} times as fast in geometric mean.")


if __name__ == "__main__":
    sys.exit(main())
