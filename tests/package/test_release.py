"""From a clone of HEAD, and from its tarball. Only `./dev test-package` runs this."""
import os
import tarfile

import pytest

from harness import ROOT
from installed import check_installed, run

MAKE = ("make", "-s", f"-j{os.cpu_count()}")


def install(source, prefix):
    run("./configure", f"--prefix={prefix}", cwd=source)
    run(*MAKE, "install", cwd=source)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "-q", ROOT.as_uri(), folder / "muster")
    run("autoreconf", "-i", cwd=folder / "muster")
    install(folder / "muster", folder / "prefix")
    return folder


def test_a_clone_installs_and_stays_clean(clone, tmp_path):
    check_installed(clone / "prefix", tmp_path)
    assert run("git", "status", "--porcelain", cwd=clone / "muster") == ""


def test_the_tarball_passes_distcheck_is_whole_and_installs(clone, tmp_path):
    run(*MAKE, "distcheck", cwd=clone / "muster")
    [path] = (clone / "muster").glob("muster-*.tar.gz")
    with tarfile.open(path) as tarball:
        tarball.extractall(tmp_path)
        held = {member.name.split("/", 1)[1] for member in tarball if member.isfile()}
    tracked = set(run("git", "ls-files", cwd=clone / "muster").split())
    assert tracked - held == {".gitignore"}
    assert {name.split("/")[0] for name in held - tracked} == {
        ".autotools", "Makefile.in", "aclocal.m4", "configure"}
    install(next(tmp_path.glob("muster-*")), tmp_path / "prefix")
    check_installed(tmp_path / "prefix", tmp_path)
