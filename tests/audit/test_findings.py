"""Findings: each faulty scenario raises its own kind alone, and healthy runs raise none."""
import csv
import json
import re

import pytest

from harness import FIXTURES, ROOT, Daemon, fixture, muster, muster_json, sqlite

FIELDS = ("session", "unit", "target", "reason", "count", "start_tick", "end_tick")
RAISED = {
    "flip_flop": ("alpha", "ada", "orc", None, 40, 5, 200),
    "restart_loop": ("alpha", "ada", "sniper", "no_path", 240, 0, 5976),
    "idle_unit": ("alpha", "cy", None, "unit_filtered", 1, 0, 200),
    "ignored_target": ("alpha", None, "shaman", "outscored", 1, 0, 1300),
    "crowding": ("alpha", None, "orc", None, 1, 0, 150),
    "capacity_starved": ("alpha", "medic", "ada", "other_sessions", 1, 0, 300),
    "stuck_command": (None, "ada", "door", "no_effect", 1, 10, 400),
    "repeated_rejection": (None, "ada", "orc", "invalid_target", 10, 10, 100),
    "manual_overridden": ("alpha", "ada", None, None, 3, 25, 125),
    "held_claim": (None, "ada", None, "after_use", 1, 41, 400),
    "deferred_streak": ("alpha", None, None, None, 151, 50, 200),
    "empty_source": ("alpha", None, None, "nothing_emitted", 1, 0, 400),
    "dead_batch": ("alpha", None, None, "targets_filtered", 1, 0, 400),
    "session_failed": ("alpha", None, None, "context_lost", 1, 50, 300),
    "starved_batch": ("alpha", None, "cy", None, 1, 0, 700),
    "waiting_order": (None, "ada", "orc", "behind_endless", 1, 1, 700),
    "dead_target": ("alpha", "ada", "orc", None, 76, 20, 396),
    "overkill": ("alpha", None, "rat6", None, 7, 0, 280),
    "stacked_units": ("alpha", "ada", None, None, 1, 30, 400),
    "unknown_attribute": ("alpha", None, None, "max_helth", 1, 0, 100),
}
# The last value that still raises the fixture's finding, and the first that doesn't.
EDGES = {
    "flip_flop.switches": (40, 41), "flip_flop.seconds": (0.5, 0.4),
    "restart_loop.starts": (240, 241), "restart_loop.seconds": (0.4, 0.3),
    "idle_unit.seconds": (20, 20.1), "ignored_target.seconds": (130, 130.1),
    "crowding.units": (5, 6), "crowding.seconds": (15, 15.1),
    "capacity_starved.seconds": (30, 30.1), "stuck_command.seconds": (39, 39.1),
    "repeated_rejection.rejections": (10, 11), "repeated_rejection.seconds": (1, 0.9),
    "manual_overridden.orders": (3, 4), "deferred_streak.seconds": (15, 15.1),
    "empty_source.seconds": (40, 40.1), "dead_batch.seconds": (40, 40.1),
    "session_failed.seconds": (25, 25.1), "held_claim.seconds": (35.9, 36),
    "starved_batch.seconds": (70, 70.1), "dead_target.seconds": (37.6, 37.7),
    "overkill.kills": (7, 8), "overkill.seconds": (4, 3.9), "stacked_units.units": (3, 4),
    "stacked_units.seconds": (37, 37.1), "unknown_attribute.seconds": (10, 10.1),
}


def findings(db, *flags):
    return muster_json("findings", "--db", db, *flags)["items"]


def play(db, scenario, *flags):
    return muster_json("run", "-", "--db", db, *flags, input=json.dumps(scenario))["id"]


def brief(rows, *fields):
    return [tuple(row[field] for field in fields) for row in rows]


def first_batch(scenario):
    return scenario["sessions"][0]["inline_plan"]["batches"][0]


def at(tick, op, **fields):
    return {"tick": tick, "ops": [{"op": op, **fields}]}


