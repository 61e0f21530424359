"""The option `--check-triton`. Every run of pytest loads this file, so it imports nothing unless asked."""

from __future__ import annotations

from typing import Any


def pytest_addoption(parser: Any) -> None:
    group = parser.getgroup("sizevars")
    group.addoption("--check-triton", action="store_true", help="check each Triton launch at all sizes")
    group.addoption("--most-elements", type=int, metavar="N", help="leave larger tensors out of that check")


def pytest_configure(config: Any) -> None:
    if config.getoption("check_triton"):
        from sizevars.triton._suite import Checks

        config.pluginmanager.register(Checks(config))
