"""Keeps docs/sizevars.1 in step with the help of the command $SIZEVARS, and runs its examples."""

import os
import re
import subprocess
import unittest
from pathlib import Path

COMMAND = Path(os.environ["SIZEVARS"])
PAGE = Path(__file__).resolve().parents[2] / "docs/sizevars.1"
SOURCE = PAGE.read_text(encoding="utf-8").replace(r"\-", "-").replace(r"\(aq", "'")
OPTION = re.compile(r"(?<![\w-])--?[a-z][\w-]*")


def help_of(*subcommand):
    return subprocess.run([COMMAND, *subcommand, "--help"], capture_output=True, text=True, check=True).stdout


def options_in_help(text):
    """Those that start a line of its table."""
    return set(OPTION.findall(" ".join(re.findall(r"^ +((?:-\w, )?-\S+)", text, re.MULTILINE))))


def section(title):
    return re.search(rf"^\.S[HS] {title}\n(.*?)^\.S[HS] ", SOURCE, re.MULTILINE | re.DOTALL)[1]


def options_in_section(title):
    return set(OPTION.findall(" ".join(re.findall(r"^\.T[PQ]\n(.*)", section(title), re.MULTILINE))))


SUBCOMMANDS = re.findall(r"^  (\w+)", help_of().split("Commands:\n")[1].split("\n\n")[0], re.MULTILINE)


class ManPage(unittest.TestCase):
    def test_it_has_the_subcommands(self):
        self.assertCountEqual(re.findall(r"^\.SS (.*)", SOURCE, re.MULTILINE), SUBCOMMANDS)
        self.assertEqual(set(re.findall(r'^\.SY "sizevars (\w+)"', SOURCE, re.MULTILINE)), set(SUBCOMMANDS))

    def test_it_has_the_options(self):
        self.assertEqual(options_in_section("OPTIONS"), options_in_help(help_of()))
        for name in SUBCOMMANDS:
            with self.subTest(name):
                self.assertEqual(options_in_section(name), options_in_help(help_of(name)) - {"-h", "--help"})

    def test_groff_has_no_warning(self):
        command = ["groff", "-man", "-Tutf8", "-ww", "-z", PAGE]
        self.assertEqual(subprocess.run(command, capture_output=True, text=True, check=True).stderr, "")

    def test_the_examples(self):
        examples = re.findall(r"^\.EX\n\$ (.*?)\n(.*?)^\.EE", SOURCE, re.MULTILINE | re.DOTALL)
        self.assertEqual(len(examples), SOURCE.count(".EX\n"))
        environment = os.environ | {"PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}
        for command, expected in examples:
            script = command.replace(r"\e", "\\")
            self.assertEqual(
                subprocess.check_output(script, shell=True, env=environment, text=True), expected
            )


if __name__ == "__main__":
    unittest.main()
