"""The pass `sizevars-simplify`, through mlir-opt."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from random_code import LOWER, PLUGIN, TOOLS, differing, module_of, optimised, run

PAGE = Path(__file__).resolve().parents[2] / "docs/mlir.md"


def simplified(arguments, body, after="cse"):
    constants = "".join(f"%c{k} = arith.constant {k} : index\n" for k in (0, 1, 4))
    text = f"func.func private @use(index)\nfunc.func @f({arguments}) {{\n{constants}{body}\nreturn\n}}"
    return optimised(text, f"func.func(sizevars-simplify,{after})")


def use(name):
    return f"func.call @use({name}) : (index) -> ()\n"


def printed(source, type, calls):
    """By `@f`, after the pass and all hoisting."""
    lines = []
    for call, numbers in enumerate(calls):
        names = [f"%a{call}_{place}" for place in range(len(numbers))]
        lines += [f"{name} = arith.constant {k} : {type}" for name, k in zip(names, numbers, strict=True)]
        lines.append(f"func.call @f({', '.join(names)}) : ({', '.join([type] * len(names))}) -> ()")
    main = "\n".join(["func.func @main() {", *lines, "return }"])
    hoisting = "func.func(sizevars-simplify,canonicalize,lower-affine,loop-invariant-code-motion)"
    lowered = optimised(source + main, f"{hoisting},convert-vector-to-llvm,{LOWER}")
    library = f"--shared-libs={TOOLS.parent}/lib/libmlir_c_runner_utils.so"
    return list(
        map(int, run(TOOLS / "mlir-runner", "--entry-point-result=void", library, text=lowered).split())
    )


class Pass(unittest.TestCase):
    def test_the_example_of_the_manual(self):
        source, script, expected = re.findall(r"```\w+\n([^`]*)```", PAGE.read_text(encoding="utf-8"))
        script = script.replace("/usr/lib/llvm-22/bin", str(TOOLS))
        script = script.replace("build/sizevars-mlir.so", str(Path(PLUGIN).resolve()))
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "flatten.mlir").write_text(source)
            self.assertEqual(subprocess.check_output(script, shell=True, cwd=folder, text=True), expected)

    def test_a_loop_gives_its_start_and_its_step(self):
        loop = "scf.for %i = {} to %n step %c4 {{ %r = arith.remsi %i, %c4 : index\n" + use("%r") + "}}"
        self.assertIn("@use(%c1", simplified("%n: index", loop.format("%c1")))
        self.assertRegex(simplified("%n: index, %from: index", loop.format("%from")), "arith.remsi")

    def test_only_a_sum_that_cannot_wrap_is_greater(self):
        body = '%y = arith.addi %x, %c1 {} : index\n%up = arith.cmpi sgt, %y, %x : index\ncf.assert %up, ""'
        self.assertIn("cf.assert", simplified("%x: index", body.format("")))
        self.assertNotIn("cf.assert", simplified("%x: index", body.format("overflow<nsw>")))

    def test_the_fact_of_a_branch_ends_with_it(self):
        body = """%small = arith.cmpi slt, %x, %c1 : index
            %fits = arith.cmpi slt, %x, %c4 : index
            scf.if %small { cf.assert %fits, "then" } else { cf.assert %fits, "else" }
            cf.assert %fits, "after"
            cf.assert %fits, "again" """
        self.assertEqual(re.findall(r'cf.assert.*"(\w+)"', simplified("%x: index", body)), ["else", "after"])

    def test_the_digits_of_a_flat_index_are_the_loop_variables(self):
        body = f"""affine.for %i = 0 to %m {{ affine.for %j = 0 to %n {{
            %flat = affine.apply affine_map<(i, j)[n] -> (i*n + j)>(%i, %j)[%n]
            %d:2 = affine.delinearize_index %flat into (%m, %n) : index, index
            {use("%d#0")}{use("%d#1")} }} }}"""
        uses = re.findall(r"call @use\((.*?)\)", simplified("%m: index, %n: index", body))
        self.assertEqual(uses, ["%arg2", "%arg3"])

    def test_no_division_is_hoisted_to_where_its_divisor_may_be_zero(self):
        body = f"""scf.for %i = %c0 to %n step %c1 {{
            %safe = arith.maxsi %n, %c1 : index
            %r = arith.remsi %x, %safe : index
            {use("%r")} }}"""
        hoisted = simplified("%n: index, %x: index", body, "loop-invariant-code-motion")
        self.assertNotIn("remsi %arg1, %arg0", hoisted)
        self.assertIn("arith.maxsi", hoisted)

    def test_a_division_that_is_set_free_of_its_loop_gets_a_divisor_that_is_not_zero(self):
        remainder = "%r = arith.remsi {}, %n : index\n" + use("%r")
        simpler_dividend = """%flat = affine.linearize_index [%x, %i] by (%n) : index
            %row = arith.floordivsi %flat, %n : index\n""" + remainder.format("%row")
        decided_branch = (
            f"%runs = arith.cmpi sgt, %n, %c0 : index\nscf.if %runs {{ {remainder.format('%x')} }}"
        )
        for body in simpler_dividend, decided_branch:
            loop = f"scf.for %i = %c0 to %n step %c1 {{ {body} }}"
            hoisted = simplified("%n: index, %x: index", loop, "canonicalize,loop-invariant-code-motion")
            self.assertRegex(hoisted, r"(%\d+) = arith.select %\d+, %c1, %arg0 .*\n.* arith.remsi %arg1, \1 ")

    def test_what_is_set_free_neither_traps_nor_changes(self):
        head = """affine.for %i = 0 to %n {
            %flat = affine.linearize_index [%x, %i] by (%n) : index
            %row = arith.floordivsi %flat, %n : index"""
        uses = {
            "%r = arith.remsi %row, %d : index": 3,
            "%r = arith.floordivsi %row, %d : index": 1,
            "%r = affine.apply affine_map<(x, i)[d, z] -> (x mod (d + z) + i)>(%row, %i)[%d, %z]": 1,
            """%runs = arith.cmpi sgt, %n, %z : index
            %r = scf.if %runs -> index {
                %item = affine.load %m[%x mod (symbol(%d) + symbol(%z))] : memref<8xindex>
                scf.yield %item : index
            } else { scf.yield %z : index }""": 11,
        }
        for body, expected in uses.items():
            calls = [(0, -(2**63), -1, 0), (0, 7, 0, 0), (0, 7, 1, -1), (1, 7, 4, -1)]
            source = f"""memref.global @m : memref<8xindex> = dense<[10, 11, 12, 13, 14, 15, 16, 17]>
                func.func @f(%n: index, %x: index, %d: index, %z: index) {{
                %m = memref.get_global @m : memref<8xindex>
                {head}\n{body}\nvector.print %r : index }}\nreturn }}"""
            self.assertEqual(printed(source, "index", calls), [expected])

    def test_the_increment_of_a_loop_may_wrap(self):
        source = """func.func @f(%n: i8) {
            %c0 = arith.constant 0 : i8
            %step = arith.constant 100 : i8
            scf.for %i = %c0 to %n step %step : i8 {
                %natural = arith.cmpi sge, %i, %c0 : i8
                vector.print %natural : i1
            }
            return }"""
        self.assertEqual(printed(source, "i8", [(120,)])[:4], [1, 1, 0, 1])

    def test_the_size_of_a_buffer_stays_a_symbol(self):
        body = f"""affine.for %i = 0 to %n {{
            %size = affine.apply affine_map<()[d, n] -> ((d*n + n - 1) floordiv n floordiv n)>()[%d, %n]
            %buffer = memref.alloc(%size) : memref<?xindex>
            %end = memref.dim %buffer, %c0 : memref<?xindex>
            affine.for %j = 0 to %end {{ {use("%j")} }} }}"""
        self.assertEqual(simplified("%n: index, %d: index", body).count("affine.for"), 2)

    def test_threads_change_nothing(self):
        module, passes = module_of(range(30)), "func.func(sizevars-simplify)"
        self.assertEqual(optimised(module, passes), optimised(module, passes, "--mlir-disable-threading"))

    def test_random_code_computes_the_same(self):
        self.assertEqual(differing(range(60)) + differing(range(100, 120)), [])


if __name__ == "__main__":
    unittest.main()
