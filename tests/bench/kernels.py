"""The time of kernels for dynamic shapes, over that for static ones. docs/inductor.md gives the method."""

import argparse
import contextlib
import functools
import logging
import os
import re
import statistics
import time
import warnings
from unittest import mock

import torch
from architectures import REAL_SIZES
from index_programs import PROGRAMS, with_gradients
from models import use_vector_kernels
from torch._inductor import config
from torch._inductor.async_compile import AsyncCompile
from torch._inductor.codecache import PyCodeCache

import sizevars.inductor

WAYS = {"static": False, "plain": True, "adapter": True}  # whether its shapes are dynamic
ROUNDS = 15


def context_for(way):
    return sizevars.inductor.enabled() if way == "adapter" else contextlib.nullcontext()


class Compiled:
    """One compilation. Each call is checked against eager PyTorch, and gives its launches to run again."""

    def __init__(self, function, way, wrap=lambda function: function):
        torch.compiler.reset()
        PyCodeCache.cache_clear()
        self.way, self.launches = way, []
        self.eager, self.compiled = wrap(function), wrap(torch.compile(function, dynamic=WAYS[way]))

    def launches_for(self, *arguments, **keywords):
        build = AsyncCompile.cpp_pybinding
        self.launches = []
        with (
            context_for(self.way),
            mock.patch.object(AsyncCompile, "cpp_pybinding", lambda *source: self.recording(build(*source))),
        ):
            actual = self.compiled(*arguments, **keywords)
        torch.testing.assert_close(actual, self.eager(*arguments, **keywords), atol=2e-3, rtol=1e-3)
        return self.launches

    def recording(self, kernel):
        """A kernel may work in place, so each repeat gets the inputs that the first had."""

        def launch(*arguments):
            saved = [(x, x.untyped_storage().clone()) for x in arguments if isinstance(x, torch.Tensor)]
            self.launches.append(functools.partial(time_of, kernel, arguments, saved))
            kernel(*arguments)

        return launch


def time_of(kernel, arguments, saved):
    for tensor, storage in saved:
        tensor.untyped_storage().copy_(storage)
    start = time.perf_counter_ns()
    kernel(*arguments)
    return time.perf_counter_ns() - start


def least_times(*runs):
    """For each run, the sum of its launches' least times. The runs take turns."""
    rounds = [[[launch() for launch in run] for run in runs] for _ in range(ROUNDS)]
    return [sum(map(min, zip(*times, strict=True))) for times in zip(*rounds, strict=True)]


def ratios_of_program(program, has_backward):
    """Plain and the adapter over static at the usual size, then the adapter over plain at the others."""
    wrap = with_gradients if has_backward else lambda function: function
    inputs = [[torch.randn(shape) for shape in shapes] for shapes in PROGRAMS[program]]
    runs = {}
    for way, is_dynamic in WAYS.items():
        compiled = Compiled(program, way, wrap)
        runs[way] = [compiled.launches_for(*tensors) for tensors in (inputs if is_dynamic else inputs[:1])]
    static, plain, ours = least_times(*(run[0] for run in runs.values()))
    others = [least_times(runs["plain"][size], runs["adapter"][size]) for size in (1, 2)]
    return plain / static, ours / static, *(ours / plain for plain, ours in others)


def print_programs(names, has_backward):
    print(f"| program{' and its backward pass' * has_backward} | plain | adapter | odd sizes | tiny sizes |")
    print("| --- " * 5 + "|")
    rows = {}
    for program in (program for program in PROGRAMS if not names or program.__name__ in names):
        rows[program] = ratios_of_program(program, has_backward)
        print_row(program.__name__, rows[program])
    print_row("geometric mean", map(statistics.geometric_mean, zip(*rows.values(), strict=True)))


def print_row(name, numbers):
    print(f"| {name} | {' | '.join(f'{number:.2f}' for number in numbers)} |", flush=True)


