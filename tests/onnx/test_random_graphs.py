"""The first of the random graphs."""

import os

import onnx
import pytest
from random_graphs import faults_of_shapes, faults_of_simplifying, model_of

GRAPHS = 300 * int(os.environ.get("SIZEVARS_TEST_MULTIPLIER", "1"))


@pytest.mark.parametrize("seed", range(GRAPHS))
def test_a_random_graph(seed):
    if (model := model_of(seed)) is None:
        pytest.skip("onnxruntime does not load it")
    found = faults_of_shapes(model) + faults_of_simplifying(model)
    assert not found, f"{found[0]}\n{onnx.printer.to_text(model.graph)}"
