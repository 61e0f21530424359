"""Draws programs as source text, so that a finding can be read and pasted."""

import math
import random
from dataclasses import dataclass, replace

import torch

MOST_ELEMENTS = 40_000_000
MODES = {
    "static": 22,
    "dynamic": 26,
    "backward": 10,
    "cache": 8,
    "export": 22,
    "auto": 9,
    "aoti": 2.5,
    "subprocess": 0.5,
    "unguarded": 6,  # Dynamo's guards are filtered out
    "pruned": 6,  # a guard names the size of `k`, which the cached graph lacks
}
# Some follow from a chain of the checks, and some are open.
DATA_QUESTIONS = [
    "u < 99",
    "v < 99",
    "u + v < x.shape[0] + 102",
    "v + 9 >= 0",
    "u > v",
    "4 * math.ceil(u / 4) >= u",
]
HEAD = """import math, torch
import torch.nn.functional as F
from torch._higher_order_ops import cond, while_loop
from torch.utils.checkpoint import checkpoint
"""
FAR = 10**8  # a slice that is not clamped to its tensor reads this far, and crashes


def python_while_loop(test, body, carried):
    while test(*carried):
        carried = body(*carried)
    return carried


EAGER_CONTROL = {
    "cond": lambda test, a, b, given: (a if test else b)(*given),
    "while_loop": python_while_loop,
}


def second_argument(values):
    """The values of `u` and `v`, or else the length of a tensor that takes no memory."""
    return torch.zeros(1).expand(values) if isinstance(values, int) else torch.tensor(values)


@dataclass(frozen=True)
class Program:
    mode: str
    backend: str
    inputs: tuple  # of a shape, and what second_argument() takes
    steps: tuple = ()
    checks: tuple = ()  # on `u` and `v`, which come from data
    earlier_checks: tuple = ()  # of the version that fills the cache
    dims: tuple = ()  # for export: a dimension, and its least and greatest size
    recomputes: bool = False  # the steps run again in the backward graph

    def source(self):
        lines = ["def steps(x, k, u, v):", *(f"    {step}" for step in self.steps), "    return x + 1"]
        lines += ["def f(x, k):", f"    u, v = {'k.tolist()' if self.checks else '0, 0'}"]
        lines += [f"    torch._check({check})" for check in self.checks]
        body = "checkpoint(lambda x: steps(x, k, u, v).square(), x, use_reentrant=False)"
        return HEAD + "\n".join([*lines, f"    return {body if self.recomputes else 'steps(x, k, u, v)'}"])

    def function(self, is_eager=False):
        """PyTorch's own `cond` compiles its branches, even in eager mode."""
        scope = {}
        exec(self.source(), scope)
        scope.update(EAGER_CONTROL if is_eager else {})
        return scope["f"]

    def before_the_edit(self):
        return replace(self, checks=self.earlier_checks, inputs=((self.inputs[0][0], (1, 1)),))

    def shapes_of_results(self):
        """None for an input that eager PyTorch refuses."""
        function, shapes = self.function(is_eager=True), []
        for shape, values in self.inputs:
            try:
                shapes.append(function(torch.empty(shape, device="meta"), second_argument(values)).shape)
            except Exception:
                shapes.append(None)
        return shapes


def along(dim, text):
    return f"x = x[{':, ' * dim}{text}]"


def view_step(rng, shape):
    rank, count = len(shape), math.prod(shape)
    d, e = rng.randrange(rank), rng.randrange(rank)
    c = rng.choice([c for c in (2, 3, 4, 5, 6, 7, 8, 12, 16, 320) if count % c == 0] or [1])
    part = rng.choice([c for c in (2, 3, 4, 5, 8) if shape[d] % c == 0] or [1])
    return rng.choice(
        [
            f"x = x.transpose({d}, {e})",
            "x = x.flatten()",
            f"x = x.reshape(-1, {c}).t()",
            f"x = x.reshape(-1, {c}).t().flatten()",
            f"x = x.reshape({c}, -1).t().flatten()",
            f"x = x.reshape(-1, {c})",
            f"x = x.transpose({d}, {e}).reshape(x.shape)",
            f"x = x.unflatten({d}, (-1, {part})).transpose({d}, {d + 1})",
            f"x = x.unflatten({d}, (x.shape[{d}] // {part}, {part}))",
            f"x = x.flatten({min(d, e)}, {max(d, e)})",
            f"x = x + x.transpose({d}, {e}).flatten().{rng.choice(['argmax', 'amax'])}()",
            f"x = x.unsqueeze({d}).expand(*x.shape[:{d}], {rng.randint(2, 3)}, *x.shape[{d}:])",
            f"x = x.unfold({d}, {rng.randint(2, 4)}, {rng.randint(1, 3)})",
        ]
    )


