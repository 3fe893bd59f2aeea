"""The tick that moves 200 actors and evaluates 20 squads: in the library, and posted.

Both get the same moves, one tick straight after another, and must give the same hash. The library's
time covers sending the op, the tick, and reading its results and events."""
import tempfile
from itertools import islice
from pathlib import Path
from statistics import fmean, median

from figures import QUIET, show
from harness import Daemon
from libmuster import WANDERERS, wandering_tape
from tick_bench import bodies, in_library, request, scenario, time_requests

TICKS = 3000


def in_daemon(db, sync, given, moves, hashes):
    with Daemon(db, "--sync", sync, *QUIET) as daemon:
        daemon.create(given)
        took = time_requests(daemon.port,
                             [request("POST", "/worlds/1/ticks", body) for body in moves], period=0)
        assert hashes == [daemon.get("/worlds/1")["hash"]] * 3
    return took


def show_tape_sizes():
    for metre, jitter in WANDERERS:
        size = len(wandering_tape(metre, jitter, ticks=6000))
        show(f"Ten minutes' tape: unit {1 / metre} m, jitter {jitter} m", f"{size / 1e6:.2f} MB",
             "at most 8", size <= 8e6)


def main():
    given = scenario()
    moves = list(islice(bodies(given["actors"]), TICKS))
    with tempfile.TemporaryDirectory() as folder:
        (plain, ring, stream), hashes = in_library(Path(folder), given, moves)
        posted, unsynced = (in_daemon(Path(folder, f"{sync}.db"), sync, given, moves, hashes)
                            for sync in ("full", "normal"))
    show("A posted tick's median, ms", f"{median(posted):.3f}")
    show("  with --sync normal", f"{median(unsynced):.3f}")
    show("In the library: median and worst, ms", f"{median(plain):.3f}, {max(plain):.2f}")
    ratio = median(posted) / median(plain)
    show("Posted, over in the library", f"{ratio:.1f}", "at least 3", ratio >= 3)
    for name, took in (("A ring", ring), ("A stream", stream)):
        added = fmean(took) / fmean(plain) - 1
        show(f"{name} adds to the mean", f"{added:.1%}", "at most 5%", added <= 0.05)
    show_tape_sizes()


if __name__ == "__main__":
    main()
