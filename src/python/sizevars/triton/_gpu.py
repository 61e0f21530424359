"""Makes a wrapper take tensors on the CPU for tensors on an H100, so that it does what it does there."""

from __future__ import annotations

import contextlib
import types
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

import torch
import triton
from torch._subclasses.fake_tensor import FakeTensor
from torch.overrides import TorchFunctionMode

from ._compile import TARGET
from ._frames import for_the_user

PROCESSORS, SHARED_BYTES = 132, 232448
ASSUMPTION = f"The device is an NVIDIA H100, with {PROCESSORS} multiprocessors."


def _on_the_cpu(value: Any) -> Any:
    is_gpu = isinstance(value, (str, torch.device)) and str(value).partition(":")[0] == "cuda"
    return torch.device("cpu") if is_gpu else value


class _OnTheCpu(TorchFunctionMode):  # type: ignore[misc]
    def __torch_function__(self, function: Any, _: Any, arguments: Any = (), keywords: Any = None) -> Any:
        if function is torch.Tensor.cuda:
            return arguments[0]
        if function is not torch.device:
            arguments = tuple(map(_on_the_cpu, arguments))
            keywords = {name: _on_the_cpu(value) for name, value in (keywords or {}).items()}
        return function(*arguments, **(keywords or {}))


@contextlib.contextmanager
def in_users_code() -> Iterator[None]:
    """PyTorch turns the mode off while it runs a function, which may call the user's code in turn."""
    with torch._C._EnableTorchFunction(), _OnTheCpu():
        yield


def _cuda_answers() -> dict[str, Any]:
    properties = types.SimpleNamespace(
        name="NVIDIA H100",
        major=9,
        minor=0,
        multi_processor_count=PROCESSORS,
        total_memory=80 << 30,
        warp_size=TARGET.warp_size,
        shared_memory_per_block=48 << 10,
        shared_memory_per_block_optin=SHARED_BYTES,
        max_threads_per_multi_processor=2048,
    )
    return {
        "is_available": True,
        "is_bf16_supported": True,
        "is_current_stream_capturing": False,
        "device_count": 1,
        "current_device": 0,
        "set_device": None,
        "synchronize": None,
        "empty_cache": None,
        "device": contextlib.nullcontext(),
        "get_device_name": properties.name,
        "get_device_capability": (properties.major, properties.minor),
        "get_device_properties": properties,
    }


def _driver() -> Any:
    properties = {"multiprocessor_count": PROCESSORS, "max_shared_mem": SHARED_BYTES, "warpSize": 32}
    return types.SimpleNamespace(
        get_current_target=lambda: TARGET,
        get_current_device=lambda: 0,
        get_active_torch_device=lambda: torch.device("cuda", 0),
        get_benchmarker=lambda: lambda _, quantiles, **__: [1.0] * len(quantiles),
        utils=types.SimpleNamespace(get_device_properties=lambda _: {**properties, "max_num_regs": 65536}),
    )


@contextlib.contextmanager
def pretended_gpu() -> Iterator[None]:
    def giving(answer: Any) -> Callable[..., Any]:
        return lambda *_, **__: answer

    attributes = {"device": torch.device("cuda", 0), "is_cuda": True, "is_cpu": False}
    with contextlib.ExitStack() as undo:
        for owner in (FakeTensor, torch.Tensor):
            for name, answer in attributes.items():
                getter = for_the_user(getattr(owner, name).__get__, giving(answer))
                undo.enter_context(mock.patch.object(owner, name, property(getter)))
        for name, answer in _cuda_answers().items():
            function = for_the_user(getattr(torch.cuda, name), giving(answer))
            undo.enter_context(mock.patch.object(torch.cuda, name, function))
        undo.enter_context(mock.patch.object(triton.runtime.driver, "_active", _driver()))
        engine = in_users_code()(torch.autograd._engine_run_backward)
        undo.enter_context(mock.patch.object(torch.autograd, "_engine_run_backward", engine))
        undo.enter_context(_OnTheCpu())
        yield
