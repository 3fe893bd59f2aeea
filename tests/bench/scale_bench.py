"""Ten times the ticks, actors, sessions or worlds, by the CPU time of `muster run` or the daemon;
then reads and memory on a history, and on one ten times as long. Given the names of some of
`scale_worlds`, it measures only those."""
import json
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

import history_bench
import scale_worlds
from figures import QUIET, show, timed
from harness import FIXTURES, Daemon, await_inspection
from strain import memory

SOAK = (FIXTURES / "soak.json").read_text()
MOST = 12
CROWDS = {  # of scale_worlds: what each does, and the lesser number of actors
    "despawn": ("half despawned", 5000),
    "despawn_contexts": ("contexts despawned", 5000),
    "squads": ("in squads", 2000),
    "recruiting": ("recruiting", 2000),
    "queries": ("querying", 2000),
    "tagged": ("found by tags", 2000),
    "directed": ("under directors", 2000),
    "rts": ("in an RTS", 2000),
}


def fields(copies, with_sessions):
    """The soak's five fields, again and again at a distance. Only so many copies have sessions."""
    whole = json.loads(SOAK)
    whole["sessions"], waves = [], []
    for copy in range(copies):
        renamed = json.loads(re.sub(r'"((?:north|east|south|west)\d)"', rf'"\1c{copy}"', SOAK))
        for op in renamed["script"][0]["ops"]:
            op["actor"]["position"][1] += 500 * copy
        waves += renamed["script"][0]["ops"]
        whole["sessions"] += renamed["sessions"] if copy < with_sessions else []
    whole["script"][0]["ops"] = waves
    return whole


def run(folder, name, scenario, ticks):
    """The least of three."""
    path, times = Path(folder, name + ".json"), []
    path.write_text(json.dumps(scenario))
    for _ in range(3):
        path.with_suffix(".db").unlink(missing_ok=True)
        times.append(timed("run", path, "--db", path.with_suffix(".db"), "--ticks", ticks)[1])
    return min(times)


def process_cpu(daemon):
    return time.clock_gettime(~daemon.process.pid << 3 | 2)  # as clock_getcpuclockid gives


def settled_cpu(daemon):
    """All the CPU seconds that it has used, once its rows and its findings are stored."""
    daemon.get("/events", limit=1)
    await_inspection(daemon.db)
    return process_cpu(daemon)


def play(scenario, ticks):
    """What the ticks cost a new daemon."""
    with tempfile.TemporaryDirectory() as folder, Daemon(Path(folder, "x.db"), *QUIET) as daemon:
        world = daemon.create(scenario)
        before = settled_cpu(daemon)
        for tick in ticks:
            reply = daemon.raw("POST", f"/api/v1/worlds/{world}/ticks", json.dumps(tick))
            assert reply.status == 200, reply.content
            assert b"over_budget" not in reply.content, "work was put off, and so not measured"
        return settled_cpu(daemon) - before


def compare_crowds(name):
    """The least of three, taken in turn."""
    what, count = CROWDS[name]
    worlds = [getattr(scale_worlds, name)(size) for size in (count, 10 * count)]
    rounds = [[play(*world) for world in worlds] for _ in range(3)]
    compare(f"{count:,} actors, and {10 * count:,}, {what}", *map(min, zip(*rounds)))


def drive_worlds(folder, count):
    """They are all live together, and take their ticks in turn."""
    scenario = json.loads((FIXTURES / "squad.json").read_text())
    with Daemon(Path(folder, f"worlds{count}.db"), *QUIET) as daemon:
        worlds = [daemon.create(scenario) for _ in range(count)]
        for _ in range(10):
            for world in worlds:
                daemon.post(f"/worlds/{world}/ticks", [{}] * 10)
        daemon.get("/worlds", limit=1)
        return process_cpu(daemon)


def read_history(db):
    """The sum of the medians of every kind of read, in ms, and the most memory, in MB."""
    with Daemon(db, *QUIET) as daemon:
        took = history_bench.measure(daemon, 40)
        peak = memory(daemon)
    return sum(map(statistics.median, took.values())), peak / 1e6


def compare(what, small, large, unit="s", most=MOST):
    show(what, f"{small:.3f}, {large:.2f} {unit}: {large / small:.2f}", f"at most {most}",
         large <= most * small)


def main():
    for name in sys.argv[1:] or CROWDS:
        compare_crowds(name)
    if sys.argv[1:]:
        return
    with tempfile.TemporaryDirectory() as folder:
        compare("1,800 ticks, and 18,000", run(folder, "short", fields(1, 1), 1800),
                run(folder, "long", fields(1, 1), 18000))
        compare("320 actors, and 3,200, with 20 sessions", run(folder, "few", fields(2, 1), 600),
                run(folder, "many", fields(20, 1), 600))
        compare("20 sessions, and 200, with their actors", run(folder, "few", fields(1, 1), 600),
                run(folder, "many", fields(10, 10), 600))
        compare("50 worlds, and 500", drive_worlds(folder, 50), drive_worlds(folder, 500))
        short, long = (read_history(Path(folder, name)) for name in ("short.db", "long.db"))
        compare("One of each read, on those two histories", short[0], long[0], "ms", 1.25)
        compare("The daemon's memory meanwhile", short[1], long[1], "MB", 1.25)


if __name__ == "__main__":
    main()
