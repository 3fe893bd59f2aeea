"""Texts are stored once, and sets of positions as bits. The views give both back whole."""
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from harness import FIXTURES, Daemon, muster, muster_json, sqlite

LISTS = ["candidates", "commits", "assignments", "executions", "requests", "events"]
ODD_IDS = ['say "no"', "back\\slash", "[1,2]", "7", "-1", "unit", "melee", "é]\\\"[", "null"]


@pytest.fixture(scope="module")
def fight(tmp_path_factory):
    """One field of the soak, past two checkpoints, so that actors come and go."""
    folder = tmp_path_factory.mktemp("fight")
    scenario = json.loads((FIXTURES / "soak.json").read_text())
    scenario["sessions"] = scenario["sessions"][:2]
    (folder / "fight.json").write_text(json.dumps(scenario))
    muster("run", folder / "fight.json", "--db", folder / "fight.db", "--ticks", 1300)
    return folder / "fight.db"


def test_a_long_pool_of_odd_ids_reads_back_and_replays(db):
    ids = ODD_IDS + [f"orc{number}" for number in range(600)]
    scenario = json.loads((FIXTURES / "minimal.json").read_text())
    scenario["actors"][1:] = [
        {"id": each, "team": "blue" if at % 7 in (0, 5) else "red", "position": [at, 1]}
        for at, each in enumerate(ids)]
    session = scenario["sessions"][0]
    session["target_sources"][0]["items"] = ids
    session["inline_plan"]["batches"][0]["target_filters"] = [
        {"type": "attitude", "is": ["hostile"]}]
    with Daemon(db) as daemon:
        daemon.create(scenario)
        assert daemon.post("/worlds/1/replay")["verdict"] == "identical"
    assert sqlite(db, "SELECT position, actor FROM pool_members WHERE kind = 'target'") == [
        {"position": at, "actor": each} for at, each in enumerate(ids)]
    [counts] = sqlite(db, "SELECT before, after, dropped FROM filter_counts")
    friends = [at for at in range(len(ids)) if at % 7 in (0, 5)]
    assert (counts["before"], counts["after"], json.loads(counts["dropped"])) == (
        len(ids), len(ids) - len(friends), friends)


@pytest.mark.parametrize("sources", [1, 3, 200])
def test_why_finds_every_unit_of_a_pool_and_no_other(db, sources):
    ids = ODD_IDS + [f"knight{number}" for number in range(300)]
    pooled = [each for at, each in enumerate(ids) if at % 5 != 4]
    scenario = json.loads((FIXTURES / "minimal.json").read_text())
    scenario["actors"] += [scenario["actors"][0] | {"id": each} for each in ids]
    scenario["sessions"] = [
        scenario["sessions"][0] | {"name": f"fight{first}", "unit_sources": [
            {"type": "actors", "ids": pooled[at::sources]}
            for at in range(first, min(first + 10, sources))]}
        for first in range(0, sources, 10)]
    with Daemon(db) as daemon:
        daemon.create(scenario)
        assert [each for each in ids
                if daemon.get("/worlds/1/why", unit=each)["code"] != "not_in_pool"] == pooled


def assert_filters_miss_nothing(daemon, first, last):
    for name in LISTS:
        bounds = {"world_id": 1, "from": first, "to": first + 15 if name == "candidates" else last}
        rows = daemon.rows(name, **bounds)
        for field in ("unit", "target"):
            actors = list(dict.fromkeys(row[field] for row in rows if row[field]))
            for actor in actors[:5] + actors[-3:]:
                assert daemon.rows(name, **bounds, **{field: actor}) == [
                    row for row in rows if row[field] == actor], (name, field, actor)
            assert actors and daemon.get(f"/{name}", 404, **bounds, **{field: "nobody"})


def test_a_list_by_actor_misses_nothing_before_or_after_a_prune(fight, db):
    with Daemon(shutil.copy(fight, db)) as daemon:
        assert_filters_miss_nothing(daemon, 590, 720)
        assert daemon.post("/worlds/1/prune", {"before": 1201})["first_tick"] == 1201
        assert_filters_miss_nothing(daemon, 1201, 1300)


def test_a_prune_takes_the_words_that_nothing_uses(fight, db):
    def ids(where):
        return sqlite(
            db, f"SELECT count(*) AS n FROM word_rows WHERE number > 0 AND {where}")[0]["n"]

    shutil.copy(fight, db)
    kept = ids("last_tick >= 1201")
    assert ids("last_tick < 1201") > 0 and kept > 0
    muster("prune", "--db", db, "--world", 1, "--before", 1201)
    assert ids("true") == kept
    assert muster_json("replay", "--db", db, "--world", 1)["verdict"] == "identical"


def test_why_refuses_a_pool_whose_members_are_cut_short(db):
    muster("run", FIXTURES / "minimal.json", "--db", db, "--ticks", 1)
    with closing(sqlite3.connect(db)) as store, store:
        store.execute("""UPDATE pool_spans SET members_worded =
                         substr(members_worded, 1, length(members_worded) - 4) || '}'""")
    with Daemon(db) as daemon:
        assert daemon.raw("GET", "/api/v1/worlds/1/why?unit=knight&tick=0").status == 500
