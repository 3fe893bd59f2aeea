"""Grades the daemon's findings on seeded stories, written without sight of its detectors.

    PYTHONPATH=tests python3 tests/exam/exam.py FIRST_SEED COUNT [--story NAME] [--keep DB]

A fault is `caught` if a finding above `low` names a culprit, and is otherwise `missed`. A healthy
story is a `false_alarm` if it has any finding above `low`, and is otherwise `quiet`."""
import argparse
import tempfile
from collections import Counter
from pathlib import Path

from game import Game
from harness import Daemon
from stories import FAULTS, HEALTHY, STORIES


def grade(daemon, seed, name=None):
    """Plays a seed, and gives its story's name, its verdict, and a line that describes it."""
    name = name or list(STORIES)[seed % len(STORIES)]
    game = Game(seed)
    game.scenario["name"] = f"{name}-{seed}"
    if name in FAULTS:
        game.plant_fault()
    STORIES[name](game)
    world = game.play(daemon)
    rows = daemon.rows("findings", world_id=world)
    alarms = [row for row in rows if row["severity"] != "low"]
    if name in FAULTS:
        named = {row[key] for row in alarms for key in ("unit", "target", "batch")}
        verdict = "caught" if named & game.culprits else "missed"
    else:
        verdict = "false_alarm" if alarms else "quiet"
    settings = " ".join(f"{key}={value}" for key, value in game.settings.items())
    found = " | ".join(f"[{row['severity']}] {row['summary']}" for row in rows) or "no findings"
    return name, verdict, f"{verdict}: seed {seed}, {name}, world {world} ({settings}): {found}"


def sit(daemon, seed):
    """Gives a seed's story, whether that is a fault, and its verdict."""
    name, verdict, _ = grade(daemon, seed)
    return name, name in FAULTS, verdict


def print_totals(counts):
    print(f"\n{'story':<18}{'kind':<9}{'played':>6}{'wrong':>7}")
    played, wrong = Counter(), Counter()
    for (name, verdict), count in counts.items():
        played[name] += count
        wrong[name] += count * (verdict in ("missed", "false_alarm"))
    for name in filter(played.get, STORIES):
        kind = "fault" if name in FAULTS else "healthy"
        print(f"{name:<18}{kind:<9}{played[name]:>6}{wrong[name]:>7}")
    print(f"\nrecall: {sum(played[name] - wrong[name] for name in FAULTS)}"
          f" of {sum(played[name] for name in FAULTS)} faults")
    print(f"false alarms: {sum(wrong[name] for name in HEALTHY)}"
          f" of {sum(played[name] for name in HEALTHY)} healthy stories")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--story", choices=STORIES, metavar="NAME", help="play only this story")
    parser.add_argument("--keep", metavar="DB", help="record in this database, and keep it")
    options = parser.parse_args()
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        db = options.keep or Path(folder) / "exam.db"
        with Daemon(db, "--sync", "normal", "--log-level", "warning") as daemon:
            for seed in range(options.first_seed, options.first_seed + options.count):
                name, verdict, line = grade(daemon, seed, options.story)
                counts[name, verdict] += 1
                if verdict in ("missed", "false_alarm"):
                    print(line, flush=True)
    print_totals(counts)


if __name__ == "__main__":
    main()
