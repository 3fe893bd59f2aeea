"""What the daemon writes to the disk while 30 games post ten ticks a second each.

Each game is two of tick_bench's squads, or as many as SQUADS in the environment says, on its own
connection. Nobody reads them. The peer is the last release, which is sent the same ticks. The count
is the kernel's, from the first tick until the daemon has stopped, so nothing that is put off
escapes it."""
import os
import signal
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

from figures import QUIET, released_build, show
from harness import MUSTER, Daemon
from strain import bytes_written
from tick_bench import bodies, request, scenario, time_requests

GAMES, PERIOD = 30, 0.1
TICKS = int(os.environ.get("TICKS", 640))  # past a checkpoint
SQUADS = int(os.environ.get("SQUADS", 2))


def game():
    """Squads that share a field come together, so that they fight."""
    given = scenario()
    kept = sorted((each["name"] for each in given["sessions"]), key=lambda name: name[-1])[:SQUADS]
    given["actors"] = [each for each in given["actors"] if each["id"].split("-")[0] in kept]
    given["sessions"] = [each for each in given["sessions"] if each["name"] in kept]
    return given


def play(daemon, world, moves):
    time.sleep(world * PERIOD / GAMES)  # games don't tick together, so few share a sync
    time_requests(daemon.port, (request("POST", f"/worlds/{world}/ticks", body) for body in moves),
                  PERIOD)


def measure(program, given, moves):
    """Gives the bytes for each second of play."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(GAMES) as pool, \
            Daemon(Path(folder, "games.db"), *QUIET, program=program) as daemon:
        worlds = [daemon.create(given) for _ in range(GAMES)]
        before = bytes_written(daemon.process)
        list(pool.map(lambda world: play(daemon, world, moves), worlds))
        daemon.process.send_signal(signal.SIGTERM)
        os.waitid(os.P_PID, daemon.process.pid, os.WEXITED | os.WNOWAIT)  # its counts stay
        return (bytes_written(daemon.process) - before) / (TICKS * PERIOD)


def main():
    given = game()
    moves = list(islice(bodies(given["actors"]), TICKS))
    released = sys.argv[1] if sys.argv[1:] else released_build()
    old, new = (measure(each, given, moves) for each in (released, MUSTER))
    show("The last release writes, MB/s", f"{old / 1e6:.2f}")
    show("This build writes, MB/s", f"{new / 1e6:.2f}")
    show("This build's, over the release's", f"{new / old:.2f}", "at most 1/3", new <= old / 3)


if __name__ == "__main__":
    main()
