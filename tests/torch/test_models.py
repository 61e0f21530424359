"""Compiles with the adapter, and compares with eager PyTorch. `make test-models` takes every model."""

import os

import pytest
import torch
from models import MODELS, Model, use_vector_kernels
from torch._dynamo.utils import counters
from torch._inductor.utils import fresh_cache

QUICK = [("shifted-windows", True), ("pooling-backward", True), ("framer", True), ("channel-shuffle", False)]
EVERY = [(name, dynamic) for name in MODELS for dynamic in (True, False)]


@pytest.fixture(autouse=True)
def compile_anew():
    use_vector_kernels(True)
    torch.manual_seed(0)
    with torch._inductor.config.patch(fx_graph_cache=False):
        yield


def assert_matches_eager(model, dynamic):
    module = model.build()
    compiled = torch.compile(module, dynamic=dynamic, fullgraph=True)
    for x in map(torch.randn, model.shapes):
        actual, expected = model.run(compiled, module, x), model.run(module, module, x)
        torch.testing.assert_close(actual, expected, atol=1e-4, rtol=1e-3)


def assert_function_matches_eager(function, *shapes, dynamic=True):
    assert_matches_eager(Model(lambda: function, shapes), dynamic)


@pytest.mark.parametrize(("name", "dynamic"), EVERY if os.environ.get("SIZEVARS_TEST_ALL_MODELS") else QUICK)
def test_model(adapter, name, dynamic):
    assert_matches_eager(MODELS[name], dynamic)
    stats = adapter.stats()
    assert stats["fell_back"] < 0.05 * (stats["answered"] + stats["fell_back"])


def test_a_truncating_remainder_stays_one(adapter):
    def function(x):
        steps = torch.arange(x.shape[0]) - 5
        return x + torch.fmod(steps, 3) + 3 * torch.div(steps, 3, rounding_mode="floor")

    assert_function_matches_eager(function, (9,), (20,))


def test_a_loop_is_not_split_unevenly(adapter):
    def function(x):
        return x[:, :4].repeat_interleave(30, dim=1)[:, :100] + x

    assert_function_matches_eager(function, (3, 100), dynamic=False)


def test_a_view_that_is_proved_dense(adapter):
    layers = torch.nn.Conv2d(3, 16, 3, 2, 1), torch.nn.PixelShuffle(2), torch.nn.Conv2d(4, 4, 1)
    assert_matches_eager(Model(lambda: torch.nn.Sequential(*layers), [(5, 3, 40, 56)], backward=True), True)


def test_data_dependent_sizes(adapter):
    def function(x):
        kept = x[x > 0]
        return kept.repeat(2, 3).view(-1).cumsum(0), x[x > 99].sum()

    assert_function_matches_eager(function, (9,), (20,))


def test_a_guard_still_tells_sizes_apart(adapter):
    def function(x):
        return x.view(4, -1).sum(0) if x.shape[0] % 4 == 0 else x[: x.shape[0] // 4 * 4] + 1

    assert_function_matches_eager(function, (12,), (13,), (16,), (18,))


def test_cache_entries_are_not_shared(adapter):
    def hits_of_a_compilation():
        counters.clear()
        torch.compiler.reset()
        torch.compile(lambda x: x.t(), dynamic=True)(torch.ones(3, 4))
        return counters["inductor"]["fxgraph_cache_hit"] + counters["aot_autograd"]["autograd_cache_hit"]

    with fresh_cache(), torch._inductor.config.patch(fx_graph_cache=True):
        hits = [hits_of_a_compilation(), hits_of_a_compilation()]
        adapter.uninstall()
        hits += [hits_of_a_compilation(), hits_of_a_compilation()]
    assert [count > 0 for count in hits] == [False, True, False, True]
