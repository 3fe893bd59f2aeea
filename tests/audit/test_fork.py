"""Forks, comparisons and expectations."""
import json
import re
from html import unescape
from xml.etree import ElementTree

import pytest

from arena import World, actor, batch, op, plan, scenario, session
from harness import FIXTURES, Daemon, fixture, muster, muster_json

PER_TEAM = [op("define", capacity={"default": 2, "per_team": True})]


def without_ids(value):
    """A state or a row, less what a store gives each world anew."""
    if isinstance(value, list):
        return [without_ids(each) for each in value]
    if not isinstance(value, dict):
        return value
    own = {"world_id", "session_id", *(["id"] if "replan_count" in value else [])}
    return {key: without_ids(each) for key, each in value.items() if key not in own}


def save(folder, name, value):
    (folder / name).write_text(json.dumps(value))
    return folder / name


@pytest.fixture
def recorded(db):
    def record(name, *flags):
        muster("run", FIXTURES / f"{name}.json", "--db", db, *flags)
        return Daemon(db)
    return record


@pytest.mark.parametrize("tick", [0, 1, 90, 600, 601, 700, 900])
def test_a_fork_with_no_patch_is_its_origin_from_that_tick(recorded, tick):
    with recorded("idle-combat") as daemon:
        origin = daemon.get("/worlds/1")
        fork = daemon.post("/worlds/1/fork", {"tick": tick}, 201)
        assert (fork["hash"], fork["first_tick"], fork["fork_tick"], fork["origin_uuid"]) == (
            origin["hash"], tick, tick, origin["uuid"])
        assert (fork["status"], fork["first_difference"], fork["note"]) == ("finished", None, None)
        for at in (tick, 900):
            assert without_ids(daemon.get("/worlds/2/state", tick=at)) == \
                without_ids(daemon.get("/worlds/1/state", tick=at))
        for name in ("assignments", "executions", "commits", "events"):
            assert without_ids(daemon.rows(name, world_id=2)) == \
                without_ids(daemon.rows(name, world_id=1, **{"from": tick}))
        assert daemon.post("/worlds/2/replay")["verdict"] == "identical"
        if tick:
            assert daemon.get("/worlds/2/state", 410, tick=tick - 1)["code"] == "pruned"
            assert daemon.post("/worlds/2/fork", {"tick": 0}, 410)["pointer"] == "/tick"
        assert daemon.post("/worlds/2/fork", {}, 201)["hash"] == origin["hash"]


def test_a_world_that_plays_itself_is_simulated_again(recorded):
    with recorded("bugs/capacity_starved") as daemon:
        fork = daemon.post("/worlds/1/fork", {"tick": 12, "ops": PER_TEAM}, 201)
        first = fork["first_difference"]
        assert (first["tick"], first["unit"], first["a"], first["b"]["reason"]) == (
            15, "orc", None, "reassigned")  # to its team's own bucket
        assert daemon.rows("assignments", world_id=2, unit="medic")[0]["start_tick"] == 15
        assert (fork["game_driven"], fork["note"]) == (False, None)
        health = [daemon.get(f"/worlds/{world}/state")["actors"][0]["attributes"]["health"]
                  for world in (1, 2)]
        assert health[0] == 70 - 2 * 30 and health[1] > 90
        assert daemon.post("/worlds/2/replay")["verdict"] == "identical"

        comparison = daemon.get("/compare", a=1, b=2)
        assert (comparison["from"], comparison["first_difference"]) == (12, first)
        assert comparison["a"]["idle_share"] == pytest.approx(1 / 3, abs=1e-4)
        assert comparison["b"]["idle_share"] < 0.1
        assert "capacity_starved" in [each["kind"] for each in comparison["findings"]["gone"]]
        assert comparison["findings"]["new"] == []
        assert daemon.get("/compare", a=2, b=1)["findings"]["gone"] == []
        assert daemon.get("/compare", a=1, b=1)["first_difference"] is None
        assert muster_json("compare", "--db", daemon.db, 1, 2) == comparison


def test_figures_agree_with_the_lists(recorded, db):
    muster("run", FIXTURES / "skirmish.json", "--db", db, "--ticks", 700, "--seed", 9)
    with recorded("skirmish", "--ticks", 650) as daemon:
        comparison = daemon.get("/compare", a=1, b=2)
        for side, world in (("a", 1), ("b", 2)):
            def count(name, **filters):
                return len(daemon.rows(name, world_id=world, limit=10_000, **filters))
            figures = comparison[side]
            assert figures["switches"] == count("assignments", end_reason="reassigned") > 0
            assert figures["evaluations"] == count("evaluations")
            assert figures["outcomes"] == {result: count("executions", result=result)
                                           for result in ("succeeded", "failed", "canceled")}
        assert comparison["first_difference"]["tick"] == 20  # the first march, from other places
        assert daemon.get("/compare", 404, a=1, b=3)["code"] == "unknown_world"
        assert daemon.get("/compare", 400, a=1)["code"] == "missing_parameter"


