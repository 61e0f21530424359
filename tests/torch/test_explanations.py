"""What the adapter tells a user, and the ways to turn it on."""

import math
import os
import re
import subprocess
import sys

import pytest
import torch
from test_export import export
from torch._dynamo.utils import counters
from torch.fx.experimental.symbolic_shapes import GuardOnDataDependentSymNode

import sizevars.inductor


def program(checks, question):
    scope = {"torch": torch, "math": math}
    lines = ["a, b, c = x.tolist()", *checks, f"return x + (1 if {question} else 2)"]
    exec("def f(x):\n    " + "\n    ".join(lines), scope)
    return scope["f"]


@pytest.mark.parametrize(
    ("checks", "question", "refused"),
    [
        (["a <= b", "b <= c"], "a <= c", [3, 2, 1]),
        (["b >= 0", "a + b <= c"], "a <= c", [5, -4, 3]),
        (["a % 4 == 0", "b == 3 * a + 2 * c"], "b % 2 == 0", [1, 3, 0]),
        (["a & 3 == 0"], "a % 2 == 0", [1, 0, 0]),
        ([], "4 * math.ceil(a / 4) >= a", [2**53 + 1, 0, 0]),
    ],
)
def test_connected_checks_settle_a_question_and_stay(adapter, checks, question, refused):
    function = program([f"torch._check({check})" for check in checks], question)
    exported = export(function, torch.tensor([0, 2, 1])).module()
    with pytest.raises(RuntimeError, match="Runtime assertion"):
        exported(torch.tensor(refused))
    assert exported(torch.tensor([0, 0, 0])).tolist() == [1, 1, 1]


@pytest.mark.parametrize("question", ["2 * a + 1 < 2 * c", "math.ceil(a / 4) > b", "(a < 3) | (c % 2 == 0)"])
def test_an_open_question_has_examples_and_checks_that_work(adapter, question):
    checks = ["torch._check(a >= 0)", "torch._check(a + b <= c)"]
    with pytest.raises(GuardOnDataDependentSymNode) as refusal:
        export(program(checks, question), torch.tensor([0, 0, 0]))
    outcomes = re.findall(r"It is (true|false) at (.*)\. If it always is, add (.*)", str(refusal.value))
    assert [truth for truth, _, _ in outcomes] == ["true", "false"]
    assert "_patches.py" not in str(refusal.value)
    for truth, point, check in outcomes:
        values = eval(f"dict({point})")
        x = torch.tensor([values[name] for name in "abc"])
        exported = export(program([*checks, check], question), x).module()
        assert torch.equal(exported(x), x + (1 if truth == "true" else 2))
        assert torch.equal(exported(x), program(checks, question)(x))


@pytest.mark.parametrize("check", ["a / 2 >= 3", "math.ceil(a / 4) >= 1"])
def test_no_example_breaks_a_check(adapter, check):
    with pytest.raises(GuardOnDataDependentSymNode) as refusal:
        export(program([f"torch._check({check})"], "a >= 1"), torch.tensor([8, 0, 0]))
    assert "It is false" not in str(refusal.value)


def test_a_graph_break_is_not_traded_for_an_assertion(adapter):
    function, x = program([], "math.ceil(a / 1000) * 1000 >= a"), torch.tensor([2**60, 0, 0])
    with torch._dynamo.config.patch(capture_scalar_outputs=True):
        assert torch.equal(torch.compile(function, backend="eager")(x), function(x))
        assert (
            torch.compile(program([], "math.ceil(a / 4) * 4 >= a"), backend="eager", fullgraph=True)(x * 0)[0]
            == 1
        )


def test_a_recompilation_is_explained(adapter):
    @torch.compile(dynamic=True, backend="eager")
    def pick(x):
        return x + (1 if (2 * x.shape[0] + 8) % 8 == 0 and x.shape[0] // 2 < 50 else 2)

    pick(torch.ones(8))
    pick(torch.ones(14))
    ((needs, cause, accepts),) = map(str.splitlines, adapter.recompilations())
    assert needs.endswith("of pick needs x.size()[0] % 4 == 0, but x.size()[0] = 14")
    assert "test_explanations.py" in cause and "_patches.py" not in cause
    assert set(accepts.split(": ")[1].split(", ")) == {
        "x.size()[0] % 4 == 0",
        "x.size()[0] >= 4",
        "x.size()[0] <= 96",
    }
    pick(torch.ones(14, dtype=torch.int64))
    assert "dtype mismatch" in adapter.recompilations()[-1]


def test_a_block_keeps_its_graphs_and_dumps_its_queries(tmp_path):
    compiled = torch.compile(lambda x: x.t().reshape(-1, 2)[:, 0] * (x.shape[0] * 0.3 > 0.1), dynamic=True)
    counters.clear()
    with (
        sizevars.inductor.enabled(dump=tmp_path / "queries.szv"),
        torch._inductor.config.patch(force_disable_caches=True),
    ):
        compiled(torch.ones(4, 6))
    stats = sizevars.inductor.stats()
    assert compiled(torch.ones(8, 10)).shape == (40,)
    assert counters["stats"]["unique_graphs"] == 1 and sizevars.inductor.stats() == stats
    assert sum(stats["reasons"].values()) == stats["fell_back"] > 0
    answers = sizevars.Context().run((tmp_path / "queries.szv").read_text(), file="queries.szv")
    assert {answer["op"] for answer in answers} >= {"simplify", "prove"}


@pytest.mark.parametrize(("setting", "is_on"), [("1", True), ("0", False)])
def test_the_environment_turns_it_on(setting, is_on):
    script = """
import sys, torch
torch.compile(lambda x: x + (x.shape[0] // 2 < 9), dynamic=True, backend="eager")(torch.ones(4))
print("sizevars" in sys.modules and sys.modules["sizevars"].inductor.stats()["answered"] > 0)
"""
    environment = {**os.environ, "SIZEVARS_INDUCTOR": setting}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == f"{is_on}\n"


def test_the_self_test_passes():
    output = subprocess.check_output([sys.executable, "-m", "sizevars.inductor"], text=True)
    assert output.count(": passed") == 4
