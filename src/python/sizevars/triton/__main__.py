"""Runs a script, and checks each wrapper of Triton kernels that it calls.

Exits with 0 if all is proved, 1 for a finding or a missing assert, 2 if the script fails or launches nothing,
and 3 if something is only left open.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import runpy
import sys
import traceback
from pathlib import Path

from .._errors import Error
from . import Report, name_of
from ._calls import Call, Calls, some_gpu


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m sizevars.triton", description=__doc__)
    parser.add_argument("--json", action="store_true", help="print one object for each wrapper")
    parser.add_argument("--most-elements", type=int, metavar="N", help="leave larger tensors out")
    parser.add_argument("--problems", type=Path, metavar="OUT", help="write the claims to a problem file")
    parser.add_argument("script", type=Path, metavar="FILE")
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="for the script")
    options = parser.parse_args()
    if not options.script.is_file():
        parser.error(f"there is no file {options.script}")
    if options.problems and options.problems.resolve() == options.script.resolve():
        parser.error(f"{options.problems} is the script, which is never changed")
    return options


def _calls_of(script: Path, arguments: list[str]) -> tuple[list[Call], bool]:
    """And whether it has run to its end."""
    calls, has_ended = Calls(), True
    sys.argv, sys.path[0] = [str(script), *arguments], str(script.resolve().parent)
    try:
        with some_gpu(), calls.watched(), contextlib.redirect_stdout(sys.stderr):
            runpy.run_path(str(script), run_name="__main__")
    except SystemExit as end:
        has_ended = not end.code
    except Exception:
        traceback.print_exc()
        has_ended = False
    return calls.take_new(), has_ended


def main() -> int:
    options, reports = _arguments(), list[Report]()
    calls, has_ended = _calls_of(options.script, options.arguments)
    try:
        for number, call in enumerate(calls, 1):
            print(f"[{number}/{len(calls)}] checking {name_of(call.function)}", file=sys.stderr, flush=True)
            reports.append(report := call.checked(options.most_elements))
            print(json.dumps(report.as_json()) if options.json else report, flush=True)
        if options.problems:
            options.problems.write_text("\n".join(report.problems for report in reports), encoding="utf-8")
    except (Error, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    if any(report.findings or report.missing_asserts for report in reports):
        return 1
    if not (calls and has_ended):
        print(f"{options.script} has {'launched no kernel' if has_ended else 'failed'}", file=sys.stderr)
        return 2
    return 0 if all(report.is_proved for report in reports) else 3


if __name__ == "__main__":
    sys.exit(main())
