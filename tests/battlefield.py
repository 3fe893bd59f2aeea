"""Small worlds for tests of the tactical layer, beside those of `arena`.

A soldier covers 1 a tick. The yard is 20 square, and its wall, 3 high, stands from x 9 to 11 and
from y 0 to 10, so the way round is to the north.
"""
from pytest import approx

from arena import actor, command, op, pick, typed


def box(low, high, **fields):
    return {"min": list(low), "max": list(high), **fields}


def wall(x0, y0, x1, y1, height=3, **fields):
    return box([x0, y0, 0], [x1, y1, height], walkable=False, **fields)


def rectangle(x0, y0, x1, y1):
    return [[x0, y0], [x1, y0], [x1, y1], [x0, y1]]


def floor(*walls, size=20, **fields):
    return {"boxes": [box([0, 0, -1], [size, size, 0]), *walls], **fields}


def plain(*walls):
    """Posted ground from -60 to 60. Its walls only block sight, and give no cover."""
    return {"polygons": [rectangle(-60, -60, 60, 60)], "boxes": list(walls)}


YARD = floor(wall(9, 0, 11, 10))


def soldier(id, x=0, y=0, speed=10, team="blue", **fields):
    return actor(id, position=[x, y], team=team, attributes={"speed": speed}, **fields)


def enemy(x, y=0, id="x", **fields):
    return actor(id, position=[x, y], team="red", attributes={"health": 100}, **fields)


def members(count, **fields):
    """`a`, `b` and so on, of the squad `s`, all at the origin."""
    return [soldier(id, squad="s", **fields) for id in "abcdef"[:count]]


def cover(id, x, y=0, facing=(1, 0), **fields):
    return {"id": id, "position": [x, y], "facing": facing, **fields}


def turret(id="t", x=0, y=0, **fields):
    return {"id": id, "type": "Turret", "position": [x, y], **fields}


def steps(*parts, target="none"):
    """A command that is a sequence. A step may be given as its type alone."""
    return command(target, typed("sequence", steps=[
        typed(each) if isinstance(each, str) else each for each in parts]))


def generated(type, *tests, **fields):
    return {"generator": typed(type) if isinstance(type, str) else type, "tests": tests, **fields}


def move(**positions):
    return op("move", positions=positions)


def kill(id):
    return op("update", id=id, add_tags=["State.Dead"])


def confide(unit, confidence, target="x", **fields):
    return op("set_confidence", unit=unit, target=target, confidence=confidence, **fields)


def ask(world, query, unit="a", **fields):
    """Plays a tick of one query, and gives its result."""
    world.do("query", unit=unit, query=query, **fields)
    return world.reply["results"][0]


def found(world, query, **fields):
    """A query's results, best first, each as (x, y)."""
    return [tuple(each["location"][:2]) for each in ask(world, query, **fields)["points"]]


def scores(world, query, **fields):
    """A query's scores, by (x, y)."""
    return {tuple(each["location"][:2]): each["score"]
            for each in ask(world, query, **fields)["points"]}


def about(value):
    """Scores are kept in ten-thousandths, and positions in thousandths."""
    return approx(value, abs=0.002)


def place(world, id="a", **at):
    return world.actor(id, **at)["position"][:2]


def run(world, ticks, **fields):
    """Plays empty ticks. Gives their events, each with its `tick`."""
    replies = world.daemon.post(f"/worlds/{world.id}/ticks", [fields] * ticks)
    world.reply = replies[-1]
    return [event | {"tick": reply["tick"]} for reply in replies for event in reply["events"]]


def only(events, type, *fields):
    return pick([each for each in events if each["type"] == type], *fields)


def outcomes(world):
    return world.rows("executions", "result", "reason")


def squad_fields(defaults=None, **fields):
    """Scenario fields under which a tick is one step of every squad."""
    settings = {"tick_seconds": 0.25} | fields.pop("settings", {})
    return {"settings": settings, "squad_defaults": defaults or {}, **fields}
