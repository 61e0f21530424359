"""Makes an event of each launch of a path, with all the configurations that its autotuner may choose."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

import torch
import triton
from torch._subclasses.fake_tensor import FakeTensor
from torch.utils import _pytree as pytree
from triton.runtime.autotuner import Autotuner
from triton.runtime.interpreter import InterpretedFunction

from .._errors import Error, UnsupportedError
from ._frames import is_in_a_try, users_line
from ._launches import Launcher, RefusedError, distinct_configs, label_of
from ._model import Launch, Path, Table
from ._numbers import Numbers
from ._scopes import compilable


class LaunchEvents:
    def __init__(self, launcher: Launcher, numbers: Numbers, path: Path, tables: dict[int, Table]) -> None:
        """A table, which is known by its storage, ends with a write to that."""
        self._launcher, self._numbers, self._path, self._tables = launcher, numbers, path, tables
        self._choices: dict[Any, tuple[list[Any], list[Launch]]] = {}  # of each autotuner's last launch
        self._tuned: Sequence[str] | None = None

    def changes(self) -> list[tuple[Any, str, Any]]:
        return [
            (triton.JITFunction, "run", lambda *a, **k: self._launch(*a, **k)),
            (InterpretedFunction, "run", lambda kernel, *a, **k: self._launch(compilable(kernel), *a, **k)),
            (Autotuner, "run", lambda *a, **k: self._tune(*a, **k)),
            (Autotuner, "best_config", property(self._best_config)),
        ]

    def _launch(self, kernel: Any, *arguments: Any, warmup: bool = False, **keywords: Any) -> None:
        if warmup:
            raise UnsupportedError("a kernel is compiled apart from its launch")
        try:
            launch = self._launcher.read(kernel, arguments, keywords, self._tuned or ())
        except Error as error:
            launch = Launch(kernel.__name__, unmodelled=[(users_line(), str(error))])
        self._refuse_unless_launched(launch)
        self._path.events.append([launch])
        if self._tuned is None:
            self._forget_tables([launch])

    def _refuse_unless_launched(self, launch: Launch) -> None:
        """A fact that holds here is no guard, as its other side is a refusal and needs no trace.

        Where the wrapper may catch a refusal, any launch may fail.
        """
        if is_in_a_try() and self._numbers.guard(self._numbers.unknown("whether a launch fails", 0, 1) == 0):
            raise RefusedError(f"the launch of `{launch.kernel}` fails")
        for fact in launch.facts:
            if not self._numbers.value_of(fact) and not self._numbers.guard(fact):
                raise RefusedError(f"`{launch.kernel}` cannot be launched unless {fact}")

    def _forget_tables(self, launches: Sequence[Launch]) -> None:
        if any(launch.unmodelled for launch in launches):
            self._tables.clear()
        for access in (access for launch in launches for access in launch.accesses if access.kind != "load"):
            self._tables.pop(access.pointer.storage, None)

    def _configs_of(self, tuner: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> list[Any]:
        """An earlier call with the same key may have pruned them, so sizes outside the key are unknown."""

        def other(size: Any) -> Any:
            what = f"a size that is not in the key of `{tuner.base_fn.__name__}`"
            return self._numbers.symbolic(self._numbers.unknown(what, 0, None, max(size.node.hint or 0, 0)))

        def earlier(name: str, value: Any) -> Any:
            if isinstance(value, FakeTensor):
                return value.new_zeros(pytree.tree_map_only(torch.SymInt, unless_in_key, list(value.shape)))
            return (
                unless_in_key(value) if isinstance(value, torch.SymInt) and name not in tuner.keys else value
            )

        def unless_in_key(size: Any) -> Any:
            return (
                size
                if any(
                    self._numbers.of(size).same_as(self._numbers.of(given[name]))
                    for name in tuner.keys
                    if isinstance(given.get(name), torch.SymInt)
                )
                else other(size)
            )

        given = dict(zip(tuner.arg_names, arguments, strict=False)) | keywords
        if tuner.early_config_prune:
            arguments = [earlier(*pair) for pair in zip(tuner.arg_names, arguments, strict=False)]
            keywords = {name: earlier(name, value) for name, value in keywords.items()}
        return distinct_configs(tuner, arguments, keywords)

    def _tune(self, tuner: Any, *arguments: Any, **keywords: Any) -> None:
        """Any configuration may win, unless it is refused."""
        configs, choices, events = self._configs_of(tuner, arguments, keywords), [], self._path.events
        accepted = list[Any]()
        refusal: Exception = RefusedError("the autotuner has no configuration")
        self._tuned = [name for config in configs for name in config.kwargs] if len(configs) > 1 else []
        for config in configs:
            start, given = len(events), {**keywords, **config.all_kwargs()}
            try:
                if config.pre_hook:
                    config.pre_hook({**dict(zip(tuner.arg_names, arguments, strict=False)), **given})
                tuner.fn.run(*arguments, **given)
            except (RefusedError, AssertionError) as error:
                refusal = error
            else:
                *hooks, launch = (event[0] for event in events[start:] if isinstance(event, list))
                zeroed = [access for hook in hooks for access in hook.accesses]
                accepted.append(config)
                choices.append(dataclasses.replace(launch, config=label_of(tuner, config), prepared=zeroed))
            del events[start:]
        self._tuned = None
        if not choices:
            raise refusal
        events.append(choices)
        self._forget_tables(choices)
        self._choices[tuner] = accepted, choices

    def _best_config(self, tuner: Any) -> Any:
        """Once the wrapper asks which has won, each is a path."""
        configs, launches = self._choices[tuner]
        if len(configs) > 1:
            best = self._numbers.pin(self._numbers.unknown("the best configuration", 0, len(configs) - 1))
            configs[:], launches[:] = [configs[best]], [launches[best]]
        return configs[0]
