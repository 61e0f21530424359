"""Random problems with good and bad inputs, what their prologues must answer, and ways to run those.

SIZEVARS names the command. SIZEVARS_TEST_MULTIPLIER=N makes N times as many problems.
"""

from __future__ import annotations

import ast
import functools
import math
import os
import random
import shlex
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

COMMAND = os.environ.get("SIZEVARS", "build/sizevars")
MULTIPLIER = int(os.environ.get("SIZEVARS_TEST_MULTIPLIER", "1"))
FLAGS = ["-Wall", "-Wextra", "-Werror", "-fsanitize=undefined", "-fno-sanitize-recover=all"]
NAMES = ["n", "m", "k", "len", "new", "sv_overflow", "EOF", "a", "b"]
HUGE = [2**31, 2**32 + 1, 3037000500, 2**61, 2**62, 2**63 - 1]
REFUSED, UNDETERMINED = "refused", "undetermined"


def generate(text, language, *options):
    command = [COMMAND, "prologue", "--lang", language, *options, "-"]
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert result.returncode == 0, text + result.stderr
    return result.stdout


def load(code):
    module = {}
    exec(code, module)
    return module["prologue"]


@dataclass
class Layout:
    """All that a Python prologue may ask of a tensor."""

    sizes: list
    strides: list

    def size(self):
        return tuple(self.sizes)

    def stride(self):
        return tuple(self.strides)


def contiguous(*sizes):
    return Layout(
        list(sizes), [math.prod(max(size, 1) for size in sizes[k + 1 :]) for k in range(len(sizes))]
    )


# ---- The evaluator ----


class LazyWhere(ast.NodeTransformer):
    def visit_Call(self, call):
        self.generic_visit(call)
        return ast.IfExp(*call.args) if call.func.id == "Where" else call


@functools.cache
def compiled(text):
    return compile(ast.fix_missing_locations(LazyWhere().visit(ast.parse(text, mode="eval"))), text, "eval")


def value(text, point):
    """None on a division by zero."""
    try:
        return eval(compiled(text), {"Min": min, "Max": max, "Abs": abs}, point)
    except ZeroDivisionError:
        return None


@dataclass
class Problem:
    hints: dict
    ranges: dict = field(default_factory=dict)
    sources: dict = field(default_factory=dict)  # for each size, a dimension that it and earlier ones make up
    inputs: list = field(default_factory=list)  # pairs of sizes and strides, which may be None
    conditions: list = field(default_factory=list)  # pairs of a keyword and a condition
    outputs: list = field(default_factory=list)

    def text(self):
        lines = [
            f"size {name} = {self.hints[name]} in {lo}..{hi or ''}" for name, (lo, hi) in self.ranges.items()
        ]
        for k, (sizes, strides) in enumerate(self.inputs):
            lines.append(
                f"input x{k} [{', '.join(sizes)}]" + (f" strides [{', '.join(strides)}]" if strides else "")
            )
        lines += [f"{keyword} {condition}" for keyword, condition in self.conditions]
        lines += [f"output y{k} [{', '.join(sizes)}]" for k, sizes in enumerate(self.outputs)]
        return "\n".join(lines)

    def layouts_at(self, point):
        layouts = [contiguous(*(value(size, point) for size in sizes)) for sizes, _ in self.inputs]
        for layout, (_, strides) in zip(layouts, self.inputs, strict=True):
            layout.strides = [value(stride, point) for stride in strides] if strides else layout.strides
        return layouts

    def answer(self, layouts, guesses):
        """The shapes, REFUSED or UNDETERMINED. Each size is searched for among `guesses`."""
        if [len(layout.sizes) for layout in layouts] != [len(sizes) for sizes, _ in self.inputs]:
            return REFUSED
        point = {}
        for name, source in self.sources.items():
            actual = next(
                t.sizes[sizes.index(source)]
                for t, (sizes, _) in zip(layouts, self.inputs, strict=True)
                if source in sizes
            )
            found = [guess for guess in guesses if value(source, {**point, name: guess}) == actual]
            if len(found) != 1:
                return UNDETERMINED if found else REFUSED
            point[name] = found[0]
        shapes = tuple(tuple(value(size, point) for size in sizes) for sizes in self.outputs)
        holds = (
            all(lo <= point[name] <= (hi or math.inf) for name, (lo, hi) in self.ranges.items())
            and all(map(is_same_layout, layouts, self.layouts_at(point)))
            and all(value(condition, point) for _, condition in self.conditions)
            and all(size is not None and size >= 0 for shape in shapes for size in shape)
        )
        return shapes if holds else REFUSED


