"""Runs one program in a process of its own, since a wrong index can crash it, and reports what happened."""

import contextlib
import logging
import multiprocessing
import os
import tempfile
import warnings

import interpreted_triton
import torch
from models import use_vector_kernels
from torch._dynamo.convert_frame import FRAME_COMPILE_COUNTER
from torch._dynamo.utils import counters
from torch._inductor import compile_fx, config
from torch.export import Dim
from torch.export.dynamic_shapes import refine_dynamic_shapes_from_suggested_fixes

import sizevars.inductor
from sizevars.inductor._prologue import ORIGIN

from . import all_sizes
from .programs import second_argument

RIGHT, REFUSED, WRONG, FIRED = "right", "refused", "wrong", "a test in the wrapper fired"
SECONDS_TO_WAIT = 180
DEVICE = os.environ.get("SIZEVARS_TEST_DEVICE", "cpu")


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x, k):
        return self.function(x, k)


def arguments_for(shape, values):
    """Small integers, so that sums are exact. What lies on either side of the tensor is far from them."""
    count = torch.Size(shape).numel()
    storage = torch.full((count + 128,), 1e6)
    storage[64 : 64 + count] = torch.randint(0, 64, (count,), generator=torch.Generator().manual_seed(0))
    return storage.to(DEVICE)[64 : 64 + count].view(shape).detach(), second_argument(values)


def with_gradient(function):
    def run(x, k):
        x = x.detach().requires_grad_()
        y = function(x, k)
        weights = torch.arange(y.numel(), device=y.device).view(y.shape) % 5
        return torch.cat([y.flatten(), torch.autograd.grad(y, x, weights.float())[0].flatten()])

    return run


def verdict(function, eager, arguments):
    """To raise is right where eager PyTorch raises."""
    try:
        expected = eager(*arguments)
    except Exception:
        expected = None
    try:
        actual = function(*arguments)
    except Exception as error:
        return FIRED if ORIGIN in str(error) else RIGHT if expected is None else REFUSED
    is_same = expected is not None and actual.shape == expected.shape
    return RIGHT if is_same and torch.allclose(actual, expected, 1e-4, 1e-3, equal_nan=True) else WRONG


def verdict_on_all_variants(function, eager, arguments):
    """A plan has at most three variants. A large input runs only its own."""
    found = verdict(function, eager, arguments)
    for steps in (1, 2):
        if found == RIGHT and arguments[0].numel() < 10**5 and interpreted_triton.launchers():
            with interpreted_triton.slower_variants(steps):
                found = verdict(function, eager, arguments)
    return found


def try_compiled(program):
    eager = program.function(is_eager=True)
    options = (
        {"guard_filter_fn": lambda guards: [False] * len(guards)} if program.mode == "unguarded" else None
    )
    compiled = torch.compile(
        program.function(), dynamic=program.mode != "static", fullgraph=True, options=options
    )
    if program.mode in ("backward", "cache"):
        eager, compiled = with_gradient(eager), with_gradient(compiled)
    with all_sizes.recorded_graphs() as graphs:
        for position, given in enumerate(program.inputs):
            yield position, verdict_on_all_variants(compiled, eager, arguments_for(*given))
    yield "graphs", counters["stats"]["unique_graphs"]
    if sum(FRAME_COMPILE_COUNTER.values()) > counters["stats"]["unique_graphs"]:
        yield "compilations", sum(FRAME_COMPILE_COUNTER.values())  # some of which failed
    yield "wide kernels", sum(kernel.is_wide for kernel in interpreted_triton.Kernel.launched)
    if graphs and program.backend == "triton" and program.mode == "dynamic" and DEVICE == "cpu":
        reports = all_sizes.reports_on(*graphs[0])
        yield "faults at other sizes", max(len(one.findings + one.missing_asserts) for one in reports)
        words = (
            "proved" if one.is_proved else "not proved" if one.kernels else "not traced" for one in reports
        )
        yield "checked", ", variants ".join(words)


def export_with_advice(program):
    """The exported program or None, how many times the advice was followed, and the dimensions at the end."""
    module, example = Module(program.function()), arguments_for(*program.inputs[0])
    named = {d: Dim(f"d{d}", min=lo, max=hi) for d, lo, hi in program.dims}
    shapes = {"x": dict.fromkeys(named, Dim.AUTO) if program.mode == "auto" else named, "k": None}
    is_strict = "): w = " in program.source()  # only Dynamo lets a branch use a number from data
    for retries in range(2):
        try:
            return (
                torch.export.export(module, example, dynamic_shapes=shapes, strict=is_strict),
                retries,
                shapes["x"],
            )
        except Exception as error:
            with contextlib.suppress(Exception):
                advice = str(error).split("The error above")[0]
                shapes = refine_dynamic_shapes_from_suggested_fixes(advice, shapes)
    return None, 2, {}


