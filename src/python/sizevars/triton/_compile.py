"""Has Triton's front end translate a kernel to IR, with no GPU.

A `tl.constexpr` that is a size would take a compilation for each value. So it is passed as a plain argument,
and a tile that it shapes gets a stand-in length, and a *marker* that carries the true one. Any other use
that needs its value makes the front end raise, and then it is compiled as the constant that it is.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Mapping
from typing import Any
from unittest import mock

import triton.language as tl
from triton._C.libtriton import ir, passes
from triton.backends.compiler import GPUTarget
from triton.compiler import code_generator
from triton.compiler.compiler import ASTSource, make_backend

from ._ir import Operation, parse

TARGET = GPUTarget("cuda", 90, 32)
STAND_IN = 256
# The markers. Each gives its first operand.
LANES = "sizevars_lanes"  # of a tile whose length is the second operand
NARROW = "sizevars_narrow"  # cast to 32 bits, even if an argument comes in 64
VARIABLE = "sizevars_variable"  # no longer one of Python's integers
REQUIRED = "sizevars_required"  # by a static assertion
LOADED = "sizevars_loaded"  # and so checked, even if nothing uses it
UNROLLED = "sizevars_unrolled"  # an end of a loop whose counter is one of Python's integers


class _Value(ast.expr):
    """Stands in a syntax tree for a value that is computed already."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _is_number(value: Any) -> bool:
    return isinstance(value, tl.tensor) and not value.type.is_block() and value.dtype.is_int()


class _Generator(code_generator.CodeGenerator):  # type: ignore[misc]
    has_stand_ins = False

    def _marked(self, marker: str, value: Any, *others: Any) -> Any:
        operands = [self.semantic.broadcast_impl_value(value, other)[1] for other in others]
        handles = [operand.handle for operand in (value, *operands)]
        kind = value.type.to_ir(self.builder)
        is_pure = marker not in (REQUIRED, LOADED)
        return tl.tensor(
            self.builder.create_extern_elementwise("", "", marker, handles, kind, is_pure), value.type
        )

    def _as_variable(self, value: Any) -> Any:
        return self._marked(VARIABLE, value) if _is_number(value) and value.dtype == tl.int32 else value

    def assignTarget(self, target: ast.expr, value: Any) -> None:
        super().assignTarget(target, self._as_variable(value))

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        result = super().visit_AnnAssign(node)
        if isinstance(result, tl.constexpr) and isinstance(result.value, tl.tensor):
            self.lscope[self.visit(node.target)] = result.value
        return result

    def visit__Value(self, node: _Value) -> Any:
        return node.value

    def visit_For(self, node: ast.For) -> Any:
        """A loop that is unrolled a size's number of times is read as a loop."""
        call = node.iter
        is_static = isinstance(call, ast.Call) and self.visit(call.func) is tl.static_range
        ends = list(map(self.visit, call.args)) if isinstance(call, ast.Call) and is_static else []
        if isinstance(call, ast.Call) and not call.keywords and any(map(_is_number, ends)):
            marked: list[ast.expr] = [_Value(self._marked(UNROLLED, n) if _is_number(n) else n) for n in ends]
            loop = ast.copy_location(ast.Call(ast.Name("range", ast.Load()), marked, []), call)
            node = ast.copy_location(ast.For(node.target, loop, node.body, node.orelse), node)
        return super().visit_For(node)

    def execute_static_assert(self, node: ast.Call) -> None:
        if _is_number(condition := self.visit(node.args[0])):
            self._marked(REQUIRED, condition)
        else:
            super().execute_static_assert(node)

    statically_implemented_functions = {  # noqa: RUF012
        **code_generator.CodeGenerator.statically_implemented_functions,
        tl.static_assert: execute_static_assert,
    }

    def get_Attribute(self, owner: Any, name: str) -> Any:
        result = super().get_Attribute(owner, name)
        is_own = self.jit_fn.fn.__module__.startswith("triton.")
        is_asked = isinstance(owner, (tl.tensor, tl.block_type)) and name in ("shape", "numel") and not is_own
        if is_asked and self.has_stand_ins and STAND_IN in owner.shape:
            raise NotImplementedError("the length of this tile may be a stand-in")
        return result

    def call_Function(self, node: ast.Call, function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        """All but Python's own `min` and `max` give a tensor for constants too."""
        shaped = tl.arange, tl.full, tl.zeros, tl.broadcast_to, tl.make_block_ptr, tl.make_tensor_descriptor
        if any(function is one for one in shaped):
            return self._as_variable(self._call_with_stand_ins(node, function, args, kwargs))
        result = super().call_Function(node, function, args, kwargs)
        name = getattr(function, "__name__", "")
        if name in ("load", "load_tensor_descriptor") and isinstance(result, tl.tensor):
            self._marked(LOADED, result)
        if name in ("to", "cast") and result.dtype == tl.int32:
            return self._marked(NARROW, result)
        is_pythons = any(function is one for one in self.builtin_namespace.values())
        return result if is_pythons else self._as_variable(result)

    def _call_with_stand_ins(self, node: ast.Call, function: Any, args: Any, kwargs: Any) -> Any:
        if function is tl.broadcast_to:
            lengths = args[1] if isinstance(args[1], tl.tuple) else args[1:]
            shape = [tl.constexpr(STAND_IN) if _is_number(length) else length for length in lengths]
            return super().call_Function(node, function, [args[0], *shape], kwargs)
        given = inspect.signature(getattr(function, "fn", function)).bind(*args, **kwargs).arguments
        if function is tl.arange and any(map(_is_number, given.values())):
            start, end = (self.semantic.to_tensor(given[name]) for name in ("start", "end"))
            lanes = self._marked(
                LANES, self.semantic.arange(0, STAND_IN), self.semantic.sub(end, start, False)
            )
            return self.semantic.add(lanes, start, False)
        key = "block_shape" if "block_shape" in given else "shape"
        lengths = list(given[key]) if isinstance(given.get(key), tl.tuple) else []
        if any(map(_is_number, lengths)):
            given[key] = tl.tuple([tl.constexpr(STAND_IN) if _is_number(n) else n for n in lengths])
            if key == "block_shape":
                sizes = map(self.semantic.to_tensor, given["shape"])
                pairs = zip(sizes, lengths, strict=True)
                given["shape"] = tl.tuple(
                    [self._marked(LANES, s, n) if _is_number(n) else s for s, n in pairs]
                )
        return super().call_Function(node, function, [], given)


def to_ir(
    kernel: Any, types: Mapping[str, Any], constants: Mapping[Any, Any], *, is_plain: bool = False
) -> list[Operation]:
    """With `is_plain` it is Triton's front end as it comes, with no markers."""
    backend = make_backend(TARGET)
    options = backend.parse_options({"sanitize_overflow": False})
    context = ir.context()
    ir.load_dialects(context)
    backend.load_dialects(context)
    has_sizes = any(one.is_constexpr and types[one.name] == "i32" for one in kernel.params)
    generator = type("Generator", (_Generator,), {"has_stand_ins": has_sizes})
    with mock.patch.object(
        code_generator, "CodeGenerator", code_generator.CodeGenerator if is_plain else generator
    ):
        module = ASTSource(kernel, types, constants).make_ir(
            TARGET, options, backend.get_codegen_implementation(options), backend.get_module_map(), context
        )
    manager = ir.pass_manager(context)
    passes.common.add_inliner(manager)
    passes.common.add_symbol_dce(manager)
    manager.run(module, "sizevars")
    return parse(module.str())
