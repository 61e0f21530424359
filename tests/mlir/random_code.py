"""Runs random index code with and without the pass `sizevars-simplify`, and compares all that it computes."""

import argparse
import contextlib
import os
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

TOOLS = Path(os.environ.get("LLVM_PREFIX", "/usr/lib/llvm-22"), "bin")
PLUGIN = os.environ.get("SIZEVARS_MLIR", "build/sizevars-mlir.so")
LOWER = (
    "lower-affine,expand-strided-metadata,lower-affine,arith-expand,"
    "convert-scf-to-cf,convert-to-llvm,reconcile-unrealized-casts"
)
BITS = {"index": 64, "i64": 64, "i32": 32, "i8": 8}
WRAPPING, EXACT = ["addi", "subi", "muli"], ["minsi", "maxsi", "minui", "maxui", "andi", "ori", "xori"]
DIVIDING = ["divsi", "remsi", "divui", "remui", "floordivsi", "ceildivsi"]
PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
SMALL, FUNCTIONS = 12, 100  # the largest small argument, and the functions of one module

# Each function gets two small numbers, two of any size, and a tensor. A failed check ends the call.
DRIVER = """
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
static uint64_t hash; static sigjmp_buf end;
void note(int64_t x) { hash = (hash ^ x ^ hash >> 29) * 0x9E3779B97F4A7C15u + 1; }
void check(char holds) { if (!(holds & 1)) siglongjmp(end, 1); }
static void trap(int number) { note(number); check(0); }
static int64_t any(void) {
    uint64_t near = rand() % 3 ? (uint64_t)1 << (int[]){7, 8, 31, 32, 62, 63}[rand() % 6] : 0;
    return (rand() % 2 ? near : -near) + rand() % 9 - 4;
}
typedef void Function(int64_t, int64_t, int64_t, int32_t, void *, void *,
    int64_t, int64_t, int64_t, int64_t, int64_t);
Function NAMES;
int main(void) {
    static Function *all[] = {NAMES}; static int64_t cells[SMALL * SMALL];
    signal(SIGFPE, trap);
    for (unsigned f = 0; f < sizeof all / sizeof *all; f++, printf("%lx\\n", hash), hash = 0)
        for (volatile int run = 0; run < 80; run++) {
            int64_t m = rand() % 5, n = rand() % (SMALL + 1);
            int64_t a = rand() % 17 - 4, b = rand() % 17 - 4, x = any();
            for (int k = 0; k < SMALL * SMALL; k++) cells[k] = k;
            if (!sigsetjmp(end, 1)) all[f](a, b, x, any(), cells, cells, 0, m, n, n, 1);
        }
}
"""


class Value(NamedTuple):
    name: str
    type: str
    most: float
    """Its magnitude, by which the code keeps clear of overflows that are undefined."""
    is_positive: bool = False


