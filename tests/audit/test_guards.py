"""A guard never passes for lack of evidence."""
import json
from pathlib import Path

import pytest

from arena import World, batch, command, op, order, plan, scenario, session, typed
from harness import FIXTURES, Daemon, fixture, muster, muster_json

CASES = Path(__file__).parent / "forks"
KINDS = sorted(path.stem for path in (FIXTURES / "bugs").glob("*.json") if "-" not in path.stem)


def save(folder, name, value):
    (folder / name).write_text(json.dumps(value))
    return folder / name


def guard(folder, *source, count="findings", patch=None, status, **where):
    """The summary of a `max` of 0 on a fork."""
    path = save(folder, "guard.json", [{"name": "g", "count": count, "where": where, "max": 0}])
    flags = ["--patch", save(folder, "patch.json", patch)] if patch else []
    made = muster_json("fork", *source, "--expect", path, *flags, status=status)
    return made["expectations"][0]["summary"]


def clip(db, *flags):
    path = db.with_suffix(".clip")
    path.unlink(missing_ok=True)
    muster("clip", "--db", db, "--world", 1, "-o", path, *flags)
    return path


def stuck_units(daemon, world):
    return sorted(row["unit"] for row in daemon.rows("findings", world_id=world,
                                                     kind="stuck_command"))


def test_an_unpatched_fork_of_a_stuck_world_is_stuck(db):
    muster("run", CASES / "stuck.json", "--db", db)
    done = muster("fork", clip(db), "--expect", CASES / "stuck-guard.json", status=1)
    assert "FAIL nothing stuck: findings has 1 such row" in done.stdout


def test_a_fork_is_excused_only_the_commands_that_the_game_never_ran(daemon):
    world = World(daemon, scenario(["a", "b", "c", "x", "y"]))
    world.wait(9)
    world.tick(op("start_session", **session(["a"], ["x"])), order("hit", "y", unit="c"))
    world.wait(400)

    def fork(origin, *ops, tick):
        return daemon.post(f"/worlds/{origin}/fork", {"ops": ops, "tick": tick}, 201)["id"]

    elsewhere = fork(1, order("hit", "y", unit="b"), tick=2)
    assert stuck_units(daemon, elsewhere) == ["a", "c"]
    assert stuck_units(daemon, fork(elsewhere, tick=5)) == ["a", "c"]
    sooner = fork(1, order("hit", "x"), tick=2)
    assert stuck_units(daemon, sooner) == ["a", "c"]
    other = fork(1, op("update_session", session="s", target_sources=[typed("actors", ids=["y"])]),
                 tick=10)
    assert stuck_units(daemon, other) == ["c"]
    compared = daemon.get("/compare", a=1, b=other)["findings"]
    assert (compared["gone"], [each["unit"] for each in compared["unknown"]]) == ([], ["a"])

    unpatched, later = fork(1, tick=2), fork(1, order("hit", "y", unit="b"), tick=20)
    daemon.call("DELETE", "/worlds/1", status=204)
    assert stuck_units(daemon, unpatched) == stuck_units(daemon, later) == ["a", "c"]


def test_a_fork_is_not_excused_completions_that_missed_in_the_recording_too(daemon):
    world = World(daemon, scenario(["a", "b"]))
    for _ in range(8):
        world.do("complete", unit="a", execution=99, result="succeeded")
    made = daemon.post("/worlds/1/fork", {"ops": [order("rest", unit="b")]}, 201)["id"]
    assert [row["count"] for row in daemon.rows("findings", world_id=made)] == [8]


def test_a_command_is_judged_as_it_was_defined_then(daemon):
    world = World(daemon, scenario(["a", "b"]))
    world.tick(op("define", commands={"stand": {"target": "none", "execution": typed("hold")}}),
               order("stand"), order("rest", unit="b"))
    world.wait(400)
    assert stuck_units(daemon, 1) == ["b"]


@pytest.mark.parametrize("kind", [
    "idle_unit", "capacity_starved", "stuck_command", "crowding", "ignored_target",
    "deferred_streak", "empty_source", "dead_batch"])
