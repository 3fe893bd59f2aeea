"""A unit's timeline, lists of spans from a tick on, and the tables of documents."""
import csv
import io

import pytest

from harness import FIXTURES, Daemon, fixture, muster

LAST = 1200


@pytest.fixture(scope="module")
def ambush(tmp_path_factory):
    db = tmp_path_factory.mktemp("ambush") / "test.db"
    muster("run", FIXTURES / "ambush.json", "--db", db, "--ticks", LAST)
    with Daemon(db) as running:
        yield running


def timeline(daemon, unit, first, last, **more):
    return daemon.get("/worlds/1/timeline", unit=unit, to=last, **{"from": first}, **more)


def read_csv(daemon, path):
    reply = daemon.raw("GET", f"/api/v1{path}&format=csv")
    assert reply.status == 200
    return list(csv.DictReader(io.StringIO(reply.content.decode())))


@pytest.mark.parametrize("name, kind", [
    ("assignments", "assignment"), ("executions", "command"), ("claims", "claim")])
def test_spans_from_a_tick_are_those_that_overlap_it(ambush, name, kind):
    every = ambush.rows(name, limit=10000)
    ends = [row["end_tick"] for row in every if row["end_tick"]][::10]
    for first in [1, 599, 600, 601, 602, LAST, LAST + 1, *ends, *(end + 1 for end in ends)]:
        expected = [row for row in every if row["end_tick"] is None or row["end_tick"] >= first]
        assert ambush.rows(name, limit=10000, **{"from": first}) == expected
        for unit in {row["unit"] for row in expected[:2]} if first <= LAST else []:
            own = [row for row in expected if row["unit"] == unit]
            assert ambush.rows(name, unit=unit, **{"from": first}) == own
            assert [(span["start_tick"], span["end_tick"])
                    for span in timeline(ambush, unit, first, LAST)["items"]
                    if span["kind"] == kind] == [(r["start_tick"], r["end_tick"]) for r in own]


def test_idle_and_dead_spans_agree_with_each_state(ambush):
    ticks, expected, found = range(480, 700), {}, {}
    for tick in ticks:
        for actor in ambush.get("/worlds/1/state", tick=tick, omit="cover")["actors"]:
            if "State.Dead" in actor["tags"] or not actor["current"]:
                expected[actor["id"], tick] = "dead" if "State.Dead" in actor["tags"] else "idle"
    for unit in {row["unit"] for row in ambush.rows("executions")} | {u for u, _ in expected}:
        for span in timeline(ambush, unit, ticks[0], ticks[-1])["items"]:
            if span["kind"] in ("idle", "dead"):
                held = range(span["start_tick"], span["end_tick"])
                found |= {(unit, tick): span["kind"] for tick in held}
                assert span["clipped"] == (ticks[0] in held or ticks[-1] in held)
    assert found == expected and set(found.values()) == {"idle", "dead"}


def test_a_tag_under_state_dead_is_dead_too(daemon):
    world = daemon.create({"muster": 1, "actors": [
        {"id": "burnt", "tags": ["state.dead.Burnt"]}, {"id": "snake", "tags": ["State.Deadly"]}]})
    assert [daemon.get(f"/worlds/{world}/timeline", unit=unit)["items"][0]["kind"]
            for unit in ("burnt", "snake")] == ["dead", "idle"]


def test_a_timeline_past_its_limit_says_where_to_go_on(ambush):
    whole = timeline(ambush, "red-rifle-3", 0, LAST)
    cut = timeline(ambush, "red-rifle-3", 0, LAST, limit=3)
    assert whole["next"] is None and cut["next"] == cut["to"] + 1 < LAST
    assert [span["start_tick"] for span in cut["items"]] == [
        span["start_tick"] for span in whole["items"] if span["start_tick"] <= cut["to"]]
    refused = timeline(ambush, "red-rifle-3", 0, LAST, limit=3, format="csv", status=400)
    assert refused["code"] == "range_too_long"
    assert [row["kind"] for row in read_csv(ambush, "/worlds/1/timeline?unit=red-rifle-3")] == [
        span["kind"] for span in whole["items"]]


def test_a_unit_that_never_acts_is_idle_still(daemon):
    daemon.tick(daemon.create(fixture("minimal")))
    [span] = daemon.get("/worlds/1/timeline", unit="orc")["items"]
    assert (span["kind"], span["start_tick"], span["end_tick"]) == ("idle", 0, None)
    assert daemon.get("/worlds/1/timeline", 404, unit="nobody")["code"] == "unknown_actor"
    assert daemon.get("/worlds/1/timeline", status=400)["code"] == "missing_parameter"
    assert timeline(daemon, "orc", 2, 9, status=404)["code"] == "unknown_tick"


def test_one_table_of_a_document(ambush):
    actors = ambush.get("/worlds/1/state", tick=80)["actors"]
    assert ambush.get("/worlds/1/state", tick=80, part="actors")["items"] == actors
    assert [row["id"] for row in read_csv(ambush, "/worlds/1/state?tick=80&part=actors")] == [
        actor["id"] for actor in actors]
    batches = ambush.get("/sessions/2/evaluations/10")["batches"]
    assert [(row["batch"], row["type"])
            for row in read_csv(ambush, "/sessions/2/evaluations/10?part=filters")] == [
        (batch["name"], step["type"]) for batch in batches for step in batch["filters"]] != []
    assert [row["why"] for row in read_csv(ambush, "/worlds/1/query_runs/1?part=points")] == [
        point["why"] for point in ambush.get("/worlds/1/query_runs/1")["points"]] != []
    assert "actors" in ambush.get("/worlds/1/state", part="actor", status=400)["detail"]
    assert ambush.get("/worlds/1/state", format="csv", status=400)["code"] == "missing_parameter"
