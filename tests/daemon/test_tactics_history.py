"""What the routes say of the tactical layer agrees with what the game was told at the time."""
import csv
import io
import json
import math
from collections import Counter

import pytest

import siege
from arena import op, pick, scenario, typed
from harness import sqlite
from playtest import everything

FILTERS = {
    "claims": "id unit kind cover generation object slot origin session_id session run end_reason",
    "query_runs": "id origin asked_by query unit session_id session execution threat generator "
                  "result",
    "events": "squad claim object intent",
}


def spot(row):
    return row.get("cover"), row.get("generation") or None, row.get("object"), row.get("slot")


def by(key, rows):
    return {row[key]: row for row in rows}


@pytest.fixture(scope="module")
def states(siege_daemon):
    return [siege_daemon.get("/worlds/1/state", tick=tick) for tick in range(siege.LAST_TICK + 1)]


def test_each_state_follows_from_the_events_so_far(besieged, states):
    claims, tokens, intents, uses = {}, set(), {}, {}
    for reply, state in zip(besieged.replies, states):
        for event in reply["events"]:
            kind, unit = event["type"], event.get("unit")
            if kind == "claim_started":
                claims[unit] = (event["claim"], spot(event), event["location"])
            elif kind == "claim_ended":
                del claims[unit]
            elif kind in ("token_granted", "token_lost"):
                tokens ^= {unit}
            elif kind == "intent_changed":
                intents[event["squad"], reply["tick"]] = event["intent"]
            elif kind in ("use_started", "use_ended"):
                uses[unit] = (event.get("result", "using"), event["object"], event.get("reason"))
        actors = by("id", state["actors"])
        uses = {unit: use for unit, use in uses.items() if unit in actors}
        assert {row["unit"]: (row["id"], spot(row), row["location"])
                for row in state["claims"]} == claims
        assert {id: it["claim"] for id, it in actors.items() if it["claim"]} == by(
            "unit", state["claims"])
        assert {id: (it["use"]["status"], it["use"]["object"], it["use"]["reason"])
                for id, it in actors.items() if it["use"]} == uses
        assert {id for id in actors if actors[id]["token"]} == tokens
        assert {unit for squad in state["squads"] for unit in squad["tokens"]} == tokens
        for squad in state["squads"]:
            assert squad["intent"] == intents.get((squad["name"], squad["intent_tick"]), "hold")
            assert squad["size"] == len(squad["members"]) <= squad["peak"]
        assert {(part["unit"], squad["name"]) for squad in state["squads"]
                for part in squad["members"]} == {
            (id, it["squad"]) for id, it in actors.items() if it["squad"]}
    assert claims and tokens and intents and uses


def test_each_spot_names_its_holder(states):
    for state in states:
        spots = state["cover"] + [slot | {"object": it["id"]}
                                  for it in state["smart_objects"] for slot in it["slots"]]
        assert {spot(it): (it["holder"], it["location"]) for it in spots if it["holder"]} == {
            spot(it): (it["unit"], it["location"]) for it in state["claims"]}
        assert len(set(map(spot, spots))) == len(spots)
    assert [(spot(it), it["limit"], it["units"], it["target"])
            for it in states[5]["reservations"]] == [
        (spot(it), 1, [it["unit"]], None) for it in states[5]["claims"]] != []


def test_objects_obstacles_and_authored_cover_come_and_go(states):
    def ticks_with(part, key, id):
        return [state["tick"] for state in states if id in pick(state[part], key)]

    assert ticks_with("smart_objects", "id", "well") == [*range(10, 25), *range(70, 85)]
    assert ticks_with("obstacles", "id", "crate") == [*range(30, 90)]
    assert ticks_with("cover", "authored_id", "bags") == [*range(40), *range(100, 121)]
    assert states[61]["obstacles"][0] == {
        "id": "crate", "min": [4, 2, 0], "max": [5, 4, 2], "layer": None, "walkable": False,
        "added_tick": 30}
    assert states[61]["smart_objects"] == [{
        "id": "gun", "type": "Turret", "position": [4, 13, 0], "use_range": 1.5, "use_duration": 1,
        "handled": False, "user_entries": {"firing": 1}, "added_tick": 0, "slots": [
            {"slot": 0, "location": [3, 13, 0], "facing": [0, 1, 0], "holder": None},
            {"slot": 1, "location": [5, 13, 0], "facing": [0, 1, 0], "holder": "eli"}]}]
    assert sorted((it["location"], it["facing"], it["quality"]) for it in states[0]["cover"]
                  if it["authored_id"]) == [([24, y, 0], [1, 0, 0], "low") for y in (13, 14, 15)]


