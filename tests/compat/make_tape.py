"""Writes this build's tape in fixtures/compat/. Never run it again for a released format.

    PYTHONPATH=tests python3 tests/compat/make_tape.py
"""
import json
import random
import tempfile

from arena import op
from harness import FIXTURES, fixture, muster_json
from libmuster import World, compiled

STEM = FIXTURES / "compat/tape-1-rules-2"


def main():
    """A ring of several stretches from the middle of a fight on a level, with many kinds of op."""
    scenario, dice = fixture("ambush"), random.Random(1)
    for entry in scenario["script"]:
        entry["ops"] = [each for each in entry["ops"] if "obstacle" not in each["op"]]
    world = World(compiled(scenario), labels={"map": "守衛"})
    for tick in range(1, 200):
        if tick == 40:
            world.keep(200_000)
        world.step([
            op("spawn", id=f"crow-{tick}", tags=["Bird"], attributes={"wings": dice.random()}),
            op("move", positions={f"crow-{n}": [dice.uniform(-9, 9), tick / 2, -n]
                                  for n in range(max(1, tick - 30), tick + 1)}),
            op("update", id=f"crow-{tick}", role=None), op("despawn", id=f"crow-{tick - 30}"),
            op("bookmark", text="caw " * dice.randrange(40)),
            op("define", capacity={"default": 1 + tick // 100})],
            dice.uniform(0.05, 0.15), 1_700_000_000_000 + 100 * tick)
    STEM.with_suffix(".tape").write_bytes(world.bytes_of("tape_save"))
    with tempfile.TemporaryDirectory() as scratch:
        row = muster_json("import", STEM.with_suffix(".tape"), "--db", f"{scratch}/a.db")
    STEM.with_suffix(".json").write_text(json.dumps({key: row[key] for key in (
        "name", "labels", "first_tick", "tick", "hash", "last_tick_at", "rules_version")}) + "\n")


if __name__ == "__main__":
    main()
