"""Models with external weights, through the command."""

import subprocess
import sys

import numpy
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper
from onnx_support import parse


@pytest.fixture
def stored(tmp_path):
    model = parse("""g (float[n, 600] x) => (float[?, ?, ?] y) {
        a = Mul(x, weight)  b = Identity(a)  y = Reshape(b, target) }""")
    constants = {"weight": numpy.arange(600, dtype="f"), "target": numpy.array([0, 20, 30])}
    model.graph.initializer.extend(numpy_helper.from_array(array, name) for name, array in constants.items())
    (tmp_path / "in").mkdir()
    path = tmp_path / "in/model é.onnx"
    onnx.save(model, path, save_as_external_data=True, location="weights", size_threshold=0)
    return path


def command(*arguments):
    return subprocess.run([sys.executable, "-m", "sizevars.onnx", *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("flags", [[], ["--simplify"]])
@pytest.mark.parametrize("folder", ["in", "."])
def test_a_written_model_loads_and_has_read_its_small_constants(stored, tmp_path, folder, flags):
    result = tmp_path / folder / "out.onnx"
    assert "y: [n, 20, 30]" in command(stored, result, *flags).stdout
    assert (tmp_path / folder / "out.onnx.data").exists() == (folder == ".")
    onnx.checker.check_model(result, full_check=True)
    (y,) = onnxruntime.InferenceSession(result).run(None, {"x": numpy.ones((1, 600), "f")})
    assert y[0, 19, 29] == 599


def test_the_nodes_are_counted_before_and_after(stored, tmp_path):
    lines = command(stored, tmp_path / "out.onnx", "--simplify").stdout.splitlines()
    assert [line.split() for line in lines[-4:]] == [
        ["Identity", "1", "0"],
        ["Mul", "1", "1"],
        ["Reshape", "1", "1"],
        ["all", "3", "2"],
    ]


@pytest.mark.parametrize("is_prologue", [False, True])
def test_the_weights_of_the_input_are_never_written(stored, is_prologue):
    weights, before_it = stored.with_name("weights"), [stored.with_name("out"), "--prologue"] * is_prologue
    before, done = weights.read_bytes(), command(stored, *before_it, weights)
    assert (done.returncode, weights.read_bytes()) == (1, before) and "never changed" in done.stderr


def test_the_prologue_does_not_take_the_place_of_the_copied_weights(stored, tmp_path):
    done = command(stored, tmp_path / "out.onnx", "--prologue", tmp_path / "out.onnx.data")
    assert done.returncode == 2 and "a file apart" in done.stderr and not list(tmp_path.glob("out*"))


def test_weights_that_are_cut_short_or_missing_are_named(stored, tmp_path):
    weights = stored.with_name("weights")
    weights.write_bytes(weights.read_bytes()[:-8])
    assert "ends before the tensor `target`" in command(stored, tmp_path / "out.onnx").stderr
    weights.unlink()
    assert "put weights beside it" in command(stored, tmp_path / "out.onnx").stdout