class Function:
    def __init__(self, seed):
        self.draw, self.lines, self.count, self.depth = random.Random(seed), [], 0, 0
        self.values = [Value("%a", "index", SMALL), Value("%b", "index", SMALL)]
        self.values += [Value("%x", "i64", 2**63), Value("%y", "i32", 2**31)]
        self.dims = [
            self.add(f"memref.dim %t, {self.constant(k).name} : memref<?x?xi64>", most=SMALL) for k in (0, 1)
        ]
        self.block(self.draw.randint(8, 30))
        head = f"func.func @f{seed}(%a: index, %b: index, %x: i64, %y: i32, %t: memref<?x?xi64>) {{"
        self.text = "\n".join([head, *self.lines, "return", "}"])

    def name(self):
        self.count += 1
        return f"%v{self.count}"

    def add(self, text, type="index", most=None, is_positive=False):
        limit = 2 ** (BITS.get(type, 1) - 1)
        value = Value(self.name(), type, limit if most is None else min(most, limit), is_positive)
        self.lines.append(f"{value.name} = {text}")
        self.values.append(value)
        return value

    def constant(self, number, type="index"):
        value = self.add(f"arith.constant {number} : {type}", type, abs(number), number > 0)
        self.values.pop()
        return value

    def pick(self, type=None, most=2**64):
        """Mostly a recent one, so that the chains grow long."""
        choices = [v for v in self.values if v.type == (type or v.type) and v.type != "i1" and v.most <= most]
        if not choices or (type and self.draw.random() < 0.25):
            return self.constant(self.draw.choice([0, 1, 1, 2, 3, 4, 6, 8, -1, -3]), type or "index")
        return self.draw.choice(choices[-self.draw.choice([2, 5, 50]) :])

    def positive(self, type="index", most=2**64):
        known = [v for v in self.values if v.is_positive and v.type == type and v.most <= most]
        if known and self.draw.random() < 0.5:
            return self.draw.choice(known)
        if self.draw.random() < 0.5:
            return self.constant(self.draw.choice([1, 2, 3, 4, 6, 8]), type)
        a = self.pick(type, most)
        return self.add(
            f"arith.maxsi {a.name}, {self.constant(1, type).name} : {type}", type, max(a.most, 1), True
        )

    def condition(self):
        known = [v for v in self.values if v.type == "i1"]
        if len(known) > 1 and self.draw.random() < 0.3:
            a, b = self.draw.sample(known, 2)
            return self.add(
                f"arith.{self.draw.choice(['andi', 'ori', 'xori'])} {a.name}, {b.name} : i1", "i1"
            )
        a = self.pick()
        return self.add(
            f"arith.cmpi {self.draw.choice(PREDICATES)}, {a.name}, {self.pick(a.type).name} : {a.type}", "i1"
        )

    # ---- Statements ----

    def arithmetic(self):
        a, op = (
            self.pick(),
            self.draw.choice(3 * WRAPPING + EXACT + 2 * DIVIDING + ["shli", "shrsi", "shrui"]),
        )
        is_shift = op.startswith("sh")
        if is_shift:
            b = self.constant(self.draw.randrange(7), a.type)
        else:
            b = self.positive(a.type) if op in DIVIDING else self.pick(a.type)
        most = {"addi": a.most + b.most, "subi": a.most + b.most, "muli": a.most * b.most}.get(op)
        flag = " overflow<nsw>" * (
            most is not None and most < 2 ** (BITS[a.type] - 1) and self.draw.random() < 0.6
        )
        most = max(a.most, b.most) if op.endswith("si") else most
        self.add(f"arith.{op} {a.name}, {b.name}{flag} : {a.type}", a.type, most)

    def cast(self):
        a = self.draw.choice(self.values[-6:])
        type, is_signed = self.draw.choice([t for t in BITS if t != a.type]), self.draw.random() < 0.6
        if "index" in (a.type, type):
            op = "index_cast" if is_signed else "index_castui"
        else:
            op = "trunci" if BITS[type] < BITS.get(a.type, 1) else "extsi" if is_signed else "extui"
        self.add(f"arith.{op} {a.name} : {a.type} to {type}", type, a.most if is_signed else None)

    def choice(self):
        test, a = self.condition(), self.pick()
        b = self.pick(a.type)
        self.add(f"arith.select {test.name}, {a.name}, {b.name} : {a.type}", a.type, max(a.most, b.most))

    def affine(self):
        operands = [self.pick("index", 2**16), self.pick("index", 2**16), self.positive(most=2**8)]

        def term():
            factor = self.draw.choice(["s2", "s2", "2", "3", "4", "8"])
            inner = self.draw.choice(["s0", "s1", "(s0 + s1)", "(s0 * s2 + s1)", "(s0 - s1 * 4)", "(s0 + 3)"])
            return f"({inner} {self.draw.choice(['*', 'mod', 'floordiv', 'ceildiv', '+'])} {factor})"

        op = self.draw.choice(["apply", "apply", "min", "max"])
        results = f" {self.draw.choice('+-')} " if op == "apply" else ", "
        results = results.join(term() for _ in range(self.draw.randint(1, 2)))
        most = (
            2
            * max(operands[2].most, 8)
            * (max(operands[2].most, 4) + 1)
            * (operands[0].most + operands[1].most + 3)
        )
        names = ", ".join(v.name for v in operands)
        self.add(f"affine.{op} affine_map<()[s0, s1, s2] -> ({results})>()[{names}]", most=most)

    def digits(self):
        """They are often put together again, at times in another order."""
        a, basis, name = self.pick("index", 2**20), [self.positive(most=2**8) for _ in range(2)], self.name()
        bases = ", ".join(v.name for v in basis)
        self.lines.append(
            f"{name}:3 = affine.delinearize_index {a.name} into ({bases}) : index, index, index"
        )
        digits = [
            Value(f"{name}#{k}", "index", most) for k, most in enumerate([a.most, *(v.most for v in basis)])
        ]
        self.values += digits
        names = ", ".join(v.name for v in self.draw.choice([digits, digits, digits[::-1]]))
        most = 3 * max(v.most for v in digits) * basis[0].most * basis[1].most
        self.add(f"affine.linearize_index [{names}] by ({bases}) : index", most=most)

    def note(self):
        a = self.draw.choice(self.values[-4:])
        if a.type != "i64":
            a = self.add(
                f"arith.{'index_cast' if a.type == 'index' else 'extsi'} {a.name} : {a.type} to i64", "i64"
            )
            self.values.pop()
        self.lines.append(f"func.call @note({a.name}) : (i64) -> ()")

    def check(self):
        self.lines.append(f'cf.assert {self.condition().name}, ""')

    @contextlib.contextmanager
    def inside(self, head, *values):
        outer = self.values
        self.lines.append(f"{head} {{")
        self.values, self.depth = [*outer, *values], self.depth + 1
        yield
        self.block(self.draw.randint(2, 9))
        self.values, self.depth = outer, self.depth - 1
        self.lines.append("}")

    def branch(self):
        for head in (f"scf.if {self.condition().name}", "else"):
            with self.inside(head):
                pass

    def loop(self):
        type = self.draw.choice(["index", "index", "i32", "i8"])
        start = self.constant(0, type) if self.draw.random() < 0.6 else self.pick(type, 20)
        end, step, var = self.pick(type, 30), self.positive(type, 30), Value(self.name(), type, 30)
        with self.inside(f"scf.for {var.name} = {start.name} to {end.name} step {step.name} : {type}", var):
            pass

    def affine_loop(self):
        """Only the values of the function's own block are symbols."""
        m, n = (v.name for v in self.dims)
        var, ends = (
            Value(self.name(), "index", SMALL**2),
            self.draw.choice(["s0 * s1", "s0 * s1, s0 * s1 + 1", "s0 * s1, 7"]),
        )
        head = f"affine.for {var.name} = 0 to min affine_map<()[s0, s1] -> ({ends})>()[{m}, {n}]"
        with self.inside(f"{head} step {self.draw.choice([1, 1, 2, 4])}"):
            row = self.add(
                f"affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>({var.name})[{n}]", most=SMALL
            )
            self.values.pop()  # a dimension may be no symbol of an `affine.apply`
            self.add(f"arith.maxsi {var.name}, {row.name} : index", most=var.most)
            place = f"%t[{row.name}, {var.name} mod symbol({n})] : memref<?x?xi64>"
            self.lines.append(f"affine.store {self.pick('i64').name}, {place}" * self.draw.randrange(2))
            self.add(f"affine.load {place}", "i64")
            tests = self.draw.sample(
                ["d0 >= 0", "s0 - d0 - 1 >= 0", "d0 mod 2 == 0", "d0 - 3 >= 0", "-d0 - 1 >= 0"], 2
            )
            with self.inside(f"affine.if affine_set<(d0)[s0] : ({', '.join(tests)})>({var.name})[{n}]"):
                pass

    def block(self, length):
        weights = {
            self.arithmetic: 12,
            self.cast: 3,
            self.choice: 2,
            self.affine: 5,
            self.digits: 2,
            self.note: 9,
        }
        weights |= (
            {self.check: 0.5} | {self.branch: 2, self.loop: 3, self.affine_loop: 1} if self.depth < 3 else {}
        )
        for statement in self.draw.choices(list(weights), list(weights.values()), k=length):
            statement()
        self.note()