def fork(daemon, world, **patch):
    return daemon.post(f"/worlds/{world}/fork", patch, 201)["id"]


def clip(daemon, world, first):
    packed = daemon.raw("GET", f"/api/v1/worlds/{world}/clip?from={first}").content
    return json.loads(daemon.raw("POST", "/api/v1/clips", packed).content)["id"]


def drive(daemon, ticks, result, after, **batch):
    """Plays a game that ends each of ada's commands `after` that many ticks."""
    reply = daemon.post("/worlds", {
        "muster": 1,
        "commands": {"hit": {"target": "actor", "acquisition_radius": 30,
                             "execution": {"type": "external"}}},
        "actors": [{"id": "ada", "squad": "alpha", "intents": {"Intent.Engage": "hit"}},
                   {"id": "orc", "position": [5, 0]}, {"id": "wolf", "position": [6, 0]}],
        "sessions": [{
            "name": "alpha", "squad": "alpha",
            "inline_plan": {"batches": [{"name": "attack", "intent": "Intent.Engage", **batch}]},
            "unit_sources": [{"type": "squad", "squad": "alpha"}],
            "target_sources": [{"type": "actors", "ids": ["orc"]}]}]}, 201)
    world, due = reply["id"], {}
    for tick in range(ticks):
        for event in reply["events"]:
            if event["type"] == "command_started":
                due[tick + after] = [{"op": "complete", "unit": "ada", "result": result,
                                      "execution": event["execution"], "reason": "no_path"}]
        reply = daemon.tick(world, *due.get(tick + 1, []))
    return world


@pytest.fixture(scope="module")
def bugs(tmp_path_factory):
    """A daemon with a world for each faulty scenario, and one with several faults."""
    db = tmp_path_factory.mktemp("findings") / "bugs.db"
    worlds = {kind: play(db, fixture(f"bugs/{kind}")) for kind in RAISED}
    several = fixture("bugs/idle_unit") | {"ticks": 600}
    several["actors"].append(several["actors"][1] | {"id": "dag"})
    several["script"] = [
        at(100, "begin_world_update"), at(160, "end_world_update"),
        at(300, "begin_world_update"), at(400, "end_world_update"),
        at(500, "cancel", unit="nobody") | {"every": 10, "times": 5}]
    worlds["several"] = play(db, several)
    with Daemon(db) as running:
        running.worlds = worlds
        yield running


@pytest.mark.parametrize("kind", RAISED)
def test_a_fault_raises_its_own_kind_alone(bugs, kind):
    [row] = bugs.rows("findings", world_id=bugs.worlds[kind])
    assert brief([row], "kind", *FIELDS) == [(kind, *RAISED[kind])]
    assert row["harm"] > 0 and row["summary"] and row["hint"] and row["setting"]
    assert (row["evidence"]["from"], row["evidence"]["to"]) == RAISED[kind][-2:]
    assert row["start_tick"] <= row["worst_tick"] <= row["end_tick"]
    assert row["world_id"] == bugs.worlds[kind]
    assert bugs.rows("findings", world_id=row["world_id"], since=row["worst_at"]) == [row]
    for field in ("kind", "severity", "session_id", "session", "unit", "target", "batch", "reason",
                  "problem"):
        if row[field] is not None:
            assert bugs.rows("findings", world_id=row["world_id"], **{field: row[field]}) == [row]
    for field in ("session", "batch", "command", "reason"):
        assert bugs.rows("findings", world_id=row["world_id"], **{field: "other"}) == []
    for field in ("unit", "target"):
        bugs.get("/findings", 404, world_id=row["world_id"], **{field: "other"})


@pytest.mark.parametrize("kind", RAISED)
def test_a_fixed_twin_raises_nothing(db, kind):
    play(db, fixture(f"bugs/{kind}-fixed"))
    assert findings(db) == []


