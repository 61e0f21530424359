"""The self-test: does the adapter work with this PyTorch? It needs what torch.compile needs on a CPU."""

from __future__ import annotations

import argparse
import sys
import traceback
from collections.abc import Callable
from typing import Any

import torch
import torch._functorch.config
import torch._inductor.config

from . import install, recompilations, stats


def _matches_eager(function: Callable[[Any], Any], *shapes: tuple[int, ...]) -> None:
    compiled = torch.compile(function, dynamic=True, fullgraph=True)
    for shape in shapes:
        x = torch.randn(shape, requires_grad=True)
        actual, expected = compiled(x), function(x)
        gradients = [torch.autograd.grad((y * y).sum(), x) for y in (actual, expected)]
        torch.testing.assert_close((actual, gradients[0]), (expected, gradients[1]), atol=1e-4, rtol=1e-4)


def _views() -> None:
    _matches_eager(lambda x: x.t().reshape(-1, 6).t().flatten().roll(5)[1::2] + 1, (12, 5), (320, 384))
    if stats()["answered"] < 10 * stats()["fell_back"] or not stats()["answered"]:
        raise AssertionError(f"too few queries reach sizevars: {stats()}")


def _windows() -> None:
    def pool(x: Any) -> Any:
        padded = torch.nn.functional.pad(x, (0, -x.shape[-1] % 4))
        return padded.unflatten(-1, (-1, 4)).transpose(1, 2).amax(1).repeat_interleave(3, -1)

    _matches_eager(pool, (3, 21), (5, 42))


def _recompilation() -> None:
    _matches_eager(lambda x: x * (2 if x.shape[0] % 4 == 0 else 3), (8,), (9,))
    if not any("% 4 == 0" in text for text in recompilations()):
        raise AssertionError("the failed guard was not explained")


class _Ordered(torch.nn.Module):  # type: ignore[misc]
    def forward(self, x: Any) -> Any:
        a, b, c = x.tolist()
        torch._check(a <= b)
        torch._check(b <= c)
        return x + (1 if a <= c else 2)


def _export() -> None:
    program = torch.export.export(_Ordered(), (torch.tensor([1, 2, 3]),)).module()
    torch.testing.assert_close(program(torch.tensor([4, 4, 9])), torch.tensor([5, 5, 10]))
    try:
        program(torch.tensor([5, 4, 3]))
    except RuntimeError:
        return
    raise AssertionError("a torch._check was lost")


def main() -> int:
    argparse.ArgumentParser(prog="python -m sizevars.inductor", description=__doc__).parse_args()
    torch._inductor.config.fx_graph_cache = torch._functorch.config.enable_autograd_cache = False
    failures = 0
    for test in (_views, _windows, _recompilation, _export):
        try:
            install(any_version=True)
            test()
        except Exception:
            traceback.print_exc()
            failures += 1
            print(f"{test.__name__.strip('_')}: failed")
        else:
            print(f"{test.__name__.strip('_')}: passed")
    verdict = "does not work" if failures else "passes its self-test"
    print(f"The adapter {verdict} with PyTorch {torch.__version__}.")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
