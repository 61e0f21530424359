"""Gives the Triton kernels that Inductor generates to sizevars.triton, at all sizes that the guards allow."""

import contextlib
import math
from unittest import mock

import interpreted_triton
import sympy
import torch
import triton
from torch._inductor.codegen.wrapper import pexpr
from torch._inductor.graph import GraphLowering
from torch.fx.experimental.symbolic_shapes import SYMPY_INTERP

import sizevars.triton
from sizevars.triton._scopes import compilable

BLOCK = 8


@contextlib.contextmanager
def recorded_graphs():
    graphs, compile_to_module = [], GraphLowering.compile_to_module

    def recording(graph):
        graphs.append((graph, module := compile_to_module(graph)))
        return module

    with mock.patch.object(GraphLowering, "compile_to_module", recording):
        yield graphs


def launch(kernel, *arguments, stream):
    """With the types of Inductor's signature."""
    function, given = compilable(kernel.function), dict(zip(kernel.types, arguments, strict=False))
    for parameter in function.params:
        if kernel.types[parameter.name] in ("i32", "i64"):
            vars(parameter)["annotation_type"] = kernel.types[parameter.name]
    blocks = {name: BLOCK for name in kernel.types if name.endswith("BLOCK")}
    function[tuple(triton.cdiv(given[f"{p}numel"], BLOCK) for p in "xyz" if p in kernel.hints)](
        *arguments, **blocks
    )


def reinterpreted(tensor, sizes, strides, offset=0):
    return tensor.as_strided(sizes, strides, tensor.storage_offset() + offset)


def wrapper_of(graph, module, has_variants):
    """A function of the graph's symbols, and their values in the example."""
    symints = [one for one in graph.example_inputs if isinstance(one, torch.SymInt)]
    guards = graph.sizevars.shape_env.produce_guards_expression(symints)

    def input_for(node, symbols):
        def value(number):
            return eval(pexpr(sympy.sympify(number)), {"math": math, **symbols})

        if isinstance(node, sympy.Expr):
            return value(node)
        sizes, strides = (list(map(value, row)) for row in (node.get_size(), node.get_stride()))
        return torch.empty_strided(sizes, strides, dtype=node.get_dtype()).zero_()

    def wrapper(*sizes):
        assert eval(guards or "True", {**SYMPY_INTERP, "L": {f"t{k}": n for k, n in enumerate(sizes)}})
        symbols = {str(one.node.expr): size for one, size in zip(symints, sizes, strict=True)}
        for launcher in interpreted_triton.launchers():
            launcher.choose = launcher.choose_anew if has_variants else own_kernel_of(launcher)
        vars(module).update(
            dict.fromkeys(
                ("assert_size_stride", "assert_size_stride_grouped", "assert_alignment"), lambda *_: None
            ),
            empty_strided_cpu=lambda sizes, strides, dtype: torch.empty_strided(sizes, strides, dtype=dtype),
            reinterpret_tensor=reinterpreted,
        )
        with mock.patch.object(interpreted_triton.Kernel, "run", launch):
            return module.call(
                [
                    input_for(graph.graph_inputs_original.get(name, node), symbols)
                    for name, node in graph.graph_inputs.items()
                ]
            )

    return wrapper, *(int(one.node.hint) for one in symints)


def own_kernel_of(launcher):
    """Inductor's kernel, which is the last of the sources."""
    kernel = (
        launcher.compiler.triton(launcher.name, launcher.sources[-1])
        if launcher.sources[-1]
        else launcher.first()
    )
    return lambda _: (kernel, [])


def reports_on(graph, module):
    """On the kernels with the adapter's indices, and on the variants that its plans launch."""
    wrappers = (wrapper_of(graph, module, has_variants) for has_variants in (False, True))
    return [sizevars.triton.check(*wrapper, most_paths=8) for wrapper in wrappers]