def test_a_level_is_read_as_it_stood(siege_daemon, states):
    before, after, restored = (siege_daemon.get("/worlds/1/level", tick=t) for t in (29, 30, 90))
    assert pick(before["sectors"], "column", "row") == [(0, 0), (1, 0), (2, 0)]
    assert before["sectors"][0]["polygons"] != after["sectors"][0]["polygons"]
    assert before["sectors"][1:] == after["sectors"][1:]
    assert restored["sectors"][0] == before["sectors"][0]
    assert (after["cover"], after["obstacles"]) == (states[30]["cover"], states[30]["obstacles"])
    assert [{it["generation"] for it in level["cover"] if it["location"][0] < 16}
            for level in (before, after, restored)] == [{1}, {2}, {3}]


def test_a_levels_sectors_can_be_posted_to_another_world(siege_daemon):
    level = siege_daemon.get("/worlds/1/level", tick=0)
    world = siege_daemon.create({"muster": 1, "level": {"polygons": [], "sector_size": 16}})
    assert siege_daemon.get(f"/worlds/{world}/level")["sectors"] == []
    siege_daemon.tick(world, op("set_sectors", sectors=level["sectors"]))
    assert siege_daemon.get(f"/worlds/{world}/level")["sectors"] == level["sectors"]


def test_what_is_not_there(siege_daemon):
    plain = siege_daemon.create(scenario(["a"]))
    assert siege_daemon.get(f"/worlds/{plain}/level", status=404)["code"] == "no_level"
    assert siege_daemon.get(f"/worlds/{plain}/state")["cover"] == []
    assert siege_daemon.get("/worlds/1/level", status=404, tick=999)["code"] == "unknown_tick"
    assert siege_daemon.get("/worlds/1/query_runs/999", status=404)["code"] == "unknown_query_run"
    assert siege_daemon.get("/worlds/999/query_runs/1", status=404)["code"] == "unknown_world"


def test_any_part_of_a_state_can_be_left_out(siege_daemon, states):
    whole = states[18]
    parts = [key for key in whole if isinstance(whole[key], list)]
    for omitted in [[part] for part in parts] + [parts, []]:
        assert siege_daemon.get("/worlds/1/state", tick=18, omit=",".join(omitted)) == {
            key: whole[key] for key in whole if key not in omitted}
    assert '"cover"' in siege_daemon.get("/worlds/1/state", 400, omit="actors,covers")["detail"]


def test_claims_and_events_are_listed_as_they_were_told(besieged, siege_daemon):
    told = [event | {"tick": reply["tick"]} for reply in besieged.replies
            for event in reply["events"]]
    listed = everything(siege_daemon, "events", world_id=1)
    assert len(listed) == len(told)
    for row, event in zip(listed, told):
        assert spot(row) == spot(event)
        assert row.items() >= (event | {"generation": row["generation"]}).items()
    ends = by("claim", (event for event in told if event["type"] == "claim_ended"))
    claims = siege_daemon.rows("claims", world_id=1)
    assert pick(claims, "id", "unit", "start_tick", "end_tick", "end_reason") == [
        (it["claim"], it["unit"], it["tick"],
         *map(ends.get(it["claim"], {}).get, ("tick", "reason")))
        for it in told if it["type"] == "claim_started"]
    assert set(pick(claims, "end_reason")) == {None, "stale", "released", "removed", "replaced"}
    for claim in (claim for claim in claims if claim["run"]):
        run = siege_daemon.get(f"/worlds/1/query_runs/{claim['run']}")
        assert (run["tick"], run["origin"]) == (claim["start_tick"], claim["origin"])
        assert spot(claim) in [spot(it) for it in run["points"] if it["outcome"] == "result"]


