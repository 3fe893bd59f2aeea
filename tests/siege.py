"""A short game on a small level, which leaves rows in every tactical table.

The yard is three sectors long. The orc stands at its middle, behind two walls as the squad sees it.
"""
from arena import batch, command, op, typed

HALF, LAST_TICK = 60, 120
ORC = [28, 8]
ROWS = ["".join("#" if (x == 10 and 3 <= y <= 8) or (x == 40 and 5 <= y <= 10)
                else "-" if x == 20 and 4 <= y <= 11 else "." for x in range(48))
        for y in range(16)]
LEVEL = {"grid": {"rows": ROWS}, "sector_size": 16}
TURRET = {"id": "gun", "type": "Turret", "position": [4, 13], "facing": [0, 1], "use_duration": 1,
          "slots": [{"position": [0, 1]}, {"position": [0, -1]}], "user_entries": {"firing": 1}}
SANDBAGS = {"id": "bags", "position": [24, 14], "facing": [1, 0], "width": 2}


def steps(*all):
    return command("none", typed("sequence", steps=[
        typed(each) if isinstance(each, str) else each for each in all]))


COMMANDS = {
    "go": command("location", "hold"),
    "duck": steps(typed("pick_position", query="take_cover", threat="orc"), "navigate"),
    "man": steps(typed("pick_smart_object", object_type="Turret"), "navigate", "use_smart_object",
                 "release_claim"),
}


def soldier(id, x, y, **fields):
    return {"id": id, "position": [x, y], "team": "blue", "attributes": {"speed": 4},
            "intents": {"Act": "go"}, **fields}


def cover_session(name, units, interval=1, **query):
    """Sends units to the cover that a query finds."""
    return {"name": name, "context": units[0],
            "inline_plan": {"interval": interval, "batches": [
                batch(score_adjustment={"keep_current": 1})]},
            "unit_sources": [typed("actors", ids=units)],
            "target_sources": [typed("query", query={"preset": "take_cover", **query},
                                     threat="orc")]}


def yard(*actors, **fields):
    """The level, the turret and the orc, with these actors."""
    return {"muster": 1, "level": LEVEL, "commands": COMMANDS, "smart_objects": [TURRET],
            "relations": [{"teams": ["blue", "red"], "attitude": "hostile"}],
            "actors": [*actors, {"id": "orc", "position": ORC, "team": "red"}], **fields}


def crate(id, x, y):
    return op("add_obstacle", id=id, min=[x, y, 0], max=[x + 1, y + 2, 2])


def scenario(**fields):
    squad = [soldier(id, 6 + i, 10 + i, squad="alpha") for i, id in enumerate(["ada", "bo", "cy"])]
    return yard(*squad, soldier("dag", 3, 11), soldier("eli", 45, 2), soldier("fay", 16, 2),
                cover=[SANDBAGS], sessions=[cover_session("hide", ["ada", "bo"])],
                probes=[{"name": "look", "unit": "eli", "query": "hide", "threat": "orc"}],
                script=[{"tick": 30, "ops": [crate("crate", 4, 2)]},
                        {"tick": 90, "ops": [op("remove_obstacle", id="crate")]}]) | fields


def ticks():
    """The bodies of ticks 1 to LAST_TICK. Each table has rows that start and end in each half."""
    def twice(tick, *ops):
        return {tick: list(ops), tick + HALF: list(ops)}

    planned = {
        **twice(6, op("issue", unit="dag", command="man")),
        **twice(8, op("issue", unit="fay", command="duck")),
        **twice(10, crate("cart", 44, 12),
                op("add_smart_object", id="well", type="Well", position=[30, 2], handled=True)),
        **twice(12, op("query", unit="cy", query="flank", threat="orc"),
                op("query", unit="eli", query="take_cover", threat="orc", claim_best=True)),
        **twice(14, op("spawn", **soldier("gus", 30, 3, squad="bravo"))),
        **twice(16, op("pick_smart_object", unit="gus", object_type="Well"),
                op("use_smart_object", unit="gus")),
        **twice(20, op("remove_obstacle", id="cart")),
        **twice(25, op("remove_smart_object", id="well")),
        **twice(28, op("despawn", id="gus")),
        40: [op("remove_cover", id="bags"), crate("barrel", 34, 13)],
        50: [op("claim", unit="eli", object="gun", slot=1), op("update", id="cy", squad="bravo")],
        100: [op("add_cover", **SANDBAGS), op("update", id="cy", squad="alpha")],
    }
    return [{"tick": tick, "ops": planned.get(tick, [])} for tick in range(1, LAST_TICK + 1)]