def test_no_clip_of_a_lasting_bug_passes_its_guard(db, tmp_path, kind):
    muster("run", "-", "--db", db, input=json.dumps(fixture(f"bugs/{kind}") | {"expect": []}))
    [found, *_] = muster_json("findings", "--db", db, "--kind", kind)["items"]
    first, last = found["start_tick"] + 3, found["end_tick"] - 1
    for length in (0, 7, 49, 50, 52, 99, 100, 101, 103, 108, 299, 300, 301, 1199, 1201, 1204):
        if first + length <= last:
            guard(tmp_path, clip(db, "--from", first, "--to", first + length), kind=kind, status=1)


@pytest.mark.parametrize("kind", KINDS)
def test_a_fixed_run_passes_its_guard_unless_it_is_too_short(db, tmp_path, kind):
    played = fixture(f"bugs/{kind}-fixed")
    path = save(tmp_path, "s.json", played | {"expect": [
        {"name": "g", "count": "findings", "where": {"kind": kind}, "max": 0}]})
    muster("run", path, "--db", db)
    if kind not in ("repeated_rejection", "manual_overridden", "session_failed",
                    "unknown_attribute"):
        assert "can't show" in muster("run", path, "--db", db, "--ticks", 2, status=1).stdout


@pytest.mark.parametrize("kind", KINDS)
def test_a_finding_is_found_by_each_of_its_own_fields(db, kind):
    muster("run", "-", "--db", db, input=json.dumps(fixture(f"bugs/{kind}") | {"expect": []}))
    with Daemon(db) as daemon:
        [found, *_] = daemon.rows("findings", world_id=1, kind=kind)
        for field in ("unit", "target", "batch", "command", "reason"):
            if found[field] is not None:
                assert daemon.rows("findings", world_id=1, kind=kind, **{field: found[field]})


def test_a_command_keeps_the_definition_that_it_began_under_in_clips_and_prunes(db, tmp_path):
    with Daemon(db) as daemon:
        world = World(daemon, scenario(["a"]))
        world.tick(order("rest"))
        world.tick(op("define", commands={"rest": {"target": "none", "execution": typed("hold")}}))
        world.wait(1100)
        daemon.post("/worlds/1/prune", {"before": 700})
    assert "has 1 such row" in guard(tmp_path, clip(db, "--from", 700), kind="stuck_command",
                                     status=1)


def test_a_patch_of_a_command_is_judged_under_rules_1_too(tmp_path):
    source = [FIXTURES / "compat" / "rules-1-differences.clip"]
    where = {"kind": "stuck_command", "stuck_command.seconds": 1}
    revive = op("update", id="a", tags=[])
    guard(tmp_path, *source, status=1, **where, patch={"ops": [revive]})
    guard(tmp_path, *source, status=0, **where, patch={"ops": [
        revive,
        op("define", commands={"hit": command("actor", typed("wait", seconds=99))})]})


def test_a_clip_of_a_fork_is_not_excused_what_it_cannot_check(db, tmp_path):
    with Daemon(db) as daemon:
        world = World(daemon, scenario(["a", "b"]))
        world.wait(9)
        world.tick(order("rest"))
        world.wait(400)
        daemon.post("/worlds/1/fork", {"ops": [order("aura", unit="b")]}, 201)
    muster("clip", "--db", db, "--world", 2, "-o", tmp_path / "fork.clip")
    assert "left its recording on tick 0" in guard(tmp_path, tmp_path / "fork.clip",
                                                   kind="stuck_command", status=1)


def test_a_guard_about_a_session_needs_that_session_to_last(db, tmp_path):
    played = scenario(["a", "x"], session(["a"], ["x"]), ticks=400,
                      script=[{"tick": 20, "ops": [op("stop_session", session="s")]}])
    muster("run", save(tmp_path, "s.json", played), "--db", db)
    assert "and there are 2" in guard(tmp_path, "--db", db, "--world", 1, kind="stuck_command",
                                      session="s", status=1)


@pytest.fixture(scope="module")
def fight(tmp_path_factory):
    db = tmp_path_factory.mktemp("fight") / "fight.db"
    muster("run", FIXTURES / "bugs" / "capacity_starved-fixed.json", "--db", db)
    return clip(db, "--from", 100)


