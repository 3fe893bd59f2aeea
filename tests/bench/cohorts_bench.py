"""Many worlds: questions about 2,000 of them, a sweep on one core and on two, and how often the
gate fails when nothing has changed."""
import json
import os
import sqlite3
import subprocess
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import median

from figures import QUIET, show
from harness import MUSTER, ROOT, Daemon, muster

HUNT = ROOT / "examples/night/hunt.json"
PAIRS, EACH = 200, 10


def time_questions(folder):
    db = folder / "night.db"
    for build, limit in enumerate((6, 2, 1, 3)):
        muster("run", HUNT, "--db", db, "--seeds", "1..500", "--label", f"build={build}",
               "--set", f"/capacity/default={limit}", timeout=3600)
    with Daemon(db, *QUIET) as daemon:
        for path in ("/api/v1/worlds", "/api/v1/worlds?label.build=3", "/api/v1/problems",
                     "/api/v1/cohorts?by=build", "/", "/cohorts?by=build"):
            took = []
            for _ in range(15):
                start = time.perf_counter()
                assert daemon.raw("GET", path).status == 200
                took.append(1000 * (time.perf_counter() - start))
            show(f"2,000 worlds: {path}", f"{median(took):.1f} ms", "under 100", median(took) < 100)


def time_sweep(folder, cores):
    for old in folder.glob("sweep.db*"):
        old.unlink()
    start = time.perf_counter()
    muster("run", ROOT / "fixtures/skirmish.json", "--db", folder / "sweep.db", "--ticks", 3000,
           "--seeds", "1..12", "--set", "/capacity/default=1,2,3", timeout=3600,
           preexec_fn=lambda: os.sched_setaffinity(0, cores))
    return time.perf_counter() - start


def time_sweeps(folder):
    cores = sorted(os.sched_getaffinity(0))[:2]
    one, two = map(median, zip(*((time_sweep(folder, cores[:1]), time_sweep(folder, cores))
                                 for _ in range(3))))
    show("A sweep of 36 worlds: one core, two", f"{one:.1f} s, {two:.1f} s")
    show("  one over two", f"{one / two:.2f}", "at least 1.7", one / two >= 1.7)


def count_false_alarms(folder):
    """With room for three, some hunts are won, and with two, some have a problem."""
    db = folder / "null.db"
    for half, limit in enumerate((2, 3)):
        first = half * PAIRS * EACH
        muster("run", HUNT, "--db", db, "--seeds", f"{first + 1}..{first + PAIRS * EACH}",
               "--set", f"/capacity/default={limit}", timeout=3600)
    with closing(sqlite3.connect(db)) as store, store:
        store.execute("UPDATE world_rows SET labels = json_object("
                      "'pair', '' || ((seed - 1) / ?), 'build', '' || (seed % 2))", [2 * EACH])
    results = Counter(json.loads(subprocess.check_output(
        [MUSTER, "cohorts", "--db", db, "--by", "build", "--label", f"pair={pair}", "--json"]
    ))["gate"]["result"] for pair in range(PAIRS))
    alarms = PAIRS - results["passed"]
    show("Pairs that differ only by seed, and don't pass", f"{alarms} of {PAIRS}",
         "at most 1 in 20", alarms <= PAIRS / 20)


def main():
    with tempfile.TemporaryDirectory() as folder:
        for part in (time_questions, time_sweeps, count_false_alarms):
            part(Path(folder))


if __name__ == "__main__":
    main()
