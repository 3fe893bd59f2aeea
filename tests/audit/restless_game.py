"""Seeded worlds whose definitions and sessions keep changing, by script, director and game."""
import random

from arena import op, typed

UNITS = [f"u{i}" for i in range(5)]
FOES = [f"foe {i}" for i in range(4)]


def capacity(dice):
    return {"default": dice.choice([1, 2, "unlimited"]), "per_team": dice.random() < 0.3,
            "sticky": dice.random() < 0.3,
            "rules": [{"match": {"attributes": {"health": {"max": dice.uniform(20, 90)}}},
                       "limit": dice.choice([1, 3, "blocked"])}][:dice.randrange(2)]}


def plan(dice):
    return {"interval": dice.choice([0.05, 0.3, 1.1]), "batches": [
        {"name": f"b{i}", "intent": "Act",
         "allocator": typed(dice.choice(["greedy", "spread", "optimal"])),
         "score_adjustment": {"keep_current": dice.choice([0, 0.2, 0.0317]), "target": [
             {"attribute": "health", "weight": dice.uniform(-0.02, 0.02)}]}}
        for i in range(dice.randint(1, 2))]}


def command(dice, metre):
    execution = dice.choice([typed("external"), typed("attack", damage=dice.uniform(0.5, 6))])
    return {"target": "actor", "execution": execution, "required_range": dice.uniform(1, 9) * metre,
            "cancelable": dice.random() < 0.9, "requires": {"target": {"none": ["State.Dead"]}}}


def setup(dice):
    return {"plan": dice.choice("pq")} if dice.random() < 0.5 else {"inline_plan": plan(dice)}


def session(dice, name):
    units = dice.sample(UNITS, 3)
    return {"name": name, "context": units[0], **setup(dice),
            "unit_sources": [typed("actors", ids=units)],
            "target_sources": [typed("actors", ids=dice.sample(FOES, 3))]}


def change(dice, metre):
    """Ops that no world rejects, as long as the session `one` runs."""
    return dice.choice([
        [op("define", capacity=capacity(dice))],
        [op("define", plans={dice.choice("pq"): plan(dice)})],
        [op("define", commands={"hit": command(dice, metre)})],
        [op("update_session", session="one", **setup(dice))],
        [op("stop_session", session="one"), op("start_session", **session(dice, "one"))]])


def place(dice, metre):
    return [dice.uniform(-15, 15) * metre, dice.uniform(-15, 15) * metre]


def scenario(dice, metre, ticks):
    def state(name, to):
        return {"name": name, "sessions": [session(dice, "directed")],
                "transitions": [{"to": to, "when": {"after": dice.uniform(0.5, 3)}}]}

    return {
        "muster": 1, "commands": {"hit": command(dice, metre)},
        "settings": {"units_per_metre": metre, "tick_seconds": dice.choice([0.1, 1 / 30, 0.25])},
        "plans": {"p": plan(dice), "q": plan(dice)},
        **({"capacity": capacity(dice)} if dice.random() < 0.7 else {}),
        "actors": [{"id": id, "team": "blue" if id in UNITS else "red", "squad": id[0],
                    "position": place(dice, metre), "intents": {"Act": "hit"},
                    "attributes": {"speed": 3 * metre, "health": dice.uniform(40, 120)}}
                   for id in UNITS + FOES],
        "sessions": [session(dice, "one"), session(dice, "two words")],
        "directors": [{"name": "d", "context": "u0", "states": [state("x", "y"), state("y", "x")]}],
        "script": [{"tick": dice.randrange(1, ticks), "ops": change(dice, metre)}
                   for _ in range(dice.randrange(3))]}


def play(daemon, seed, ticks=60):
    """Records a world, and gives its id, its dice and the length of its metre."""
    dice = random.Random(seed)
    metre = dice.choice([1, 100, 0.5])
    reply = daemon.post("/worlds", scenario(dice, metre, ticks), 201)
    world, running = reply["id"], {}
    for _ in range(ticks):
        running |= {event["unit"]: event["execution"] for event in reply["events"]
                    if event["type"] == "command_started"}
        ops = [op("move", positions={dice.choice(FOES): place(dice, metre)})]
        if dice.random() < 0.15:
            ops += change(dice, metre)
        if running and dice.random() < 0.3:
            unit = dice.choice(sorted(running))
            ops.append(op("complete", unit=unit, execution=running.pop(unit),
                          result=dice.choice(["succeeded", "failed"])))
        reply = daemon.tick(world, *ops, dt=dice.uniform(0.02, 0.2))
    return world, dice, metre