def small_sizes_of(dim):
    if isinstance(dim, int):
        return [dim]
    if hasattr(dim, "root"):
        return [size for size in map(dim.fn, small_sizes_of(dim.root)) if size < 256]
    return [size for size in range(256) if dim.min <= size <= dim.max]


def try_exported(program):
    exported, retries, dims = export_with_advice(program)
    yield "failed exports", retries
    if retries == 1 and program.mode != "auto":
        yield "advised", [small_sizes_of(dim) for dim in dims.values()]
    if not exported:
        yield from ((position, REFUSED) for position in range(len(program.inputs)))
        return
    sizes = exported.graph.find_nodes(op="placeholder")[-2].meta["val"].shape
    ranges = [
        exported.range_constraints.get(getattr(size, "node", None) and size.node.expr) for size in sizes
    ]
    yield "ranges", [known and (float(known.lower), float(known.upper)) for known in ranges]
    run = checked = exported.module()
    if program.mode == "aoti":
        options = {"aot_inductor.compile_wrapper_opt_level": "O0"}
        package = torch._inductor.aoti_compile_and_package(exported, inductor_configs=options)
        loaded = torch._inductor.aoti_load_package(package)

        def run(x, k):
            checked(x, k)  # AOTInductor leaves the inputs to its caller
            return loaded(x, k)

    for position, given in enumerate(program.inputs):
        yield position, verdict(run, program.function(is_eager=True), arguments_for(*given))


def answers_for_a_static_graph():
    """They are all on indices, which in subprocess mode only the child sees."""
    before = sizevars.inductor.stats()["answered"]
    torch.compile(lambda x: x.t().reshape(-1) + 1, dynamic=False)(torch.ones(3, 4))
    counters.clear()
    return sizevars.inductor.stats()["answered"] - before


def events_of(program, with_adapter):
    if with_adapter:
        sizevars.inductor.install()
    if program.mode == "subprocess":
        compile_fx.fx_compile_mode = compile_fx.FxCompileMode.SUBPROCESS
        yield "idle adapter", int(with_adapter and not answers_for_a_static_graph())
    uses_interpreter = program.backend == "triton" and DEVICE == "cpu"
    with interpreted_triton.triton_kernels() if uses_interpreter else contextlib.nullcontext():
        yield from (try_exported if program.dims else try_compiled)(program)


def report(program, with_adapter, cache, pipe):
    os.setsid()
    if DEVICE != "cpu":
        prepare()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    if cache:
        os.environ["TORCHINDUCTOR_CACHE_DIR"] = cache
        config.fx_graph_cache = torch._functorch.config.enable_autograd_cache = True
    for event in events_of(program, with_adapter):
        pipe.send(event)
    pipe.send(None)


def in_new_process(program, with_adapter, seconds, cache=None):
    """The input at which the process dies or hangs counts as wrong, and so do those after it.

    Plain PyTorch often takes minutes in SymPy. That counts as refusing, which excuses no wrong result.
    """
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork" if DEVICE == "cpu" else "spawn").Process(
        target=report, args=(program, with_adapter, cache, sender)
    )
    child.start()
    sender.close()
    outcome = dict.fromkeys(range(len(program.inputs)), WRONG)
    late = set(outcome)
    with contextlib.suppress(EOFError):
        while receiver.poll(seconds) and (event := receiver.recv()):
            outcome[event[0]] = event[1]
            late.discard(event[0])
        outcome.update(dict.fromkeys(() if with_adapter else late, REFUSED))
    with contextlib.suppress(ProcessLookupError):
        os.killpg(child.pid, 9)
    child.join()
    return outcome


def outcome_of(program, with_adapter, seconds=SECONDS_TO_WAIT):
    """A verdict for each input by its position, and counts by their names."""
    if program.mode not in ("cache", "pruned"):
        return in_new_process(program, with_adapter, seconds)
    with tempfile.TemporaryDirectory() as cache:
        if program.mode == "cache":
            in_new_process(program.before_the_edit(), with_adapter, seconds, cache)
        return in_new_process(program, with_adapter, seconds, cache)


def prepare():
    """Sets this process up for forking, and pays once for what a first compilation loads."""
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    torch.set_num_threads(1)
    use_vector_kernels(True)
    config.compile_threads = 1
    config.fx_graph_cache = torch._functorch.config.enable_autograd_cache = False
    torch._dynamo.config.capture_scalar_outputs = True
    if DEVICE != "cpu":  # a process that has used the GPU cannot fork
        return
    for kernels in (contextlib.nullcontext, interpreted_triton.triton_kernels):
        with kernels():
            with_gradient(torch.compile(lambda x, _: x.t().cumsum(0) * x.t(), dynamic=True))(
                torch.ones(3, 4), 0
            )
            torch.compiler.reset()
    torch.export.export(Module(torch.add), (torch.ones(3), torch.ones(1)))
    counters.clear()
    interpreted_triton.Kernel.launched.clear()
