"""Run in a folder that the wheel of `make wheel` is installed in."""

import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, ".")

import sizevars

context = sizevars.Context()
answer = context.simplify("(a*a - b*b) // (a + b)")  # factoring is FLINT's work
loaded = set(re.findall(r"\S*/lib(?:flint|gmp|mpfr|ntl)\S*", Path("/proc/self/maps").read_text()))
licences = {path.name for path in Path("sizevars/licences").iterdir()}
assert str(answer) == "a - b", answer
assert len(loaded) == 3 and all("/sizevars.libs/" in path for path in loaded), loaded
assert all(
    any(name.startswith(prefix) for name in licences) for prefix in ("NOTICE", "libflint", "gmp", "mpfr")
)
printed = subprocess.check_output(
    [sys.executable, "-m", "sizevars", "simplify", "-e", "(a*a - b*b) // (a + b)"]
)
assert printed == b"a - b\n", printed
print("wheel: 4 checks passed")