@pytest.mark.parametrize("name, ticks", [
    ("minimal", 1500), ("squad", 1500), ("idle-combat", 1500), ("skirmish", 6000), ("ambush", 6000),
    ("soak", 1000)])
def test_a_healthy_run_raises_nothing_even_long_after_the_fight(db, name, ticks):
    play(db, fixture(name), "--ticks", ticks)
    assert muster("findings", "--db", db).stdout == "no findings\n"


@pytest.mark.parametrize("threshold", EDGES)
def test_a_threshold_is_exact(bugs, threshold):
    world = bugs.worlds[threshold.split(".")[0]]
    assert [len(bugs.rows("findings", world_id=world, **{threshold: value}))
            for value in EDGES[threshold]] == [1, 0]


def test_repeats_share_a_row_and_rows_are_ranked(bugs):
    rows = bugs.rows("findings", world_id=bugs.worlds["several"])
    assert [row["harm"] for row in rows] == sorted((row["harm"] for row in rows), reverse=True)
    assert brief(rows, "kind", "harm", "severity") == [
        ("deferred_streak", 47.4, "medium"), ("idle_unit", 44, "medium"),
        ("idle_unit", 44, "medium"), ("repeated_rejection", 5, "low")]
    assert brief(rows[:1], "episodes", "count", "start_tick", "worst_tick", "end_tick") == [
        (2, 160, 100, 300, 399)]


def test_a_restarted_session_has_one_row(db):
    scenario = fixture("bugs/idle_unit") | {"ticks": 400}
    scenario["script"] = [at(150, "stop_session", session="alpha"),
                          at(160, "start_session", **scenario["sessions"][0])]
    play(db, scenario)
    fields = ("session_id", "episodes", "start_tick", "worst_tick", "end_tick")
    assert brief(findings(db), *fields) == [(2, 2, 0, 160, 400)]
    assert brief(findings(db, "--session", 1), *fields) == [(1, 1, 0, 0, 150)]


def test_it_is_a_list_like_the_others(bugs):
    rows = bugs.rows("findings")
    assert len(rows) == len(RAISED) + 4
    assert bugs.rows("findings", limit=1) == rows
    assert bugs.rows("findings", limit=3, order="desc") == rows[::-1]
    lines = bugs.raw("GET", "/api/v1/findings?format=ndjson").content.splitlines()
    assert [json.loads(line) for line in lines] == rows
    lines = bugs.raw("GET", "/api/v1/findings?format=csv").content.decode().splitlines()
    assert brief(csv.DictReader(lines), "kind", "summary") == brief(rows, "kind", "summary")
    assert bugs.get("/findings", group_by="kind")["items"][0] == {"kind": "idle_unit", "count": 3}
    assert bugs.rows("findings", until="2000-01-01T00:00:00Z") == []
    assert bugs.rows("findings", since="2000-01-01T00:00:00Z") == rows
    world = bugs.worlds["manual_overridden"]
    assert [len(bugs.rows("findings", world_id=world, **bound)) for bound in (
        {"to": 24}, {"to": 25}, {"from": 125}, {"from": 126})] == [0, 1, 1, 0]


def test_the_command_line_gives_what_the_route_does(bugs):
    assert findings(bugs.db) == bugs.rows("findings")
    world = bugs.worlds["several"]
    thresholds = {"idle_unit.seconds": 15, "crowding.units": 2}
    assert muster_json("findings", "--db", bugs.db, "--world", world, "--unit", "cy", "--from", 5,
                       "--thresholds", "idle_unit.seconds=15,crowding.units=2") == bugs.get(
        "/findings", world_id=world, unit="cy", **{"from": 5}, **thresholds)
    assert "medic" in muster("findings", "--db", bugs.db, "--kind", "capacity_starved").stdout