@pytest.mark.parametrize("name", FILTERS)
def test_a_list_filters_pages_groups_and_exports(siege_daemon, name):
    rows = everything(siege_daemon, name, world_id=1)
    for field in FILTERS[name].split():
        value = [row[field] for row in rows if row[field] is not None][-1]
        assert siege_daemon.rows(name, world_id=1, **{field: value}) == [
            row for row in rows if row[field] == value]
        assert {it[field]: it["count"] for it in siege_daemon.get(
            f"/{name}", world_id=1, group_by=field)["items"]} == Counter(pick(rows, field))
    assert siege_daemon.rows(name, world_id=1, limit=7, order="desc") == rows[::-1]
    assert siege_daemon.rows(name, world_id=1, **{"from": 61, "to": 70}) == [
        row for row in rows if row.get("start_tick", row.get("tick")) <= 70
        and (row.get("end_tick", row.get("tick")) or 999 * ("end_tick" in row)) >= 61]
    text = siege_daemon.raw("GET", f"/api/v1/{name}?world_id=1&format=csv").content.decode()
    assert pick(csv.DictReader(io.StringIO(text)), "unit") == [row["unit"] or "" for row in rows]


@pytest.mark.parametrize("view", ["claims", "query_runs"])
def test_a_view_agrees_with_its_route(besieged, siege_daemon, view):
    rows = everything(siege_daemon, view, world_id=1)
    found = sqlite(besieged.db, f"SELECT {', '.join(rows[0])} FROM {view} ORDER BY id")
    assert [{key: json.loads(value) if key.endswith(("location", "position")) and value else value
             for key, value in row.items()} for row in found] == rows


def test_a_run_holds_what_the_op_answered(besieged, siege_daemon):
    answers = [result for reply in besieged.replies[1:] for result in reply["results"]
               if "run" in result]
    assert len(answers) == 4
    for answer in answers:
        run = siege_daemon.get(f"/worlds/1/query_runs/{answer['run']}")
        best = sorted((it for it in run["points"] if it["outcome"] == "result"),
                      key=lambda it: it["rank"])
        assert [(it["location"], it["score"], spot(it)) for it in best] == [
            (it["location"], it["score"], spot(it)) for it in answer["points"]]
        assert (run["location"], run["result_count"]) == (best[0]["location"], len(best))


def test_each_point_of_each_run_adds_up(siege_daemon):
    outcomes = Counter()
    for row in everything(siege_daemon, "query_runs", world_id=1):
        run = siege_daemon.get(f"/worlds/1/query_runs/{row['id']}")
        assert run.items() >= row.items() and len(run["points"]) == run["candidates"]
        outcomes.update(pick(run["points"], "outcome"))
        for point in run["points"]:
            measured = [each for each in zip(run["tests"], point["raw"], point["scores"])
                        if each[1] is not None]
            assert [test["number"] for test, raw, _ in measured
                    if raw < (raw if test["min"] is None else test["min"])
                    or raw > (raw if test["max"] is None else test["max"])] == (
                [point["removed_by"]] if point["outcome"] == "removed" else [])
            if point["score"] is not None:
                scores = [score for _, _, score in measured if score is not None]
                assert point["score"] == pytest.approx(sum(scores) / len(scores), abs=1e-4)
                assert point["raw"][-1] == pytest.approx(
                    math.dist(point["location"], run["position"]), abs=1e-4)
    assert outcomes.keys() == {"result", "outscored", "removed", "off_navmesh"}


