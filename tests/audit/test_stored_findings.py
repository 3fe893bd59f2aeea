"""Findings are stored as the record grows, and are the same however that was done."""
import json
import random
import shutil
from pathlib import Path

import pytest

from arena import World, op, order, scenario
from harness import FIXTURES, Daemon, await_inspection, fixture, muster, muster_json, sqlite
from questions import random_scenario
from test_why_findings import mishap

AFRESH = {"session_failed.seconds": 0}  # the default; but any threshold has the record read again
BRIEF = {"idle_unit.seconds": 1, "capacity_starved.seconds": 1, "stuck_command.seconds": 2,
         "ignored_target.seconds": 2, "crowding.units": 2, "crowding.seconds": 1,
         "empty_source.seconds": 2, "dead_batch.seconds": 2, "starved_batch.seconds": 1,
         "dead_target.seconds": 1, "flip_flop.switches": 2, "restart_loop.starts": 2}


def viewed(db, where="true"):
    rows = sqlite(db, f"SELECT * FROM findings WHERE {where}")
    return in_order([row | {"evidence": json.loads(row["evidence"] or "null")} for row in rows])


def in_order(rows):
    return sorted(rows, key=lambda row: (row["world_id"], row["problem"] or "", row["summary"]))


def test_where_an_inspection_stops_changes_nothing(daemon):
    """Each world is stored three times on its way, at ticks of its own."""
    worlds = []
    for seed in range(24):
        dice = random.Random(seed)
        played = random_scenario(dice, shared_units=seed % 2) | {"audit": {"thresholds": BRIEF}}
        ticks = [{"ops": mishap(dice, played) if dice.random() < 0.1 else []} for _ in range(260)]
        worlds.append((daemon.create(played), ticks, dice))
    for path in [*(FIXTURES / "bugs").glob("*.json"), *Path(__file__).parent.glob("stories/bug-*")]:
        if "fixed" not in path.name:
            played = json.loads(path.read_text())
            ticks = [{}] * min(played["ticks"], 1300)
            worlds.append((daemon.create(played), ticks, random.Random(path.name)))
    for left in 3, 2, 1, 0:
        for world, ticks, dice in worlds:
            count = dice.randint(1, len(ticks) // 2) if left else len(ticks)
            daemon.post(f"/worlds/{world}/ticks", ticks[:count])
            del ticks[:count]
        caught_up = daemon.rows("findings", limit=10000)
        await_inspection(daemon.db)
        assert caught_up == daemon.rows("findings", limit=10000)
    assert caught_up == daemon.rows("findings", limit=10000, **AFRESH)
    assert in_order(caught_up) == viewed(daemon.db)
    assert len({row["kind"] for row in caught_up}) == 20


def test_a_fault_reaches_plain_sql_unasked(daemon):
    world = World(daemon, scenario(["a", "x"]))
    world.tick(order("hit", "x"))
    world.wait(300)
    await_inspection(daemon.db)
    assert [row["kind"] for row in viewed(daemon.db)] == ["stuck_command"]


def test_an_older_store_is_unread_until_it_has_been_caught_up(db):
    shutil.copy(FIXTURES / "compat" / "format-1-rules-1.db", db)
    unread = muster_json("sql", "--db", db, "SELECT DISTINCT kind FROM findings")
    assert "unread" in json.dumps(unread)
    found = muster_json("findings", "--db", db)["items"]
    with Daemon(db):
        await_inspection(db)
    assert viewed(db) == in_order(found)


@pytest.mark.parametrize("harm", [
    "UPDATE inspection_rows SET state = x'00'", "UPDATE inspection_rows SET version = 0",
    "UPDATE inspection_rows SET state = substr(state, 1, length(state) - 1)",
    "DELETE FROM inspection_rows"])
def test_an_inspection_that_cannot_go_on_begins_again(db, harm):
    with Daemon(db) as daemon:
        daemon.post(f"/worlds/{daemon.create(fixture('bugs/idle_unit'))}/ticks", [{}] * 150)
        await_inspection(db)
    sqlite(db, harm)
    with Daemon(db) as daemon:
        daemon.post("/worlds/1/ticks", [{}] * 50)
        await_inspection(db)
    assert [(row["episodes"], row["start_tick"], row["end_tick"]) for row in viewed(db)] == [
        (1, 0, 200)]


def test_a_prune_takes_what_ended_and_a_delete_takes_the_rest(daemon):
    world = World(daemon, scenario(["a", "b", "x"]))
    world.tick(order("hit", "x"), order("hit", "x", unit="b"))
    world.wait(400)
    world.tick(op("cancel", unit="b"))
    world.wait(900)
    await_inspection(daemon.db)
    first = daemon.post("/worlds/1/prune", {"before": 700})["first_tick"]
    assert world.rows("findings", "unit", "start_tick", "worst_tick") == [("a", first, first)]
    assert viewed(daemon.db) == daemon.rows("findings")
    daemon.call("DELETE", "/worlds/1", status=204)
    assert sqlite(daemon.db, "SELECT world_id FROM episode_rows "
                             "UNION SELECT world_id FROM inspection_rows") == []


def test_the_state_of_a_night_of_spawning_stays_flat(daemon):
    world, sizes = daemon.create(fixture("soak")), []
    for _ in range(2):
        daemon.post(f"/worlds/{world}/ticks", [{}] * 1400)
        await_inspection(daemon.db)
        sizes += [row["size"] for row in sqlite(
            daemon.db, "SELECT length(state) AS size FROM inspection_rows")]
    assert sizes[1] < 1.2 * sizes[0]


def test_one_cause_is_one_problem_across_units_and_worlds(db):
    idle = fixture("bugs/idle_unit")
    for ids in ["dag"], ["eli", "fay"]:
        more = [idle["actors"][1] | {"id": id} for id in ids]
        muster("run", "-", "--db", db, input=json.dumps(idle | {"actors": idle["actors"] + more}))
    muster("run", FIXTURES / "bugs" / "stuck_command.json", "--db", db)
    with Daemon(db) as daemon:
        whole = daemon.get("/problems")
        assert whole == muster_json("problems", "--db", db)
        idleness, stall = whole["items"]
        assert {key: idleness[key] for key in (
            "kind", "severity", "harm", "findings", "unit_count", "worlds", "first_seen",
            "last_seen")} == {
            "kind": "idle_unit", "severity": "medium", "harm": 100, "findings": 5, "unit_count": 4,
            "worlds": [1, 2], "first_seen": {"world_id": 1, "tick": 0},
            "last_seen": {"world_id": 2, "tick": 200}}
        assert in_order(idleness["worst"]) == in_order(
            daemon.rows("findings", problem=idleness["key"]))
        assert daemon.get("/problems", world_id=2)["items"][0]["key"] == idleness["key"]
        assert daemon.get("/problems", kind="stuck_command")["items"] == [stall]
        assert daemon.get("/problems", limit=1) == whole | {"items": [idleness]}
        assert daemon.get("/problems", severity="medium") == whole  # of five that are each low
        daemon.get("/problems", 404, world_id=9)
        daemon.get("/problems", 400, group_by="kind")
    assert "4 units: " in muster("problems", "--db", db).stdout
