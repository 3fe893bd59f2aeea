"""Posting ticks: their numbers, sending them again, and refusals."""
import signal

import pytest

import playtest
from harness import Daemon, fixture, sqlite

MOVE = {"op": "move", "positions": {"knight": [1, 2], "orc": [3, 4]}}


@pytest.fixture
def world(shared):
    return shared.create(fixture("minimal"))


def test_ticks_are_numbered_and_add_their_time_step(shared, world):
    replies = playtest.play(shared, world, [{}, {"dt": 0.25}, {"tick": 3, "dt": 0}, {"dt": 1e-6}])
    assert [(reply["tick"], reply["time"]) for reply in replies] == [
        (1, 0.1), (2, 0.35), (3, 0.35), (4, 0.350001)]
    assert len({reply["hash"] for reply in replies}) == 4
    assert shared.get(f"/worlds/{world}")["hash"] == replies[-1]["hash"]


def test_each_op_has_a_result(shared, world):
    reply = shared.tick(
        world, {"op": "despawn", "id": "elf"}, {"op": "move", "positions": {"elf": [0, 0]}},
        {"op": "cancel", "unit": "knight"},
        {"op": "issue", "unit": "knight", "command": "melee", "target": "orc"})
    assert reply["results"] == [
        {"result": "rejected", "reason": "unknown_actor"}, {"result": "ok", "skipped": ["elf"]},
        {"result": "ok"}, {"result": "started", "execution": 2}]


def test_a_tick_reads_back_as_it_was_recorded(shared, world):
    reply = shared.tick(world, MOVE, dt=0.5)
    assert shared.get(f"/worlds/{world}/ticks/1") == reply | {
        "dt": 0.5, "ops": [{"op": "move", "positions": {"knight": [1, 2, 0], "orc": [3, 4, 0]}}]}
    assert shared.get(f"/worlds/{world}/ticks/2", status=404)["code"] == "unknown_tick"


@pytest.mark.parametrize("again", [
    {"ops": [MOVE]},
    {"ops": [MOVE], "dt": 0.1, "comment": "once more"},
    {"ops": [{"positions": {"orc": [3.0, 4, 0], "knight": [1, 2]}, "op": "move"}]}])
def test_the_same_tick_again_gives_its_recorded_reply(shared, world, again):
    reply = shared.tick(world, MOVE)
    shared.tick(world)
    assert playtest.play(shared, world, again | {"tick": 1}) == reply
    assert shared.get(f"/worlds/{world}")["tick"] == 2


@pytest.mark.parametrize("body, code", [
    ({"tick": 1}, "tick_conflict"),
    ({"tick": 1, "ops": [MOVE], "dt": 0.2}, "tick_conflict"),
    ({"tick": 1, "ops": [MOVE, MOVE]}, "tick_conflict"),
    ({"tick": 0, "ops": [MOVE]}, "tick_conflict"),
    ({"tick": 3}, "tick_out_of_order")])
def test_anything_else_out_of_order_conflicts(shared, world, body, code):
    shared.tick(world, MOVE)
    problem = shared.post(f"/worlds/{world}/ticks", body, 409)
    assert (problem["code"], problem["next_tick"], problem["pointer"]) == (code, 2, "/tick")


def test_resending_outlives_a_restart_and_the_journals_compaction(copy, reference):
    assert sqlite(copy, "SELECT 1 FROM journal_blobs WHERE tick <= 600 AND codec = 'raw'") == []
    with Daemon(copy) as daemon:
        playtest.assert_same(playtest.play(daemon, 1, playtest.ticks()), reference.replies)
        problem = daemon.post("/worlds/1/ticks", {"tick": 10}, 409)
        assert problem["next_tick"] == playtest.LAST_TICK + 1
        reply = daemon.tick(1, MOVE)
        daemon.stop(signal.SIGKILL)
    with Daemon(copy) as daemon:
        assert daemon.tick(1, MOVE, tick=reply["tick"]) == reply


def test_an_array_may_overlap_what_was_played(shared, reference):
    world = shared.create(playtest.scenario())
    playtest.play(shared, world, playtest.ticks(20))
    assert playtest.play(shared, world, playtest.ticks(30)[10:]) == reference.replies[10:30]
    assert playtest.play(shared, world, []) == []


@pytest.mark.parametrize("body, status, pointer", [
    ({"ops": [MOVE, {"op": "despawn"}]}, 400, "/ops/1/id"),
    ({"ops": [MOVE], "dt": -0.1}, 400, "/dt"),
    ([{"ops": [MOVE]}, {"ops": [{"op": "fly"}]}], 400, "/1/ops/0/op"),
    ([{"ops": [MOVE]}, {"tick": 3}], 409, "/1/tick"),
    ([{"tick": 1}, {"tick": 1}], 409, "/1/tick")])
def test_a_refusal_changes_nothing_and_is_listed(shared, world, body, status, pointer):
    before = playtest.history(shared, world)
    problem = shared.post(f"/worlds/{world}/ticks", body, status)
    assert problem["pointer"] == pointer
    assert playtest.history(shared, world) == before
    [row] = shared.rows("refusals", world_id=world)
    assert (row["tick"], row["code"], row["message"], row["pointer"]) == (
        1, problem["code"], problem["detail"], pointer)
    assert shared.tick(world) == shared.tick(shared.create(fixture("minimal")))


def test_only_the_last_hundred_refusals_are_kept(shared, world):
    for number in range(105):
        shared.post(f"/worlds/{world}/ticks", {f"key{number}": 1}, 400)
    assert [row["pointer"] for row in shared.rows("refusals", world_id=world, limit=33)] == [
        f"/key{number}" for number in range(5, 105)]