def test_a_quiet_probes_points_are_stored_once_an_epoch(daemon, db):
    world = daemon.create(siege.scenario(sessions=[], script=[]))
    daemon.post(f"/worlds/{world}/ticks", [{}] * 700)
    assert len(everything(daemon, "query_runs")) == 141
    first, last = (daemon.get(f"/worlds/1/query_runs/{run}") for run in (1, 141))
    assert first["points"] == last["points"] != []
    assert sqlite(db, "SELECT tick FROM run_detail_rows") == [{"tick": 0}, {"tick": 605}]
    assert sqlite(db, "SELECT DISTINCT tick FROM sector_rows, cover_rows USING (tick)") == [
        {"tick": 0}]


@pytest.fixture(scope="module")
def ask(siege_daemon):
    """Runs a query for ada, who is at (4, 13). bo is 3 east of her, and holds the turret's slot
    at (5, 13). imp is walled in."""
    pen = [{"min": low, "max": high} for low, high in (
        ([0, 4, 0], [5, 5, 3]), ([4, 0, 0], [5, 5, 3]))]
    world = siege_daemon.create(siege.yard(
        siege.soldier("ada", 4, 13), siege.soldier("bo", 7, 13, role="near"),
        siege.soldier("imp", 2, 2, role="penned"), level=siege.LEVEL | {"boxes": pen}))
    siege_daemon.tick(world, op("claim", unit="bo", object="gun", slot=1))

    def run(generator, *tests, **query):
        asked = op("query", unit="ada", threat="orc",
                   query={"generator": typed(generator), "tests": tests, **query})
        [result] = siege_daemon.tick(world, asked)["results"]
        return siege_daemon.get(f"/worlds/{world}/query_runs/{result['run']}")["points"]

    return run


@pytest.mark.parametrize("generator, test, who, why", [
    ("actors", typed("distance", min=4), "bo", "It is too near the querier: 3, under 4."),
    ("actors", typed("distance", max=2.5), "bo", "It is too far from the querier: 3, over 2.5."),
    ("actors", typed("farther"), "bo", "It is no farther from the threat than the querier is."),
    ("actors", typed("direction", angle=90, tolerance=10), "bo",
     "Its angle round the threat is too small: 1.62"),
    ("actors", typed("cover_quality"), "bo", "It isn't cover."),
    ("actors", typed("cover_facing"), "bo", "It has no wall to face the threat."),
    ("actors", typed("line_of_sight", visible=False), "bo", "The threat can see it."),
    ("actors", typed("line_of_sight"), "imp", "The threat can't see it."),
    ("actors", typed("reachable"), "imp", "There is no path to it from the querier."),
    ("actors", typed("path_length"), "imp", "There is no path to it from the querier."),
    ("actors", typed("path_length", max=1), "bo",
     "The path to it from the querier is too long: 3, over 1."),
    ("smart_objects", typed("unclaimed"), "bo", "Claimed by bo."),
    ("smart_objects", typed("cover_facing"), "bo",
     "It faces away from the threat: -0.2124, under 0.2.")])
def test_why_a_test_removed_a_point(ask, generator, test, who, why):
    [point] = [it for it in ask(generator, test) if who in (it["target"], it["holder"])]
    assert (point["outcome"], point["removed_by_type"]) == ("removed", test["type"])
    assert point["why"].startswith(why)


def test_why_a_point_was_outscored(ask):
    near = typed("distance", prefer="near", max=20)
    assert pick(ask("actors", near, results=1), "target", "outcome", "why") == [
        ("bo", "result", "Scored 0.85, the best."),
        ("imp", "outscored", "Scored 0.441; the last result scored 0.85.")]
    assert pick(ask("smart_objects", near), "why")[1] == (
        "Scored 0.95, as did the best, which came earlier.")


def test_the_state_page_shows_squads_and_claims(siege_daemon):
    page = siege_daemon.raw("GET", "/worlds/1/state?tick=18").content.decode()
    squads, claims = (page.split(f'id="{id}"')[1].split("</section>")[0]
                      for id in ("squads", "claims"))
    assert "bravo" in squads and '<span class="chip">gus</span>' in squads
    assert "slot 0 of <bdi>well</bdi>" in claims and "/worlds/1/query_runs/2" in claims
