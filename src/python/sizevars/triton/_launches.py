"""Takes the place of Triton's launcher: it binds a kernel's arguments, and reads its accesses."""

from __future__ import annotations

import collections
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

import torch
import triton
from triton.runtime.jit import TensorWrapper, mangle_type
from triton.tools.tensor_descriptor import TensorDescriptor

from .._errors import Error, UnsupportedError
from .._expr import Expr
from ._compile import to_ir
from ._frames import users_line
from ._ir import Operation
from ._kernel import Argument, Descriptor, Number, read_launch
from ._model import Launch, Pointer, Symbols
from ._numbers import Numbers
from ._scopes import compilable
from ._values import NeedsConstantsError, TooLargeError


class RefusedError(triton.OutOfResources, RuntimeError):  # type: ignore[misc]
    """Triton or CUDA refuses a launch. A wrapper that would catch their errors catches this one."""

    __init__, __str__ = RuntimeError.__init__, RuntimeError.__str__


class _Bound(NamedTuple):
    """A kernel's arguments. Each of `sizes` is a `tl.constexpr` that may be passed as a plain argument."""

    types: dict[str, Any]
    constants: dict[tuple[int, ...], Any]
    passed: dict[str, list[Argument]]
    sizes: dict[str, Expr]

    def with_constants(self, kernel: Any, fixed: Mapping[str, int]) -> tuple[dict[str, Any], dict[Any, Any]]:
        types = {name: "constexpr" if name in fixed else kind for name, kind in self.types.items()}
        return types, self.constants | {(kernel.arg_names.index(name),): n for name, n in fixed.items()}


class Kernels:
    """What all paths of one check share: the IR of each kernel, and what was read from it."""

    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.fixed: dict[Any, set[str]] = collections.defaultdict(set)  # sizes that must be constants
        self._modules: dict[object, list[Operation] | Exception] = {}
        self._launches: dict[object, Launch] = {}
        self._too_large: dict[Any, Launch] = {}

    @property
    def compilations(self) -> int:
        return len(self._modules)

    def module(self, kernel: Any, types: Mapping[str, Any], constants: Mapping[Any, Any]) -> list[Operation]:
        key = kernel.fn, repr(types), repr(sorted(constants.items()))
        if key not in self._modules:
            try:
                self._modules[key] = to_ir(kernel, types, constants)
            except (triton.CompilationError, RuntimeError) as error:
                self._modules[key] = error
        if isinstance(module := self._modules[key], Exception):
            raise NeedsConstantsError(str(module)) from module
        return module

    def launch(self, kernel: Any, bound: _Bound, fixed: Mapping[str, int], grid: Sequence[Expr]) -> Launch:
        if kernel.fn in self._too_large:
            return self._too_large[kernel.fn]
        functions = self.module(kernel, *bound.with_constants(kernel, fixed))
        arguments = [one for name, some in bound.passed.items() if name not in fixed for one in some]
        key = id(functions), repr(arguments), repr(grid)
        if key not in self._launches:
            try:
                self._launches[key] = read_launch(
                    self.symbols, functions, kernel.__name__, arguments, grid, users_line()
                )
            except NeedsConstantsError:
                raise
            except Error as error:
                self._launches[key] = Launch(kernel.__name__, unmodelled=[(users_line(), str(error))])
                if isinstance(error, TooLargeError):
                    self._too_large[kernel.fn] = self._launches[key]
        return self._launches[key]


def distinct_configs(tuner: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any]:
    """Warps and stages change no access, unless the kernel takes them as arguments."""
    configs = tuner.configs
    if tuner.early_config_prune and len(configs) > 1:
        configs = tuner.early_config_prune(
            configs, dict(zip(tuner.arg_names, arguments, strict=False)), **keywords
        )
    return list({(label_of(tuner, config), config.pre_hook): config for config in configs}.values())


def label_of(tuner: Any, config: Any) -> str:
    given = config.all_kwargs().items()
    return ", ".join(f"{name}={value}" for name, value in given if name in tuner.arg_names)


