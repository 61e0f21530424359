"""Exports random programs with symbolic shapes, and holds each against eager JAX and against plain JAX."""

import argparse
import collections
import random
import sys

import jax
import jax.numpy as jnp
import numpy
from jax import lax

import sizevars.jax

SPECIFICATIONS = [
    ("n, m", ()),
    ("n, m", ()),
    ("n, n", ()),
    ("2*n, m", ()),
    ("n, m", ("n >= m + 3",)),
    ("n, m", ("mod(n, 4) == 0",)),
    ("n, m", ("mod(n, m) == 0",)),
    ("n, m", ("n >= 7", "m <= 5")),
]


def padded(x, count):
    return jnp.pad(x, [(0, count), (0, 0)])


def pooled(x, k, padding):
    return lax.reduce_window(x, -jnp.inf, lax.max, (k, 1), (2, 1), padding)


# Each acts on the rows. Many are right only at some sizes, or only after some others.
STEPS = [
    lambda x, first, k: x.T,
    lambda x, first, k: x[::k],
    lambda x, first, k: x[1::2],
    lambda x, first, k: x[: x.shape[0] // k * k].reshape(x.shape[0] // k, k * x.shape[1]),
    lambda x, first, k: x.reshape(x.shape[0] // k, k * x.shape[1]),
    lambda x, first, k: padded(x, -x.shape[0] % k),
    lambda x, first, k: padded(x, (x.shape[0] + k - 1) // k * k - x.shape[0]).reshape(-1, k * x.shape[1]),
    lambda x, first, k: lax.slice_in_dim(x, 0, x.shape[0] % k),
    lambda x, first, k: lax.slice_in_dim(x, x.shape[0] // k, x.shape[0]),
    lambda x, first, k: lax.slice_in_dim(x, 0, k),
    lambda x, first, k: lax.slice_in_dim(x, 0, jax.core.min_dim(*x.shape)),
    lambda x, first, k: jnp.concatenate([x[::2], x[1::2]]) + x,
    lambda x, first, k: jnp.concatenate([x[: x.shape[0] // k], x[x.shape[0] // k :]]) * x,
    lambda x, first, k: jnp.repeat(x, 2, axis=0),
    lambda x, first, k: pooled(x, k, "SAME"),
    lambda x, first, k: pooled(x, k, "SAME") + x[::2],
    lambda x, first, k: pooled(x, k, "VALID"),
    lambda x, first, k: x[: first.shape[0]] + first,
    lambda x, first, k: x.reshape(first.shape),
    lambda x, first, k: lax.cond(first.sum() > 3, lambda: x, lambda: jnp.concatenate([x[1::2], x[::2]])),
    lambda x, first, k: lax.fori_loop(0, 2, lambda _, y: jnp.concatenate([y[::2], y[1::2]]), x),
    lambda x, first, k: x[: x.shape[0] + 1 - jnp.concatenate([x[::2], x[1::2]]).shape[0]] + x,
]


def program(draw):
    steps = [(draw.choice(STEPS), draw.choice([2, 2, 3, 4])) for _ in range(draw.randint(1, 4))]

    def function(first):
        x = first
        for step, k in steps:
            x = step(x, first, k)
        return x

    return function


def exported(function, specification, constraints):
    shape = jax.export.symbolic_shape(specification, constraints=constraints)
    try:
        return jax.export.export(jax.jit(lambda x: function(x)))(jax.ShapeDtypeStruct(shape, numpy.float32))
    except Exception:  # JAX refuses with errors of many kinds
        return None


def result_of(function, x):
    try:
        return function(x)
    except Exception:
        return None


def agrees(export, function, specification, constraints, draw):
    """A call must be refused outside the constraints, and where eager JAX refuses it."""
    points = [{"n": n, "m": m, "mod": int.__mod__} for n in range(1, 14) for m in range(1, 7)]
    allowed = [point for point in points if all(eval(text, dict(point)) for text in constraints)]
    others = [point for point in points if point not in allowed]
    for point in [allowed[0], *draw.sample(allowed, 2), *draw.sample(others, min(len(others), 1))]:
        x = jnp.asarray(numpy.random.default_rng(0).random(eval(specification, dict(point)), numpy.float32))
        actual, expected = result_of(export.call, x), result_of(function, x) if point in allowed else None
        if getattr(actual, "shape", None) != getattr(expected, "shape", None):
            return False
        if actual is not None and not numpy.allclose(actual, expected):
            return False
    return True


def outcome(seed):
    draw = random.Random(seed)
    function, given = program(draw), draw.choice(SPECIFICATIONS)
    sizevars.jax.uninstall()
    plain = exported(function, *given)
    sizevars.jax.install()
    if not (ours := exported(function, *given)):
        return "LOST" if plain else "refused"
    if agrees(ours, function, *given, random.Random(seed)):
        return "exported" if plain else "exported only with sizevars"
    return (
        "wrong in plain JAX too"
        if plain and not agrees(plain, function, *given, random.Random(seed))
        else "WRONG"
    )


def fuzz(seeds):
    tally = collections.Counter()
    for seed in seeds:
        tally[result := outcome(seed)] += 1
        if result.isupper():
            print(f"# seed {seed}: {result}", flush=True)
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=1000)
    options = parser.parse_args()
    counts = fuzz(range(options.seed, options.seed + options.count))
    print("#", "; ".join(f"{name}: {count}" for name, count in sorted(counts.items())))
    sys.exit(bool(counts["WRONG"] or counts["LOST"]))
