"""Runs Inductor's Triton kernels on CPU tensors, in Triton's own interpreter and in their own integer types.

Import this before anything imports Triton.
"""

import contextlib
import ctypes
import math
import os
import shutil
from pathlib import Path
from typing import ClassVar
from unittest import mock

os.environ.setdefault("TRITON_INTERPRET", "1")

import numpy
import torch
import triton
import triton.language as tl
from torch._inductor.async_compile import AsyncCompile
from torch._inductor.codecache import CudaKernelParamCache, PyCodeCache
from torch._inductor.codegen import common, cpp_wrapper_cpu, cpp_wrapper_gpu
from torch._inductor.codegen.cuda.device_op_overrides import CUDADeviceOpOverrides
from torch._inductor.graph import GraphLowering
from torch._inductor.runtime import triton_helpers, triton_heuristics
from torch._inductor.runtime.hints import DeviceProperties
from triton.runtime.interpreter import ReduceOps, TensorHandle

LARGEST_BLOCK = 2**20  # Triton's limit. NumPy does a whole block at a time.
LIBDEVICE = "ceil", "erf", "exp", "floor", "rsqrt", "sqrt", "tanh", "trunc"
DEVICE = DeviceProperties(
    "cpu", None, multi_processor_count=1, cc=0, max_threads_per_block=1024, warp_size=32
)


def scalar(value, bits):
    dtype = getattr(tl, f"int{bits}")
    return tl.tensor(TensorHandle(numpy.array([value], f"int{bits}"), dtype), dtype)


def argument_types(values):
    """The ways in which a kernel may receive its arguments. Triton makes a constexpr of a 1."""
    narrowest = [scalar(value, 32 if -(2**31) <= value < 2**31 else 64) for value in values]
    specialised = [1 if value == 1 else typed for value, typed in zip(values, narrowest, strict=True)]
    return narrowest, specialised, [scalar(value, 64) for value in values]


@triton.jit
def store_result(result, formula: tl.constexpr, arguments: tl.constexpr):
    tl.store(result, tl.cast(formula(*arguments.values()), tl.int64))


def in_interpreter(formula, *arguments):
    result = torch.zeros(1, dtype=torch.int64)
    with numpy.errstate(all="ignore", divide="raise"):
        store_result[(1,)](result, formula, dict(enumerate(arguments)))
    return int(result)


def argument_at(address, kind):
    if not kind.startswith("*"):
        return getattr(ctypes, f"c_int{kind[1:]}").from_address(address).value
    dtype = tl.str_to_ty(kind, None)
    pointer = numpy.array([ctypes.c_uint64.from_address(address).value], "uint64")
    return tl.tensor(TensorHandle(pointer, dtype), dtype)


