"""Installs from the archive of `make dist`, outside the checkout, and uses what was installed.

In docs/install.md and docs/ssa.md, each `sh` block that a `text` block follows must print that text.
"""

import os
import re
import shlex
import shutil
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HEADER = "".join(path.read_text(encoding="utf-8") for path in sorted(ROOT.glob("include/*.h")))
VERSION = re.search(r'#define SV_VERSION "(.*)"', HEADER)[1]
MAJOR, MINOR, _ = map(int, VERSION.split("."))
SONAME = "libsizevars.so.1"
CC, CXX = shlex.split(os.environ.get("CC", "cc")), shlex.split(os.environ.get("CXX", "c++"))
HEADERS = "sizevars.h", "sizevars_tensors.h", "sizevars_ssa.h", "sizevars.hpp"
FLATTEN = ROOT / "docs/examples/flatten.c"
FLATTENED = "offset: i\nrow, if there is only one: 0\nrow: i // 32\n"
LIBRARY_FILES = [
    "libsizevars.a",
    "libsizevars.so",
    SONAME,
    f"libsizevars.so.{VERSION}",
    "pkgconfig/sizevars.pc",
    "cmake/sizevars/sizevarsConfig.cmake",
    "cmake/sizevars/sizevarsConfigVersion.cmake",
]

# The settings of the make that runs this test must not reach the ones that it starts.
OUTER_SETTINGS = re.compile("MAKEFLAGS|MFLAGS|MAKELEVEL|BUILD|CFLAGS|DESTDIR|PREFIX|SOURCE_DATE_EPOCH")
ENVIRONMENT = {name: value for name, value in os.environ.items() if not OUTER_SETTINGS.fullmatch(name)}


def attempt(*command, cwd=None, **variables):
    environment = ENVIRONMENT | {name: str(value) for name, value in variables.items()}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)


