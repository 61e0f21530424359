"""Builds the extension `sizevars._native`, with the library linked into it, and the command."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

HEADER = Path("include/sizevars.h")
NATIVE = Path("src/python/native")


class BuildWithLibrary(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        folder = Path(os.path.relpath(self.build_temp))
        library = str(folder / "libsizevars.a")
        command = folder / "sizevars"
        subprocess.run(["make", f"-j{os.cpu_count() or 1}", f"BUILD={folder}", library, command], check=True)
        extension.extra_objects = [library]
        extension.depends.append(library)
        super().build_extension(extension)
        programs = Path(self.get_ext_fullpath(extension.name)).with_name("bin")
        programs.mkdir(exist_ok=True)
        shutil.copy(command, programs)


setup(
    version=re.findall(r'#define SV_VERSION "(.*)"', HEADER.read_text(encoding="utf-8"))[0],
    cmdclass={"build_ext": BuildWithLibrary},
    ext_modules=[
        Extension(
            "sizevars._native",
            sources=sorted(map(str, NATIVE.glob("*.c"))),
            depends=[*map(str, HEADER.parent.glob("*.h")), str(NATIVE / "binding.h")],
            include_dirs=["include"],
            libraries=["gmp"] if os.environ.get("FLINT") == "0" else ["flint", "gmp"],
            extra_compile_args=["-std=c11", "-fvisibility=hidden"],
            # The library's names stay inside, so that a host's own copy cannot take their place.
            extra_link_args=["-Wl,--exclude-libs,ALL"],
        )
    ],
)
