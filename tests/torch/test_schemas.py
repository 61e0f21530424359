"""The out variants of random schemas, held against torchgen's."""

import json
import random
import subprocess

from prologues import COMMAND, MULTIPLIER
from torchgen import native_function_generation as generation
from torchgen.model import FunctionSchema, SchemaKind

DERIVATIONS = {
    SchemaKind.functional: generation.functional_to_out_signature,
    SchemaKind.inplace: generation.self_to_out_signature,
    SchemaKind.mutable: generation.mutable_to_out_signature,
}
OPTIONS = "ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None"
FIRST = ["Tensor self", "Tensor(a) self", "Tensor(a!) self", "Tensor(a!)[] self", "Tensor[] tensors"]
OTHERS = ["int k", "Tensor? bias", "Tensor(b!) state", "Tensor out", "int out0", "Tensor out1"]
RETURNS = ["Tensor"] * 5 + ["Tensor[]", "Tensor?", "Tensor(a)", "Tensor(a!)", "Tensor(a!)", "int", "SymInt[]"]


def random_schema(rng):
    name = rng.choice(["f", "f", "f_", "f.x", "f_.x", "f_functional", "f.functional", "__iand__"])
    arguments = [rng.choice(FIRST), *rng.sample(OTHERS, rng.randrange(3))]
    if "(a" not in arguments[0]:  # torchgen finds the free alias sets only if those in use start at `a`
        arguments = [argument.replace("(b!)", "(a!)") for argument in arguments]
    arguments += rng.choice([[], [], [], ["*", "bool flag=False"], ["*", OPTIONS]])
    returns = rng.choices(RETURNS, k=rng.choice([0, 1, 1, 1, 2, 3]))
    listed = ", ".join(returns)
    return f"{name}({', '.join(arguments)}) -> {listed if len(returns) == 1 else f'({listed})'}"


def parsed(text):
    try:
        return FunctionSchema.parse(text)
    except AssertionError:
        return None


def out_variant(schema):
    """torchgen does not notice a name that is taken, but the C++ that it writes then fails to compile."""
    try:
        variant = DERIVATIONS[schema.kind()](schema)
    except AssertionError:
        return None
    names = [argument.name for argument in variant.arguments.flat_all]
    return str(variant) if len(set(names)) == len(names) else None


def test_out_variants_are_those_of_torchgen():
    rng = random.Random(0)
    texts = [random_schema(rng) for _ in range(5000 * MULTIPLIER)]
    command = [COMMAND, "schema", "--json", "-"]
    output = subprocess.run(command, input="\n".join(texts), capture_output=True, text=True, check=False)
    variants = 0
    for text, line in zip(texts, output.stdout.splitlines(), strict=True):
        ours, schema = json.loads(line).get("out_variant"), parsed(text)
        assert schema is None or ours == out_variant(schema), text
        assert ours is None or parsed(ours), text
        variants += ours is not None
    assert variants > len(texts) // 20
