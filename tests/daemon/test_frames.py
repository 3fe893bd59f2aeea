"""Frames and scenery say what the states and levels of the same ticks say."""
import json
import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from itertools import accumulate

import pytest

import playtest
import siege
from arena import actor, op, scenario
from harness import ROOT, Daemon

ORDER = ("command", "target", "location")
ASSIGNMENT = ("session_id", "session", "batch", "target", "location", "score", "start_tick")
CLAIM = ("cover", "object", "slot", "location", "run", "start_tick")
PROFILE = ("team", "team_source", "squad", "role", "tags")
USE = ("status", "object", "slot", "reason")
SQUAD = ("name", "intent", "target", "location")


def only(row, keys):
    return row and {key: row[key] for key in keys}


def lane(changes, frame):
    return sum(changes[:frame + 1])


def frames(daemon, world, first, last, step=1):
    """Each frame of a range, as its reply and its place in that."""
    while first is not None:
        reply = daemon.get(f"/worlds/{world}/frames", **{"from": first, "to": last, "step": step})
        assert reply["from"] == first
        yield from ((reply, i) for i in range((reply["to"] - first) // step + 1))
        first = reply["next"]


def holding(reply, table, tick):
    rows = (dict(zip(reply["spans"][table]["columns"], row))
            for row in reply["spans"][table]["rows"])
    return [row for row in rows if row["from"] <= tick < (row["until"] or tick + 1)]


def actors_of_frame(reply, frame, tick):
    parts = {table: {row["actor"]: row for row in holding(reply, table, tick)}
             for table in ("profiles", "orders", "assignments", "claims", "uses", "tokens")}
    actors, buckets = {}, defaultdict(list)
    for track in reply["tracks"]:
        at = frame - track["first"]
        if not 0 <= at < track["frames"]:
            continue
        profile, orders, held, claim, use, token = (
            rows.get(track["actor"]) for rows in parts.values())
        actors[track["id"]] = [
            [lane(track[axis], at) / 1000 for axis in "xyz"],
            {key: lane(track[key], at) / 10000 for key in ("health", "max_health") if key in track},
            only(profile, PROFILE), only(orders and orders["command"] and orders, ORDER),
            orders and orders["queue"] or [],
            orders and orders["last_command"] and [
                orders[f"last_{key}"] for key in ("command", "result", "reason")],
            only(held, ASSIGNMENT), only(claim, CLAIM), only(use, USE), bool(token)]
        if held and held["bucket"]:
            buckets[held["bucket"], held["team"], held["limit"]].append(track["id"])
    return actors, {key: sorted(units) for key, units in buckets.items()}


def bucket_of(row):
    return (f"slot {row['slot']} {row['object']}" if row["object"]
            else f"cover {row['cover']} {row['generation']}" if row["cover"] is not None
            else "cell {} {} {}".format(*row["cell"]) if row["cell"] else f"target {row['target']}")


def actors_of_state(state):
    held = {row["unit"]: row for row in state["assignments"]}
    return {it["id"]: [
        it["position"],
        {key: value for key, value in it["attributes"].items() if key in ("health", "max_health")},
        only(it, PROFILE), only(it["current"], ORDER), [only(each, ORDER) for each in it["queue"]],
        it["last"] and [it["last"][key] for key in ("command", "result", "reason")],
        only(held.get(it["id"]), ASSIGNMENT), only(it["claim"], CLAIM), only(it["use"], USE),
        it["token"]] for it in state["actors"]
    }, {(bucket_of(row), row["team"], row["limit"]): sorted(row["units"])
        for row in state["reservations"]}


def check(daemon, world, first, last, step=1):
    """Compares each frame with its state, and gives the tables that had a row."""
    ticks, filled = range(first, last + 1, step), set()
    evaluations = daemon.rows("evaluations", world_id=world, **{"from": first, "to": last})
    for tick, (reply, frame) in zip(ticks, frames(daemon, world, first, last, step), strict=True):
        state = daemon.get(f"/worlds/{world}/state", tick=tick, omit="cover")
        assert lane(reply["time_us"], frame) / 1e6 == state["time"]
        assert actors_of_frame(reply, frame, tick) == actors_of_state(state), tick
        for it in state["smart_objects"]:
            it["slots"] = [slot["location"] for slot in it["slots"]]
        state["evaluations"] = [row for row in evaluations if row["tick"] == tick]
        for table, keys in [("squads", SQUAD), ("obstacles", ("id", "min", "max")),
                            ("smart_objects", ("id", "type", "position", "slots")),
                            ("evaluations", ("session_id",))]:
            mine, theirs = (sorted(json.dumps(only(row, keys)) for row in rows)
                            for rows in (holding(reply, table, tick), state[table]))
            assert mine == theirs, (tick, table)
        filled |= {table for table, it in reply["spans"].items() if it["rows"]}
    return filled


def scenery(daemon, world, **parameters):
    """Every piece's items, by their list and number; and how many pieces there were."""
    items, cursor, pieces = {}, 0, 0
    while cursor is not None:
        piece = daemon.get(f"/worlds/{world}/scenery", cursor=cursor, **parameters)
        items |= {(key, it["number"]): it for key in ("sectors", "cover") for it in piece[key]}
        cursor, pieces = piece["next"], pieces + 1
    return items, pieces


def check_scenery(daemon, world, tick):
    items, pieces = scenery(daemon, world, tick=tick)
    level = daemon.get(f"/worlds/{world}/level", tick=tick)
    assert [(number * 1024 + i // 5, it["authored_id"], *it["points"][i:i + 5])
            for (key, number), it in items.items() if key == "cover"
            for i in range(0, len(it["points"]), 5)] == [
        (it["cover"], it["authored_id"], *(round(at * 1000) for at in it["location"][:2]),
         *(round(at * 10000) for at in it["facing"][:2]),
         ["none", "low", "high"].index(it["quality"])) for it in level["cover"]]
    assert [it["walkable"] for (key, _), it in items.items() if key == "sectors"] == [
        [[round(at * 1000) for corner in polygon for at in corner[:2]]
         for polygon in sector.get("polygons", [])] for sector in level["sectors"]]
    return pieces


def test_frames_equal_states_across_a_checkpoint(archive):
    check(archive, 1, playtest.CHECKPOINT - 15, playtest.CHECKPOINT + 15)
    check(archive, 1, playtest.CHECKPOINT + 1, playtest.CHECKPOINT + 2)
    check(archive, 1, 3, playtest.LAST_TICK, 17)


def test_frames_have_every_tactical_table(siege_daemon):
    everything = set(siege_daemon.get("/worlds/1/frames")["spans"])
    assert check(siege_daemon, 1, 0, siege.LAST_TICK) == everything


def test_forks_and_clips_have_frames_and_scenery_from_their_first_tick(siege_copy):
    with Daemon(siege_copy) as daemon:
        packed = daemon.raw("GET", f"/api/v1/worlds/1/clip?from={siege.HALF + 5}&to=110").content
        for world in (daemon.post("/worlds/1/fork", {"tick": siege.HALF + 5, "ops": []}, 201),
                      json.loads(daemon.raw("POST", "/api/v1/clips", packed).content)):
            path, first = f"/worlds/{world['id']}/frames", world["first_tick"]
            check(daemon, world["id"], first, world["tick"], 3)
            [level_tick] = daemon.get(path, to=first)["level_tick"]
            check_scenery(daemon, world["id"], level_tick)
            assert daemon.get(path, 410, **{"from": first - 1})["code"] == "pruned"


def test_a_long_range_is_cut_short_and_says_where_to_go_on(daemon):
    world = daemon.create(scenario(["a"]))
    playtest.play(daemon, world, [{}] * 2100)
    reply = daemon.get(f"/worlds/{world}/frames", **{"from": 0, "to": 9999})
    assert (reply["to"], reply["next"], reply["tracks"][0]["x"]) == (2047, 2048, [0])
    rest = daemon.get(f"/worlds/{world}/frames", **{"from": 2048, "to": 9999})
    assert (rest["to"], rest["next"]) == (2100, None)


def test_a_reply_that_fills_up_ends_on_a_whole_frame(daemon):
    world = daemon.create(scenario([f"unit {i}" for i in range(3000)]))
    daemon.tick(world, op("move", positions={"unit 7": [1, 2]}))
    for step in range(1, 9):
        daemon.tick(world, op("move", positions={f"unit {i}": [step, step] for i in range(3000)}))
    assert 2 < daemon.get(f"/worlds/{world}/frames", **{"from": 0})["next"] < 9
    reply = daemon.get(f"/worlds/{world}/frames", **{"from": 1, "to": 1})
    assert len(reply["tracks"]) == len(reply["spans"]["profiles"]["rows"]) == 3000
    assert reply["tracks"][7]["y"] == [2000]


def test_an_actor_may_gain_health_and_its_id_may_pass_on(daemon):
    world = daemon.create(scenario(["a", "b"]))
    daemon.tick(world, op("update", id="a", attributes={"health": 2.5}))
    daemon.tick(world, op("despawn", id="b"), op("spawn", **actor("b", 4)))
    check(daemon, world, 0, 2)
    assert len(daemon.get(f"/worlds/{world}/frames", **{"from": 0})["tracks"]) == 4


@pytest.mark.parametrize("path, status", [
    ("1/frames?step=0", 400), ("1/frames?from=9&to=8", 400), ("1/frames?from=x", 400),
    ("1/frames?from=9999", 404), ("99/frames", 404), ("1/scenery?base=9999", 404),
    ("1/scenery?cursor=-1", 400), ("99/scenery", 404)])
def test_bad_requests_are_refused(archive, path, status):
    assert archive.call("GET", f"/worlds/{path}", status=status)["detail"]


def test_a_world_with_no_level_has_empty_scenery(archive):
    assert scenery(archive, 1) == ({}, 1)


def test_walls_are_told_from_low_walls(siege_daemon):
    items, _ = scenery(siege_daemon, 1, tick=0)
    assert [[min(it[::2]) for (key, _), sector in items.items() if key == "sectors"
             for it in sector[part]] for part in ("walls", "low_walls")] == [
        [10000, 40000], [20000]]


def test_changes_of_scenery_add_up_in_either_direction(siege_daemon):
    def standing(items):
        return {key: it for key, it in items.items() if it.get("points") or it.get("walkable")}

    changes = sorted(set(accumulate(
        siege_daemon.get("/worlds/1/frames", **{"from": 0})["level_tick"])))
    assert changes == [0, 10, 20, 30, 40, 70, 80, 90, 100]
    ticks = changes + [30, 0]
    known, _ = scenery(siege_daemon, 1, tick=0)
    for base, tick in zip(ticks, ticks[1:]):
        changed, _ = scenery(siege_daemon, 1, tick=tick, base=base)
        assert 0 < len(changed) < len(known)
        known |= changed
        assert standing(known) == standing(scenery(siege_daemon, 1, tick=tick)[0])
        check_scenery(siege_daemon, 1, tick)


def test_a_large_level_comes_in_pieces(daemon):
    rows = ["".join(".#"[y % 4 == 0 and x % 16 > 1] for x in range(256)) for y in range(192)]
    world = daemon.create(scenario([], level={"grid": {"rows": rows}, "sector_size": 16}))
    assert check_scenery(daemon, world, 0) > 1


def test_no_query_reads_a_whole_world(reference):
    """But for two: frame_teams stops at a limit, and map_lives is a search of every tick."""
    queries = re.findall(r"-- name: (?!frame_teams|map_lives)\w+\n(.*?;)",
                         (ROOT / "sql/queries/map.sql").read_text(), re.S)
    with closing(sqlite3.connect(f"file:{reference.db}?immutable=1", uri=True)) as connection:
        steps = [row[3] for text in queries for row in connection.execute(
            "EXPLAIN QUERY PLAN " + re.sub(r"\?\d", "?1", text), [1])]
    assert len(queries) > 10 and [
        step for step in steps
        if re.search(r"\(world_id=\?\)$|TEMP B-TREE|AUTOMATIC|^SCAN (?!n$|json_each)", step)] == []