def moving_step(rng, shape):
    d, c = rng.randrange(len(shape)), rng.randint(1, 4)
    return rng.choice(
        [
            along(d, f"{rng.choice(['', 1, 2, -2, -3])}:{rng.choice(['', '', -1, 3])}:{rng.randint(1, 3)}"),
            along(d, f":x.shape[{d}] // {c + 1} * {c + 1}"),
            f"x = x.flatten().roll({c})[-{rng.randint(2, 4)}:]",
            f"x = x.roll({c}, 0)[-1]" if len(shape) > 1 else "x = x[-1:]",
            f"x = x.flip({d})",
            f"x = x.roll({rng.choice([c, -c])}, {d})",
            f"x = F.pad(x, ({c - 1}, {rng.randint(0, 3)}))",
            f"x = F.pad(x, (0, -x.shape[-1] % {c + 1})).unflatten(-1, (-1, {c + 1}))",
            f"x = x.repeat(*[1] * (x.dim() - 1), {c})",
            f"x = x.repeat_interleave({c + 1}, {d})",
            f"x = torch.cat([x, x.flip({d})], {d})",
            f"x = x.sum({d}, keepdim=True) + x",
            f"x = x.{rng.choice(['argmax', 'argmin'])}({d}, keepdim=True) + x",
        ]
    )


def resizing_step(rng, _):
    c, rows = rng.randint(2, 4), "x.reshape(-1, 1, x.shape[-1])"
    return rng.choice(
        [
            f"x = F.{rng.choice(['avg', 'max'])}_pool1d({rows}, {c}, {rng.randint(1, c)}, "
            f"{rng.randint(0, 1)}, ceil_mode={rng.random() < 0.3})",
            f"x = F.interpolate({rows}, scale_factor={rng.choice([1.5, 2.0, 0.5, 1.3])})",
            f"x = x[..., :math.ceil(x.shape[-1] / {c})]",
            f"x = x.new_zeros(3, torch.sym_int(x.shape[-1] / {c})) + x.sum()",
            f"x = x.new_zeros(2, math.ceil(x.shape[0] * {rng.choice([0.25, 0.75, 0.1])})) + x.sum()",
        ]
    )


def integer_formula(rng, size, depth):
    if depth == 0:
        return rng.choice(["i", "i", "i * i", f"({size} - i)", "(i - 3)", f"(i - 10).clamp(max={size})"])
    inner = integer_formula(rng, size, depth - 1)
    factor = rng.choice([3, 50, 1009, 65537, rng.randrange(10**9, 2 * 10**9)])
    modulus = rng.choice([4, 12, 1009, 8000, 2147483647])
    return rng.choice(
        [
            f"({inner} * {factor} + {rng.randrange(99)}) % {modulus}",
            f"({inner}) % {modulus} * {factor}",
            f"({inner} + i) // {rng.choice([2, 4, 7, 8000])}",
            f"torch.fmod({inner}, {modulus})",
            f"torch.fmod(({inner} - {rng.choice([5, 10, 12])}).clamp(max=9**9), {rng.choice([4, 5])})",
            f"torch.div({inner}, {rng.choice([3, -4, f'{size} - {size} // 2'])}, rounding_mode='trunc')",
            f"({inner}) % ({size} + 1)",
        ]
    )


def arithmetic_step(rng, shape):
    d = rng.randrange(len(shape))
    size = rng.choice(["x.shape[-1]", f"x.shape[{d}]"])
    steps = f"i = torch.arange({size}, device=x.device)"
    formula = integer_formula(rng, size, rng.randint(1, 3))
    if size == "x.shape[-1]":
        return f"{steps}; x = x + ({formula}) % 1021"
    return f"{steps}; x = x.index_select({d}, ({formula}) % {size})"


def condition_step(rng, shape):
    n, c = f"x.shape[{rng.randrange(len(shape))}]", rng.randint(2, 5)
    condition = rng.choice(
        [
            f"{n} % {c} == 0",
            f"{n} // {c} > 1",
            f"2 * {n} - 1 > 2",
            f"{n} < 5000",
            f"x.numel() > {n} + 1",
            f"({n} + 1) // 2 <= {n}",
            f"{n} // {c} * {c} <= {n}",
            f"{n} * {n} > {n}",
        ]
    )
    return rng.choice([f"torch._check({condition})", f"x = x * (2 if {condition} else 3)"])


