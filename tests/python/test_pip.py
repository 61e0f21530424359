"""Installs the package outside the checkout in each way that the docs offer, and uses it."""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ENVIRONMENT = {"PATH": os.environ["PATH"], "CFLAGS": "-O0"}
MAIN_JOB = """
import pathlib, sizevars
ctx = sizevars.Context()
i = ctx.var("i", 128)
print(ctx.simplify(i % 32 + 32*(i // 32 % 4)), pathlib.Path(sizevars.__file__).with_name("py.typed").exists())
"""


def run(*command, cwd):
    return subprocess.check_output(command, cwd=cwd, env=ENVIRONMENT, text=True)


def pip(*arguments, cwd):
    run(sys.executable, "-m", "pip", *arguments, "-q", "--no-index", "--no-build-isolation", cwd=cwd)


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return run("make", "-s", "dist", f"BUILD={tmp_path_factory.mktemp('dist')}", cwd=ROOT).strip()


def wheel(archive, folder):
    pip("wheel", archive, cwd=folder)
    return next(folder.glob("sizevars-*.whl"))


def git_url(archive, folder):
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    source = next(folder.iterdir())
    run("git", "init", "-q", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-qm", "All", cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize(
    "source_of", [lambda archive, _: archive, wheel, git_url], ids=["archive", "wheel", "git"]
)
def test_install(source_of, archive, tmp_path):
    pip("install", "--target", "site", source_of(archive, tmp_path), cwd=tmp_path)
    assert run(sys.executable, "-c", MAIN_JOB, cwd=tmp_path / "site") == "i True\n"
    command = "env", "PYTHONPATH=site", "site/bin/sizevars", "simplify", "-e", "var i < 4; i % 4"
    assert run(*command, cwd=tmp_path) == "i\n"
