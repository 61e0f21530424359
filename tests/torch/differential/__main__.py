"""Shrinks and shows each program on which the adapter does worse than plain PyTorch, and then exits 1."""

import argparse
import collections
import itertools
import sys

from . import trials
from .programs import MODES, draw, simpler
from .trials import FIRED, REFUSED, RIGHT, WRONG, outcome_of

RANK = {RIGHT: 0, REFUSED: 1, WRONG: 2, FIRED: 3}
BRIEF_SECONDS = 20 if trials.DEVICE == "cpu" else trials.SECONDS_TO_WAIT
# Each at its best.
COUNTS = {"graphs": 1, "wide kernels": 0, "failed exports": 0, "idle adapter": 0, "faults at other sizes": 0}


def is_flawless(outcome):
    return all(value == COUNTS.get(key, RIGHT) for key, value in outcome.items() if key != "checked")


def is_looser(ours, theirs):
    return any(a and b and (a[0] < b[0] or a[1] > b[1]) for a, b in zip(ours, theirs, strict=False))


def is_other_advice(ours, theirs):
    """Each allows a size that the other does not, as `min=6` and `2*d` do, so neither is the better."""
    pairs = [(set(a), set(b)) for a, b in zip(ours, theirs, strict=False)]
    return any(a - b for a, b in pairs) and any(b - a for a, b in pairs)


def faults_of(program, ours, plain):
    has_no_graph = program.mode == "unguarded" and plain[0] == REFUSED  # so each call was compiled anew
    inputs = range(1 if has_no_graph else len(program.inputs))
    faults = {ours[i] for i in inputs if RANK[ours[i]] > RANK[plain[i]]}
    if plain.get("failed exports") == 2:  # its refusals say nothing of the inputs
        faults = {WRONG} if ours[0] == WRONG and not program.checks else set()
    if is_other_advice(ours.get("advised", ()), plain.get("advised", ())):
        faults.discard(REFUSED)
    faults.update(ours[i] for i in inputs if ours[i] == FIRED)
    did_more = any(ours[i] != plain[i] for i in inputs) or plain.get("graphs") == 0 < ours.get("graphs", 0)
    if not did_more:  # which may take more
        faults.update(key for key in COUNTS if key in plain and ours.get(key, 0) > plain[key])
    if ours.get("graphs", 0) <= plain.get("compilations", 0):  # plain PyTorch tried to make them too
        faults.discard("graphs")
    if program.mode == "auto" and is_looser(ours.get("ranges", ()), plain.get("ranges", ())):
        faults.add("looser ranges")
    return faults


def examine(program, tally):
    ours = outcome_of(program, True)
    plain = (
        ours if is_flawless(ours) and program.mode != "export" else outcome_of(program, False, BRIEF_SECONDS)
    )
    if faults_of(program, ours, plain):  # given time, plain PyTorch may turn out to be as bad
        plain = outcome_of(program, False)
    if "checked" in ours:
        tally[f"graphs at all sizes, {ours['checked']}"] += 1
    for side, outcome in (("adapter", ours), ("plain", plain)):
        tally[f"inputs right, {side}"] += list(outcome.values()).count(RIGHT)
        if program.mode == "export":
            tally[f"exports at once, {side}"] += outcome.get("failed exports") == 0
            tally[f"exports with advice, {side}"] += outcome.get("failed exports") == 1
    return faults_of(program, ours, plain), ours, plain


def shrunk(program, faults):
    while True:
        kept = (one for one in simpler(program) if examine(one, collections.Counter())[0] & faults)
        if not (smaller := next(kept, None)):
            return program
        program = smaller


def main():
    parser = argparse.ArgumentParser(prog="python -m differential", description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first program")
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--mode", action="append", choices=MODES, help="draw only these")
    parser.add_argument(
        "--first", action="store_true", help="stop at the first finding, and do not shrink it"
    )
    parser.add_argument("--having", default="", help="run only the programs whose source has this text")
    options = parser.parse_args()
    trials.prepare()
    tally = collections.Counter(programs=0, findings=0)
    for seed in itertools.count(options.seed):
        program = draw(seed, options.mode or MODES)
        if options.having not in program.source():
            continue
        if tally["programs"] == options.count:
            break
        faults, *outcomes = examine(program, tally)
        tally.update(programs=1, findings=bool(faults))
        if faults and not options.first:
            program = shrunk(program, faults)
            outcomes = examine(program, collections.Counter())[1:]
        if faults:
            print(f"# seed {seed}: {', '.join(sorted(faults))}; {program.mode}, {program.backend}")
            print(f"# inputs {program.inputs}, dims {program.dims}, first checks {program.earlier_checks}")
            print(f"# adapter {outcomes[0]}\n# plain {outcomes[1]}\n{program.source()}\n", flush=True)
            if options.first:
                break
    print("#", "; ".join(f"{name}: {count}" for name, count in tally.items()))
    return int(tally["findings"] > 0 or not tally["inputs right, adapter"])


if __name__ == "__main__":
    sys.exit(main())
