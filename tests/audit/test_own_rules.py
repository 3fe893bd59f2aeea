"""A scenario's `audit`: thresholds, muting, and checks in SQL."""
import json

import pytest

from arena import World, actor, op, order, scenario, tag
from harness import Daemon, await_inspection, fixture, muster, muster_json, sqlite, wait_until

BLINDSIDED = {"name": "blindsided", "sql": """
    SELECT tick, unit, target, enemy FROM deaths
    WHERE world_id = :world AND enemy_distance <= 1 AND target_distance > enemy_distance;"""}


def run(db, played, status=0, **audit):
    return muster("run", "-", "--db", db, input=json.dumps(played | {"audit": audit}),
                  status=status)


def kinds(db, *flags):
    return [row["kind"] for row in muster_json("findings", "--db", db, *flags)["items"]]


def guarded(played, **where):
    return played | {"expect": [{"name": "g", "count": "findings", "where": where, "max": 0}]}


def test_a_scenarios_thresholds_come_between_the_defaults_and_the_requests(db):
    run(db, fixture("bugs/idle_unit"), thresholds={"idle_unit.seconds": 20.1})
    assert kinds(db) == [] and kinds(db, "--thresholds", "idle_unit.seconds=20") == ["idle_unit"]
    said = run(db, guarded(fixture("bugs/idle_unit"), kind="idle_unit"), 1,
               thresholds={"idle_unit.seconds": 25})
    assert "idle_unit needs 25 s" in said.stdout


@pytest.mark.parametrize("mute, muted", [
    ({}, True), ({"batch": "attack"}, True), ({"batch": "heal"}, False),
    ({"command": "shoot", "session": "alpha"}, True), ({"command": "heal"}, False),
    ({"kind": "idle_unit"}, False)])
def test_a_kind_is_muted_where_it_is_asked_to_be(db, mute, muted):
    run(db, fixture("bugs/dead_target"), mute=[{"kind": "dead_target"} | mute])
    assert kinds(db) == ["dead_target"] * (not muted)


def test_a_guard_does_not_pass_on_what_is_muted(db):
    said = run(db, guarded(fixture("bugs/dead_target"), kind="dead_target"), 1,
               mute=[{"kind": "dead_target"}])
    assert "mutes dead_target" in said.stdout


def skirmish(daemon, **fields):
    """a and b die beside an enemy while aimed at another, and c does beside an ally."""
    world = World(daemon, scenario(
        [*(actor(id, x, team="blue") for id, x in (("a", 0), ("b", 10), ("c", 20), ("d", 30))),
         *(actor(f"e{x}", x, team="red") for x in (1, 11, 31, 50)),
         actor("ally", 21, team="green")],
        relations=[{"teams": ["green", "blue"], "attitude": "friendly"}], **fields))
    world.tick(*(order("hit", "e50", unit=id) for id in "abc"), order("hit", "e31", unit="d"))
    world.tick(tag("a", "State.Dead"), tag("c", "State.Dead"), op("despawn", id="d"))
    world.wait(598)
    world.tick(op("despawn", id="b"), op("despawn", id="a"))
    world.wait(5)
    return world


def test_a_check_becomes_findings(daemon, tmp_path):
    world = skirmish(daemon, audit={"checks": [BLINDSIDED]})
    wanted = [("check", "blindsided", "medium", "a", "e50", 2),
              ("check", "blindsided", "medium", "b", "e50", 601)]
    fields = "kind", "reason", "severity", "unit", "target", "worst_tick"
    assert world.rows("findings", *fields, kind="check") == wanted
    await_inspection(daemon.db)
    assert sqlite(daemon.db, """SELECT evidence ->> 'enemy' AS enemy FROM findings
                                WHERE kind = 'check' ORDER BY unit""") == [
        {"enemy": "e1"}, {"enemy": "e11"}]

    skirmish(daemon)
    (tmp_path / "audit.json").write_text(json.dumps({"checks": [BLINDSIDED]}))
    [problem] = muster_json("problems", "--db", daemon.db, "--world", 2, "--kind", "check",
                            "--audit", tmp_path / "audit.json")["items"]
    assert (problem["units"], problem["harm"]) == (["a", "b"], 60)


@pytest.mark.parametrize("sql, reason, status, words", [
    ("SELECT 3 AS tick WHERE :world", "c", 1, "has 1 such row"),
    ("SELECT 3 AS tick WHERE NOT :world", "c", 0, "has 0 such rows"),
    ("SELECT 3 AS tick WHERE NOT :world", "other", 1, ""),
    ("SELECT json_extract('{' || :world, '$') AS tick", "c", 1, "a check was stopped")])
def test_a_check_can_be_guarded(db, sql, reason, status, words):
    played = guarded(scenario(["a"], ticks=5), kind="check", reason=reason)
    assert words in run(db, played, status, checks=[{"name": "c", "sql": sql}]).stdout