@pytest.mark.parametrize("where, status, words", [
    ({"kind": "stuck_command"}, 1, "stuck_command needs 30 s, and there are 20"),
    ({"kind": "stuck_command", "stuck_command.seconds": 15}, 0, "0 such rows"),
    ({"kind": "idle_unit", "severity": "high"}, 1, "idle_unit needs 300 s"),
    ({"kind": "dead_batch", "dead_batch.seconds": 1}, 1, "from its start"),
    ({"kind": "crowding", "unit": "medic"}, 1, "crowding has no unit"),
    ({"kind": "capacity_starved", "command": "heal"}, 1, "capacity_starved has no command"),
    ({"kind": "capacity_starved", "reason": "no_capacity"}, 1, "are: other_sessions own_session"),
    ({}, 1, "ignored_target needs 120 s"),
    ({"kind": "idle_unit", "from": 301}, 1, "which are 100 to 300"),
    ({"kind": "idle_unit", "to": 99}, 1, "which are 100 to 300"),
    ({"kind": "idle_unit", "from": 0, "to": 9999}, 0, "0 such rows")], ids=str)
def test_a_guard_needs_a_record_that_could_show_what_it_forbids(fight, tmp_path, where, status,
                                                                words):
    assert words in guard(tmp_path, fight, status=status, **where)


def test_a_whole_run_says_which_kinds_it_is_too_short_for(db, tmp_path):
    muster("run", FIXTURES / "bugs" / "capacity_starved-fixed.json", "--db", db)
    assert "can't show ignored_target" in guard(tmp_path, "--db", db, "--world", 1, status=0)


@pytest.mark.parametrize("count, key, value", [
    ("assignments", "batch", "Heel"), ("findings", "batch", "Heel"),
    ("executions", "command", "heel"), ("sessions", "name", "alfa"),
    ("sessions", "context", "adda"), ("sessions", "squad", "alfa"),
    ("events", "team", "bleu"), ("events", "state", "Flee"), ("claims", "object", "bench"),
    ("query_runs", "query", "nowhere"), ("query_runs", "threat", "nobody"),
    ("candidates", "source_tag", "Seen.Twice"), ("commits", "session_id", 999),
    ("events", "name", "zzz"), ("query_runs", "asked_by", "zzz"),
    ("query_runs", "generator", "rng"),
    ("events", "execution", 999), ("assignments", "id", 999)])
def test_a_name_that_never_existed_fails_a_guard(fight, tmp_path, count, key, value):
    said = guard(tmp_path, fight, count=count, status=1, **{key: value})
    assert "never had the" in said and f'"{value}"' in said


def test_a_guard_may_forbid_what_was_declared_and_never_used(db, tmp_path):
    played = scenario(["a", "x"], session(["a"], ["x"], batch("bad")), ticks=5,
                      plans={"spare": plan(batch("unused"))})
    muster("run", save(tmp_path, "s.json", played), "--db", db)
    source = ["--db", db, "--world", 1]
    guard(tmp_path, *source, count="executions", command="rest", status=0)
    guard(tmp_path, *source, count="assignments", batch="unused", status=0)
    guard(tmp_path, *source, count="assignments", batch="bad", status=0, patch={"ops": [
        op("update_session", session="s", inline_plan=plan(batch("good")))]})


def test_a_misspelt_reason_fails_and_one_that_never_came_up_passes(db, tmp_path):
    with Daemon(db) as daemon:
        world = World(daemon, scenario(["a"]))
        world.tick(order("rest"))
        world.complete("failed", reason="no_path")
    source = ["--db", db, "--world", 1]
    assert 'some have "no_path"' in guard(tmp_path, *source, count="executions", reason="nopath",
                                          status=1)
    guard(tmp_path, *source, count="executions", reason="interrupted", status=0)


@pytest.mark.parametrize("tick", [0, 40])
def test_a_fork_that_mends_a_misspelling_on_its_first_tick_passes(db, tmp_path, tick):
    guard = save(tmp_path, "guard.json", [
        {"name": "g", "count": "findings", "where": {"kind": "unknown_attribute"}, "max": 0}])
    muster("run", "-", "--db", db,
           input=json.dumps(fixture("bugs/unknown_attribute") | {"expect": []}))
    muster("fork", "--db", db, "--world", 1, "--expect", guard, status=1)
    muster("fork", "--db", db, "--world", 2, "--expect", guard,
           "--patch", save(tmp_path, "patch.json", {"tick": tick, "ops": []}),
           "--scenario", FIXTURES / "bugs/unknown_attribute-fixed.json")
