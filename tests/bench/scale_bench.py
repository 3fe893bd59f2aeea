"""Ten times the ticks, actors, sessions or worlds, by the CPU time of `muster run` or the daemon;
then reads and memory on a history, and on one ten times as long."""
import json
import os
import re
import statistics
import tempfile
from pathlib import Path

import history_bench
from figures import QUIET, show, timed
from harness import FIXTURES, Daemon

SOAK = (FIXTURES / "soak.json").read_text()
MOST = 12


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


def process_figure(daemon, name):
    return Path(f"/proc/{daemon.process.pid}/{name}").read_text()


def drive_worlds(folder, count):
    """They are all live together, and take their ticks in turn."""
    scenario = json.loads((FIXTURES / "squad.json").read_text())
    with Daemon(Path(folder, f"worlds{count}.db"), *QUIET) as daemon:
        worlds = [daemon.create(scenario) for _ in range(count)]
        for _ in range(10):
            for world in worlds:
                daemon.post(f"/worlds/{world}/ticks", [{}] * 10)
        daemon.get("/worlds", limit=1)
        clock_ticks = process_figure(daemon, "stat").split()[13:15]
        return sum(map(int, clock_ticks)) / os.sysconf("SC_CLK_TCK")


def read_history(db):
    """The sum of the medians of every kind of read, in ms, and the most memory, in MB."""
    with Daemon(db, *QUIET) as daemon:
        took = history_bench.measure(daemon, 40)
        peak = re.search(r"VmHWM:\s+(\d+)", process_figure(daemon, "status"))
    return sum(map(statistics.median, took.values())), int(peak[1]) / 1000


def compare(what, small, large, unit="s", most=MOST):
    show(what, f"{small:.2f}, {large:.2f} {unit}: {large / small:.2f}", f"at most {most}",
         large <= most * small)


def main():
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
