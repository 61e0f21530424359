"""Takes each of the adapter's safeguards out of a copy of the package, and expects the fuzzer to notice."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import sizevars

PROGRAMS = 200

AXIOMS = (
    "_lifetimes.py",
    "    return facts\n",
    "    return [axiom for axiom, truth in env.axioms.items() if truth is sympy.true]\n",
)
ALL_BORN = ("_knowledge.py", "all(is_born(env, other) for other in group - found)", "True")
EXPORT_HAS_GUARDS = ("_lifetimes.py", "in (Checker.DYNAMO, Checker.OWNER)", "is not Checker.NOBODY")


def without(file, wrapper):
    """Leaves one function of PyTorch as it is."""
    return file, f", {wrapper})", ", lambda original: lambda *a, **k: original(*a, **k))"


# A name, the fuzzer's options, and edits: a file, a text in it, and what takes its place.
FAULTS = [
    (
        "an index overflows",
        ["--mode=static", "--having=.t()"],
        [
            ("_report.py", "else Context(width=32)", 'else Context(width="unbounded")'),
            ("_width.py", "max(-lo, hi) > self._largest", "False"),
        ],
    ),
    (
        "a cached graph outlives an assertion",
        ["--mode=cache"],
        [("_patches.py", "_lifetimes.facts_for_cache_key(env) if env else ()", "()")],
    ),
    (
        "an exported size is at least 2",
        ["--mode=aoti", "--having=.roll("],
        [("_lifetimes.py", "or not known.is_int:", "or True:")],
    ),
    (
        "a check that divides is dropped",
        ["--mode=export", "--having=u % v < v"],
        [
            ("_reader.py", "return self._is_defined or all(", "return True or all("),
            ("_patches.py", "if _mends.THIS_THREAD.leaves_all_to_pytorch:", "if False:"),
        ],
    ),
    (
        "a size from a float is left open",
        ["--mode=export", "--having=ceil("],
        [
            ("_reader.py", "name in ROUNDINGS and", "False and"),
            ("_conditions.py", "if verdict.value is None and (\n", "if False and (\n"),
        ],
    ),
    (
        "export's advice is lost",
        ["--mode=export"],
        [("_patches.py", "if names and shapes and error:", "if False:"), EXPORT_HAS_GUARDS],
    ),
    ("an automatic range is looser", ["--mode=auto"], [EXPORT_HAS_GUARDS]),
    (
        "the subprocess has no adapter",
        ["--mode=subprocess"],
        [("_patches.py", "_PoolWithAdapter(original())", "original()")],
    ),
    ("a guard is read as PyTorch simplified it", ["--mode=pruned", "--having=min("], [AXIOMS]),
    (
        "a check that truncates is read as one that rounds down",
        ["--mode=dynamic", "--having=int(u"],
        [AXIOMS],
    ),
    (
        "the cache drops a guard on a replaced size",
        ["--mode=pruned", "--having=== 2 * x"],
        [without("_lifetimes.py", "_keeping_guards_on_replaced_sizes")],
    ),
    (
        "a guard simplifies itself away",
        ["--mode=pruned", "--having=max(0"],
        [without("_lifetimes.py", "_issuing_guards_whole")],
    ),
    ("a check in a branch holds outside it", ["--mode=dynamic", "--having=cond(k"], [ALL_BORN]),
    ("a check in a branch holds outside it, in export", ["--mode=export", "--having=cond(k"], [ALL_BORN]),
    ("a check in a loop of no steps holds after it", ["--mode=dynamic", "--having=def body"], [ALL_BORN]),
    ("a check holds before it has run", ["--mode=dynamic", "--having=n = x.shape[0]; x = x[:u]"], [ALL_BORN]),
    (
        "a later pass knows more than tracing did",
        ["--mode=static", "--having=_check(v <= u)"],
        [("_replay.py", "return bool(_THIS_THREAD.stay_open)", "return False")],
    ),
    (
        "guards that are filtered out are trusted",
        ["--mode=unguarded"],
        [("_lifetimes.py", ' and not frame.f_locals["hooks"].guard_filter_fn', "")],
    ),
    (
        "a truncating remainder is rebuilt",
        ["--mode=static", "--having=clamp(max=9**9)"],
        [
            without("_folds.py", "_propagating_only_natural_remainders"),
            ("_indices.py", "(rebuilt.func, rebuilt.args) == (call.func, operands)", "True"),
        ],
    ),
    (
        "two open ranges are divided",
        ["--mode=dynamic", "--having=// 2, rounding_mode"],
        [without("_mends.py", "_dividing_open_ranges")],
    ),
    (
        "a dimension is at most 2**48",
        ["--mode=pruned", "--having=ceil(k"],
        [("_reader.py", "bounds(abs(expr))[1]", "bounds(abs(expr))[1] or 2**48")],
    ),
]


def first_finding(options, edits):
    with tempfile.TemporaryDirectory() as folder:
        package = shutil.copytree(Path(sizevars.__file__).parent, Path(folder, "sizevars"))
        for name, old, new in edits:
            path = package / "inductor" / name
            assert path.read_text().count(old) == 1, f"{name} no longer has `{old}` just once"
            path.write_text(path.read_text().replace(old, new))
        environment = {**os.environ, "PYTHONPATH": f"{folder}:{os.environ['PYTHONPATH']}"}
        command = [sys.executable, "-m", "differential", "--first", f"--count={PROGRAMS}", *options]
        output = subprocess.run(command, env=environment, capture_output=True, text=True, check=False).stdout
    return next((line for line in output.splitlines() if line.startswith("# seed")), None)


def main():
    """Arguments choose the faults that have one of them in their names."""
    missed = 0
    for name, *fault in (fault for fault in FAULTS if any(word in fault[0] for word in sys.argv[1:] or [""])):
        finding = first_finding(*fault)
        missed += not finding
        print(f"found: {name}: {finding}" if finding else f"missed: {name}", flush=True)
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
