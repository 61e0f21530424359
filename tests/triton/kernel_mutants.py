"""Mutates right kernels and their wrappers, and holds each verdict against Triton's interpreter."""

import argparse
import ast
import collections
import importlib.util
import random
import sys
import tempfile
from pathlib import Path

import right_kernels
import torch

import sizevars
import sizevars.triton
from sizevars.triton._backward import ones_in
from sizevars.triton._monitor import faults_in
from sizevars.triton._places import all_places
from sizevars.triton._process import in_a_fork

SOURCE = Path(right_kernels.__file__).read_text()
SIZES = 0, 1, 1, 2, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 33
RUNS = 14
OTHER = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add],
    ast.FloorDiv: [ast.Mod, ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.BitAnd: [ast.BitOr],
    ast.Lt: [ast.LtE, ast.Gt, ast.NotEq],
    ast.LtE: [ast.Lt],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.LtE, ast.GtE],
}
CALLS = {"atomic_add": "store", "minimum": "maximum", "maximum": "minimum", "zeros": "empty", "min": "max"}


def changes_of(node, names, draw):
    """Each is a function that changes the node in place."""

    def becomes(other):
        node.__class__ = type(other)
        vars(node).update(vars(other))

    if isinstance(node, (ast.BinOp, ast.AugAssign)) and type(node.op) in OTHER:
        yield lambda: setattr(node, "op", draw.choice(OTHER[type(node.op)])())
    if isinstance(node, ast.BinOp):
        yield lambda: becomes(draw.choice([node.left, node.right]))
    if isinstance(node, ast.Compare) and type(node.ops[0]) in OTHER:
        yield lambda: node.ops.__setitem__(0, draw.choice(OTHER[type(node.ops[0])])())
    if isinstance(node, ast.Constant) and type(node.value) is int:
        yield lambda: setattr(node, "value", draw.choice([node.value + 1, node.value - 1, 2 * node.value]))
    if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id in names:
        yield lambda: setattr(node, "id", draw.choice(names))
        yield lambda: becomes(ast.parse(f"{node.id} {draw.choice('+-')} 1", mode="eval").body)
    if isinstance(node, ast.Attribute) and node.attr in CALLS:
        yield lambda: setattr(node, "attr", CALLS[node.attr])
    if isinstance(node, ast.Call) and any(k.arg in ("mask", "boundary_check") for k in node.keywords):
        yield lambda: setattr(node, "keywords", [])
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "cdiv":
        yield lambda: becomes(ast.BinOp(node.args[0], ast.FloorDiv(), node.args[1]))
    if isinstance(node, (ast.Assert, ast.AugAssign, ast.Expr)):
        yield lambda: becomes(ast.Pass())


def mutant(name, draw):
    tree = ast.parse(SOURCE)
    own = [node for node in tree.body if getattr(node, "name", "").lstrip("_").startswith(name)]
    for _ in range(draw.choice([1, 1, 2])):
        changes = []
        for function in own:
            nodes = [node for statement in function.body for node in ast.walk(statement)]
            stored = [
                node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            ]
            names = [argument.arg for argument in function.args.args] + stored
            changes += [change for node in nodes for change in changes_of(node, names, draw)]
        draw.choice(changes)()
    imports = [node for node in tree.body if isinstance(node, ast.Import)]
    return ast.unparse(ast.Module([*imports, *own], []))


def loaded(source, path):
    path.write_text(source)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def drawn_arguments(spellings, draw):
    """Mostly with the sizes that the example ties, in any dense layout."""
    sizes, arguments = collections.defaultdict(lambda: draw.choice(SIZES)), []
    for spelling in spellings:
        shape = [
            sizes[letter] if draw.random() < 0.95 else draw.choice(SIZES) for letter in spelling.lstrip("#+=")
        ]
        order = draw.sample(range(len(shape)), len(shape))
        tensor = torch.empty_permuted(
            shape, order, dtype=torch.int32 if spelling[0] == "#" else torch.float32
        )
        values = [draw.randint(-2, 20) for _ in range(tensor.numel())]
        tensor.copy_(torch.tensor(values).view(shape)).requires_grad_("+" in spelling)
        arguments.append(shape[0] - draw.choice([0, 0, 0, 3]) if spelling[0] == "=" else tensor)
    return arguments


def seen_faults(function, spellings, seed):
    draw, seen = random.Random(seed), {}
    gradients = ones_in(lambda _, rank: draw.choice(all_places(rank, True)))
    for _ in range(RUNS):
        arguments = drawn_arguments(spellings, draw)
        try:
            faults = faults_in(function, arguments, seed=gradients)
        except Exception:
            continue
        seen.update({kind: [getattr(one, "shape", one) for one in arguments] for kind, _ in faults})
    return seen


def outcome(seed, folder):
    """None if the mutant does not run at its example."""
    draw = random.Random(seed)
    name, spellings = draw.choice(list(right_kernels.SPELLINGS.items()))
    source = mutant(name, draw)
    function = getattr(loaded(source, folder / f"mutant{seed}.py"), name)
    example = right_kernels.example(name)
    try:
        in_a_fork(lambda: faults_in(function, example), 2)
    except sizevars.Error:
        return None
    report = sizevars.triton.check(function, *example, most_paths=20)
    if report.findings or report.missing_asserts:
        is_sure = all(f.is_confirmed or f.kind == "overflow" or f.bytes > 2**24 for f in report.findings)
        return ("reported" if is_sure else "reported with no confirmation"), source, report
    if not report.is_proved:
        return "open", source, report
    seen = in_a_fork(lambda: seen_faults(function, spellings, seed), 60)
    return ("falsely proved" if seen else "proved"), source, seen


def fuzz(first, count, shown=("falsely proved",)):
    tally, seed = collections.Counter(), first
    with tempfile.TemporaryDirectory() as folder:
        while tally.total() < count:
            if found := outcome(seed, Path(folder)):
                tally[found[0]] += 1
                if found[0] in shown:
                    print(f"# seed {seed}: {found[0]}\n{found[1]}\n{found[2]}\n", flush=True)
            seed += 1
    return tally


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first mutant")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument(
        "--show", action="append", default=["falsely proved"], help="print these outcomes too"
    )
    options = parser.parse_args()
    counts = fuzz(options.seed, options.count, options.show)
    print("#", "; ".join(f"{name}: {count}" for name, count in sorted(counts.items())))
    sys.exit(bool(counts["falsely proved"]))
