"""A small seeded game that drives the daemon as a real one would.

The game thinks in metres, with points as complex numbers, and converts them as it sends them.
Whatever takes time is a generator that yields once a tick. A command's generator returns None
for success, or its reason for failing."""
import cmath
import math
import random
from dataclasses import dataclass, field

UNITS = {"metres": 1, "centimetres": 100, "tiles": 0.5}
NAMES = {"health": ["health", "hp", "hit_points", "vitality"],
         "work": ["progress", "built", "work_done"],
         "cargo": ["cargo", "load", "carried"],
         "stock": ["stock", "ore", "supplies"]}
DISTRACTIONS = {"age": lambda now, dice: now,
                "cooldown": lambda now, dice: -now % 7,
                "mana": lambda now, dice: min(100, 20 + 0.6 * now),
                "morale": lambda now, dice: dice.gauss(50, 2)}


@dataclass
class Actor:
    id: str
    at: complex
    speed: float
    values: dict
    distractions: list
    drift: complex
    dead: bool = False
    sent: dict = field(default_factory=dict)


class Game:
    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        self.settings = {
            "seconds": dice.randint(100, 180),
            "hertz": dice.choice([5, 10, 10, 15, 20, 30]),
            "uneven": dice.random() < 0.35,
            "lag": dice.choice([0, 0.1, 0.2, 0.35, 0.5]),
            "jitter": dice.choice(["none", "white", "drift"]),
            "jitter_metres": round(dice.uniform(0.005, 0.05), 3),
            "units": dice.choice(list(UNITS)),
            "declares_units": dice.random() < 0.5,
            "declares_range": dice.random() < 0.5,
            "teams": dice.random() < 0.5,
            "speed": round(dice.uniform(1.2, 6), 1),
            "distractions": dice.sample(list(DISTRACTIONS), dice.randint(0, 3))}
        vars(self).update(self.settings)
        self.scale = UNITS[self.units]
        self.names = {meaning: dice.choice(names) for meaning, names in NAMES.items()}
        self.fault_time = math.inf
        self.culprits = set()
        self.now, self.dt = 0, 1 / self.hertz
        self.actors, self.behaviours, self.running = {}, {}, {}
        self.ops, self.processes = [], []
        self.scenario = {"muster": 1, "commands": {}, "settings": {"tick_seconds": self.dt}}
        if self.declares_units:
            self.scenario["settings"]["units_per_metre"] = self.scale

    def plant_fault(self):
        self.fault_time = self.settings["fault_time"] = self.dice.randint(15, self.seconds - 75)

    @property
    def broken(self):
        return self.now >= self.fault_time

    def heading(self):
        return cmath.rect(1, self.dice.uniform(0, math.tau))

    def point(self, at):
        return [round(at.real * self.scale, 3), round(at.imag * self.scale, 3), 0]

    def send(self, op, **fields):
        self.ops.append({"op": op, **fields})

    def command(self, name, target, behaviour, reach=0, **fields):
        """Defines a command, which runs as `behaviour(unit, its target actor or place)`."""
        if reach and self.declares_range:
            fields["required_range"] = reach * self.scale
        self.scenario["commands"][name] = {
            "target": target, "execution": {"type": "external"}, **fields}
        self.behaviours[name] = behaviour

    def spawn(self, id, at, speed=0, team="blue", tags=(), **values):
        drift = self.heading() * self.jitter_metres / 5 if self.jitter == "drift" else 0
        actor = self.actors[id] = Actor(
            id, at, speed, values, self.distractions if speed or "health" in values else [], drift)
        intents = {f"Intent.{name}": name for name in self.behaviours} if speed else {}
        self.send("spawn", id=id, position=self.point(at), team=team if self.teams else None,
                  tags=list(tags), attributes=self.changes(actor), intents=intents)
        return actor

    def despawn(self, actor):
        del self.actors[actor.id]
        self.send("despawn", id=actor.id)

    def kill(self, actor):
        actor.dead = True
        self.send("update", id=actor.id, add_tags=["State.Dead"])

    def session(self, command, units, **batch):
        """Starts a session, with one batch and one list of targets, all named for the command."""
        self.send("start_session", name=command, context=units[0].id,
                  unit_sources=[{"type": "actors", "ids": [unit.id for unit in units]}],
                  target_sources=[{"type": "list", "name": command}],
                  inline_plan={"batches": [
                      {"name": command, "intent": f"Intent.{command}", **batch}]})

    def aim(self, target, key):
        return {key: target.id} if isinstance(target, Actor) else {"location": self.point(target)}

    def offer(self, command, *targets, score=lambda target: 0):
        self.send("set_list", name=command, items=[
            {**self.aim(target, "actor"), "score": score(target)} for target in targets])

    def issue(self, unit, command, target):
        self.send("issue", unit=unit.id, command=command, **self.aim(target, "target"))

    def step(self, unit, to, stop=0):
        """Moves for one tick, and says whether the unit is now within `stop` of the place."""
        gap, stride = to - unit.at, unit.speed * self.dt
        if abs(gap) > stop:
            unit.at += gap / abs(gap) * min(stride, abs(gap) - stop)
        return abs(gap) - stride <= stop

    def walk(self, unit, to, reach=0):
        while not self.step(unit, getattr(to, "at", to), reach * 0.9):
            yield
        yield

    def wait(self, seconds):
        end = self.now + seconds
        while self.now < end:
            yield

    def changes(self, actor):
        values = {self.names[meaning]: round(value, 2) for meaning, value in actor.values.items()}
        if not actor.dead:
            values |= {name: round(DISTRACTIONS[name](self.now, self.dice), 2)
                       for name in actor.distractions}
        changed = {name: value for name, value in values.items() if actor.sent.get(name) != value}
        actor.sent = values
        return changed

    def hear(self, event):
        if event["type"] == "command_started":
            unit, target = self.actors[event["unit"]], self.actors.get(event["target"])
            if event["target"] is None:
                target = complex(*event["location"][:2]) / self.scale
            if target is not None:
                run = self.behaviours[event["command"]](unit, target)
                self.running[unit.id] = event["execution"], run
        elif event["type"] == "command_ended":
            if self.running.get(event["unit"], [None])[0] == event["execution"]:
                del self.running[event["unit"]]

    def advance(self):
        """Plays one tick, and gives its body."""
        self.dt = round((self.dice.uniform(0.5, 1.5) if self.uneven else 1) / self.hertz, 6)
        self.now += self.dt
        for unit, (execution, run) in list(self.running.items()):
            earlier = len(self.ops)
            try:
                next(run)
            except StopIteration as end:
                del self.running[unit]
                # It goes before the command's last ops, since a despawn or an order would end it.
                self.ops.insert(earlier, {
                    "op": "complete", "unit": unit, "execution": execution,
                    "result": "failed" if end.value else "succeeded", "reason": end.value})
        for process in self.processes:
            next(process, None)
        self.report()
        ops, self.ops = self.ops, []
        return {"dt": self.dt, "ops": ops}

    def report(self):
        positions = {}
        for actor in self.actors.values():
            if actor.speed:
                actor.at += actor.drift * self.dt
                shake = self.dice.uniform(0, self.jitter_metres) if self.jitter == "white" else 0
                positions[actor.id] = self.point(actor.at + shake * self.heading())
            if changed := self.changes(actor):
                self.send("update", id=actor.id, attributes=changed)
        self.send("move", positions=positions)

    def play(self, daemon):
        """Plays to the end, and gives the world's id. Ticks queue up while a reply is late."""
        world = daemon.create(self.scenario)
        replies = []
        while self.now < self.seconds:
            due = self.now + self.lag * self.dice.uniform(0.5, 1)
            ticks = []
            while self.now + self.dt <= due:
                ticks.append(self.advance())
            for reply in replies:
                for event in reply["events"]:
                    self.hear(event)
            ticks.append(self.advance())
            replies = daemon.post(f"/worlds/{world}/ticks", ticks)
            for tick, reply in zip(ticks, replies):
                for op, result in zip(tick["ops"], reply["results"]):
                    assert result["result"] != "rejected" or op["op"] == "complete", (op, result)
        daemon.post(f"/worlds/{world}/finish")
        return world