def run(*command, text=""):
    return subprocess.run(
        command, input=text, text=True, stdout=subprocess.PIPE, check=True, timeout=120
    ).stdout


def optimised(text, passes, *options):
    pipeline = f"--pass-pipeline=builtin.module({passes})"
    return run(TOOLS / "mlir-opt", f"--load-pass-plugin={PLUGIN}", pipeline, *options, text=text)


def module_of(seeds):
    declarations = "func.func private @note(i64)\nfunc.func private @check(i1)\n"
    return declarations + "\n".join(Function(seed).text for seed in seeds)


def hashes_of(module, seeds):
    checked = re.sub(r'cf.assert (\S+), ""', r"func.call @check(\1) : (i1) -> ()", module)
    code = run(TOOLS / "mlir-translate", "--mlir-to-llvmir", text=optimised(checked, LOWER))
    driver = DRIVER.replace("NAMES", ", ".join(f"f{seed}" for seed in seeds)).replace("SMALL", str(SMALL))
    with tempfile.TemporaryDirectory() as folder:
        run(
            TOOLS / "llc",
            "-O0",
            "-relocation-model=pic",
            "-filetype=obj",
            "-o",
            f"{folder}/code.o",
            text=code,
        )
        run("cc", "-o", f"{folder}/code", f"{folder}/code.o", "-xc", "-", text=driver)
        return run(f"{folder}/code").split()


def differing(seeds):
    """Every other module is first lowered to branches, which gives the pass functions of many blocks.

    Hoisting then takes what is pure out of the places whose facts the pass has used.
    """
    module = module_of(seeds)
    before = "lower-affine,convert-scf-to-cf," * (seeds[0] // FUNCTIONS % 2)
    simplified = optimised(module, f"func.func({before}sizevars-simplify,loop-invariant-code-motion)")
    hashes = zip(seeds, hashes_of(module, seeds), hashes_of(simplified, seeds), strict=True)
    return [seed for seed, old, new in hashes if old != new]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first function")
    parser.add_argument("--count", type=int, default=10000)
    options = parser.parse_args()
    end, findings = options.seed + options.count, 0
    for first in range(options.seed, end, FUNCTIONS):
        for seed in differing(range(first, min(first + FUNCTIONS, end))):
            findings += 1
            print(f"// seed {seed} differs\n{optimised(module_of([seed]), '')}", flush=True)
    print(f"// functions: {options.count}; findings: {findings}")
    sys.exit(findings > 0)
