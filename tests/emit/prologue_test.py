"""Runs generated prologues: `make test-prologues`. tests/torch/test_prologue.py does so on real tensors."""

import itertools
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

import prologues
from prologues import Layout, compile_and_run, contiguous, generate, load

MOCK = ["-I", Path(__file__).parents[1] / "support" / "mock"]


def python_prologue(statements, *options):
    return load(generate(statements.replace("; ", "\n"), "python", *options))


class LongChains(unittest.TestCase):
    """Each step uses the one before it twice, so only temporaries keep the code short."""

    STEPS = 40
    FLAGS = ()
    STEP = "let p = Where(c > 0, 7*p % 1009, p + 1)\n"
    TEXT = "size a\nsize c\ninput x [a, c]\nlet p = a\n" + STEP * STEPS

    def expected(self, a, c):
        for _ in range(self.STEPS):
            a = 7 * a % 1009 if c > 0 else a + 1
        return a

    def test_a_prologue(self):
        code = generate(self.TEXT + "output y [p]", "python")
        self.assertLess(len(code), 40_000)
        for sizes in [(5, 0), (5, 93), (1000, 77)]:
            self.assertIn(str(self.expected(*sizes)), re.findall(r"\d+", str(load(code)(contiguous(*sizes)))))

    def test_one_expression(self):
        for language in ("python", "c", "cpp"):
            command = [os.environ["SIZEVARS"], "simplify", "--lang", language, "-"]
            code = subprocess.check_output(command, input=self.TEXT + "p", text=True).splitlines()[-1]
            self.assertLess(len(code), 20_000)
            if language == "python":
                value = eval(code, {"a": 1000, "c": 77})
            else:
                body = f'int64_t a = 1000, c = 77; printf("%lld", (long long)({code}));'
                program = f"#include <stdint.h>\n#include <stdio.h>\nint main(void) {{ {body} }}\n"
                value = int(compile_and_run(language, program, self.FLAGS))
            self.assertEqual(value, self.expected(1000, 77))