def test_a_games_completions_find_their_commands_though_numbers_shift(daemon):
    world = World(daemon, scenario(
        [actor("a"), actor("b"), actor("idler"), actor("orc", 5), actor("imp", 6), actor("elf", 7)],
        session(["a", "b"], ["orc", "imp"], interval=0.1)))
    for _ in range(10):
        world.complete("succeeded", "a")
        world.complete("succeeded", "b")
    assert world.do("complete", unit="b", execution=23, result="failed") == "not_current"
    extra = op("issue", unit="idler", command="hit", target="elf")
    fork = daemon.post("/worlds/1/fork", {"tick": 1, "ops": [extra]}, 201)
    assert (fork["game_driven"], fork["status"]) == (True, "live")
    assert fork["completions"] == {"recorded": 20, "matched": 20}
    assert fork["first_difference"]["tick"] == 1 and "From tick 1 on" in fork["note"]
    assert daemon.rows("executions", world_id=2, result="failed") == []  # though b's is 23 there
    assert daemon.get("/worlds/2/ticks/2")["ops"][0]["request"] == {
        "command": "hit", "target": "imp"}

    nobody = op("update_session", session="s", inline_plan=plan(batch(min_score=5), interval=0.1))
    fork = daemon.post("/worlds/1/fork", {"tick": 11, "ops": [nobody]}, 201)
    assert fork["completions"] == {"recorded": 10, "matched": 1}
    assert daemon.post("/worlds/3/replay")["verdict"] == "identical"


@pytest.mark.parametrize("patch, code, pointer", [
    ({"tick": 301}, "out_of_range", "/tick"),
    ({"ops": [op("define"), op("update_session", session="x")]}, "patch_rejected", "/ops/1"),
    ({"ops": [{"op": "defin"}]}, "unknown_value", "/ops/0/op"),
    ({"tik": 3}, "unknown_key", "/tik")])
def test_a_bad_patch_leaves_no_world(recorded, patch, code, pointer):
    with recorded("squad") as daemon:
        problem = daemon.post("/worlds/1/fork", patch, 400)
        assert (problem["code"], problem["pointer"]) == (code, pointer)
        assert [each["id"] for each in daemon.rows("worlds")] == [1]


def test_expectations_decide_the_exit_status_and_the_junit(db, tmp_path):
    def expect(name, count, where, **bounds):
        return {"name": name, "count": count, "where": where, **bounds}

    path = save(tmp_path, "s.json", {**fixture("minimal"), "expect": [
        expect("wins", "executions", {"unit": "knight", "result": "succeeded"}, min=1, max=1),
        expect("picks", "candidates", {"selected": True, "from": 0, "to": 10}, min=3, max=3),
        expect("healthy", "Findings", {}, max=0),
        expect('<never> & "twice"', "assignments", {"variant": 0}, min=2)]})
    row = muster_json("run", path, "--db", db, "--junit", tmp_path / "out.xml", status=1)
    assert [(each["passed"], each["count"]) for each in row["expectations"]] == [
        (True, 1), (True, 3), (True, 0), (False, 1)]
    suite = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("4", "1")
    assert [(case.get("name"), case[0].get("message")) for case in suite if len(case)] == [
        ('<never> & "twice"', "assignments has 1 such row, and at least 2 were expected")]
    assert "FAIL <never>" in muster("fork", "--db", db, "--world", 1, status=1).stdout
    lenient = save(tmp_path, "e.json", [expect("any", "assignments", {}, min=1)])
    assert "PASS any" in muster("fork", "--db", db, "--world", 1, "--expect", lenient).stdout


@pytest.mark.parametrize("key, noun", [("unit", "actor"), ("target", "actor"),
                                       ("session", "session")])
def test_a_misspelt_name_fails_an_expectation(db, tmp_path, key, noun):
    minimal = fixture("minimal")
    real = minimal["sessions"][0]["name"] if key == "session" else "knight"
    path = save(tmp_path, "s.json", {**minimal, "expect": [
        {"name": given, "count": "executions", "where": {key: given, "result": "failed"}, "max": 0}
        for given in (real, "knigth")]})
    right, wrong = muster_json("run", path, "--db", db, status=1)["expectations"]
    assert (right["passed"], wrong["passed"]) == (True, False)
    assert wrong["summary"] == (
        f'this world never had the {noun} "knigth"; the nearest known is "{real}"')


