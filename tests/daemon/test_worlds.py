"""Creating, changing, finishing and deleting worlds."""
import copy
import json
import re
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest

import playtest
from harness import Daemon, fixture, sqlite


def reversed_keys(value):
    if isinstance(value, dict):
        return {key: reversed_keys(value[key]) for key in reversed(value)}
    return [reversed_keys(item) for item in value] if isinstance(value, list) else value


def test_creating_gives_the_row_the_events_and_the_location(daemon):
    scenario = fixture("minimal") | {"labels": {"map": "keep"}}
    response = daemon.raw("POST", "/api/v1/worlds", json.dumps(scenario))
    row = json.loads(response.content)
    assert (response.status, response.getheader("Location")) == (201, "/api/v1/worlds/1")
    assert row.items() >= {
        "id": 1, "name": "minimal", "labels": {"map": "keep"}, "status": "live", "tick": 0,
        "first_tick": 0, "recorded_tick": 0, "time": 0, "rules_version": 2}.items()
    assert uuid.UUID(row["uuid"]).version == 4
    assert re.fullmatch("[0-9a-f]{16}", row["hash"])
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]{12}Z", row["created_at"])
    assert [event["type"] for event in row.pop("events")] == [
        "session_started", "command_started", "assignment_started", "assignments_available"]
    assert daemon.get("/worlds/1") == row


@pytest.mark.parametrize("change", [
    dict, reversed_keys, lambda scenario: scenario | {"uuid": scenario["uuid"].upper()}],
    ids=["same", "reordered", "upper case"])
def test_the_same_uuid_and_scenario_give_the_same_world(shared, change):
    scenario = playtest.scenario(uuid=str(uuid.uuid4()), labels={"a": "1", "b": "2"})
    first = shared.post("/worlds", scenario, 201)
    again = shared.post("/worlds", change(scenario), 201)
    assert (again["id"], again["tick"], again["events"]) == (first["id"], 0, first["events"])


def test_the_same_uuid_with_another_scenario_conflicts(shared):
    scenario = fixture("minimal") | {"uuid": str(uuid.uuid4())}
    world = shared.create(scenario)
    problem = shared.post("/worlds", scenario | {"seed": 5}, 409)
    assert (problem["code"], problem["pointer"]) == ("uuid_in_use", "/uuid")
    assert [row["id"] for row in shared.rows("worlds", uuid=scenario["uuid"].upper())] == [world]


def test_patch_sets_only_what_it_names(shared):
    path = f"/worlds/{shared.create(fixture('minimal') | {'labels': {'a': '1'}})}"
    before = shared.get(path)
    assert shared.call("PATCH", path, {"pinned": True}) == before | {"pinned": True}
    after = before | {"pinned": True, "labels": {"b": "2"}}
    assert shared.call("PATCH", path, {"labels": {"b": "2"}}) == after
    assert shared.call("PATCH", path, {"labels": {}, "name": "x"}, 400)["pointer"] == "/name"
    assert shared.get(path) == after


def test_a_pinned_world_is_not_deleted(shared):
    world = shared.create(fixture("minimal"))
    shared.call("PATCH", f"/worlds/{world}", {"pinned": True})
    assert shared.call("DELETE", f"/worlds/{world}", status=409)["code"] == "world_pinned"
    assert shared.tick(world)["tick"] == 1
    shared.call("PATCH", f"/worlds/{world}", {"pinned": False})
    shared.call("DELETE", f"/worlds/{world}", status=204)
    shared.call("DELETE", f"/worlds/{world}", status=404)
    shared.post(f"/worlds/{world}/ticks", {}, 404)


def test_deleting_frees_the_file_and_never_the_ids(copy):
    empty = copy.with_name("empty.db")
    with Daemon(empty):
        pass
    with Daemon(copy) as daemon:
        last_session = daemon.rows("sessions")[-1]["id"]
        daemon.tick(1)
        daemon.post("/worlds/1/ticks", {"tick": 9999}, 409)
        daemon.call("DELETE", "/worlds/1", status=204)
        daemon.get("/sessions/1", status=404)
    names = sqlite(copy, "SELECT name FROM sqlite_schema "
                         "WHERE name NOT IN ('boot_rows', 'pack_places') "
                         "AND type IN ('table', 'view') AND name NOT LIKE 'sqlite%'")
    assert len(names) > 30
    assert sqlite(copy, " UNION ALL ".join(
        f"SELECT '{row['name']}' AS kept_in FROM {row['name']}" for row in names)) == []
    assert copy.stat().st_size < empty.stat().st_size * 1.1
    with Daemon(copy) as daemon:
        assert daemon.create(fixture("minimal")) == 2
        assert [row["id"] for row in daemon.rows("sessions")] == [last_session + 1]


def test_deleting_a_running_world_spares_its_neighbor(copy, reference):
    with Daemon(copy) as daemon:
        world = daemon.create(playtest.scenario())
        daemon.post(f"/worlds/{world}/run", {"speed": 0})
        daemon.call("DELETE", f"/worlds/{world}", status=204)
        playtest.assert_same(playtest.history(daemon, 1), reference.history)
    assert sqlite(copy, "SELECT world_id FROM tick_rows UNION SELECT world_id FROM event_rows") == [
        {"world_id": 1}]


def test_finishing_stops_the_sessions_and_closes_the_world(shared):
    world = shared.create(fixture("minimal"))
    reply = shared.tick(world, tick=1)
    row = shared.post(f"/worlds/{world}/finish")
    assert (row["status"], row["time"]) == ("finished", 0.1)
    [session] = shared.rows("sessions", world_id=world)
    assert (session["status"], session["reason"], session["end_tick"]) == (
        "stopped", None, row["tick"])
    assert shared.rows("assignments", world_id=world)[0]["end_reason"] == "session_ended"
    for route in ("ticks", "run"):
        assert shared.post(f"/worlds/{world}/{route}", {}, 409)["code"] == "world_finished"
    assert shared.tick(world, tick=1) == reply
    assert shared.post(f"/worlds/{world}/finish") == row
    playtest.assert_replays(shared, world)


def test_the_recorded_scenario_makes_the_same_world(shared, reference):
    scenario = shared.get(f"/worlds/{shared.create(playtest.scenario())}/scenario")
    replies = playtest.play(shared, shared.create(scenario), playtest.ticks(60))
    assert replies == reference.replies[:60]


def test_worlds_played_at_once_hash_as_they_do_alone(daemon):
    def hashes(seed):
        client = copy.copy(daemon)
        client.connection = daemon.connect()
        world = client.create(playtest.scenario(seed=seed))
        played = []
        for body in playtest.ticks(80, seed):
            played.append(playtest.play(client, world, body)["hash"])
            if body["tick"] % 16 == seed:
                assert client.get(f"/worlds/{world}/state")["tick"] == body["tick"]
        playtest.assert_replays(client, world)
        client.connection.close()
        return tuple(played)

    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(hashes, range(6)))
    assert together == [hashes(seed) for seed in range(6)]
    assert len(set(together)) == 6


def test_session_ids_have_no_gaps_whenever_the_world_is_read(daemon):
    world = daemon.create(playtest.scenario())
    for number in range(3):
        for op in (playtest.patrol(number), {"op": "stop_session", "session": number}):
            daemon.tick(world, op)
            ids = [row["id"] for row in daemon.rows("sessions")]
    assert ids == [1, 2, 3, 4, 5]