def run(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, f"{shlex.join(map(str, command))}\n{result.stdout}{result.stderr}"
    return result.stdout


def make(*arguments):
    return run("make", "-s", f"-j{os.cpu_count()}", "CFLAGS=-O0", *arguments, cwd=source)


def new_folder():
    return Path(tempfile.mkdtemp(dir=scratch))


def files_under(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def pkg_config(libdir, *options):
    return shlex.split(run("pkg-config", *options, "sizevars", PKG_CONFIG_PATH=libdir / "pkgconfig"))


def needed_by(program):
    return re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", program))


def setUpModule():
    global scratch, archive, source, prefix
    scratch = Path(tempfile.mkdtemp()).resolve()
    unittest.addModuleCleanup(shutil.rmtree, scratch)
    archive = Path(run("make", "-s", "dist", f"BUILD={scratch}", cwd=ROOT).strip())
    source = scratch / "my sources" / f"sizevars-{VERSION}"
    source.parent.mkdir()
    run("tar", "-xf", archive, "-C", source.parent)
    prefix = scratch / "prefix"
    make("install", f"PREFIX={prefix}")


class Archive(unittest.TestCase):
    @unittest.skipUnless((ROOT / ".git").exists() and shutil.which("git"), "not a git checkout")
    def test_it_holds_every_tracked_file(self):
        tracked = {name for name in run("git", "ls-files", cwd=ROOT).splitlines() if (ROOT / name).exists()}
        with tarfile.open(archive) as members:
            self.assertEqual({f"{source.name}/{name}" for name in tracked} - set(members.getnames()), set())

    def test_times_modes_and_litter_do_not_change_it(self):
        (source / "README.md").touch()
        (source / "LICENSE").chmod(0o600)
        for litter in "tests/__pycache__/a.pyc", "src/python/sizevars.egg-info/PKG-INFO", "docs/a.md~":
            (source / litter).parent.mkdir(exist_ok=True)
            (source / litter).touch()
        self.assertEqual(make("dist"), f"build/{source.name}.tar.gz\n")
        self.assertEqual((source / "build" / archive.name).read_bytes(), archive.read_bytes())

    def test_the_build_folder_can_be_linked_against(self):
        build, program = source / "build", new_folder() / "flatten"
        run(
            *CC,
            f"-I{source}/include",
            FLATTEN,
            f"-L{build}",
            f"-Wl,-rpath,{build}",
            "-lsizevars",
            "-o",
            program,
        )
        self.assertIn(SONAME, needed_by(program))
        self.assertEqual(run(program), FLATTENED)


class InstalledCopy(unittest.TestCase):
    def test_the_files(self):
        headers = {f"include/{name}" for name in HEADERS}
        others = {"bin/sizevars", "share/man/man1/sizevars.1", *headers}
        self.assertEqual(files_under(prefix), others | {f"lib/{name}" for name in LIBRARY_FILES})
        self.assertEqual(os.readlink(prefix / "lib/libsizevars.so"), SONAME)
        self.assertEqual(os.readlink(prefix / "lib" / SONAME), f"libsizevars.so.{VERSION}")
        self.assertEqual(pkg_config(prefix / "lib", "--modversion"), [VERSION])

    def test_the_command(self):
        problem = "var i < 128; i % 32 + 32*(i // 32 % 4)"
        self.assertEqual(run(prefix / "bin/sizevars", "simplify", "-e", problem, cwd=prefix), "i\n")

    def test_cpp_takes_no_number_that_it_would_change(self):
        folder = new_folder()
        (folder / "operands.cpp").write_text(
            """#include <sizevars.hpp>
            static_assert(!std::is_convertible_v<double, sizevars::Operand>);
            int main() {
                sizevars::Context context;
                sizevars::Expr n = context.size("n");
                return (n + UINT64_MAX).is_valid() || (n + uint64_t{2}).str() != "n + 2";
            }"""
        )
        flags = [*pkg_config(prefix / "lib", "--cflags", "--libs"), f"-Wl,-rpath,{prefix}/lib"]
        run(*CXX, "-std=c++17", "operands.cpp", *flags, "-o", "operands", cwd=folder)
        self.assertEqual(subprocess.call([folder / "operands"]), 0)

    def test_the_libraries_export_the_functions_of_the_header_alone(self):
        declared = set(re.findall(r"\b(sv_\w+)\(", run(*CC, "-E", prefix / "include/sizevars_ssa.h")))
        self.assertIn("sv_simplify", declared)
        for library, scope in ("libsizevars.so", "--dynamic"), ("libsizevars.a", "--extern-only"):
            symbols = run("nm", scope, "--defined-only", prefix / "lib" / library)
            names = set(re.findall(r"^\w+ \w (.*)", symbols, re.MULTILINE))
            private = {name for name in names if name.startswith("sv_private_") and library.endswith(".a")}
            self.assertEqual(names - private, declared, library)

    def test_the_header_is_clean_in_c_and_cpp(self):
        folder = new_folder()
        (folder / "user").write_text(
            "#include <sizevars.h>\n#include <sizevars.h>\n"
            "int64_t none = SV_NONE;\nsize_t bytes = SV_DEFAULT_MAX_BYTES;\n"
            "int main(void) { return sv_version()[0] != SV_VERSION[0]; }\n"
        )
        strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
        flags = pkg_config(prefix / "lib", "--cflags", "--libs")
        for standard in "c11", "c17", "c++11", "c++14", "c++17", "c++20":
            compiler = [*CXX, "-xc++"] if "++" in standard else [*CC, "-xc"]
            run(*compiler, f"-std={standard}", *strict, "user", *flags, "-o", standard, cwd=folder)
            run(folder / standard, LD_LIBRARY_PATH=prefix / "lib")

    def test_the_examples_of_the_docs(self):
        examples = shutil.copytree(source / "docs/examples", new_folder() / "examples")
        page = (source / "docs/install.md").read_text(encoding="utf-8")
        paths = {
            "PKG_CONFIG_PATH": prefix / "lib/pkgconfig",
            "CMAKE_PREFIX_PATH": prefix,
            "LD_LIBRARY_PATH": prefix / "lib",
        }
        page += (source / "docs/ssa.md").read_text(encoding="utf-8")
        for script, expected in re.findall(r"```sh\n([^`]*)```\n```text\n([^`]*)```", page):
            self.assertEqual(run("sh", "-ec", script, cwd=examples, **paths), expected)
        self.assertIn(SONAME, needed_by(examples / "flatten-shared"))
        self.assertNotIn(SONAME, needed_by(examples / "flatten-static"))
        self.assertEqual(run(examples / "toy/build/run"), run(examples / "run"))

    def test_cmake_compares_versions(self):
        requests = {
            "": True,
            f"{MAJOR}": True,
            f"{VERSION} EXACT": True,
            f"{MAJOR}...{VERSION}": True,
            f"{MAJOR}...<{MAJOR + 1}": True,
            f"0...<{VERSION}": False,
            f"{MAJOR}.{MINOR + 1}": False,
            f"{MAJOR + 1}": False,
        }
        for request, is_met in requests.items():
            project = new_folder()
            (project / "CMakeLists.txt").write_text(
                "cmake_minimum_required(VERSION 3.19)\nproject(user NONE)\n"
                f'find_package(sizevars {request} PATHS "{prefix}" NO_DEFAULT_PATH)\n'
                'message(STATUS "found: ${sizevars_FOUND}")\n'
            )
            self.assertIn(f"found: {int(is_met)}", run("cmake", ".", cwd=project), request)


class Vendored(unittest.TestCase):
    """The host has functions of its own with names that the library uses inside."""

    def build(self, inclusion, *settings):
        project = new_folder()
        (project / "clash.c").write_text("int fail(void) { return 1; }\nint ask, normalise, simplify;\n")
        (project / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.16)\nproject(host C)\n{inclusion}\n"
            f'add_executable(host "{FLATTEN}" clash.c)\n'
            "target_link_libraries(host PRIVATE sizevars::sizevars)\n"
        )
        run("cmake", *settings, "-B", "out", cwd=project)
        run("cmake", "--build", "out", f"-j{os.cpu_count()}", cwd=project)
        self.assertEqual(run(project / "out/host"), FLATTENED)
        return needed_by(project / "out/host")

    def test_fetch_content(self):
        fetch = f'include(FetchContent)\nFetchContent_Declare(sizevars URL "{archive}")\n'
        self.assertIn("libflint", str(self.build(fetch + "FetchContent_MakeAvailable(sizevars)")))

    def test_a_subdirectory_without_flint_and_with_link_time_optimisation(self):
        settings = "-DSIZEVARS_FLINT=OFF", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"
        self.assertNotIn("libflint", str(self.build(f'add_subdirectory("{source}" sizevars)', *settings)))


class OtherPlaces(unittest.TestCase):
    def assert_cmake_links(self, package_folder):
        project = new_folder()
        (project / "CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 3.13)\nproject(user C)\n"
            "find_package(sizevars REQUIRED)\nfind_package(sizevars REQUIRED)\n"
            "foreach(kind sizevars static)\n"
            f'  add_executable(with-${{kind}} "{FLATTEN}")\n'
            "  target_link_libraries(with-${kind} sizevars::${kind})\n"
            "endforeach()\n"
        )
        run("cmake", f"-Dsizevars_DIR={package_folder}", ".", cwd=project)
        run("cmake", "--build", project)
        for program, is_shared in (project / "with-sizevars", True), (project / "with-static", False):
            self.assertEqual(run(program), FLATTENED)
            self.assertEqual(SONAME in needed_by(program), is_shared)

    def test_a_second_prefix_with_spaces(self):
        other = new_folder() / "R&D tools"
        make("install", f"PREFIX={other}")
        flags = pkg_config(other / "lib", "--cflags", "--libs")
        self.assertEqual(flags, [f"-I{other}/include", f"-L{other}/lib", "-lsizevars"])
        # As /lib leads to /usr/lib, with no /include beside it.
        link = new_folder() / "lib"
        link.symlink_to(other / "lib")
        self.assert_cmake_links(link / "cmake/sizevars")

    def test_a_staged_install_with_folders_of_its_own(self):
        stage, home = new_folder() / "it's staged", new_folder()
        settings = [f"DESTDIR={stage}", f"PREFIX={home}/usr", f"LIBDIR={home}/usr/lib/arch"]
        settings += [f"BINDIR={home}/tools", f"INCLUDEDIR={home}/headers", f"MANDIR={home}/man"]
        make("install", *settings)
        staged = Path(f"{stage}{home}")
        others = {"tools/sizevars", "man/man1/sizevars.1", *(f"headers/{name}" for name in HEADERS)}
        self.assertEqual(files_under(staged), others | {f"usr/lib/arch/{name}" for name in LIBRARY_FILES})
        self.assertEqual(files_under(home), set())
        for name in files_under(staged):
            self.assertNotIn(os.fsencode(stage.parent), (staged / name).read_bytes(), name)
        flags = pkg_config(staged / "usr/lib/arch", "--cflags", "--libs-only-L")
        self.assertEqual(flags, [f"-I{home}/headers", f"-L{home}/usr/lib/arch"])
        self.assert_cmake_links(staged / "usr/lib/arch/cmake/sizevars")
        make("uninstall", *settings)
        self.assertEqual(files_under(stage), set())

    def test_a_relative_prefix_is_made_absolute(self):
        make("install", "PREFIX=../near/")
        near = source.parent / "near"
        self.assertEqual(pkg_config(near / "lib", "--cflags"), [f"-I{near}/include"])

    def test_uninstall_removes_its_own_files_alone(self):
        other = new_folder()
        for _ in range(2):
            make("install", f"PREFIX={other}")
        (other / "lib/pkgconfig/neighbour.pc").touch()
        for _ in range(2):
            make("uninstall", f"PREFIX={other}")
        self.assertEqual(files_under(other), {"lib/pkgconfig/neighbour.pc"})
        self.assertEqual(list(other.rglob("*sizevars*")), [])

    def test_paths_that_cannot_work_are_refused(self):
        stage = new_folder()
        causes = {"PREFIX=/a#b": "misread /a#b", "LIBDIR=/it's": "misread /it's", "PREFIX=~/a": "$HOME"}
        for setting, cause in (causes | {"BUILD=a b": "no space"}).items():
            result = attempt("make", "install", f"DESTDIR={stage}", setting, cwd=source)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(cause, result.stderr)
        self.assertEqual(list(stage.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
