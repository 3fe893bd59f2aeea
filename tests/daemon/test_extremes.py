"""Small inputs that make large or lopsided worlds. They must stay bounded, and still replay."""
import json

import pytest

from harness import FIXTURES, fixture, muster_json

EXTERNAL = {"strike": {"target": "actor", "execution": {"type": "external"}}}


def wave(count, prefix="w", **actor):
    return {"op": "spawn_wave", "prefix": prefix, "count": count, "actor": actor}


def session(name="s", allocator=None, **sources):
    batch = {"name": "b", "intent": "Go", "allocator": allocator or {"type": "greedy"}}
    return {"name": name, "context": "boss", "inline_plan": {"interval": 0.1, "batches": [batch]},
            **{f"{side}_sources": [source] for side, source in sources.items()}}


def squad(name):
    return {"type": "squad", "squad": name}


def run_and_replay(db, scenario):
    path = db.with_suffix(".json")
    path.write_text(json.dumps({"muster": 1, **scenario}))
    world = muster_json("run", path, "--db", db)
    assert muster_json("replay", "--db", db, "--world", world["id"])["verdict"] == "identical"
    return world


def column(db, query):
    return [next(iter(row.values())) for row in muster_json("sql", "--db", db, query)]


def test_a_large_spawn_starts_a_new_track_chunk(db):
    crowd = wave(4000, attributes={f"a{i}": i for i in range(10)})
    run_and_replay(db, {"ticks": 101, "actors": [{"id": "boss"}],
                        "script": [{"tick": 100, "ops": [crowd]}]})
    assert column(db, "SELECT tick FROM track_chunks ORDER BY 1") == [0, 100]


def test_pools_that_swap_shape_start_a_new_pair_chunk(db):
    flip = {"op": "update_session", "session": "s", "unit_sources": [squad("many")],
            "target_sources": [{"type": "actors", "ids": ["boss"]}]}
    run_and_replay(db, {
        "ticks": 3, "actors": [{"id": "boss"}],
        "sessions": [session(unit={"type": "actors", "ids": ["boss"]}, target=squad("many"))],
        "script": [{"tick": 0, "ops": [wave(3000, squad="many")]}, {"tick": 2, "ops": [flip]}]})
    assert column(db, "SELECT tick FROM pair_chunks ORDER BY 1") == [0, 2]


def test_a_steady_large_evaluation_fills_its_chunk(db):
    run_and_replay(db, {
        "ticks": 128, "actors": [{"id": "boss"}],
        "sessions": [session(unit=squad("a"), target=squad("b"))],
        "script": [{"tick": 0, "ops": [wave(256, squad="a"), wave(256, squad="b")]}]})
    assert column(db, "SELECT tick FROM pair_chunks ORDER BY 1") == [0, 75]


def test_only_the_tag_of_the_fallen_may_pass_the_limit(daemon):
    tags = [f"T{i}" for i in range(256)]
    world = daemon.create({"muster": 1, "actors": [{"id": "a", "tags": tags}]})
    results = daemon.tick(
        world,
        {"op": "update", "id": "a", "add_tags": ["More"]},
        {"op": "update", "id": "a", "add_tags": ["State.Dead"]},
        {"op": "update", "id": "a", "add_tags": ["More"], "remove_tags": ["State.Dead"]})["results"]
    assert [result.get("reason") for result in results] == ["too_many_tags", None, "too_many_tags"]
    daemon.post(f"/worlds/{world}/finish")
    assert daemon.post(f"/worlds/{world}/replay")["verdict"] == "identical"


def test_waves_stop_at_the_limits_on_actors(daemon):
    world = daemon.create({"muster": 1, "actors": [{"id": "a"}]})
    heavy = {"tags": [f"T{i}" + "x" * 100 for i in range(256)]}
    results = daemon.tick(world, wave(100_000), wave(6000, **heavy), wave(2, **heavy))["results"]
    assert [result.get("reason") for result in results] == [
        "too_many_actors", "actors_too_large", None]


@pytest.mark.parametrize("allocator, selected", [
    ({"type": "spread"}, 20_000),
    ({"type": "quota", "roles": [{"role": "R", "ratio": 0.999}]}, 999),
], ids=["spread", "quota"])
def test_allocators_that_take_a_round_for_each_unit(db, allocator, selected):
    run_and_replay(db, {
        "ticks": 0, "actors": [{"id": "boss"}], "commands": EXTERNAL,
        "capacity": {"default": "unlimited"},
        "sessions": [session(allocator=allocator, unit=squad("a"),
                             target={"type": "actors", "ids": ["boss"]})],
        "script": [{"tick": 0, "ops": [wave(20_000, squad="a", role="R",
                                            intents={"Go": "strike"})]}]})
    assert column(db, "SELECT selected FROM evaluations") == [selected]


def test_the_order_of_keys_leaves_the_hash_alone(db):
    path = db.with_suffix(".json")
    path.write_text(json.dumps(fixture("squad"), sort_keys=True))
    assert muster_json("run", path, "--db", db)["hash"] == \
        muster_json("run", FIXTURES / "squad.json", "--db", db)["hash"]


def test_a_signal_of_tick_0_is_seen_on_tick_1(daemon):
    states = [{"name": "a", "transitions": [{"to": "b", "when": {"signal": "go"}}]}, {"name": "b"}]
    world = daemon.create({"muster": 1,
                           "directors": [{"name": "d", "squad": "s", "states": states}],
                           "script": [{"tick": 0, "ops": [{"op": "signal", "name": "go"}]}]})
    assert [event["state"] for event in daemon.tick(world)["events"]] == ["b"]
