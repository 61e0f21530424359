"""Takes each of the adapter's safeguards out of a copy of the package, and expects the fuzzer to notice."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import sizevars

PROGRAMS = 200

# A name, the fuzzer's mode, its first seed, and edits: a file, a text in it, and what takes its place.
FAULTS = [
    (
        "an index overflows",
        "static",
        170,
        [
            ("_report.py", "else Context(width=32)", 'else Context(width="unbounded")'),
            ("_width.py", "max(-lo, hi) > self._largest", "False"),
        ],
    ),
    (
        "a cached graph outlives an assertion",
        "cache",
        0,
        [("_patches.py", "_lifetimes.facts_for_cache_key(env) if env else ()", "()")],
    ),
    (
        "an exported size is at least 2",
        "aoti",
        1231,
        [("_lifetimes.py", "or not is_exported(env):", "or True:")],
    ),
    (
        "a check that divides is dropped",
        "export",
        0,
        [
            ("_reader.py", "self._is_defined = False", "self._is_defined = True"),
            ("_patches.py", "if _THIS_THREAD.leaves_all_to_pytorch:", "if False:"),
        ],
    ),
    (
        "a size from a float is left open",
        "export",
        0,
        [
            ("_reader.py", "name in ROUNDINGS and", "False and"),
            ("_conditions.py", "may_know_more or not are_all_axioms_enforced(env) or", ""),
        ],
    ),
    (
        "export's advice is lost",
        "export",
        0,
        [
            ("_patches.py", "if names and shapes and error:", "if False:"),
            ("_lifetimes.py", "not is_exported(env) and not", "not"),
        ],
    ),
    (
        "an automatic range is looser",
        "auto",
        0,
        [("_lifetimes.py", "not is_exported(env) and not", "not")],
    ),
    (
        "the subprocess has no adapter",
        "subprocess",
        0,
        [("_patches.py", "_PoolWithAdapter(original())", "original()")],
    ),
]


def first_finding(mode, seed, edits):
    with tempfile.TemporaryDirectory() as folder:
        package = shutil.copytree(Path(sizevars.__file__).parent, Path(folder, "sizevars"))
        for name, old, new in edits:
            path = package / "inductor" / name
            assert path.read_text().count(old) == 1, f"{name} no longer has `{old}` just once"
            path.write_text(path.read_text().replace(old, new))
        options = ["--first", f"--mode={mode}", f"--seed={seed}", f"--count={PROGRAMS}"]
        environment = {**os.environ, "PYTHONPATH": f"{folder}:{os.environ['PYTHONPATH']}"}
        command = [sys.executable, "-m", "differential", *options]
        output = subprocess.run(command, env=environment, capture_output=True, text=True, check=False).stdout
    return next((line for line in output.splitlines() if line.startswith("# seed")), None)


def main():
    missed = 0
    for name, *fault in (fault for fault in FAULTS if not sys.argv[1:] or fault[1] in sys.argv):
        finding = first_finding(*fault)
        missed += not finding
        print(f"found: {name}: {finding}" if finding else f"missed: {name}", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
