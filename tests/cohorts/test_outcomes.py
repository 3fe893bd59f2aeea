"""Outcomes: reported by a game or measured in SQL, and kept wherever the record goes."""
import json

import pytest

from harness import muster, muster_json, sqlite
from night import HUNT


def values(daemon, world):
    return {each["name"]: each["value"] if each["missing"] is None else each["missing"]
            for each in daemon.rows("outcomes", world_id=world)}


def test_the_last_report_stands_everywhere(daemon, db, tmp_path):
    world = daemon.create({"muster": 1, "outcomes": {"gold": {"better": "higher"}}})
    daemon.tick(world, {"op": "report", "outcomes": {"losses": 1, "it's <b>": -2.5}})
    daemon.post(f"/worlds/{world}/ticks", [{}] * 700)
    daemon.tick(world, {"op": "report", "outcomes": {"losses": 3}})
    for _ in range(2):  # it is safe to send again
        daemon.post(f"/worlds/{world}/finish", {"outcomes": {"won": True}})
    assert daemon.post(f"/worlds/{world}/finish", {"outcomes": {"won": False}},
                       409)["code"] == "world_finished"
    wanted = {"gold": "the game hasn't reported it", "it's <b>": -2.5, "losses": 3, "won": 1}
    assert values(daemon, world) == wanted
    assert daemon.post(f"/worlds/{world}/replay", {})["verdict"] == "identical"
    del wanted["gold"]
    for kind, more in (("tape", []), ("clip", ["--from", 650])):
        muster(kind, "--db", db, "--world", world, *more, "-o", tmp_path / kind)
        muster("import", "--db", tmp_path / f"{kind}.db", tmp_path / kind)
        assert {each["name"]: each["value"] for each in sqlite(
            tmp_path / f"{kind}.db", "SELECT * FROM outcomes")} == wanted


@pytest.mark.parametrize("outcomes, pointer", [
    ({"won": "yes"}, "/outcomes/won"), ({f"x{i}": 1 for i in range(257)}, "/outcomes")])
def test_a_bad_report_finishes_nothing(daemon, outcomes, pointer):
    world = daemon.create({"muster": 1})
    assert daemon.post(f"/worlds/{world}/finish", {"outcomes": outcomes}, 400)["pointer"] == pointer
    assert daemon.get(f"/worlds/{world}")["status"] == "live"


@pytest.mark.parametrize("sql, said", [
    ("SELECT 1", ":world"), ("SELECT 1, 2 WHERE :world", "one column"),
    ("DELETE FROM world_rows WHERE id = :world", "DELETE"),
    ("SELECT count(*) FROM deths WHERE world_id = :world", "deths")])
def test_sql_that_cant_run_is_refused(daemon, sql, said):
    refusal = daemon.post("/worlds", {"muster": 1, "outcomes": {"x": sql}}, 400)
    assert refusal["pointer"] == "/outcomes/x" and said in refusal["detail"]


def test_sql_is_measured_at_the_end_or_says_why_not(daemon):
    world = daemon.create({"muster": 1, "outcomes": {
        "ticks": "SELECT max(tick) FROM ticks WHERE world_id = :world",
        "none": "SELECT 1 FROM claims WHERE world_id = :world",
        "many": "SELECT tick FROM ticks WHERE world_id = :world",
        "text": "SELECT uuid FROM worlds WHERE id = :world"}})
    daemon.post(f"/worlds/{world}/ticks", [{}] * 3)
    assert values(daemon, world)["ticks"] == "it is measured once the world is finished"
    daemon.post(f"/worlds/{world}/finish", {})
    assert values(daemon, world) == {
        "ticks": 3, "none": "its query gave no row", "many": "its query gave more than one row",
        "text": "its query gave something other than a number"}


def test_only_a_whole_match_is_measured(db, tmp_path):
    def measured(store):
        return {each["name"]: each["value"] for each in sqlite(
            store, "SELECT * FROM outcomes WHERE world_id = (SELECT max(id) FROM worlds)")}

    muster("run", HUNT, "--db", db, "--seed", 14)
    truth = measured(db)
    assert truth["won"] == 1
    muster("tape", "--db", db, "--world", 1, "-o", tmp_path / "whole")
    (tmp_path / "cut").write_bytes((tmp_path / "whole").read_bytes()[:-2000])
    for name, bounds in (("all", []), ("early", ["--to", 50]), ("late", ["--from", 500])):
        muster("clip", "--db", db, "--world", 1, *bounds, "-o", tmp_path / name)
    for name in ("whole", "all", "cut", "early", "late"):
        store, wanted = tmp_path / f"{name}.db", truth if name in ("whole", "all") else {}
        muster("fork", tmp_path / name, "--db", store)
        assert measured(store) == wanted, name
        muster("tape", "--db", store, "--world", 2, "-o", tmp_path / "again")
        muster("fork", tmp_path / "again", "--db", tmp_path / f"{name}-again.db")
        assert measured(tmp_path / f"{name}-again.db") == wanted, name
    muster("fork", "--db", db, "--world", 1, "--patch", "-", input='{"tick": 500, "ops": []}')
    assert measured(db) == {}


def test_expectations_bound_outcomes(db, tmp_path):
    path = tmp_path / "hunt.json"
    path.write_text(json.dumps(json.loads(HUNT.read_text()) | {"expect": [
        {"name": "a", "outcome": "losses", "at_least": 0, "at_most": 6},
        {"name": "b", "outcome": "losses", "at_least": 6.5},
        {"name": "c", "outcome": "loses", "at_most": 6}]}))
    results = muster_json("run", path, "--db", db, status=1)["expectations"]
    assert [each["passed"] for each in results] == [True, False, False]
    assert '"losses"' in results[2]["summary"]
