"""Holds the sources to the layers of docs/architecture.md, and the header to its role as a manual."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LAYERS = ["core", "syntax", "engine", "compiler", "emit", "api", "problem"]
ENGINE = ["poly", "facts", "prove", "rewrite", "scopes", "points"]
ENGINE += ["solve", "ask", "width", "simplify", "explain"]
FOLDERS = [*LAYERS[:2], *(f"engine/{part}" for part in ENGINE), *LAYERS[3:]]
PREFIX, PRIVATE_NAMES = "sv_private_", ROOT / "src/core/private_names.h"
BUILD = Path(sys.argv.pop(1) if __name__ == "__main__" and len(sys.argv) > 1 else ROOT / "build")


def objects():
    """Each object file of the library, with its folder. The rules are compiled into `rewrite`."""
    yield BUILD / "generated/rules.o", "engine/rewrite"
    for folder in FOLDERS:
        for source in sorted((ROOT / "src" / folder).rglob("*.c")):
            yield BUILD / source.relative_to(ROOT).with_suffix(".o"), folder


def symbols(path, which):
    listing = subprocess.run(["nm", "-g", "-P", which, path], capture_output=True, text=True, check=True)
    return [line.split()[0] for line in listing.stdout.splitlines()]


def includes_under(folder):
    for path in sorted((ROOT / "src" / folder).rglob("*.[ch]")):
        for name in re.findall(r'^#include "(\w+/.*)"', path.read_text(), re.MULTILINE):
            yield path.name, name


def private_names():
    """The text of the header that gives each internal name a prefix."""
    defined = {name for path, _ in objects() for name in symbols(path, "--defined-only")}
    names = sorted({name.removeprefix(PREFIX) for name in defined if not re.match("sv_(?!private_)|_", name)})
    head = PRIVATE_NAMES.read_text().partition("#pragma redefine")[0]
    return (
        head + "".join(f"#pragma redefine_extname {name} {PREFIX}{name}\n" for name in names) + "\n#endif\n"
    )


class Layout(unittest.TestCase):
    def test_a_layer_uses_only_those_before_it(self):
        for depth, layer in enumerate(LAYERS):
            for file, name in includes_under(layer):
                self.assertIn(name.split("/")[0], LAYERS[: depth + 1], f"{file} includes {name}")

    def test_a_folder_links_only_to_those_before_it(self):
        self.assertEqual({path.parent.name for path in ROOT.glob("src/engine/*/*.c")}, set(ENGINE))
        home = {name: folder for path, folder in objects() for name in symbols(path, "--defined-only")}
        upward = [
            f"{folder}/{path.stem} uses {name} of {home[name]}"
            for path, folder in objects()
            for name in symbols(path, "--undefined-only")
            if name in home and FOLDERS.index(home[name]) > FOLDERS.index(folder)
        ]
        self.assertEqual(upward, [])

    def test_every_internal_name_has_a_prefix(self):
        self.assertTrue(PRIVATE_NAMES.read_text() == private_names(), "run `make private-names`")
        defined = (name for path, _ in objects() for name in symbols(path, "--defined-only"))
        self.assertEqual([name for name in defined if not name.startswith(("sv_", "_"))], [])

    def test_the_engine_has_one_header(self):
        for layer in LAYERS[LAYERS.index("engine") + 1 :]:
            used = {name for _, name in includes_under(layer) if name.startswith("engine/")}
            self.assertLessEqual(used, {"engine/engine.h"}, layer)

    def test_the_command_and_the_extension_see_the_public_header_alone(self):
        for folder in ("tools/cli", "tools/fuzzer", "python"):
            for file, name in includes_under(folder):
                self.assertTrue(name.startswith("tools/"), f"{file} includes {name}")

    def test_every_function_says_what_it_does(self):
        header = "".join(path.read_text() for path in sorted(ROOT.glob("include/*.h")))
        functions = re.findall(r"^(.*)\n(?=[a-z][\w *]*\b(sv_\w+)\()", header, re.MULTILINE)
        self.assertGreater(len(functions), 100)
        self.assertEqual([name for above, name in functions if not above.endswith("*/")], [])


if __name__ == "__main__":
    if "--write-private-names" in sys.argv:
        PRIVATE_NAMES.write_text(private_names())
    else:
        unittest.main()