@pytest.mark.parametrize("flags, message", [
    (["--kind", "flipflop"], '"flip_flop"'), (["--world", 99], "99"), (["--session", 99], "99"),
    (["--thresholds", "flip_flop.switch=1"], '"flip_flop.switches"'),
    (["--thresholds", "crowding.units=0"], "crowding.units"),
    (["--thresholds", "idle_unit.seconds=soon"], "idle_unit.seconds"),
    (["--thresholds", "limit=1"], "KIND.NAME"), (["--thresholds", "a.b=1,"], "KIND.NAME")])
def test_mistakes_are_refused(bugs, flags, message):
    assert message in muster("findings", "--db", bugs.db, *flags, status=2).stderr


def test_the_smallest_thresholds_are_safe(bugs):
    assert bugs.rows("findings", **{name: int(not name.endswith("seconds")) for name in EDGES})


def test_they_keep_up_with_a_live_world(daemon):
    world = daemon.create(fixture("bugs/deferred_streak"))
    for ticks, expected in ((99, []), (1, [(50, 100)]), (7, [(50, 107)])):
        daemon.post(f"/worlds/{world}/ticks", [{}] * ticks)
        assert brief(daemon.rows("findings", world_id=world), "start_tick", "end_tick") == expected


def test_durations_are_in_simulated_seconds(db):
    play(db, fixture("bugs/idle_unit") | {"settings": {"tick_seconds": 0.01}})
    play(db, fixture("bugs/idle_unit") | {"settings": {"tick_seconds": 2}, "ticks": 6})
    assert brief(findings(db), "world_id", "harm") == [(2, 12)]


def test_a_lasting_fault_is_found_to_the_tick(db):
    scenario = fixture("bugs/idle_unit-fixed") | {"ticks": 1500}
    scenario["commands"]["shoot"]["requires"]["unit"] = {"none": ["State.Stunned"]}
    scenario["script"] = [at(535, "update", id="cy", add_tags=["State.Stunned"]),
                          at(815, "update", id="cy", remove_tags=["State.Stunned"]),
                          at(900, "update", id="cy", add_tags=["State.Stunned", "State.Dead"])]
    play(db, scenario)
    assert brief(findings(db), "kind", "reason", "start_tick", "end_tick") == [
        ("idle_unit", "cannot_obey", 535, 815)]


def test_a_target_that_flickers_is_a_restart_loop(db):
    scenario = fixture("bugs/deferred_streak")
    scenario["script"] = [at(5, "update", id="orc", tags=[]) | {"every": 10},
                          at(10, "update", id="orc", tags=["Unit.Enemy"]) | {"every": 10}]
    play(db, scenario)
    assert brief(findings(db), "kind", "reason", "count") == [("restart_loop", "stale", 20)]
    assert findings(db, "--thresholds", "restart_loop.brief=0.5") == []


def test_a_quota_is_not_blamed_on_capacity(db):
    scenario = fixture("bugs/idle_unit-fixed")
    scenario["actors"][1]["role"] = "Role.Melee"
    first_batch(scenario)["allocator"] = {
        "type": "quota", "roles": [{"role": "Role.Melee", "max": 1}]}
    play(db, scenario)
    assert brief(findings(db), "kind", "reason") == [("idle_unit", "not_selected")]


def test_a_games_own_hold_is_stuck_only_short_of_its_place(db):
    play(db, {"muster": 1, "ticks": 400,
              "commands": {"guard": {"target": "location", "execution": {"type": "external"}}},
              "actors": [{"id": "ada"}, {"id": "bo", "position": [9, 0]}],
              "script": [at(1, "dispatch", units=["ada", "bo"], command="guard", location=[0, 0])]})
    assert brief(findings(db), "kind", "unit") == [("stuck_command", "bo")]


