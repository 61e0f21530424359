"""Generated Python and C++ prologues on real tensors: `make test-torch`."""

import prologues
import pytest
import torch
from libtorch import FLAGS


@pytest.fixture(scope="module")
def cases():
    return prologues.random_cases(40, range(12))


def test_python(cases):
    prologues.check_python(cases, lambda layout: torch.empty_strided(layout.sizes, layout.strides))


def test_contiguous_means_what_it_does_in_pytorch():
    prologue = prologues.load(prologues.generate("size n\nsize m\ninput x [n, m]", "python"))
    for x in (torch.empty(n, m)[:, ::step].t() for n in range(3) for m in range(4) for step in (1, 2)):
        if x.is_contiguous():
            assert prologue(x) == ()
        else:
            with pytest.raises(ValueError, match="wrong stride"):
                prologue(x)


def test_python_statements_give_the_views():
    x = torch.arange(99)[3:38].view(5, 7)
    variables = {"x": x}
    exec(prologues.generate(prologues.VIEWS, "python", "--statements"), variables)
    assert variables["rows"].is_set_to(x.t()[1::2])
    assert variables["corner"].is_set_to(x.t()[1::2, -1])
    assert variables["sv_output0"] == (3,)
    assert "copied" not in variables


def test_cpp(cases):
    prologues.check_cpp(cases, FLAGS)
