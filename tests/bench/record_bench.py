"""Gives record_bench.c a folder to write in."""
import subprocess
import tempfile

from harness import ROOT

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([ROOT / "build/tests/bench/record_bench", folder], check=True)