def is_same_layout(given, wanted):
    strides = zip(given.sizes, given.strides, wanted.strides, strict=True)
    return given.sizes == wanted.sizes and (0 in given.sizes or all(n == 1 or a == b for n, a, b in strides))


# ---- Random problems ----

TOTAL_FORMS = ["({} + {})", "({} - {})", "{}*{}", "Min({}, {})", "Max({}, {})", "Abs({})", "(-{})", "({})**3"]
TOTAL_FORMS += ["({} // 3)", "({} % 4)", "({} // -2)"]
DIVIDING_FORMS = ["({} // ({}))", "({} % ({}))"] * 2


def random_number(rng, names, depth, forms):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice([*names, *names, "1", "2", "7", "2000000000"])
    a, b = (random_number(rng, names, depth - 1, forms) for _ in range(2))
    if rng.random() < 0.15:
        return f"Where({random_condition(rng, names, depth - 1, forms)}, {a}, {b})"
    form = rng.choice(forms)
    return form.format(a, f"{rng.choice(names)} - {rng.randrange(3)}" if form in DIVIDING_FORMS else b)


def random_condition(rng, names, depth, forms):
    if depth > 0 and rng.random() < 0.4:
        a, b = (random_condition(rng, names, depth - 1, forms) for _ in range(2))
        return f"({a} {rng.choice(['and', 'or', 'or'])} {b})"
    a, b = (random_number(rng, names, depth, forms) for _ in range(2))
    return f"{a} {rng.choice(['<', '<=', '>', '>=', '!=', '!=', '=='])} {b}"


def add_inputs(rng, problem):
    names = list(problem.hints)
    for k, name in enumerate(names):
        forms = ["{0}", "{0}", "2*{0} + 1", "3*({0} + 1)", "40 - {0}"]
        forms += ["{0} + {1}", "{1}*{0}", "({1} + 1)*{0} + {1} // 2"] * (k > 0)
        problem.sources[name] = rng.choice(forms).format(name, rng.choice(names[:k] or names))
    spare = ["1", "3", *names, f"{names[0]}*{names[-1]}", f"{names[-1]} // 2"]
    dimensions = [*problem.sources.values(), *rng.choices(spare, k=rng.randrange(3))]
    rng.shuffle(dimensions)
    cut = rng.randint(0, len(dimensions))
    for sizes in dimensions[:cut], dimensions[cut:]:
        problem.inputs.append(
            (sizes, rng.choices(["0", *spare], k=len(sizes)) if rng.random() < 0.3 else None)
        )


def random_problem(rng):
    problem = Problem({name: rng.randint(2, 6) for name in rng.sample(NAMES, rng.randint(1, 3))})
    names = list(problem.hints)
    problem.ranges = {name: (rng.choice([0, 0, 1, 2]), rng.choice([None, None, 6, 2**20])) for name in names}
    add_inputs(rng, problem)
    for keyword in rng.choices(["assume", "guard", "assert"], k=rng.randrange(3)):
        condition = random_condition(rng, names, 2, TOTAL_FORMS + DIVIDING_FORMS * (keyword == "assume"))
        if (truth := value(condition, problem.hints)) is not None:
            problem.conditions.append((keyword, condition if truth else f"(not ({condition}))"))
    for _ in range(rng.randint(1, 2)):
        sizes = [random_number(rng, names, 3, TOTAL_FORMS + DIVIDING_FORMS) for _ in range(rng.randrange(3))]
        at_hints = {size: value(size, problem.hints) for size in sizes}
        problem.outputs.append(
            [size if hint >= 0 else f"-({size})" for size, hint in at_hints.items() if hint is not None]
        )
    return problem