ENDLESS = "WITH RECURSIVE n (tick) AS (SELECT :world UNION ALL SELECT {} FROM n) SELECT * FROM n"


@pytest.mark.parametrize("sql, cause", [
    ("SELECT 'soon' AS tick WHERE :world", "bad_sql"),
    ("SELECT tick FROM ticks WHERE :world AND instr(printf('%.250000c', 'a') || tick,"
     " printf('%.99000c', 'a') || 'b')", "too_slow"),
    (ENDLESS.format(-1), "too_slow"), (ENDLESS.format(":from"), "too_many_rows"),
    ("SELECT length(hex(zeroblob(9e8 + :world))) AS tick", "bad_sql")])
def test_a_check_that_runs_away_is_stopped_and_reported(db, sql, cause):
    run(db, fixture("bugs/stuck_command") | {"ticks": 700}, checks=[{"name": "c", "sql": sql}])
    with Daemon(db) as daemon:
        [row] = daemon.rows("findings", kind="failed_check")
        assert (row["reason"], row["severity"], row["evidence"]["cause"]) == ("c", "medium", cause)
        assert daemon.rows("findings", kind="stuck_command")


def check(sql):
    return {"checks": [{"name": "c", "sql": sql}]}


@pytest.mark.parametrize("audit, pointer, words", [
    ({"thresholds": {"idle_unit.second": 1}}, "/thresholds/idle_unit.second", "idle_unit.seconds"),
    ({"thresholds": {"crowding.units": 0}}, "/thresholds/crowding.units", "expected"),
    ({"mute": [{"kind": "idle"}]}, "/mute/0/kind", '"idle_unit"'),
    ({"mute": [{"kind": "failed_check"}]}, "/mute/0/kind", "no kind that can be muted"),
    ({"mute": [{"kind": "idle_unit", "command": "hit"}]}, "/mute/0/command", "has no command"),
    ({"checks": [BLINDSIDED] * 2}, "/checks/1", "blindsided"),
    (check("SELECT tick FROM deth WHERE :world"), "/checks/0/sql", "no such table: deth"),
    (check("SELECT tick, wat FROM deaths WHERE :world"), "/checks/0/sql", "at byte 14"),
    (check("SELECT unit FROM deaths WHERE :world"), "/checks/0/sql", "a column `tick`"),
    (check("SELECT tick FROM deaths"), "/checks/0/sql", "every world"),
    (check("SELECT tick FROM deaths WHERE :world = :id"), "/checks/0/sql", ":id"),
    (check("SELECT :world AS tick) /*"), "/checks/0/sql", "isn't closed"),
    (check("DELETE FROM tick_rows WHERE :world"), "/checks/0/sql", "syntax"),
    (check("SELECT :world AS tick); DROP TABLE tick_rows; --"), "/checks/0/sql", "one statement")],
    ids=lambda value: value if isinstance(value, str) else "")
def test_a_mistake_is_refused_by_check_and_by_the_daemon(daemon, audit, pointer, words):
    played = {"muster": 1, "audit": audit}
    said = muster("check", "-", input=json.dumps(played), status=2).stderr
    assert "/audit" + pointer in said and words in said
    assert daemon.post("/worlds", played, 400)["pointer"].startswith("/audit" + pointer)


def test_a_row_that_later_ticks_make_true_is_found_once_the_world_is_finished(daemon):
    world = World(daemon, scenario(["a"], audit=check(
        "SELECT start_tick AS Tick, unit FROM executions WHERE world_id = :world "
        "AND result = 'failed' UNION ALL SELECT 3, 'other' WHERE :world")))
    world.tick(order("rest"))
    world.wait(5)
    await_inspection(daemon.db)
    world.complete("failed")
    await_inspection(daemon.db)
    assert world.rows("findings", "unit") == ["other"]
    daemon.post("/worlds/1/finish")
    wanted = [("a", 1, 1), ("other", 3, 1)]
    assert world.rows("findings", "unit", "start_tick", "episodes") == wanted
    wait_until(lambda: sqlite(daemon.db, "SELECT 1 FROM inspection_rows WHERE state IS NULL"))
    assert world.rows("findings", "unit", "start_tick", "episodes") == wanted
    assert len(sqlite(daemon.db, "SELECT * FROM episodes")) == 2


def test_a_guard_that_allows_some_rows_fails_if_its_check_was_stopped(db):
    played = scenario(["a"], ticks=700, expect=[
        {"name": "g", "count": "findings", "where": {"kind": "check"}, "max": 2}])
    said = run(db, played, 1, **check("SELECT json_extract(iif(:from > 600, '{', 3), '$') AS tick "
                                      "WHERE :world"))
    assert "a check was stopped on tick 601" in said.stdout