class LongChainsInOneArm(LongChains):
    """The chain divides by `c`, which is 0 where it is skipped."""

    STEP = "let p = Where(p % 2 == 0, (7*p + 1009 // c) % 1009, p + 1)\n"
    TEXT = (
        "size a\nsize c\ninput x [a, c]\nlet p = a\n"
        + STEP * LongChains.STEPS
        + "let p = Where(c > 0, p, 77777)\n"
    )

    def expected(self, a, c):
        for _ in range(self.STEPS if c else 0):
            a = (7 * a + 1009 // c) % 1009 if a % 2 == 0 else a + 1
        return a if c else 77777


class LongChainsInNestedArms(LongChains):
    FLAGS = ("-fno-sanitize=all",)  # with the sanitizer, GCC takes exponential time on nested divisions
    TEXT = "size a\nsize c\ninput x [a, c]\nlet p = a\n" + "".join(
        map("let p = Where(c > {}, (p*p + p // c) % 1009, 3)\n".format, range(LongChains.STEPS, 0, -1))
    )

    def expected(self, a, c):
        for k in range(self.STEPS, 0, -1):
            a = (a * a + a // c) % 1009 if c > k else 3
        return a


class RandomProblems(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.cases = prologues.random_cases(100, prologues.HUGE)

    def test_python(self):
        prologues.check_python(self.cases, lambda layout: layout)

    def test_c(self):
        program = prologues.compiled_program(self.cases, "c")
        lines = compile_and_run("c", program, stdin=prologues.trial_lines(self.cases)).splitlines()
        self.assertGreater(prologues.check_lines(self.cases, lines), 0)

    def test_cpp(self):
        self.assertGreater(prologues.check_cpp(self.cases[: len(self.cases) // 3], MOCK), 0)


class Binding(unittest.TestCase):
    def refuses(self, prologue, message, *inputs):
        with self.assertRaises(ValueError) as caught:
            prologue(*inputs)
        self.assertIn(message, str(caught.exception))

    def test_sizes_are_solved_together(self):
        prologue = python_prologue(
            "size n; size m; size k; input x [n + m, n - m, 2*k + n]; output y [n, m, k]"
        )
        self.assertEqual(prologue(contiguous(7, 3, 11)), ((5, 2, 3),))
        self.refuses(prologue, "wrong size", contiguous(7, 4, 11))
        self.refuses(prologue, "out of range", contiguous(3, 7, 11))

    def test_a_product_needs_a_factor_that_is_not_zero(self):
        prologue = python_prologue("size a; size b; size c; input x [a*b, a]; input y [c*b, c]; output z [b]")
        self.assertEqual(prologue(contiguous(6, 2), contiguous(0, 0)), ((3,),))
        self.assertEqual(prologue(contiguous(0, 0), contiguous(8, 2)), ((4,),))
        self.refuses(prologue, "cannot determine b", contiguous(0, 0), contiguous(0, 0))
        self.refuses(
            prologue, "x.size(0) == a*b, but x.size(0) = 7, a = 2, b = 3", contiguous(7, 2), contiguous(3, 1)
        )

    def test_facts_and_ranges_of_one_value_bind(self):
        prologue = python_prologue(
            "size n; size h; size k in 4..4; input x [n]; assume n == k*h; output y [h]"
        )
        self.assertEqual(prologue(contiguous(12)), ((3,),))
        self.refuses(prologue, "broken fact: expected n == k*h", contiguous(13))

    def test_the_stride_of_an_empty_tensor_makes_up_no_size(self):
        for shape in "[a, a*b]", "[a, 2, a*b]", "[a, a*b, 2]":
            for use in "output z [b]", "":
                prologue = python_prologue(f"size a; size b; input x {shape}; {use}")
                self.assertEqual(prologue(contiguous(*eval(shape, {"a": 2, "b": 3}))), ((3,),) * bool(use))
                self.refuses(prologue, "cannot determine b", contiguous(*eval(shape, {"a": 0, "b": 3})))

    def test_a_stride_that_matters_comes_before_one_that_does_not(self):
        prologue = python_prologue(
            "size n; size k; size m; size s; input x [n, m] strides [s, 1]; input y [k, m] strides [s, 1]; "
            "assume s >= m; output z [s]"
        )
        self.assertEqual(prologue(Layout([1, 4], [1, 1]), Layout([3, 4], [9, 1])), ((9,),))
        self.assertEqual(prologue(Layout([1, 4], [6, 1]), Layout([1, 4], [6, 1])), ((6,),))
        self.refuses(prologue, "cannot determine s", Layout([1, 4], [6, 1]), Layout([1, 4], [7, 1]))
        self.refuses(prologue, "y.stride(0) == s", Layout([2, 4], [8, 1]), Layout([3, 4], [9, 1]))
        self.refuses(prologue, "s >= m", Layout([2, 4], [3, 1]), Layout([3, 4], [3, 1]))

    def test_an_idle_stride_is_moved_only_if_nothing_depends_on_it(self):
        rows = "size n; size m; size s = 8; input x [n, m] strides [s, 1]; assume s >= m"
        row = Layout([1, 4], [1, 1])
        self.assertEqual(python_prologue(f"{rows}; output z [m]")(row), ((4,),))
        for use in (
            "output z [s]",
            "guard s % 4 == 0",
            "assert s != 5",
            "var i < s",
            "var i < 9; assume i < s",
            "var i < 9; kernel i // (s + 1)",
            "size t; assume t == 2*s; output z [t]",
        ):
            self.refuses(python_prologue(f"{rows}; {use}"), "cannot determine s", row)
        self.refuses(python_prologue(rows, "--seed"), "cannot determine s", row)
        with self.assertRaisesRegex(ValueError, "cannot determine s"):
            exec(generate(rows.replace("; ", "\n"), "python", "--statements"), {"x": row})

    def test_an_idle_stride_with_a_factor_binds_only_if_that_divides_it(self):
        prologue = python_prologue("size n; size m; size k; input x [n, m] strides [k*m, 1]; output z [k]")
        self.assertEqual(prologue(Layout([1, 4], [12, 1])), ((3,),))
        self.refuses(prologue, "cannot determine k", Layout([1, 4], [13, 1]))
        self.refuses(prologue, "cannot determine k", Layout([3, 0], [1, 1]))

    def test_the_stride_of_a_single_row_binds(self):
        prologue = python_prologue("size s; input x [1, 4] strides [s, 1]; output y [s]")
        self.assertEqual(prologue(Layout([1, 4], [9, 1])), ((9,),))

    def test_a_divisor_is_checked_only_where_it_is_reached(self):
        exits = " or ".join(f"n == {k}" for k in range(12))
        prologue = python_prologue(f"size n; size m; input x [n, m]; assume {exits} or n // m > 0")
        self.assertEqual(prologue(contiguous(11, 0)), ())
        self.refuses(prologue, "division by zero: expected m != 0", contiguous(12, 0))

    def test_the_parts_of_a_fact_that_use_sizes_alone_are_checked(self):
        prologue = python_prologue("size n; input x [n]; int t; assume t < n and n > 2; var i < n - 4")
        self.refuses(prologue, "broken fact: expected n > 2", contiguous(2))
        self.refuses(prologue, "negative extent", contiguous(3))

    def test_precomputed_sizes_and_the_seed_are_passed_on_request(self):
        prologue = python_prologue(
            "size n; size m; input x [n, m]; var i < 9; kernel i // (n*m + 1)", "--seed"
        )
        first, second = {}, {}
        prologue(contiguous(2, 3), sv_values=first)
        self.assertEqual(first["ps0"], 7)
        seeds = set()
        for _ in range(8):
            prologue(contiguous(2, 3), sv_values=second)
            seeds.add(second["seed"])
        self.assertGreater(len(seeds), 1)


class Bits(unittest.TestCase):
    """Each formula is an output over the sizes of x: a, which is then made signed, and the count k."""

    FORMULAS = (
        "a & k", "a | k", "a ^ k", "~a", "a & -8", "a << k", "a >> k", "2**k", "a << k - 1", "a >> k - 1",
        "a << 0", "a << 31", "a << 32", "a << 63", "a << 64", "a >> 31", "a >> 32", "a >> 63", "a >> 200",
        "Reciprocal(a, 31)", "Reciprocal(a, 62)", "Log2(a)", "NextPow2(a)",
        "Where(k > 0, a >> k - 1, 1)", "Where(a > 0, Log2(a), k)",
    )  # fmt: skip
    OFFSET = 2**32
    VALUES = (0, 1, -1, 2, 5, -20, 2**31 - 1, 2**31, -(2**31), 2**62, 2**62 + 1)
    COUNTS = (0, 1, 31, 32, 62, 63, 64, 200)
    POINTS = tuple(itertools.product(VALUES, COUNTS))

    @staticmethod
    def value_of(formula, a, k):
        """None where it is undefined."""
        names = {"a": a, "k": k, "NextPow2": lambda x: next(2**e for e in range(99) if 2**e >= x)}
        names["Reciprocal"] = lambda d, n: -(-(2**n) * names["NextPow2"](d) // max(d, 1)) - 2**n
        names["Log2"] = lambda x: max(e for e in range(99) if 2**e <= x)
        try:
            return eval(re.sub(r"Where\((.*), (.*), (.*)\)", r"\2 if \1 else \3", formula), names)
        except ValueError:
            return None

    def problem(self, formula):
        """An output is not negative, so the value comes as its two parts."""
        return (
            f"size n\nsize k\ninput x [n, k] strides [0, 0]\nlet a = n - {self.OFFSET}\n"
            f"output y [Max({formula}, 0), -Min({formula}, 0)]"
        )

    def test_python(self):
        for formula in self.FORMULAS:
            prologue = load(generate(self.problem(formula), "python"))
            for a, k in self.POINTS:
                with self.subTest(formula=formula, a=a, k=k):
                    x, value = Layout([a + self.OFFSET, k], [0, 0]), self.value_of(formula, a, k)
                    if value is None:
                        self.assertRaisesRegex(ValueError, "undefined operation", prologue, x)
                    else:
                        self.assertEqual(prologue(x), ((max(value, 0), -min(value, 0)),))

    def test_c(self):
        """A value that 64 bits do not hold is refused."""
        points = ", ".join(f"{{{a + self.OFFSET}, {k}}}" for a, k in self.POINTS)
        main = f"""int main(void) {{
            int64_t points[][2] = {{{points}}}, strides[] = {{0, 0}}, y[2];
            for (int i = 0; i < {len(self.POINTS)}; i++)
                if (prologue((sv_tensor_info){{2, points[i], strides, 0}}, y, NULL, 0))
                    printf("%" PRId64 "\\n", y[0] - y[1]);
                else
                    puts("refused"); }}"""
        for formula in self.FORMULAS:
            lines = compile_and_run("c", generate(self.problem(formula), "c") + main).splitlines()
            for (a, k), line in zip(self.POINTS, lines, strict=True):
                value = self.value_of(formula, a, k)
                fits = value is not None and abs(value) < 2**63
                self.assertEqual(line, str(value) if fits else "refused", f"{formula} at a = {a}, k = {k}")


class Code(unittest.TestCase):
    def test_statements_in_c(self):
        top, body = generate(prologues.VIEWS, "c", "--statements", "--seed").split(
            "/* Inside the function: */"
        )
        program = f"""{top} static bool host(sv_tensor_info x, char *sv_message, size_t sv_capacity) {{ {body}
            return printf("%" PRId64 " %" PRId64 " %" PRId64,
                          corner.sizes[0], corner.strides[0], corner.offset); }}
            int main(void) {{
            int64_t sizes[] = {{5, 7}}, strides[] = {{7, 1}};
            return !host((sv_tensor_info){{2, sizes, strides, 3}}, NULL, 0); }}"""
        self.assertEqual(compile_and_run("c", program), prologues.CORNER)

    def test_an_empty_problem_compiles(self):
        self.assertEqual(python_prologue("")(), ())
        program = generate("", "c") + 'int main(void) { printf("%d", prologue(NULL, 0)); }'
        self.assertEqual(compile_and_run("c", program), "1")

    def test_a_file_name_stays_text(self):
        name = 'é "{n}" %s %n \\ ??- " + .szv'
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, name).write_bytes(b"\xef\xbb\xbfsize n\r\ninput x [n]")
            python, c, cpp = (
                subprocess.check_output(
                    [prologues.COMMAND, "prologue", "--lang", language, name], cwd=folder, text=True
                )
                for language in ("python", "c", "cpp")
            )
        expected = f"wrong rank: expected x.dim() == 1, but x.dim() = 0 ({name}:2)"
        with self.assertRaises(ValueError) as caught:
            load(python)(contiguous())
        self.assertEqual(str(caught.exception), expected)
        c += 'int main(void) { char why[200]; prologue((sv_tensor_info){0}, why, 200); printf("%s", why); }'
        self.assertEqual(compile_and_run("c", c), expected)
        cpp += "int main() { try { prologue({}); }"
        cpp += ' catch (std::exception &error) { printf("%s", error.what()); } }'
        self.assertEqual(compile_and_run("cpp", cpp, MOCK), expected)


class Command(unittest.TestCase):
    def fails(self, statements, options, status, message):
        command = [prologues.COMMAND, "prologue", *options.split(), "-"]
        result = subprocess.run(
            command, input=statements.replace("; ", "\n"), capture_output=True, text=True, check=False
        )
        self.assertEqual((result.returncode, result.stdout), (status, ""))
        self.assertIn(message, result.stderr)

    def test_a_size_that_cannot_be_bound_is_named(self):
        for use in "output y [k]", "input y [k*k]", "var i < k", "guard k == n", "assume k < n":
            self.fails(
                f"size n = 2; size k = 2; input x [n]; {use}", "--lang c", 1, "cannot bind the size `k`"
            )

    def test_an_error_leaves_no_code(self):
        self.fails("size n; input x [n]; n + n; n // 0", "--lang python", 1, "zero")
        self.fails("size n; input x [n]; output y [n + 2**64]", "--lang c", 1, "64 bits")
        self.fails("", "--lang c --name int", 1, "`int` cannot be the name")
        self.fails("", "--lang triton", 2, "--lang python")
        self.fails("", "--lang c --statements --name f", 2, "no function")

    def test_one_case_is_picked(self):
        cases = "case one; input x [1]; case two # the last; input x [2]; output x"
        self.assertEqual(python_prologue(cases, "--case", "two")(contiguous(2)), ((2,),))
        self.fails(cases, "--lang c", 1, "pick one with --case")
        self.fails(cases, "--lang c --case three", 1, "no case `three`")


if __name__ == "__main__":
    unittest.main()