def data_step(rng, shape):
    d = rng.choice([0, rng.randrange(len(shape))])
    return rng.choice(
        [
            along(d, f"torch.arange(u, device=x.device) % x.shape[{d}]"),
            along(0, "torch.arange(u, device=x.device) % x.shape[0]"),
            along(d, f"torch.arange(u + v, device=x.device) // 2 % x.shape[{d}]"),
            along(d, ":u"),
            "x = x + u",
            f"x = x * (2 if {rng.choice(DATA_QUESTIONS)} else 3)",
        ]
    )


def use_of_data(rng):
    n = "x.shape[0]"
    uses = ["x[:u] * 2", "x[:u] * 2", "x[u:] * 2", "x[u] * x", "x[v:u] * 2", f"x[torch.arange(u) % {n}]"]
    return "x = " + rng.choice(uses).replace("arange(u)", "arange(u, device=x.device)")


def placed_checks(rng):
    """Checks that follow a use of data or may never run, as steps; and the checks at the start."""
    n, w = "x.shape[0]", f"w = {rng.choice(['k.sum()', '(k[0] + 0)', 'k.max()'])}.item()"
    chain = f"{w}; torch._check(u <= w); torch._check(w {rng.choice(['<', '<='])} {n})"
    use, signs = use_of_data(rng), ("u >= 0", "v >= 0")
    branch = f"def taken(x): {chain}; return x + w\n    x = cond(k[1] > 2, taken, lambda x: x * 2, (x,))"
    loop = f"def body(i, x): {chain}; return i + 1, x + w\n    "
    loop += "x = while_loop(lambda i, x: i < k[1] - 2, body, (k.new_zeros(()), x))[1]"
    late = f"n = {n}; {use}; {chain.replace(n, 'n')}"
    sign_later = f"{use}; torch._check(v <= u); torch._check(v >= 0)"
    rounded = rng.choice(
        ["int(u / 4) == 0", "math.ceil(u / 4) <= 1", "math.floor(u / 4) <= 0", "u * 0.5 < 2"]
    )
    return rng.choice(
        [
            ((branch, use), signs),
            ((loop, use), signs),
            ((late,), signs),
            ((sign_later,), ("u < x.shape[0]",)),
            ((use,), (rounded,)),
        ]
    )


def with_placed_checks(program, rng):
    """The first input passes every check."""
    steps, checks = placed_checks(rng)
    shapes = [shape for shape, _ in program.inputs]
    far = FAR if "[:u]" in steps[-1] else 9
    values = [(1, 0), (shapes[0][0] + 2, 0), (far, 1), (-1, 0), (1, 3)]
    inputs = [(rng.choice(shapes) if position else shapes[0], one) for position, one in enumerate(values)]
    return replace(program, steps=steps, checks=checks, inputs=tuple(inputs))


def with_another_size(program, rng):
    """Both sides of each guard give one graph, so the second call finds the first one's in the cache."""
    n, m, c = "x.shape[0]", "k.shape[0]", rng.choice([2, 3, 4])
    guard, length = rng.choice(
        [
            (f"{n} <= 640 <= {m} and min({n}, {m}) % {c} == 0", 1000),
            (f"{m} % {2 * c} == 0 and {m} == 2 * {n}", 12 * c),
            (f"{n} < {m} and {m} < {n} + 2 and {m} % {c} == 1", 6 * c + 1),
            (f"max(0, {n} - {m}) == {n} - {m}", 6 * c - 1),
            (f"4 * math.ceil({m} / 4) >= {m}", 1000),
        ]
    )
    choice = f"x = x * (2 if {guard} else {3 if 'ceil' in guard or 'max' in guard else 2})"
    use = f"x = x + torch.arange({n}, device=x.device) * ({n} % {c})"
    inputs = [((6 * c,), length), ((6 * c + 1,), length), ((6 * c - 2,), length), ((6 * c,), 2**53 + 1)]
    return replace(program, steps=(choice, use), inputs=tuple(inputs))


def draw_checks(rng):
    """The checks before an edit, and after it."""
    signs = ("u >= 0", "v >= 0")
    extra = ["u % v < v", "u <= v + 9", "u // v <= u", "u + v < 99", "v != 7", "u - u % v <= u"]
    more = tuple(rng.sample(extra, rng.randint(0, 2)))
    return (*signs, "u <= x.shape[0] - 1", *more), (*signs, "u <= x.shape[0] + 3", *more)


