"""A machine whose clocks a test sets."""
import os
import shutil
import struct
import subprocess

from harness import ROOT, sqlite

HOUR = 3600
DAY = 24 * HOUR


def build(folder):
    library = folder / "false_clock.so"
    subprocess.run([shutil.which("cc") or "clang", "-shared", "-fPIC", "-o", library,
                    ROOT / "tests/false_clock.c"], check=True)
    return library


class FalseClock:
    """Give `env` to a process. It sees each change at once."""

    def __init__(self, library, path):
        self.path, self.stopped_ms, self.jumped, self.slept = path, 0, 0, 0
        path.touch()
        self.write()
        self.env = os.environ | {
            "LD_PRELOAD": str(library), "FALSE_CLOCK": str(path),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}

    def write(self):
        with open(self.path, "r+b") as file:
            file.write(struct.pack("3q", self.stopped_ms, self.jumped, self.slept))

    def stop_at(self, ms):
        self.stopped_ms = ms
        self.write()

    def be_wrong_by(self, seconds):
        self.jumped = seconds
        self.write()

    def wait(self, seconds):
        """That long truly passes."""
        self.slept += seconds
        self.write()

    def reboot(self, db, seconds_off):
        sqlite(db, "UPDATE boot_rows SET boot_id = 'an earlier one'")
        self.wait(seconds_off)
