"""`make install` from the build at hand. test_release.py builds from a tarball and a clone."""
from pathlib import Path

import pytest

from harness import MUSTER, ROOT
from installed import check_installed, run

BUILD = Path(MUSTER).parent
pytestmark = pytest.mark.skipif(BUILD != ROOT / "build", reason="only the plain build is installed")


def test_an_install_works_anywhere_and_uninstalls_whole(tmp_path):
    prefix = tmp_path / "prefix"
    run("make", "-s", "-C", BUILD, "install", f"prefix={prefix}")
    check_installed(prefix, tmp_path)
    run("make", "-s", "-C", BUILD, "uninstall", f"prefix={prefix}")
    assert [path for path in prefix.rglob("*") if path.is_file()] == []
