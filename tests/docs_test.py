"""Runs the examples in the documentation. Usage: docs_test.py BUILD_FOLDER

In README.md and docs/*.md:
- A `console` block holds `$ ` commands, each followed by exactly what it prints on both streams.
- A `szv` block whose first line is `# NAME.szv` is saved under that name for the commands of its page.
- A `c` block whose first line is `/* NAME.c` is the text of docs/examples/NAME.c.
- A relative link leads to a file.
Each docs/examples/NAME.c is compiled and must exit with 0; commands can run it as `./NAME`.
The examples that need an installed copy, in docs/install.md, are run by install_test.py.
"""

from __future__ import annotations

import difflib
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "docs" / "examples"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LINK = re.compile(r"\]\(([\w./-]+)(?:#[\w-]*)?\)")

Check = tuple[str, str, str]  # what is checked, the expected text, the actual text


def compile_example(source: Path, build: Path) -> Path:
    program = build / "examples" / source.stem
    program.parent.mkdir(exist_ok=True)
    compiler = [*shlex.split(os.environ.get("CC", "cc")), "-std=c11", "-Wall", "-Wextra", "-Werror"]
    libraries = [build / "libsizevars.a", "-lflint", "-lgmp"]
    subprocess.run([*compiler, "-I", ROOT / "include", source, *libraries, "-o", program], check=True)
    subprocess.run([program], check=True, stdout=subprocess.DEVNULL)
    return program


def output_of(command: str, folder: Path, build: Path) -> str:
    return subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env={**os.environ, "PATH": f"{build}{os.pathsep}{os.environ['PATH']}"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=60,
        check=False,
    ).stdout


def checks_of(page: Path, folder: Path, build: Path) -> Iterator[Check]:
    text = page.read_text(encoding="utf-8")
    for language, body in BLOCK.findall(text):
        if language == "szv" and (name := re.match(r"# ([\w-]+\.szv)\n", body)):
            (folder / name[1]).write_text(body, encoding="utf-8")
        elif language == "c" and (name := re.match(r"/\* ([\w-]+\.c)\b", body)):
            yield name[1], body, (EXAMPLES / name[1]).read_text(encoding="utf-8")
        elif language == "console":
            for command, expected in COMMAND.findall(body):
                yield f"$ {command}", expected, output_of(command, folder, build)
    for target in LINK.findall(BLOCK.sub("", text)):
        yield f"link to {target}", "a file", "a file" if (page.parent / target).exists() else "nothing"


def run_page(page: Path, programs: list[Path], build: Path) -> list[Check]:
    with tempfile.TemporaryDirectory() as scratch:
        for visible in [ROOT / "docs", build, *programs]:
            Path(scratch, "build" if visible == build else visible.name).symlink_to(visible)
        return list(checks_of(page, Path(scratch), build))


def main(build: Path) -> int:
    programs = [compile_example(source, build) for source in sorted(EXAMPLES.glob("*.c"))]
    passed = failed = 0
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        for subject, expected, actual in run_page(page, programs, build):
            if actual == expected:
                passed += 1
                continue
            failed += 1
            difference = difflib.ndiff(expected.splitlines(), actual.splitlines())
            print(f"{page.relative_to(ROOT)}: {subject}", *difference, sep="\n")
    print(f"docs: {passed} checks passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