def spoil(rng, layout):
    numbers = rng.choice([layout.sizes, layout.strides, layout.strides, None])
    if numbers:
        k = rng.randrange(len(numbers))
        numbers[k] = abs(numbers[k] + rng.choice([-1, 1, 2]))
    else:
        layout.sizes.append(1)
        layout.strides.append(1)


def random_trials(rng, problem, sizes):
    """Pairs of inputs that a tensor can have, and the answer."""
    for _ in range(40):
        point = {
            name: rng.choice([hint, rng.randrange(8), rng.choice(sizes)])
            for name, hint in problem.hints.items()
        }
        layouts = problem.layouts_at(point)
        if max(point.values()) < 8 and rng.random() < 0.35:
            spoil(rng, rng.choice(layouts))
        if all(0 <= number < 2**63 for layout in layouts for number in layout.sizes + layout.strides):
            yield layouts, problem.answer(layouts, {*range(64), *point.values()})


def random_cases(count, sizes):
    """Triples of a problem, its text and its trials. Some of the sizes in those come from `sizes`."""
    cases = []
    for seed in range(count * MULTIPLIER):
        rng = random.Random(seed)
        problem = random_problem(rng)
        text = problem.text()
        if is_within_64_bits(text):
            cases.append((problem, text, list(random_trials(rng, problem, sizes))))
    assert len(cases) > 0.7 * count * MULTIPLIER
    return cases


def is_within_64_bits(text):
    result = subprocess.run(
        [COMMAND, "prologue", "--lang", "c", "-"], input=text, capture_output=True, text=True, check=False
    )
    return "does not fit in 64 bits" not in result.stderr


def check_python(cases, make_tensor):
    accepted = total = 0
    for _, text, trials in cases:
        prologue = load(generate(text, "python"))
        for layouts, expected in trials:
            try:
                actual = prologue(*map(make_tensor, layouts))
            except ValueError:
                actual = REFUSED
            assert expected in (actual, UNDETERMINED), (text, layouts, actual, expected)
            accepted += actual != REFUSED
            total += 1
    assert 0.2 * total < accepted < 0.8 * total


# ---- C and C++ ----

READ_NUMBER = """
#include <inttypes.h>
#include <stdio.h>
static int64_t next(void) { int64_t number = -1; return scanf("%" SCNd64, &number) == 1 ? number : -1; }
"""

C_READ = """
static sv_tensor_info read_tensor(int64_t *numbers) {
    int64_t rank = next();
    for (int64_t k = 0; k < 2*rank; k++) numbers[k] = next();
    return (sv_tensor_info){rank, numbers, numbers + rank, 0};
}
"""

CPP_READ = """
static at::Tensor read_tensor() {
    std::vector<int64_t> sizes(next()), strides(sizes.size());
    for (int64_t &size : sizes) size = next();
    for (int64_t &stride : strides) stride = next();
    return at::empty_strided(sizes, strides, at::kMeta);
}
"""


def c_driver(cases):
    calls = ""
    for number, (problem, _, _) in enumerate(cases):
        shapes = "".join(f"out[{k}], " for k in range(len(problem.outputs)))
        sizes = [f"out[{k}][{d}]" for k, shape in enumerate(problem.outputs) for d in range(len(shape))]
        prints = "".join(f'printf(" %" PRId64, {size});' for size in sizes)
        calls += f"case {number}: if (p{number}(x, y, {shapes}why, sizeof why))"
        calls += f' {{ printf("ok"); {prints} }} break;\n'
    return f"""{C_READ} int main(void) {{ for (int64_t number; (number = next()) >= 0;) {{
        int64_t numbers[2][16], out[2][4];
        char why[200] = "";
        sv_tensor_info x = read_tensor(numbers[0]), y = read_tensor(numbers[1]);
        switch (number) {{ {calls} }}
        puts(why); }} }}"""