def instructions_of(program, way, wrap):
    """Of the Triton kernels that one call launches, compiled for an H100 and never run."""
    os.environ["TRITON_INTERPRET"] = "0"
    import interpreted_triton
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource, compile

    counts = []

    def count(kernel, *_, **__):
        free = [name for name in kernel.types if name.endswith("BLOCK")]
        blocks = {name: 32 if len(free) > 1 else 1024 for name in free}
        source = ASTSource(
            kernel.function, kernel.types, kernel.meta["constants"] | blocks, *kernel.meta["configs"]
        )
        listing = compile(source, GPUTarget("cuda", 90, 32)).asm["sass"]
        counts.append(len(re.findall(r"^(?!.*NOP).*;\s*$", listing, re.MULTILINE)))

    with (
        context_for(way),
        interpreted_triton.triton_kernels(),
        mock.patch.object(interpreted_triton.Kernel, "run", count),
    ):
        Compiled(program, way, wrap).compiled(*map(torch.randn, PROGRAMS[program][0]))
    return sum(counts)


def print_instructions(names):
    print("| instructions | plain | adapter | plain, with the backward pass | adapter, with it |")
    print("| --- " * 5 + "|")
    rows = {}
    for program in (program for program in PROGRAMS if not names or program.__name__ in names):
        passes = [
            [instructions_of(program, way, wrap) for way in WAYS] for wrap in (lambda f: f, with_gradients)
        ]
        rows[program] = [count / static for static, *dynamic in passes for count in dynamic]
        print_row(program.__name__, rows[program])
    print_row("geometric mean", map(statistics.geometric_mean, zip(*rows.values(), strict=True)))


class First(torch.nn.Module):
    def __init__(self, model, keyword):
        super().__init__()
        self.model, self.keyword = model.eval(), keyword

    def forward(self, x):
        return self.model(**{self.keyword: x})[0]


def through_aoti(module, x, way):
    """The kernels are inside a library, so PyTorch's profiler times them."""
    dims = [None if axis == 1 and x.dim() == 4 else torch.export.Dim.AUTO for axis in range(x.dim())]
    with context_for(way):
        exported = torch.export.export(module, (x,), dynamic_shapes=[dims] if WAYS[way] else None)
        options = {"cpp.enable_kernel_profile": True, "aot_inductor.compile_wrapper_opt_level": "O0"}
        package = torch._inductor.aoti_compile_and_package(exported, inductor_configs=options)
    loaded = torch._inductor.aoti_load_package(package)
    torch.testing.assert_close(loaded(x), module(x), atol=2e-3, rtol=1e-3)

    def run():
        with torch.profiler.profile() as profile:
            loaded(x)
        return 1000 * sum(event.cpu_time for event in profile.events() if "cpp_fused" in event.name)

    return [run]


def through_compile(module, x, way):
    return Compiled(module, way).launches_for(x)


@torch.no_grad()
def print_models(names, route):
    print(f"| model, {route.__name__.replace('_', ' ')} | static, ms | adapter, ms | ratio |")
    print("| --- " * 4 + "|")
    for name, model in ((name, model) for name, model in REAL_SIZES.items() if not names or name in names):
        ((keyword, x),) = model.arguments(model.shapes[0]).items()
        module = First(model.build(), keyword)
        static, ours = least_times(*(route(module, x, way) for way in ("static", "adapter")))
        print_row(name, [static / 1e6, ours / 1e6, ours / static])


TABLES = {
    "programs": functools.partial(print_programs, has_backward=False),
    "backward": functools.partial(print_programs, has_backward=True),
    "instructions": print_instructions,
    "models": functools.partial(print_models, route=through_compile),
    "aoti": functools.partial(print_models, route=through_aoti),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of programs or models; all by default")
    parser.add_argument("--table", action="append", choices=TABLES, help="all by default")
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    torch.set_num_threads(options.threads)
    config.compile_threads, config.fx_graph_cache = 1, False
    torch._functorch.config.enable_autograd_cache = False
    use_vector_kernels(True)
    for table in options.table or TABLES:
        TABLES[table](options.names)


if __name__ == "__main__":
    main()