def draw_shapes(rng, mode):
    is_large = mode in ("static", "dynamic", "backward") and rng.random() < 0.3
    shape = [rng.choice([2, 3, 4, 5, 6, 8, 12]) for _ in range(rng.randint(1, 3))]
    goal = 10 ** rng.uniform(5, 7.4) if is_large else 10 ** rng.uniform(0, 3)
    while math.prod(shape) * 2 < goal:
        shape[rng.randrange(len(shape))] *= rng.choice(
            [2, 2, 2, 3, 4, 5, 7] if math.prod(shape) * 7 < goal else [2]
        )
    if mode == "static":
        return [(1,) if rng.random() < 0.02 else tuple(shape)]
    shapes = [tuple(shape)]
    for _ in range(1 if is_large else 2 if mode in ("dynamic", "backward", "cache", "pruned") else 5):
        d = rng.choice([0, rng.randrange(len(shape))])
        size = rng.choice([0, 1, 1, 2, 3, shape[d] + 1, shape[d] + 12, shape[d] * 2, shape[d] * 3 // 2])
        shapes.append((*shape[:d], size, *shape[d + 1 :]))
    if mode in ("aoti", "unguarded"):  # each program gets the size that it is likeliest to fail at
        shapes.insert(1, (1, *shape[1:]))
    return shapes[::-1] if is_large and 0 not in shapes[1] and rng.random() < 0.5 else shapes


def draw_dims(rng, shape):
    dims = [d for d in range(len(shape)) if d == 0 or rng.random() < 0.3]
    return tuple((d, min(rng.choice([0, 0, 1, 4, 16]), shape[d]), rng.choice([None, 4096])) for d in dims)


def draw(seed, modes=MODES):
    rng = random.Random(seed)
    mode = rng.choices(list(modes), [MODES[mode] for mode in modes])[0]
    shapes = draw_shapes(rng, mode)
    has_data = mode == "cache" or (math.prod(shapes[0]) < 10**4 and rng.random() < 0.2)
    earlier_checks, checks = draw_checks(rng) if has_data else ((), ())
    values = [(rng.randint(0, shape[0] + 3), rng.choice([0, 1, 2, 4])) for shape in shapes]
    values[0] = (shapes[0][0] + 2, 2)
    dims = draw_dims(rng, shapes[0]) if mode in ("export", "auto", "aoti") else ()
    inputs = zip(shapes, values, strict=True)
    program = Program(
        mode,
        "triton" if mode != "subprocess" and rng.random() < 0.6 else "cpp",
        tuple(one for one in inputs if mode == "auto" or all(one[0][d] >= lo for d, lo, _ in dims)),
        checks=checks,
        earlier_checks=earlier_checks if mode == "cache" else (),
        dims=dims,
    )
    is_placed = mode not in ("cache", "pruned") and math.prod(shapes[0]) < 10**4 and rng.random() < 0.2
    if is_placed or mode == "pruned":
        program = (with_placed_checks if is_placed else with_another_size)(program, rng)
        has_data = False
    kinds = [view_step] * 6 + [moving_step] * 4 + [resizing_step, *[arithmetic_step] * 2, condition_step]
    for position in range(rng.randint(0, 2) if program.steps else rng.randint(1, 6)):
        kind = data_step if has_data and position == 0 else rng.choice(kinds)
        program = extended(program, kind, rng)
    recomputes = mode == "cache" or (mode == "backward" and not is_placed and rng.random() < 0.3)
    return replace(program, recomputes=recomputes)


def extended(program, kind, rng):
    """With one more step that eager PyTorch takes on the first input, if a few tries find one."""
    shape = program.shapes_of_results()[0]
    for _ in range(5 if shape else 0):
        longer = replace(program, steps=(*program.steps, kind(rng, shape)))
        shapes = longer.shapes_of_results()
        if shapes[0] and len(shapes[0]) <= 5 and all(math.prod(s or ()) <= MOST_ELEMENTS for s in shapes):
            return longer
    return program


def simpler(program):
    """Programs with one thing less."""
    for name in ("steps", "inputs", "checks", "dims"):
        items = getattr(program, name)
        for position in reversed(range(len(items) > 1 and len(items))):
            yield replace(program, **{name: items[:position] + items[position + 1 :]})
    for d in range(len(program.inputs[0][0])):
        if all(shape[d] % 2 == 0 and shape[d] > 4 for shape, _ in program.inputs):
            halved = [((*shape[:d], shape[d] // 2, *shape[d + 1 :]), k) for shape, k in program.inputs]
            yield replace(program, inputs=tuple(halved))