@pytest.mark.parametrize("kind", ["idle_unit", "crowding", "stuck_command"])
def test_a_world_is_judged_from_its_first_tick(db, kind):
    play(db, fixture(f"bugs/{kind}"), "--ticks", 950)
    [cut] = sqlite(db, "SELECT min(tick) AS tick FROM checkpoint_blobs WHERE tick > 0")
    first = cut["tick"] + 1
    sqlite(db, f"UPDATE world_rows SET first_tick = {first};" + "".join(
        f"DELETE FROM {table} WHERE tick < {first};" for table in (
            "tick_rows", "evaluation_rows", "pool_spans", "batch_spans", "actor_spans",
            "pair_chunks", "track_chunks")))
    [row] = findings(db, "--kind", kind)
    assert first <= row["start_tick"] <= first + 5 and row["end_tick"] == 950


def test_the_end_of_a_healthy_run_raises_nothing(db):
    world = play(db, fixture("squad"), "--ticks", 1500)
    with Daemon(db) as daemon:
        for part in (clip(daemon, world, 900), fork(daemon, world, tick=900)):
            assert daemon.rows("findings", world_id=part) == []


@pytest.mark.parametrize("kind", ["empty_source", "dead_batch"])
def test_a_session_that_begins_within_a_clip_is_audited(db, kind):
    scenario = fixture(f"bugs/{kind}") | {"ticks": 500}
    scenario["script"] = [at(100, "start_session", **scenario.pop("sessions")[0])]
    world = play(db, scenario)
    with Daemon(db) as daemon:
        assert [brief(daemon.rows("findings", world_id=clip(daemon, world, first)), "kind")
                for first in (100, 101)] == [[(kind,)], []]


def test_a_failure_that_was_over_before_a_clip_is_left_out(db):
    scenario = fixture("bugs/session_failed")
    scenario["script"].append(
        at(60, "start_session", **scenario["sessions"][0] | {"context": "bo"}))
    world = play(db, scenario)
    with Daemon(db) as daemon:
        assert [brief(daemon.rows("findings", world_id=clip(daemon, world, first)),
                      "kind", "start_tick", "end_tick")
                for first in (59, 60, 200)] == [[("session_failed", 59, 60)], [], []]


