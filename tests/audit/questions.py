"""Asking why, and seeded random worlds to ask it of."""
from arena import batch, command, op, typed

ROLES = ["Scout", "Tank", "Tank.Heavy"]


def why(world, unit, target=None, status=200, **more):
    asked = {"unit": unit, **({"target": target} if target else {}), **more}
    return world.daemon.get(f"/worlds/{world.id}/why", status, **asked)


def said(answer):
    return answer["code"], answer["summary"], answer["setting"]


def place(dice, scale):
    """On a coarse grid, so that ties come up."""
    return [dice.randint(-4, 4) * scale, dice.randint(-2, 2) * scale]


def amount(dice):
    return dice.choice([0, 0, 0.1, 0.2, -0.1, 0.35])


def allocator(dice):
    kind = dice.choice(["greedy", "spread", "optimal", "quota"])
    quota = dice.choice([{"max": 1}, {"max": 2}, {"ratio": 0.5}])
    return typed(kind, **({"roles": [{"role": "Tank", **quota}]} if kind == "quota" else {}))


def random_batch(dice, name):
    """Its intent, command and source tag are its own name, so each term can be removed from it
    alone."""
    made = batch(name, intent=name, allocator=allocator(dice),
                 target_filters=[typed("source_tag", allow=[name])],
                 score_adjustment={
                     "bias": amount(dice), "keep_current": dice.choice([0, 0.05, 0.2]),
                     "unit": [{"attribute": "rank", "weight": amount(dice)}],
                     "target": [{"attribute": "rank", "weight": amount(dice)}]})
    if dice.random() < 0.25:
        made["min_score"] = dice.choice([0.7, 1, 1.3])
    if dice.random() < 0.25:
        made["unit_filters"] = [typed("role", any=[dice.choice(ROLES)])]
    return made


def random_session(dice, name, units, foes, scale):
    batches = [random_batch(dice, f"{name}{number}") for number in range(dice.randint(1, 3))]
    items = []
    for each in batches:
        aims = [{"actor": foe} for foe in dice.sample(foes, dice.randint(1, len(foes)))]
        if dice.random() < 0.3:
            aims = [{"location": [x + i * scale / 8, y]} for i, (x, y) in enumerate(
                place(dice, scale) for _ in aims)]
        items += [aim | {"source_tag": each["name"], "score": amount(dice)} for aim in aims]
    return {"name": name, "context": units[0], "inline_plan": {"interval": 0.5, "batches": batches},
            "unit_sources": [typed("actors", ids=units)],
            "target_sources": [typed("targets", items=items)]}


def random_scenario(dice, shared_units=False):
    """Two sessions that compete for a few targets, in metres or centimetres."""
    scale = dice.choice([1, 100])
    units, foes = [f"u{i}" for i in range(dice.randint(4, 8))], ["orc", "imp", "rat", "bat"]
    pools = (units, units[1:]) if shared_units else (units[:2], units[2:])
    sessions = [random_session(dice, name, pool, foes, scale) for name, pool in zip("ab", pools)]
    kinds = {item["source_tag"]: "location" if "location" in item else "actor"
             for each in sessions for item in each["target_sources"][0]["items"]}
    actors = [{"id": id, "position": place(dice, scale), "role": dice.choice(ROLES),
               "attributes": {"rank": dice.randint(0, 3)},
               "intents": {name: name for name in kinds if dice.random() < 0.9}}
              for id in units + foes]
    return {
        "muster": 1, "actors": actors, "sessions": sessions,
        "settings": {"tick_seconds": dice.choice([0.1, 0.25]), "units_per_metre": scale},
        "capacity": {"default": dice.choice([1, 1, 2, "unlimited"])},
        "commands": {name: command(kind, acquisition_radius=10 * scale,
                                   requires={"unit": {"none": ["Stunned"]}})
                     for name, kind in kinds.items()},
        "script": [{"tick": 0, "ops": [
            op("set_pairs", unit=unit, targets={foe: amount(dice) for foe in dice.sample(foes, 2)})
            for unit in units]}]}


def shuffle(dice, scenario):
    """An op that moves some of the actors."""
    scale = scenario["settings"]["units_per_metre"]
    return op("move", positions={each["id"]: place(dice, scale)
                                 for each in dice.sample(scenario["actors"], 4)})
