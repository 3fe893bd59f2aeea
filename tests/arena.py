"""Small worlds for tests.

Unless a test says otherwise, the game runs every command, so nothing ends by itself; every actor
takes the intent `Act` to mean `hit`; a pair `d` apart scores `1 - d / 100`; and a session is
named `s`, has its first unit as context, and evaluates only when it starts or is told to.
"""
from operator import itemgetter


def command(target, execution="external", **fields):
    if isinstance(execution, str):
        execution = {"type": execution}
    return {"target": target, "execution": execution, "acquisition_radius": 100, **fields}


COMMANDS = {
    "hit": command("actor"),
    "go": command("location"),
    "face": command("direction"),
    "rest": command("none"),
    "aura": command("passive"),
    "ritual": command("none", cancelable=False),
    "charge": command("actor", cancelable=False),
    "slay": command("actor", requires={"unit": {"none": ["Stunned"]}, "target": {"none": ["Dead"]}},
                    success={"target": {"all": ["Dead"]}}),
}


def actor(id, x=0, act="hit", **fields):
    """An actor on the X axis, to whom `Act` means `act`."""
    return {"id": id, "position": [x, 0], "intents": {"Act": act}, **fields}


def spot(x, y=0, **fields):
    return {"location": [x, y], **fields}


def typed(type, **fields):
    """A source, a filter, an allocator or an executor."""
    return {"type": type, **fields}


def batch(name="b", **fields):
    return {"name": name, "intent": "Act", **fields}


def plan(*batches, interval=3600):
    return {"interval": interval, "batches": list(batches) or [batch()]}


def session(units, targets=(), *batches, interval=3600, **fields):
    """A session over fixed lists. A field given as None is left out."""
    whole = {"name": "s", "inline_plan": plan(*batches, interval=interval),
             "unit_sources": [typed("actors", ids=units)],
             "target_sources": [typed("targets", items=list(targets))]}
    if not fields.keys() & {"context", "controller", "squad"}:
        whole["context"] = units[0]
    if "plan" in fields:
        del whole["inline_plan"]
    return {key: value for key, value in (whole | fields).items() if value is not None}


def scenario(actors, *sessions, commands=None, **fields):
    """An actor may be given as its id alone. `commands` adds to `COMMANDS`."""
    return {"muster": 1, "commands": COMMANDS | (commands or {}), "sessions": list(sessions),
            "actors": [actor(each) if isinstance(each, str) else each for each in actors], **fields}


def op(name, /, **fields):
    return {"op": name, **fields}


def order(command, target=None, unit="a", how="issue", **fields):
    return op(how, unit=unit, command=command, target=target, **fields)


def enqueue(command, target=None, **fields):
    return order(command, target, how="enqueue", **fields)


def tag(id, *tags):
    return op("update", id=id, add_tags=tags)


def retarget(*targets, session="s"):
    return op("update_session", session=session, target_sources=[typed("targets", items=targets)])


def pick(rows, *fields):
    """A list of each row's one field, or of tuples of its several."""
    return [itemgetter(*fields)(row) for row in rows]


class World:
    """A live world. `reply` is that of its latest tick, and `now` is that tick's number."""

    def __init__(self, daemon, scenario):
        self.daemon = daemon
        self.reply = daemon.post("/worlds", scenario, 201)
        self.id = self.reply["id"]

    @property
    def now(self):
        return self.reply["tick"]

    def tick(self, *ops, **fields):
        """Plays a tick. Gives each op's result, or its reason if it was rejected."""
        self.reply = self.daemon.tick(self.id, *ops, **fields)
        return [each["reason"] if each["result"] == "rejected" else each["result"]
                for each in self.reply["results"]]

    def do(self, name, /, **fields):
        """Plays a tick of one op."""
        return self.tick(op(name, **fields))[0]

    def wait(self, ticks):
        self.reply = self.daemon.post(f"/worlds/{self.id}/ticks", [{}] * ticks)[-1]

    def replan(self, *ops, session="s", **fields):
        """Plays a tick of ops, none of which may be rejected, on which the session is due."""
        self.tick(*ops, op("replan", session=session), **fields)
        assert "rejected" not in pick(self.reply["results"], "result"), self.reply["results"]

    def complete(self, result, unit="a", **fields):
        execution = self.actor(unit)["current"]["execution"]
        assert self.do("complete", unit=unit, execution=execution, result=result, **fields) == "ok"

    def refusal(self, *ops):
        """The JSON pointer at which such a tick is refused."""
        return self.daemon.post(f"/worlds/{self.id}/ticks", {"ops": ops}, 400)["pointer"]

    def events(self, type, *fields):
        """The latest tick's events of one type."""
        return pick([each for each in self.reply["events"] if each["type"] == type], *fields)

    def endings(self):
        """The commands that ended on the latest tick."""
        return self.events("command_ended", "unit", "result", "reason")

    def rows(self, name, /, *fields, **filters):
        rows = self.daemon.rows(name, world_id=self.id, **filters)
        return pick(rows, *fields) if fields else rows

    def latest(self, name, /, *fields, **filters):
        """A list's rows for the latest tick."""
        return self.rows(name, *fields, **filters, **{"from": self.now, "to": self.now})

    def pairs(self, *fields, **filters):
        return self.latest("candidates", *fields, **filters)

    def evaluation(self, session="s"):
        """The session's evaluation on the latest tick."""
        session_id = self.rows("sessions", "id", name=session)[-1]
        return self.daemon.get(f"/sessions/{session_id}/evaluations/{self.now}")

    def batches(self, *fields, session="s"):
        return pick(self.evaluation(session)["batches"], *fields)

    def state(self, part, *fields, **at):
        rows = self.daemon.get(f"/worlds/{self.id}/state", **at)[part]
        return pick(rows, *fields) if fields else rows

    def actor(self, id, **at):
        return {each["id"]: each for each in self.state("actors", **at)}[id]

    def orders(self, unit="a"):
        """The names of the unit's current command (None if it is idle) and its waiting ones."""
        found = self.actor(unit)
        return [found["current"] and found["current"]["command"], *pick(found["queue"], "command")]

    def dropped(self):
        """Every request that has left a queue without starting."""
        return self.rows("requests", "command", "reason", result="dropped")

    def assigned(self, **at):
        """Each assigned unit's target, or else its location, or else None."""
        return {each["unit"]: each["target"] or each["location"]
                for each in self.state("assignments", **at)}