@pytest.mark.parametrize("kind", RAISED)
def test_an_unpatched_fork_has_no_new_findings_and_none_gone(db, kind):
    ticks = min(fixture(f"bugs/{kind}")["ticks"], 900)
    world = play(db, fixture(f"bugs/{kind}"), "--ticks", ticks)
    with Daemon(db) as daemon:
        for tick in (1, ticks // 3, ticks * 2 // 3 + 2):
            same = fork(daemon, world, tick=tick)
            for a, b in ((world, same), (same, world)):
                assert daemon.get("/compare", a=a, b=b)["findings"] == {
                    "new": [], "gone": [], "unknown": []}


def test_a_fork_that_mends_a_fault_has_it_gone(db):
    world = play(db, fixture("bugs/deferred_streak"))
    with Daemon(db) as daemon:
        mended = fork(daemon, world, tick=100, ops=[{"op": "end_world_update"}])
        gone = daemon.get("/compare", a=world, b=mended)["findings"]["gone"]
        assert brief(gone, "kind", "start_tick", "end_tick") == [("deferred_streak", 100, 200)]


def test_a_fork_is_not_blamed_for_a_game_that_cannot_answer(daemon):
    world = drive(daemon, 400, "succeeded", 7)
    other = fork(daemon, world, tick=20, ops=[{
        "op": "update_session", "session": "alpha",
        "target_sources": [{"type": "actors", "ids": ["wolf"]}]}])
    assert len(daemon.rows("requests", world_id=other, reason="not_current")) > 5
    for judged in (world, other, clip(daemon, other, 20)):
        assert daemon.rows("findings", world_id=judged) == []


def test_a_command_that_is_stuck_is_stuck_in_a_fork_from_before_or_after_its_start(db):
    world = play(db, fixture("bugs/stuck_command"))
    with Daemon(db) as daemon:
        assert [brief(daemon.rows("findings", world_id=fork(daemon, world, tick=tick)), "kind")
                for tick in (10, 11)] == [[("stuck_command",)]] * 2


def test_late_completions_are_a_finding_outside_a_fork(db):
    late = at(1, "complete", unit="ada", execution=9, result="succeeded") | {"every": 1}
    play(db, fixture("bugs/stuck_command") | {"ticks": 5, "script": [late]})
    assert brief(findings(db), "reason", "count") == [("not_current", 5)]


@pytest.mark.parametrize("after, expected", [(1, [("restart_loop", "no_path", 20)]), (10, [])])
def test_a_game_that_cancels_every_start_at_once_is_a_restart_loop(daemon, after, expected):
    world = drive(daemon, 100, "canceled", after)
    assert brief(daemon.rows("findings", world_id=world), "kind", "reason", "count") == expected


def test_a_long_cooldown_does_not_hide_a_restart_loop(daemon):
    [row] = daemon.rows("findings", world_id=drive(daemon, 600, "failed", 1, retry_after=10))
    assert brief([row], "kind", "target", "count") == [("restart_loop", "orc", 6)]
    assert "only slows" in row["hint"]


@pytest.mark.parametrize("name, expected", [
    ("capacity_starved", [("capacity_starved", "heal", *RAISED["capacity_starved"])]),
    ("capacity_starved-fixed", [])])
def test_a_fallback_does_not_hide_starvation(db, name, expected):
    scenario = fixture(f"bugs/{name}")
    scenario["commands"]["hold"] = {"target": "none", "execution": {"type": "hold"}}
    scenario["actors"][1]["intents"]["Intent.Idle"] = "hold"
    scenario["sessions"][1]["inline_plan"]["batches"].append(
        {"name": "rest", "intent": "Intent.Idle"})
    play(db, scenario)
    rows = findings(db)
    assert brief(rows, "kind", "batch", *FIELDS) == expected
    assert all("had only a fallback" in row["summary"] for row in rows)


def test_a_summary_tells_of_both_idleness_and_a_fallback(db):
    scenario = fixture("bugs/capacity_starved")
    scenario["commands"]["hold"] = {"target": "none", "execution": {"type": "hold"},
                                    "requires": {"unit": {"none": ["Tired"]}}}
    scenario["actors"][1]["intents"]["Intent.Idle"] = "hold"
    scenario["sessions"][1]["inline_plan"]["batches"].append(
        {"name": "rest", "intent": "Intent.Idle"})
    scenario["script"] = [*scenario.get("script", []),
                          at(100, "update", id="medic", add_tags=["Tired"])]
    play(db, scenario)
    assert "stood idle or had only a fallback for 30.0 s" in findings(db)[0]["summary"]


def test_a_game_that_withdraws_every_start_is_a_restart_loop(db):
    scenario = fixture("bugs/deferred_streak") | {"ticks": 99}
    scenario["script"] = [at(1, "cancel", unit="ada") | {"every": 5}]
    play(db, scenario)
    assert brief(findings(db), "kind", "reason", "count") == [("restart_loop", "requested", 20)]


def test_the_page_has_every_kind_and_threshold():
    table = (ROOT / "src/history/inspection/finding_kinds.c").read_text()
    page = (ROOT / "docs/findings.md").read_text()
    declared = dict(re.findall(r'KIND\("(\w+)"(.*?)(?=KIND\(|#define)', table, re.S))
    assert set(declared) == {*RAISED, "check", "failed_check", "unread"}
    for kind, text in declared.items():
        [row] = re.findall(rf"^\| `{kind}` \|.*", page, re.M)
        assert re.findall(r"`(\w+)` (\d+)", row.split("|")[3]) == re.findall(
            r'(?:COUNT|SECONDS|METRES)\("(\w+)", (\d+)\)', text)
    assert {path.stem for path in (FIXTURES / "bugs").iterdir()} == {
        kind + twin for kind in RAISED for twin in ("", "-fixed")}