class Launcher:
    def __init__(self, kernels: Kernels, numbers: Numbers, pointer_to: Callable[[str, Any], Pointer]) -> None:
        self._kernels, self._numbers, self._pointer_to = kernels, numbers, pointer_to

    def read(
        self, kernel: Any, arguments: Sequence[Any], keywords: Mapping[str, Any], tuned: Collection[str]
    ) -> Launch:
        """The constants that are `tuned` count as sizes, so that all configurations share one compilation."""
        given = kernel.signature.bind(
            *arguments, **{k: v for k, v in keywords.items() if k in kernel.arg_names}
        )
        given.apply_defaults()
        extents = keywords["grid"](dict(given.arguments)) if callable(keywords["grid"]) else keywords["grid"]
        grid = [self._numbers.of(extent) for extent in (*extents, 1, 1)[:3]]
        bound = self._bind(kernel, given.arguments, tuned)
        try:
            return self._with_fixed(kernel, bound, self._kernels.fixed[kernel.fn], grid, is_final=True)
        except NeedsConstantsError:
            fixed = self._fewest_fixed(kernel, bound, grid)
        self._kernels.fixed[kernel.fn] |= fixed
        return self._with_fixed(kernel, bound, fixed, grid, is_final=True)

    def _with_fixed(
        self, kernel: Any, bound: _Bound, names: Collection[str], grid: Sequence[Expr], is_final: bool = False
    ) -> Launch:
        fixed = {name: size for name, size in bound.sizes.items() if name in names}
        values = {name: self._numbers.value_of(size) for name, size in fixed.items()}
        launch = self._kernels.launch(kernel, bound, values, grid)
        for size in fixed.values() if is_final else ():
            self._numbers.pin(size)
        return launch

    def _fewest_fixed(self, kernel: Any, bound: _Bound, grid: Sequence[Expr]) -> set[str]:
        fixed = set(bound.sizes)
        try:
            self._with_fixed(kernel, bound, fixed, grid)
        except NeedsConstantsError as error:
            values = {name: self._numbers.pin(size) for name, size in bound.sizes.items()}
            try:
                to_ir(kernel, *bound.with_constants(kernel, values), is_plain=True)
            except (triton.CompilationError, RuntimeError):
                raise RefusedError(f"Triton cannot compile `{kernel.__name__}`: {_root_of(error)}") from None
            raise UnsupportedError(f"`{kernel.__name__}`: {_root_of(error)}") from None
        for name in (name for name, size in bound.sizes.items() if size.symbols):
            try:
                self._with_fixed(kernel, bound, fixed - {name}, grid)
                fixed.remove(name)
            except NeedsConstantsError:
                pass
        return fixed

    def _bind(self, kernel: Any, given: Mapping[str, Any], tuned: Collection[str]) -> _Bound:
        bound = _Bound({}, {}, {}, {})
        for place, parameter in enumerate(kernel.params):
            name, value = parameter.name, _settled(given[parameter.name])
            passed = bound.passed[name] = list[Argument]()
            is_size = isinstance(value, torch.SymInt) or (type(value) is int and name in tuned)
            if parameter.is_constexpr and is_size:
                bound.types[name], bound.sizes[name] = "i32", self._numbers.of(value)
                passed.append(Number(bound.sizes[name], "constant"))
            elif parameter.is_constexpr and not isinstance(value, torch.SymFloat):
                bound.types[name], bound.constants[place,] = "constexpr", _concrete(value)
            else:
                bound.types[name] = self._type_of(
                    name, value, parameter.annotation_type, (place,), bound, passed
                )
        return bound

    def _type_of(
        self,
        name: str,
        value: Any,
        annotation: str,
        path: tuple[int, ...],
        bound: _Bound,
        passed: list[Argument],
    ) -> Any:
        """Adds what the kernel's function gets for `value`."""
        of = self._numbers.of
        if isinstance(value, tuple):
            types = (
                self._type_of(f"{name}[{k}]", _settled(one), "", (*path, k), bound, passed)
                for k, one in enumerate(value)
            )
            return type(value)(*types) if hasattr(value, "_fields") else tuple(types)
        if isinstance(value, (torch.Tensor, TensorWrapper)):
            passed.append(self._pointer_to(name, value))
            return mangle_type(triton.MockTensor(value.dtype))
        if isinstance(value, TensorDescriptor):
            sizes, strides = (tuple(map(of, row)) for row in (value.shape, value.strides))
            lengths = [int(length) for length in value.block_shape]
            passed.append(Descriptor(self._pointer_to(name, value.base), sizes, strides, tuple(lengths)))
            passed += [Number(number, "annotated") for number in (*sizes, *strides)]
            return f"tensordesc<{mangle_type(triton.MockTensor(value.base.dtype))[1:]}{lengths}>"
        if isinstance(value, (float, torch.SymFloat)) or annotation.startswith(("fp", "bf")):
            passed.append(None)
            return annotation or "fp32"
        if isinstance(value, bool) and annotation in ("", "u1", "i1"):
            passed.append(Number(self._numbers.context.expr(value), "annotated"))
            return "u1"
        if isinstance(value, (int, torch.SymInt)):
            if annotation[1:] not in ("", "64") and not self._numbers.guard(
                _is_of_type(of(value), annotation)
            ):
                raise RefusedError(f"`{name}` does not fit its annotation")
            passed.append(Number(of(value), "annotated" if annotation else "needed"))
            return annotation or "i32"
        bound.constants[path] = (
            getattr(value, "value", value) if isinstance(value, triton.language.constexpr) else value
        )
        return "constexpr"


def _is_of_type(value: Expr, annotation: str) -> Expr:
    half = 1 << (int(annotation[1:]) - 1)
    return (value >= (-half if annotation[0] == "i" else 0)) & (value < half)


def _settled(value: Any) -> Any:
    """A flag is a path of its own, and a SymInt may be a plain number."""
    if isinstance(value, torch.SymBool):
        return bool(value)
    return int(value) if isinstance(value, torch.SymInt) and value.node.expr.is_number else value


def _concrete(value: Any) -> Any:
    if type(value) in (tuple, list, torch.Size):
        return tuple(map(_concrete, value))
    return int(value) if isinstance(value, torch.SymInt) else compilable(value)


def _root_of(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return str(error).strip().splitlines()[-1] if str(error).strip() else type(error).__name__
