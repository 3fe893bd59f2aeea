"""The shared conformance cases, whose results come from an independent model of the rules."""
import subprocess
import sys

import pytest

from harness import MUSTER, SHARED

CHECK = SHARED / "conformance" / "check"


@pytest.mark.skipif(not CHECK.exists(), reason="the conformance cases aren't beside this checkout")
@pytest.mark.parametrize("flags", [[], ["--kill"]], ids=["stopped", "killed"])
def test_every_case_passes(flags):
    done = subprocess.run([sys.executable, CHECK, MUSTER, *flags], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith(" 0 failed\n")
