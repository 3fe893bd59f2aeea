"""Worlds of any number of actors, at one density. Each function gives a scenario, and the ticks
whose cost is measured."""
import json
import random

from arena import op, typed
from harness import FIXTURES

SOAK = json.loads((FIXTURES / "soak.json").read_text())
ORDERS = {
    "muster": 1,
    "capacity": {"default": "unlimited"},
    "commands": {"hit": {"target": "actor", "execution": typed("external")}},
    "archetypes": {"u": {"intents": {"Hit": "hit"}, "attributes": {"health": 100}}},
    "plans": {"hit": {"batches": [{"name": "b", "intent": "Hit"}]}},
}
AREA = 180  # for each actor, in square metres


def places(count, actors):
    """So many, at random, on the ground that so many actors take."""
    dice, side = random.Random(count), (AREA * actors) ** .5
    return [[round(dice.uniform(0, side), 2) for _ in "xy"] for _ in range(count)]


def unit(id, team, position=(0, 0), **fields):
    return {"id": id, "archetype": "u", "team": team, "position": position, **fields}


def session(name, units, targets, plan="hit", **context):
    return {"name": name, "plan": plan, "unit_sources": [units], "target_sources": [targets],
            **context}


def listed(*ids):
    return typed("actors", ids=ids)


def duels(count):
    """Pairs of actors, u0 and e0 and so on, each pair on one spot."""
    return [unit(f"{side}{n}", side, at) for n, at in enumerate(places(count // 2, count))
            for side in "ue"]


def despawns(count, side="e"):
    return [{"ops": [op("despawn", id=f"{side}{n}") for n in range(count // 2)]}]


def despawn(count):
    """Half are the targets of the others' commands, and go on one tick. All are on one spot."""
    orders = [op("issue", unit=f"u{n}", command="hit", target=f"e{n}") for n in range(count // 2)]
    return ORDERS | {"actors": [each | {"position": [0, 0]} for each in duels(count)],
                     "script": [{"tick": 0, "ops": orders}]}, despawns(count)


def despawn_contexts(count):
    """Those that go are one squad, the game has judged each, and one in five has a session."""
    judged = [op("set_pairs", unit=f"e{n}", targets={f"u{n}": 1}) for n in range(count // 2)]
    return ORDERS | {
        "squad_defaults": {"sight_range": 0},
        "actors": [each | {"squad": each["team"]} for each in duels(count)],
        "sessions": [session(f"s{n}", listed(f"u{n}"), listed(f"e{n}"), context=f"u{n}")
                     for n in range(0, count // 2, 5)],
        "script": [{"tick": 0, "ops": judged}]}, despawns(count, "u")


def in_squads(count):
    return [unit(f"a{10 * n + place}", "br"[n % 2], [x + place, y], squad=f"s{n}")
            for n, (x, y) in enumerate(places(count // 10, count)) for place in range(10)]


def squads(count):
    """They stand, and watch one another."""
    return ORDERS | {"actors": in_squads(count)}, [{}] * 150


def recruiting(count):
    """Every squad is short of members, and there are few reserves among many workers."""
    workers = [unit(f"w{n}", "br"[n % 2], at, tags=["Worker" if n % 25 else "Reserve"])
               for n, at in enumerate(places(count // 2, count // 2))]
    wanted = {"size": 12, "match": {"all": ["Reserve"]}}
    return ORDERS | {"actors": in_squads(count // 2) + workers,
                     "squad_defaults": {"sight_range": 0, "recruit": wanted}}, [{}] * 100


def queries(count):
    """Two armies stand apart. Units move, and ask who is near them and far from their threat."""
    actors = [unit(f"a{n}", "br"[n % 2], [x + n % 2 * 5000, y])
              for n, (x, y) in enumerate(places(count, count // 2))]
    asked = {"generator": typed("actors"), "max_radius": 25, "candidates": 4,
             "tests": [typed("distance", **{"from": "threat", "use": "score"})]}
    return ORDERS | {"actors": actors}, [{"ops": [
        each for mover in actors[tick::11] for each in (
            op("move", positions={mover["id"]: [at + 1 for at in mover["position"]]}),
            op("query", unit=mover["id"], query=asked))]} for tick in range(5)]


def tagged(count):
    """Each session finds its units and its targets by tags, anywhere. The game replans each.
    Commands soon succeed, which starts their targets' waits again."""
    def bearers(tag):
        return typed("nearby", match={"all": [tag]})

    actors = [each | {"tags": [f"Group{n // 10}.{each['team']}"]}
              for n, each in enumerate(duels(count))]
    plan = {"batches": [{"name": "b", "intent": "Hit", "terms": {"wait": "0.01 * waited"}}]}
    groups = range(count // 10)
    return ORDERS | {
        "actors": actors, "plans": {"hit": plan},
        "commands": {"hit": {"target": "actor", "execution": typed("wait", seconds=0.3)}},
        "sessions": [session(f"s{n}", bearers(f"Group{n}.u"), bearers(f"Group{n}.e"),
                             context=f"u{5 * n}") for n in groups],
    }, [{"ops": [op("replan", session=f"s{n}") for n in groups]}] * 10


def directed(count):
    """Each squad has a director, which changes its session on a signal of its own."""
    def state(n, name, to):
        own = session(f"{name}{n}", typed("squad", squad=f"s{n}"), listed(f"a{10 * (n ^ 1)}"))
        return {"name": name, "sessions": [own],
                "transitions": [{"to": to, "when": {"signal": f"go{n}"}}]}

    each = range(count // 10)
    return ORDERS | {
        "actors": in_squads(count), "squad_defaults": {"sight_range": 0},
        "directors": [{"name": f"d{n}", "squad": f"s{n}",
                       "states": [state(n, "one", "two"), state(n, "two", "one")]} for n in each],
    }, [{"ops": [op("signal", name=f"go{n}") for n in each[tick::2]]} for tick in (0, 1, 0, 1)]


def rts(count):
    """Squads of ten on one map close, fight and die, and are reinforced. Each has a session."""
    kinds = {"melee": 5, "ranged": 4, "healer": 1}
    near = typed("nearby", radius=30, match={"none": ["State.Dead"]})
    waves = [[op("spawn_wave", prefix=f"s{n}", count=size, up_to=size, scatter=5,
                 actor={"archetype": kind, "team": "br"[n % 2], "squad": f"s{n}", "position": at})
              for kind, size in kinds.items()] for n, at in enumerate(places(count // 10, count))]
    script = [{"tick": 0, "ops": sum(waves, [])},
              {"tick": 4, "every": 4, "ops": [op("clear_dead")]}]
    script += [{"tick": 1 + n % 20, "every": 20, "ops": ops} for n, ops in enumerate(waves)]
    return SOAK | {"script": script, "sessions": [
        session(f"s{n}", typed("squad", squad=f"s{n}"), near, "fight", squad=f"s{n}")
        for n in range(count // 10)]}, [{}] * 60
