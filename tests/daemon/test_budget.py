"""A tick's budget at its real size, and the memory of recovery. tests/unit/budget_test.c goes
through each kind of work, under a small budget."""
import resource
import signal

import pytest

from harness import Daemon, sqlite, wait_until
from strain import MIB, memory, sanitized

SCAN = {"type": "nearby", "match": {"none": [f"T{n}" for n in range(100)], "source_tag": ["No"]}}
HEAVY = {"op": "spawn_wave", "prefix": "w", "count": 9000, "actor": {
    "attributes": {f"{n:0>120}": n + 1 for n in range(100)}}}


def test_a_wave_that_would_take_gigabytes_is_rejected(db):
    def cap():
        if not sanitized():
            resource.setrlimit(resource.RLIMIT_DATA, (128 * MIB, 128 * MIB))

    with Daemon(db, preexec_fn=cap) as daemon:
        world = daemon.create({"muster": 1, "script": [{"tick": 1, "every": 1, "ops": [HEAVY]}]})
        daemon.post(f"/worlds/{world}/ticks", [{}] * 3)
        assert [row["reason"] for row in daemon.rows("requests")] == ["over_budget"] * 3
        assert daemon.post(f"/worlds/{world}/replay")["verdict"] == "identical"


def test_sessions_that_scan_too_much_are_deferred(daemon):
    world = daemon.create({
        "muster": 1, "plans": {"p": {"batches": [{"name": "b", "intent": "Go"}]}},
        "actors": [{"id": n, "tags": [f"U{n}" for n in range(20)]} for n in range(100)],
        "sessions": [{"name": n, "context": 0, "plan": "p", "unit_sources": [SCAN] * 20}
                     for n in range(100)]})
    results = [row["result"] for row in daemon.rows("evaluations", world_id=world)]
    assert (results[0], results[-1]) == ("completed", "deferred")
    assert {row["reason"] for row in daemon.rows("events", type="deferred")} == {"over_budget"}


def test_no_session_waits_for_ever_behind_those_that_are_always_due(daemon):
    daemon.create({
        "muster": 1, "plans": {"p": {"interval": 0.01, "batches": [{"name": "b", "intent": "Go"}]}},
        "actors": [{"id": n, "tags": [f"U{n}" for n in range(20)]} for n in range(100)],
        "sessions": [{"name": n, "context": 0, "plan": "p", "unit_sources": [SCAN] * 20}
                     for n in range(70)]})
    daemon.post("/worlds/1/ticks", [{}] * 2)
    counts = [row["replan_count"] for row in daemon.rows("sessions")]
    assert (counts[0], counts[-1], min(counts)) == (2, 1, 1)


def test_why_says_that_a_tick_had_no_room_for_a_session(daemon):
    plan = {"batches": [{"name": "b", "intent": "Go"}]}
    daemon.create({
        "muster": 1, "plans": {"p": plan},
        "actors": [{"id": n, "tags": [f"U{n}" for n in range(20)]} for n in range(100)],
        "sessions": [{"name": n, "context": 0, "plan": "p", "unit_sources": [SCAN] * 20}
                     for n in range(100)]})
    answer = daemon.get("/worlds/1/why", unit=0)
    assert (answer["code"], answer["setting"]) == ("deferred", "target_sources")
    assert "no room for it (over_budget)" in answer["summary"]


def test_under_rules_1_such_a_tick_is_refused_and_stops_the_clock(db):
    with Daemon(db) as daemon:
        daemon.create({"muster": 1, "script": [{"tick": 5, "ops": [HEAVY]}]})
    sqlite(db, "UPDATE world_rows SET rules_version = 1; DELETE FROM definition_rows")
    with Daemon(db) as daemon:
        problem = daemon.post("/worlds/1/ticks", [{}, {"ops": [HEAVY]}], 413)
        assert (problem["code"], problem["next_tick"], problem["pointer"]) == (
            "over_budget", 2, "/1")
        assert daemon.tick(1)["tick"] == 2
        daemon.post("/worlds/1/run", {"speed": 0})
        wait_until(lambda: not daemon.get("/worlds/1")["running"])
        assert [(row["tick"], row["code"]) for row in daemon.rows("refusals")][-1] == (
            5, "over_budget")
        assert daemon.post("/worlds/1/finish")["recorded_tick"] == 4


@pytest.mark.skipif(sanitized(), reason="it is a test of memory")
def test_recovery_takes_about_the_memory_of_live_play(db):
    """Each tick changes every actor's long list of tags, so an epoch's rows are some 130 MB."""
    tags = [f"Tag{n:0>100}" for n in range(100)]
    with Daemon(db) as daemon:
        daemon.create({"muster": 1, "archetypes": {"a": {"tags": tags}},
                       "actors": [{"id": n, "archetype": "a"} for n in range(120)]})
        for tick in range(50):
            daemon.tick(1, *({"op": "update", "id": n, "role": f"R{tick}"} for n in range(120)))
        state, live = daemon.get("/worlds/1/state"), memory(daemon)
        daemon.stop(signal.SIGKILL)
    sqlite(db, "UPDATE world_rows SET recorded_tick = 5; DELETE FROM actor_spans WHERE tick > 5")
    with Daemon(db) as daemon:
        assert daemon.get("/worlds/1/state") == state
        assert memory(daemon) < 1.5 * live


def test_a_seventeenth_team_shares_its_work_as_the_first_does(daemon):
    units = [{"id": f"u{n}", "team": f"t{min(n, 16)}", "intents": {"Go": "hit"}}
             for n in range(416)]
    targets = [{"id": f"e{n}", "team": "foe", "tags": [f"U{t}" for t in range(60)]}
               for n in range(400)]
    fussy = {"none": [f"No.T{n}" for n in range(64)]}
    daemon.create({
        "muster": 1, "actors": units + targets,
        "commands": {"hit": {"execution": {"type": "attack"}, "target": "actor",
                             "requires": {"target": fussy}}},
        "sessions": [{"name": "s", "context": "u0",
                      "inline_plan": {"batches": [{"name": "b", "intent": "Go"}]},
                      "unit_sources": [{"type": "actors", "ids": [u["id"] for u in units]}],
                      "target_sources": [{"type": "actors", "ids": [t["id"] for t in targets]}]}]})
    assert [(row["result"], row["pairs"]) for row in daemon.rows("evaluations")] == [
        ("completed", 416 * 400)]
