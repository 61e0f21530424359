"""What `pytest --check-triton` does."""

from __future__ import annotations

import contextlib
from collections.abc import Generator
from typing import Any

import pytest

from . import _calls


class Checks:
    def __init__(self, config: Any) -> None:
        self._calls, self._most_elements = _calls.Calls(), config.getoption("most_elements")
        self._reports: list[Any] = []
        stack = contextlib.ExitStack()
        stack.enter_context(_calls.some_gpu())
        config.add_cleanup(stack.close)

    @pytest.hookimpl(wrapper=True)  # type: ignore[untyped-decorator]
    def pytest_runtest_setup(self) -> Generator[None, Any, Any]:
        with self._calls.watched():
            return (yield)

    @pytest.hookimpl(wrapper=True)  # type: ignore[untyped-decorator]
    def pytest_runtest_call(self) -> Generator[None, Any, Any]:
        """The first test that makes a call answers for it."""
        try:
            with self._calls.watched():
                result = yield
        finally:
            reports = [call.checked(self._most_elements) for call in self._calls.take_new()]
            self._reports += reports
        if faulty := [str(report) for report in reports if report.findings or report.missing_asserts]:
            pytest.fail("\n".join(faulty), pytrace=False)
        return result

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        proved = sum(report.is_proved for report in self._reports)
        terminalreporter.section(f"sizevars has proved {proved} of {len(self._reports)} wrappers")
        for report in (report for report in self._reports if not report.is_proved):
            terminalreporter.write_line(str(report))
