"""What the benchmarks share: the soak's store, and a table of figures beside their targets."""
import resource
import subprocess
import sys
import time
from pathlib import Path

from harness import FIXTURES, MUSTER, ROOT

SOAK_STORE = ROOT / "build/bench/soak.db"
RELEASE = "78e1b29"
QUIET = ("--log-level", "warning")


def timed(*arguments, program=MUSTER):
    """Runs it, and gives its wall and CPU seconds, and what it printed."""
    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    wall, used = time.perf_counter(), cpu()
    printed = subprocess.check_output([program, *map(str, arguments)], text=True)
    return time.perf_counter() - wall, cpu() - used, printed


def released_build():
    """The program as it was released with format 1, built from this clone's history."""
    home = ROOT / "build/bench" / RELEASE
    if not (home / "muster").exists():
        home.mkdir(parents=True, exist_ok=True)
        source = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=source, cwd=home, check=True)
        for step in (["autoreconf", "-i"], ["./configure"], ["make", "-j2", "muster"]):
            subprocess.run(step, cwd=home, check=True, capture_output=True)
    return home / "muster"


def released_soak_store():
    """The soak as that build records it."""
    store = released_build().with_name("soak.db")
    if not store.exists():
        unfinished = store.with_name("unfinished.db")
        for old in store.parent.glob("unfinished.db*"):
            old.unlink()
        timed("run", FIXTURES / "soak.json", "--db", unfinished, program=released_build())
        unfinished.rename(store)
    return store


def record_soak():
    SOAK_STORE.parent.mkdir(exist_ok=True)
    for old in SOAK_STORE.parent.glob("soak.db*"):
        old.unlink()
    return timed("run", FIXTURES / "soak.json", "--db", SOAK_STORE)


def soak_store():
    """The store named on the command line, or else the last that `./dev bench soak` recorded."""
    if sys.argv[1:]:
        return Path(sys.argv[1])
    if not SOAK_STORE.exists():
        record_soak()
    return SOAK_STORE


def percentile(samples, share):
    return sorted(samples)[min(int(len(samples) * share), len(samples) - 1)]


def show(what, figure, target="", holds=None):
    verdict = "" if holds is None else "holds" if holds else "MISSED"
    print(f"{what:46}{figure:>26}  {target:16}{verdict}".rstrip(), flush=True)