class Kernel:
    """Stands where Inductor's autotuner would: it picks the blocks and the grid."""

    launched: ClassVar = []  # the kernel of each launch that has a step
    entries: ClassVar = []  # callbacks that packages hold

    def __init__(self, function, size_hints, triton_meta, inductor_meta, filename, **_):
        self.function, self.hints, self.meta = function, size_hints, triton_meta
        self.types, self.name = triton_meta["signature"], inductor_meta["kernel_name"]
        is_narrowed = "tl.cast(xindex, tl.int32)" in Path(filename).read_text()
        self.is_wide = self.types["xnumel"] == "i64" and not is_narrowed
        if torch._inductor.config.triton.store_cubin:
            self.store_for_a_package(inductor_meta, filename)

    def store_for_a_package(self, inductor_meta, filename):
        """As the autotuner does. The name of the function in the binary is the address of a callback."""
        names = [name for name in self.types if not name.endswith("BLOCK")]
        passed = [name for name in names if name not in self.meta["constants"]]

        @ctypes.CFUNCTYPE(None, ctypes.POINTER(ctypes.c_void_p))
        def entry(addresses):
            given = {name: argument_at(addresses[k], self.types[name]) for k, name in enumerate(passed)}
            self.run(*map((self.meta["constants"] | given).get, names), stream=0)

        self.entries.append(entry)
        CudaKernelParamCache.cache[self.name] = {
            "mangled_name": str(ctypes.cast(entry, ctypes.c_void_p).value),
            "cubin_path": shutil.copy(filename, Path(filename).with_suffix(".cubin")).as_posix(),
            "num_warps": 1,
            "shared_mem": 0,
            "config": dict.fromkeys(self.types.keys() - names, LARGEST_BLOCK) or {"XBLOCK": 1},
            "inductor_meta": inductor_meta,
            "triton_meta": self.meta,
            "def_args": names,
            "call_args": passed,
            "asm": None,
        }

    def blocks_for(self, given):
        """A persistent reduction has its block in its text."""
        blocks, room = {}, LARGEST_BLOCK
        for prefix in sorted(self.hints):
            name = f"{prefix.upper()}BLOCK"
            size = min(room, triton.next_power_of_2(max(given[f"{prefix}numel"], 1)))
            if name in self.types:
                blocks[name] = size = self.unmasked_block(prefix, size)
            else:
                size = max(size, self.hints[prefix])
            room = max(room // size, 1)
        return blocks

    def unmasked_block(self, prefix, size):
        """Inductor drops the mask where its own largest block divides the count."""
        count = self.counts[f"{prefix}numel"]
        return math.gcd(size, count) if count and count % 1024 == 0 else size

    def run(self, *arguments, stream):
        self.counts = given = dict(zip(self.types, arguments, strict=False))
        blocks = self.blocks_for(given)
        grid = [
            triton.cdiv(given[f"{p}numel"], blocks.get(f"{p.upper()}BLOCK", 1))
            for p in "xyz"
            if p in self.hints
        ]
        typed = [
            scalar(value, self.types[name][1:]) if self.types[name] in ("i32", "i64") else value
            for name, value in given.items()
        ]
        self.launched.extend([self] * all(grid))
        with numpy.errstate(all="ignore"):
            self.function[tuple(grid)](*typed, **blocks)


def decorator(**meta):
    return lambda function: Kernel(function, **meta)


def reduce_by_pairs(reduction, inputs, one_by_one=ReduceOps.generic_reduce):
    """The interpreter combines one element at a time, so that an argmax takes minutes."""
    inputs, axis = reduction.unravel(inputs, reduction.axis)
    while (length := inputs[0].handle.data.shape[axis]) % 2 == 0:
        halves = (
            reduction.to_tensor(one.handle.data.take(range(first, length, 2), axis), one.dtype)
            for first in (0, 1)
            for one in inputs
        )
        inputs = reduction.combine_fn.fn(*halves)
        inputs = inputs if isinstance(inputs, tuple) else (inputs,)
    return one_by_one(reduction, inputs)


def from_pytorch(name):
    """The interpreter has no libdevice."""

    def function(x):
        data = getattr(torch, name)(torch.from_numpy(x.handle.data.copy())).numpy()
        return tl.tensor(TensorHandle(data, x.handle.dtype), x.type)

    return function


class Driver(CUDADeviceOpOverrides):
    def kernel_driver(self):
        return """
            typedef void *CUfunction, *CUdeviceptr, *cudaStream_t;
            #define loadKernel(path, name, ...) (CUfunction)std::stoull(name)
            #define launchKernel(entry, x, y, z, warps, bytes, given, _) ((void (*)(void **))entry)(given)
        """


def wrapper_for_a_gpu():
    """AOTInductor writes the C++ that it would for CUDA, and the driver's launch calls the interpreter."""
    wrapper = cpp_wrapper_gpu.CppWrapperGpu
    write_call, is_scalar = wrapper._generate_kernel_call_helper, GraphLowering.is_unspec_arg

    def on_a_gpu(*arguments, device, triton, **keywords):
        return write_call(
            *arguments, device=torch.device("cuda:0") if triton else device, triton=triton, **keywords
        )

    common.init_backend_registration()
    return [
        mock.patch.object(common.device_codegens["cpu"], "cpp_wrapper_codegen", wrapper),
        mock.patch.object(
            GraphLowering, "is_unspec_arg", lambda g, name: not g.aot_mode and is_scalar(g, name)
        ),
        mock.patch.object(wrapper, "_generate_kernel_call_helper", on_a_gpu),
        mock.patch.object(cpp_wrapper_gpu, "get_gpu_type", lambda: "cpu"),
        mock.patch.object(cpp_wrapper_gpu, "get_device_op_overrides", lambda _: Driver()),
        mock.patch.object(cpp_wrapper_cpu, "get_device_op_overrides", lambda _: Driver()),
        mock.patch("torch._inductor.compile_fx.has_triton", lambda: True),
    ]


@contextlib.contextmanager
def triton_kernels():
    """Within this, Inductor generates Triton for the CPU."""
    replacements = [
        torch._inductor.config.patch(cpu_backend="triton"),
        mock.patch.multiple(
            triton_heuristics, pointwise=decorator, reduction=decorator, persistent_reduction=decorator
        ),
        mock.patch.object(
            AsyncCompile, "triton", lambda _, name, text, **__: getattr(PyCodeCache.load(text), name)
        ),
        mock.patch.object(ReduceOps, "generic_reduce", reduce_by_pairs),
        mock.patch.object(DeviceProperties, "create", lambda _: DEVICE),
        mock.patch.object(triton_helpers, "set_driver_to_cpu", lambda: None),
        mock.patch("torch.utils._triton.triton_hash_with_backend", lambda: "interpreter"),
        mock.patch("torch._inductor.scheduler.has_triton", lambda: True),
        mock.patch.multiple(triton_helpers.libdevice, **{name: from_pytorch(name) for name in LIBDEVICE}),
        *wrapper_for_a_gpu(),
    ]
    with contextlib.ExitStack() as stack:
        for replacement in replacements:
            stack.enter_context(replacement)
        yield


def launchers():
    """Those of the kernels that the adapter has given variants."""
    things = (thing for module in PyCodeCache.modules for thing in vars(module).values())
    return [thing for thing in things if type(thing).__name__ == "SizevarsLauncher"]


@contextlib.contextmanager
def slower_variants(steps):
    """Each launch takes a variant so much later than its plan says. A later one has a weaker test."""

    def slower(plan):
        def choose(*sizes):
            variant, rows = plan(*sizes)
            return min(variant + steps, len(rows) - 1), rows

        return choose

    with contextlib.ExitStack() as stack:
        stack.enter_context(mock.patch.object(Kernel, "launched", []))
        for launcher in launchers():
            stack.enter_context(
                mock.patch.multiple(launcher, plan=slower(launcher.plan), choose=launcher.choose_anew)
            )
        yield
