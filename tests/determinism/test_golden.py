"""The program gives the golden hashes, and replays of one recording all agree."""
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from harness import FIXTURES, ROOT, Daemon, muster, muster_json

GOLDEN = [line.split() for line in (FIXTURES / "golden.txt").read_text().splitlines()]


def test_every_fixture_has_a_golden_hash():
    scenarios = [*FIXTURES.glob("*.json"), *FIXTURES.glob("bugs/*.json")]
    assert sorted(name for name, *_ in GOLDEN) == sorted(
        str(path.relative_to(FIXTURES)) for path in scenarios)


@pytest.mark.parametrize("name, ticks, golden", [row[:3] for row in GOLDEN])
def test_the_program_and_webassembly_give_the_golden_hash(db, name, ticks, golden):
    scenario = json.loads((FIXTURES / name).read_text()) | {"expect": []}
    world = muster_json("run", "-", "--db", db, "--ticks", ticks, input=json.dumps(scenario))
    assert world["hash"] == golden
    muster("tape", "--db", db, "--world", 1, "-o", db.with_suffix(".tape"))
    assert subprocess.check_output(
        ["node", ROOT / "tests/determinism/load_tapes.mjs", ROOT / "build/wasm/muster.wasm",
         db.with_suffix(".tape")], text=True) == golden + "\n"


def test_repeated_and_concurrent_replays_agree(db):
    scenario = json.loads((FIXTURES / "ambush.json").read_text()) | {"expect": []}
    world = muster_json("run", "-", "--db", db, "--ticks", 700, input=json.dumps(scenario))
    with Daemon(db) as daemon:
        def replay(turn):
            if turn % 3 == 0:
                return muster_json("replay", "--db", db, "--world", 1)
            with closing(daemon.connect()) as connection:
                connection.request("POST", "/api/v1/worlds/1/replay")
                return json.load(connection.getresponse())

        with ThreadPoolExecutor(4) as pool:
            replies = list(pool.map(replay, range(8)))
    assert replies == [{"verdict": "identical", "world_id": 1, "from": 0, "to": 700,
                        "hash": world["hash"], "divergence": None}] * 8
