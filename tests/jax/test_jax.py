"""The adapter for JAX."""

import copy

import jax
import jax.numpy as jnp
import pytest
from jax.export import symbolic_shape
from random_programs import exported, fuzz

import sizevars.jax

Inconclusive = jax.core.InconclusiveDimensionOperation


@pytest.fixture(autouse=True)
def installed():
    sizevars.jax.install()
    yield
    sizevars.jax.uninstall()


def halves(n):
    return n // 2 + (n + 1) // 2


def test_a_comparison_is_decided_only_if_it_holds_at_all_sizes():
    n, m = symbolic_shape("n, m")
    assert n // m * m <= n
    with pytest.raises(Inconclusive):
        assert n // m * m < n


def test_equal_dimensions_hash_alike():
    (n,) = symbolic_shape("n")
    assert {n: "found"}[halves(n)] == "found"
    assert {3: "found"}[halves(n) - n + 3] == "found"
    assert n // 2 * 2 != n


def test_a_dimension_has_only_the_variables_that_it_depends_on():
    n, m = symbolic_shape("n, m")
    assert type(halves(n) - n + 3) is int
    assert str((n * m + m - 1) // m) == "n"


def test_the_trace_of_a_size_with_one_value_is_not_taken_for_a_static_one():
    assert exported(lambda x: x.mean(), "n", ["n >= 3", "n <= 3"])
    export = exported(lambda x: x + jnp.asarray([1.0, 2.0, 3.0]).mean(), "n", ())
    assert export.call(jnp.zeros(6)).tolist() == [2] * 6


def test_eager_code_runs_after_an_export_with_a_constant_dimension():
    assert exported(lambda x: jnp.exp(jnp.ones(halves(x.shape[0]) - x.shape[0] + 8)), "n", ())
    assert jnp.exp(jnp.zeros(8)).tolist() == [1] * 8


def test_a_constraint_holds_in_its_own_scope():
    n, m = symbolic_shape("n, m", constraints=["mod(n, 4) == 0"])
    (other,) = symbolic_shape("n")
    assert n // 2 * 2 == n
    assert m // 2 * 2 != m
    assert other // 2 * 2 != other


def test_an_exported_function_checks_the_constraint_that_it_rests_on():
    export = exported(lambda x: x.reshape(x.shape[0] // 2, 2), "n", ["mod(n, 4) == 0"])
    sizevars.jax.uninstall()
    assert export.call(jnp.zeros(8)).shape == (4, 2)
    with pytest.raises(ValueError, match="constraint"):
        export.call(jnp.zeros(7))


def test_a_stored_function_runs_without_the_adapter_and_keeps_its_constraint():
    export = exported(
        lambda x: jnp.concatenate([x[::2], x[1::2]]) + x.reshape(-1, 2).ravel(), "n", ["mod(n, 4) == 0"]
    )
    stored = export.serialize()
    sizevars.jax.uninstall()
    loaded = jax.export.deserialize(stored)
    assert loaded.call(jnp.arange(4.0)).tolist() == [0, 3, 3, 6]
    with pytest.raises(ValueError) as refusal:
        loaded.call(jnp.zeros(6))
    assert "constraint" in str(refusal.value.__cause__)


def test_a_program_that_fails_at_odd_sizes_is_refused():
    assert exported(lambda x: x[::2] + x[1::2], "n", ()) is None
    assert exported(lambda x: x[::2] + x[1::2], "2*n", ())


def test_a_copy_of_a_scope_is_answered_too():
    (n,) = symbolic_shape("n")
    assert halves(n) == n
    copied = copy.deepcopy(n)
    assert halves(copied) == copied


def test_uninstall_undoes_any_number_of_installs():
    sizevars.jax.install()
    sizevars.jax.uninstall()
    (n,) = symbolic_shape("n")
    assert halves(n) != n


def test_an_unknown_version_is_refused(monkeypatch):
    monkeypatch.setattr(jax, "__version__", "0.99.0")
    with pytest.raises(sizevars.jax.UnsupportedVersionError, match=r"0\.99\.0"):
        sizevars.jax.install()
    sizevars.jax.install(any_version=True)


def test_random_programs_agree_with_eager_jax():
    tally = fuzz(range(12))
    assert tally["exported only with sizevars"] and not tally["WRONG"] and not tally["LOST"]