@pytest.mark.parametrize("fields, pointer, words", [
    ({"count": "finding", "max": 0}, "/expect/0/count", '"findings"'),
    ({"count": "findings", "max": 0, "where": {"kind": "idle"}}, "/expect/0/where/kind", "idle_"),
    ({"count": "events", "max": 0, "where": {"units": "a"}}, "/expect/0/where/units", '"unit"'),
    ({"count": "events", "max": 0, "where": {"at": "x"}}, "/expect/0/where/at", "can't use"),
    ({"count": "events"}, "/expect/0", '"min" or "max"'),
    ({"count": "events", "min": 2, "max": 1}, "/expect/0/max", '"min"')])
def test_a_bad_expectation_is_refused_before_anything_is_played(db, tmp_path, fields, pointer,
                                                                words):
    path = save(tmp_path, "s.json", {**fixture("minimal"), "expect": [{"name": "e", **fields}]})
    for command in (["check", path], ["run", path, "--db", db]):
        complaint = muster(*command, status=2).stderr
        assert f": {pointer}: " in complaint and words in complaint
    assert not db.exists()


def test_forking_a_store_that_is_missing_makes_none(db):
    muster("fork", "--db", db, "--world", 1, status=2)
    assert not db.exists()


def test_a_lasting_update_reaches_every_session_that_a_director_starts(recorded):
    blind = op("update_session", session="combat", target_sources=[])
    careful = op("update_session", session="combat", inline_plan=plan(batch("only")))
    with recorded("idle-combat") as daemon:
        assert daemon.post("/worlds/1/fork", {"ops": [blind]}, 400)["code"] == "patch_rejected"
        daemon.post("/worlds/1/fork", {"ops": [{**blind, "session": "x", "lasting": True}]}, 400)
        daemon.post("/worlds/1/fork", {"ops": [{**each, "lasting": True}
                                               for each in (blind, careful)]}, 201)
        setups = [daemon.get(f"/sessions/{row['id']}")
                  for row in daemon.rows("sessions", world_id=2, name="combat")]
        assert setups
        for setup in setups:
            assert (setup["target_sources"], setup["plan"]["batches"][0]["name"]) == ([], "only")
            assert setup["unit_sources"] == [{"type": "squad", "squad": "alpha"}]
        assert daemon.post("/worlds/2/replay")["verdict"] == "identical"


def test_a_fork_between_evaluations_owns_up_to_what_it_lacks(recorded):
    with recorded("bugs/capacity_starved") as daemon:
        daemon.post("/worlds/1/fork", {"tick": 52}, 201)
        assert daemon.get("/worlds/2/why", 410, unit="medic", tick=54)["code"] == "pruned"
        assert daemon.get("/worlds/2/why", unit="medic", tick=55)["code"] == "no_capacity"
        for path in ["/worlds/2", *(f"/sessions/{row['id']}"
                                    for row in daemon.rows("sessions", world_id=2))]:
            page = daemon.raw("GET", path).content.decode()
            links = set(re.findall(r'href="(/(?:worlds|sessions)/[^"#]*)', page))
            assert {daemon.raw("GET", unescape(link)).status for link in links} == {200}
        short = daemon.create(fixture("minimal"))
        assert daemon.get("/compare", 400, a=2, b=short)["code"] == "no_common_ticks"


def test_a_refused_patch_leaves_no_imported_clip(db, tmp_path):
    muster("run", FIXTURES / "minimal.json", "--db", db)
    muster("clip", "--db", db, "--world", 1, "-o", tmp_path / "a.clip")
    patch = save(tmp_path, "p.json", [op("define")])
    done = muster("fork", tmp_path / "a.clip", "--db", db, "--patch", patch, status=2)
    assert f"{patch}: expected an object" in done.stderr
    assert muster_json("sql", "--db", db, "SELECT id FROM worlds") == [{"id": 1}]


def test_a_prune_makes_no_problem_go_from_a_fork_that_changes_nothing(db):
    muster("run", FIXTURES / "bugs/stuck_command.json", "--ticks", 700, "--db", db)
    muster("prune", "--db", db, "--world", 1, "--before", 650)
    muster("fork", "--db", db, "--world", 1)
    assert [each["kind"] for each in muster_json("findings", "--db", db)["items"]] == [
        "stuck_command"]
    assert muster_json("compare", "--db", db, 1, 2)["findings"] == {
        "new": [], "gone": [], "unknown": []}