def cpp_driver(cases):
    table = ", ".join(f"p{number}" for number in range(len(cases)))
    return f"""{CPP_READ} int main() {{ for (int64_t number; (number = next()) >= 0;) {{
        decltype(&p0) prologues[] = {{{table}}};
        at::Tensor x = read_tensor(), y = read_tensor();
        try {{
            auto shapes = prologues[number](x, y);
            printf("ok");
            for (auto &shape : shapes) for (int64_t size : shape) printf(" %" PRId64, size);
            puts("");
        }} catch (const std::invalid_argument &error) {{ puts(error.what()); }} }} }}"""


def compile_and_run(language, source, flags=(), stdin=""):
    variable, default, standard = (
        ("CC", "cc", "-std=c11") if language == "c" else ("CXX", "c++", "-std=c++17")
    )
    with tempfile.TemporaryDirectory() as folder:
        path, program = Path(folder, f"main.{language}"), Path(folder, "main")
        path.write_text(source, encoding="utf-8")
        compiler = shlex.split(os.environ.get(variable, default))
        subprocess.run([*compiler, standard, *FLAGS, path, *flags, "-o", program], check=True)
        return subprocess.run(
            [program], input=stdin, stdout=subprocess.PIPE, encoding="utf-8", check=True
        ).stdout


def compiled_program(cases, language):
    functions = [
        generate(text, language, "--name", f"p{number}") for number, (_, text, _) in enumerate(cases)
    ]
    return "".join(functions) + READ_NUMBER + (c_driver if language == "c" else cpp_driver)(cases)


def trial_lines(cases):
    return "".join(
        " ".join(map(str, [number, *(n for t in layouts for n in [len(t.sizes), *t.sizes, *t.strides])]))
        + "\n"
        for number, (_, _, trials) in enumerate(cases)
        for layouts, _ in trials
    )


def check_lines(cases, lines):
    """Returns how many trials overflowed. Small inputs do so only by large constants or powers."""
    trials = [(text, *trial) for _, text, trials in cases for trial in trials]
    assert len(lines) == len(trials)
    for (text, layouts, expected), line in zip(trials, lines, strict=True):
        if line.startswith("overflow"):
            is_large = any(size >= 2**31 for layout in layouts for size in layout.sizes)
            assert is_large or "2000000000" in text or text.count("**3") > 2, (text, layouts, line)
        elif expected == REFUSED:
            assert ": expected " in line, (text, layouts, line)
        elif expected != UNDETERMINED:
            assert line.split() == ["ok", *(str(size) for shape in expected for size in shape)], (
                text,
                layouts,
                line,
            )
    return sum(line.startswith("overflow") for line in lines)


# ---- Statements, with views ----

VIEWS = """
size n = 4 in 2..
size m = 6 in 2..
input x [n, m]
tensor t = transpose(x, 0, 1)
tensor rows = slice(t, 0, 1, m, 2)
tensor corner = select(rows, 1, -1)
tensor copied = reshape(t, [-1])
output corner
"""

# For `x` of size [5, 7] at offset 3 of its storage.
CORNER = "3 2 32"

CPP_HOST = """
static void host(const at::Tensor &x) {
%s
    printf("%%" PRId64 " %%" PRId64 " %%" PRId64 "\\n",
           corner.size(0), corner.stride(0), corner.storage_offset());
}
static void call_host() { host(at::empty_strided({99}, {1}, at::kMeta).as_strided({5, 7}, {7, 1}, 3)); }
"""


def check_cpp(cases, flags):
    """One translation unit, since ATen is slow to include."""
    host = CPP_HOST % generate(VIEWS, "cpp", "--statements", "--seed")
    program = compiled_program(cases, "cpp").replace("int main() {", host + "int main() { call_host();")
    corner, *lines = compile_and_run("cpp", program, flags, trial_lines(cases)).splitlines()
    assert corner == CORNER
    return check_lines(cases, lines)
