"""Large worlds, requests and reads, at any scale, for the tests and the benchmark of memory."""
import json
import random
from pathlib import Path

from strain import memory

DEFINED = {
    "muster": 1,
    "capacity": {"default": "unlimited"},
    "commands": {"hit": {"target": "actor", "execution": {"type": "external"}},
                 "go": {"target": "location", "execution": {"type": "external"}}},
    "archetypes": {"u": {"team": "blue", "attributes": {"health": 100, "max_health": 100},
                         "tags": ["Unit.Foot"], "intents": {"Hit": "hit", "Go": "go"}}},
}


def text(value):
    return json.dumps(value, separators=(",", ":")).encode()


def rise(daemon, method, path, body=None):
    """Gives a response, and how far the daemon's memory rose while it answered."""
    Path(f"/proc/{daemon.process.pid}/clear_refs").write_text("5")  # resets the peak
    before = memory(daemon, "VmRSS")
    response = daemon.raw(method, path, body)
    return response, memory(daemon) - before


def session(name, units, targets, intent="Hit", batches=1):
    plan = {"interval": 1000,
            "batches": [{"name": f"b{n}", "intent": intent} for n in range(batches)]}
    return {"op": "start_session", "name": name, "context": "a0", "inline_plan": plan,
            "unit_sources": [units], "target_sources": [targets]}


def army(count):
    """A scenario that lists its actors: a0, a1 and so on."""
    rng = random.Random(count)
    return DEFINED | {"actors": [
        {"id": f"a{n}", "archetype": "u", "squad": "all",
         "position": [rng.randrange(9000) / 10, rng.randrange(9000) / 10]} for n in range(count)]}


def record(daemon, count, side):
    """World 1 has `count` actors. On tick 1, session 1 gives each of them an order; on tick 2,
    sessions 2 and 3 have them all as targets; on tick 3, session 4 has as many places.
    World 2 is a level of `side` by `side` cells."""
    daemon.create(army(count))
    everyone = {"type": "squad", "squad": "all"}
    posts = [{"location": [5, 5]}, {"location": [900, 900]}]
    daemon.tick(1, session("march", everyone, {"type": "targets", "items": posts},
                           "Go"))
    daemon.tick(1, *({"op": "spawn", "id": f"h{n}", "archetype": "u"} for n in (1, 2, 3)),
                *(session(f"hunt{n}", {"type": "actors", "ids": [f"h{n}"]}, everyone, batches=3)
                  for n in (1, 2)))
    spots = {"type": "targets", "items": [{"location": [n % 900, n // 900]} for n in range(count)]}
    daemon.tick(1, *moves(count, 1),
                session("roam", {"type": "actors", "ids": ["h3"]}, spots, "Go"))
    rng = random.Random(side)
    rows = ["".join(rng.choices(".#-", (30, 1, 1), k=side)) for _ in range(side)]
    daemon.create({"muster": 1, "level": {"grid": {"rows": rows}}})
    for world in (1, 2):
        daemon.post(f"/worlds/{world}/finish")


def reads(count):
    """Paths whose answers grow with that record."""
    last = f"a{count - 1}"
    api = ["worlds/1/state?tick=2", "worlds/1/state?tick=2&part=actors&format=csv",
           "worlds/1/frames?from=2&to=2", "worlds/1/ticks/1", "worlds/1/ticks/3",
           "worlds/1/scenario", "worlds/1/definitions?tick=3", "sessions/4",
           "sessions/1/evaluations/1", "sessions/3/evaluations/2",
           "sessions/3/evaluations/2?part=capacity&format=ndjson", "worlds/2/level",
           "worlds/2/state", "worlds/2/ticks/0", "events?limit=10000",
           "candidates?session_id=3&limit=10000",
           f"worlds/1/why?tick=2&unit=h2&target={last}"]
    pages = ["worlds/1/state?tick=2&actors=300", "worlds/1/timeline", "sessions/1/evaluations/1",
             "sessions/3/evaluations/2", "sessions/4", "sessions/4/evaluations/3",
             f"worlds/1/why?tick=2&unit=h2&target={last}"]
    return [f"/api/v1/{path}" for path in api] + [f"/{path}" for path in pages]


def moves(actors, count):
    rng = random.Random(actors)
    return [{"op": "move", "positions": {
        f"a{n}": [rng.randrange(900), rng.randrange(900)] for n in range(actors)}}
        for _ in range(count)]


def requests(size):
    """By name: the method, path, body and status of requests of about `size` bytes, to a world 1
    that is `army(200)`."""
    ticks, empty = "/api/v1/worlds/1/ticks", [{}] * min(size // 3, 999_990)
    return {
        "an array of ticks": (
            "POST", ticks, text([{"ops": [op]} for op in moves(200, size // 3400)]), 200),
        "one tick of moves": ("POST", ticks, text({"ops": moves(200, size // 3400)}), 200),
        "one tick of small ops": (
            "POST", ticks, text({"ops": [{"op": "cancel", "unit": "a1"}] * (size // 28)}), 200),
        "a scenario": ("POST", "/api/v1/worlds", text(army(min(size // 72, 100_000))), 201),
        "empty ticks": ("POST", ticks, text(empty), 400),
        "empty ops": ("POST", ticks, text({"ops": empty}), 400),
        "unknown keys": ("POST", ticks, text({f"{n:x}": 0 for n in range(size // 11)}), 400),
        "a cut array": ("POST", ticks, text(empty)[:-1], 400),
        "a comment": ("PATCH", "/api/v1/worlds/1", text({"comment": empty}), 200),
        "a fork's patch": ("POST", "/api/v1/worlds/1/fork", text({"ops": empty}), 400),
    }
