"""A seeded game that leaves rows of every kind in the record, on both sides of a checkpoint."""
import random

from harness import fixture

CHECKPOINT = 600
LAST_TICK = 660
LISTS = ["sessions", "evaluations", "candidates", "commits", "assignments", "executions",
         "requests", "events"]
WALL_CLOCK_FIELDS = {"uuid", "created_at", "last_tick_at"}

SQUAD = ["ada", "bo", "cy", "medic", "dag", "eli"]
RAIDERS = ["orc", "wolf", "imp"]
BULKY_TICK = {"ops": [{"op": "bookmark", "text": "x" * 200}] * 1000}  # some 200 kB in the journal


def scenario(**fields):
    """The squad fixture, with a squad too tough to fall, and a scout that a player controls."""
    made = fixture("squad")
    for name in ("melee", "ranged", "healer", "guard"):
        made["archetypes"][name]["attributes"].update(health=5000, max_health=5000)
    made["commands"]["rest"] = {"target": "none", "execution": {"type": "external"}}
    made["actors"] += [
        {"id": "player", "team": "blue"},
        {"id": "scout", "position": [0, 9], "intents": {"Intent.Scout": "hold"},
         "attributes": {"speed": 2}}]
    made["script"] = [{"tick": 0, "ops": [
        {"op": "possess", "controller": "player", "pawn": "scout"}]}]
    return made | fields


def patrol(name):
    return {"op": "start_session", "name": name, "controller": "player",
            "inline_plan": {"batches": [{"name": "Look", "intent": "Intent.Scout"}]},
            "unit_sources": [{"type": "actors", "ids": ["scout", "nobody"]}],
            "target_sources": [{"type": "list", "name": "posts"}]}


def random_ops(dice):
    place = [dice.randint(-15, 25), dice.randint(-9, 9)]
    unit, raider = dice.choice(SQUAD), dice.choice(RAIDERS)
    return dice.choice([
        [{"op": "despawn", "id": raider},
         {"op": "spawn", "id": raider, "archetype": "raider", "position": place}],
        [{"op": "move", "positions": {unit: place, "nobody": place}}],
        [{"op": "issue", "unit": unit, "command": "rest"},
         {"op": "enqueue", "unit": unit, "command": "hold", "location": place}],
        [{"op": "issue", "unit": unit, "command": "melee", "target": "medic"}],
        [{"op": "cancel", "unit": unit}],
        [{"op": "set_pairs", "unit": unit, "targets": {raider: dice.choice([0.5, "hid", None])}}],
        [{"op": "set_list", "name": "posts", "items": [{"location": place}]}],
        [{"op": "set_team", "id": "player", "team": dice.choice(["blue", "green"])}],
        [{"op": "update", "id": unit, "tags": [f"Mood.{dice.randint(1, 3)}"]}],
        [{"op": "replan", "session": dice.choice(["alpha", "unheard-of"])}],
        [{"op": "bookmark", "text": "look here"}, {"op": "signal", "name": "horn"}],
    ])


def ticks(last=LAST_TICK, seed=1):
    """The bodies of ticks 1 to `last`."""
    dice = random.Random(seed)
    planned = {
        10: [patrol("patrol")],
        20: [patrol("lost") | {"controller": "nobody"}],
        44: [{"op": "begin_world_update"}],
        47: [{"op": "end_world_update"}],
        90: [{"op": "stop_session", "session": "patrol"}],
        580: [patrol("patrol")],
        610: [patrol("late")],
        630: [{"op": "stop_session", "session": "patrol"}],
    }
    return [{"tick": tick,
             "ops": planned.get(tick, []) + (random_ops(dice) if dice.random() < 0.3 else [])}
            for tick in range(1, last + 1)]


def play(daemon, world, bodies):
    return daemon.post(f"/worlds/{world}/ticks", bodies)


def everything(daemon, name, /, **parameters):
    return daemon.rows(name, limit=10000, **parameters)


def history(daemon, world):
    """All that the routes say of a world, but for what depends on the wall clock."""
    row = daemon.get(f"/worlds/{world}")
    told = {name: everything(daemon, name, world_id=world) for name in LISTS}
    told["world"] = {key: row[key] for key in row.keys() - WALL_CLOCK_FIELDS}
    for tick in {*range(0, row["tick"], 37), CHECKPOINT, CHECKPOINT + 1, row["tick"]}:
        if tick <= row["tick"]:
            told[f"state {tick}"] = daemon.get(f"/worlds/{world}/state", tick=tick)
    for each in told["evaluations"][::20]:
        path = f"/sessions/{each['session_id']}/evaluations/{each['tick']}"
        told[path] = daemon.get(path)
    return told


def assert_same(got, wanted):
    """As ==, but a failure shows the first difference rather than megabytes of rows."""
    if isinstance(wanted, dict):
        assert got.keys() == wanted.keys()
        for key in wanted:
            if got[key] != wanted[key]:
                print("within", key)
                assert_same(got[key], wanted[key])
    elif isinstance(wanted, list):
        for one, other in zip(got, wanted):
            assert one == other
        assert len(got) == len(wanted)
    else:
        assert got == wanted


def assert_replays(daemon, world):
    row = daemon.get(f"/worlds/{world}")
    reply = daemon.post(f"/worlds/{world}/replay")
    assert (reply["verdict"], reply["divergence"]) == ("identical", None)
    assert (reply["from"], reply["to"], reply["hash"]) == (0, row["tick"], row["hash"])
