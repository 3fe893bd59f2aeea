"""libmuster from Python, and the brawl of examples/c, for tests that need a game or its tapes."""
import ctypes as c
import functools
import json
import math
import random
import subprocess

from harness import MUSTER, ROOT

BRAWL = ROOT / "examples/c/scenario.json"
WANDERERS = [(1, 0), (1, 0.02), (100, 0.002)]  # units a metre, and metres of jitter


class Refused(Exception):
    def __init__(self, error):
        self.code, self.pointer = error.code.decode(), error.pointer.decode()
        super().__init__(error.message.decode())


class Error(c.Structure):
    _fields_ = [("code", c.c_char * 64), ("message", c.c_char * 640), ("pointer", c.c_char * 640)]


class Def(c.Structure):
    _fields_ = [("size", c.c_size_t), ("data", c.c_char_p), ("data_size", c.c_size_t),
                ("seed", c.c_int64), ("wall_ms", c.c_int64), ("labels", c.c_void_p),
                ("label_count", c.c_size_t), ("plugins", c.c_void_p), ("plugin_count", c.c_size_t)]


@functools.cache
def function(name, gives):
    found = c.CDLL(ROOT / "build/libmuster.so")[f"muster_{name}"]
    found.restype = gives
    return found


def call(name, *arguments, gives=c.c_void_p):
    given = function(name, gives)(*arguments)
    return c.c_void_p(given) if gives is c.c_void_p else given


def plain(value):
    kind = call("value_kind_of", value, gives=c.c_int)
    if kind < 4:
        name, gives = [("text", c.c_char_p), ("flag", c.c_bool), ("number", c.c_double),
                       ("text", c.c_char_p)][kind]
        given = call(f"value_{name}", value, None, gives=gives)
        return given.decode() if kind == 3 else given
    members = [call("value_at", value, c.c_size_t(at))
               for at in range(call("value_count", value, gives=c.c_size_t))]
    return list(map(plain, members)) if kind == 4 else {
        call("value_key", each, gives=c.c_char_p).decode(): plain(each) for each in members}


def compiled(scenario, *flags):
    """A scenario's path, or the scenario itself."""
    given = isinstance(scenario, dict)
    return subprocess.run([MUSTER, "compile", "-" if given else scenario, "-o", "/dev/stdout",
                           *flags],
                          input=json.dumps(scenario).encode() if given else b"",
                          stdout=subprocess.PIPE, check=True).stdout


class World:
    def __init__(self, data, seed=-1, wall_ms=0, labels={}, plugins=()):
        texts = (c.c_char_p * (2 * len(labels)))(*(each.encode() for pair in labels.items()
                                                   for each in pair))
        error, tables = Error(), (c.c_void_p * len(plugins))(*map(c.addressof, plugins))
        self.handle = call("world_create", c.byref(Def(
            c.sizeof(Def), data, len(data), seed, wall_ms, c.addressof(texts), len(labels),
            c.addressof(tables), len(plugins))), c.byref(error))
        if not self.handle:
            raise Refused(error)

    def __del__(self):
        call("world_destroy", self.handle)

    def do(self, name, *arguments):
        if not call(name, self.handle, *arguments, gives=c.c_bool):
            raise Refused(call("world_error", self.handle, gives=c.POINTER(Error)).contents)

    def put(self, key, value):
        key = key and key.encode()
        if isinstance(value, (dict, list, tuple)):
            call("op_object" if isinstance(value, dict) else "op_list", self.handle, key)
            for each in value.items() if isinstance(value, dict) else ((None, v) for v in value):
                self.put(*each)
            call("op_close", self.handle)
        elif value is None or isinstance(value, str):
            call("op_text", self.handle, key, None if value is None else value.encode())
        elif isinstance(value, bool):
            call("op_flag", self.handle, key, c.c_bool(value))
        else:
            call("op_number", self.handle, key, c.c_double(value))

    def send(self, op):
        call("op_begin", self.handle, op["op"].encode())
        for key, value in op.items():
            if key != "op":
                self.put(key, value)
        self.do("op_send")

    def step(self, ops=(), dt=0.1, wall_ms=0):
        for op in ops:
            self.send(op)
        self.do("world_tick", c.c_double(dt), c.c_int64(wall_ms))

    def tick(self, ops=(), **fields):
        self.step(ops, **fields)
        return self.reply()

    def reply(self):
        return {"tick": call("world_last_tick", self.handle, gives=c.c_int64),
                "time": call("world_time", self.handle, gives=c.c_double), "hash": self.hash,
                "results": plain(call("world_results", self.handle)),
                "events": plain(call("world_events", self.handle))}

    @property
    def hash(self):
        return f"{call('world_hash', self.handle, gives=c.c_uint64):016x}"

    def actors(self):
        return plain(call("world_actors", self.handle))

    def keep(self, size):
        self.do("tape_keep", c.c_size_t(size))

    def bytes_of(self, name):
        size = c.c_size_t()
        return c.string_at(call(name, self.handle, c.byref(size)), size.value)


def brawl(tick):
    """Plays examples/c/brawl.c's fight, given what plays a tick of ops and gives its reply.
    It gives the outcomes, which are yet to be reported."""
    fighters = {}
    for number in range(15):
        kind, side, blow = ("knight", -1500, 2) if number < 6 else ("orc", 1500, 1)
        fighters[f"{kind}-{number}"] = {
            "kind": kind, "blow": blow, "health": 100, "target": None, "execution": 0,
            "at": [side + number * 370 % 900, number * 730 % 2000]}

    def place(who):
        return [cm / 100 for cm in who["at"]]

    def hurt(id):
        return {"op": "update", "id": id, "attributes": {"health": fighters[id]["health"]}}

    def act(id, who):
        foe = fighters.get(who["target"])
        if who["health"] <= 0 or not foe or foe["health"] <= 0:
            return []
        gaps = [there - here for here, there in zip(who["at"], foe["at"])]
        if sum(map(abs, gaps)) > 150:
            who["at"] = [here + max(-17, min(gap, 17)) for here, gap in zip(who["at"], gaps)]
            return [{"op": "move", "positions": {id: place(who)}}]
        foe["health"] -= who["blow"]
        return [hurt(who["target"])] if foe["health"] > 0 else [
            {"op": "complete", "unit": id, "execution": who["execution"], "result": "succeeded"},
            {"op": "despawn", "id": who["target"]}]

    ops = [op for id, who in fighters.items() for op in (
        {"op": "spawn", "id": id, "archetype": who["kind"], "position": place(who)}, hurt(id))]
    while len({who["kind"] for who in fighters.values() if who["health"] > 0}) == 2:
        for event in tick(ops + [op for each in fighters.items() for op in act(*each)])["events"]:
            who = fighters.get(event.get("unit"))
            if event["type"] == "command_started":
                who.update(target=event["target"], execution=event["execution"])
            elif event["type"] == "command_ended" and who["execution"] == event["execution"]:
                who["target"] = None
        ops = []
    return {"knights_standing": sum(who["kind"] == "knight" and who["health"] > 0
                                    for who in fighters.values())}


def brawl_in(daemon):
    """Plays the brawl over HTTP, and gives the finished world's row."""
    world = daemon.create(json.loads(BRAWL.read_text()))
    outcomes = brawl(lambda ops: daemon.tick(world, *ops))
    return daemon.post(f"/worlds/{world}/finish", {"outcomes": outcomes})


def brawl_pieces(first=0, wall_ms=1_700_000_000_000):
    """The brawl's stream from after a tick, as it is taken after each, and its last hash."""
    world, pieces = World(compiled(BRAWL), wall_ms=wall_ms), []
    now = 0

    def tick(ops):
        nonlocal now
        if now == first:
            world.do("tape_stream")
        now += 1
        reply = world.tick(ops, wall_ms=wall_ms + 100 * now)
        if now > first:
            pieces.append(world.bytes_of("tape_take"))
        return reply

    world.send({"op": "report", "outcomes": brawl(tick)})
    world.do("world_finish", c.c_int64(wall_ms + 100 * (now + 1)))
    return [*pieces, world.bytes_of("tape_take")], world.hash


def whys(daemon, world, ticks):
    """Why each of the brawl's fighters did what it did, and why not another foe, without the ids
    that a store gives and the times by the wall."""
    def bare(value):
        if isinstance(value, dict):
            return {key: bare(each) for key, each in value.items()
                    if key not in ("world_id", "session_id", "played_at")}
        return list(map(bare, value)) if isinstance(value, list) else value

    told = []
    for tick in ticks:
        living = [each["id"] for each in daemon.get(f"/worlds/{world}/state", tick=tick)["actors"]]
        told += [bare(daemon.get(f"/worlds/{world}/why", unit=unit, tick=tick, **about))
                 for at, unit in enumerate(living) for about in ({}, {"target": living[-1 - at]})]
    return told


def wandering_tape(metre, jitter, ticks):
    """200 actors run over hills at 10 Hz, by uneven steps."""
    dice = random.Random(1)
    walkers = {f"BP_EnemyCharacter_C_{2147480000 + dice.randrange(10**6)}":
               [dice.uniform(-200, 200), dice.uniform(-200, 200), dice.uniform(0, 7)]
               for _ in range(200)}
    world = World(compiled({"muster": 1, "settings": {"units_per_metre": metre},
                            "actors": [{"id": id} for id in walkers]}))
    world.keep(1 << 26)
    for tick in range(ticks):
        dt = dice.uniform(0.095, 0.105)
        for walker in walkers.values():
            walker[2] += dice.gauss(0, 0.1)
            walker[0] += 5 * dt * math.cos(walker[2]) + dice.gauss(0, jitter)
            walker[1] += 5 * dt * math.sin(walker[2]) + dice.gauss(0, jitter)
        places = {id: [x * metre, y * metre, 3 * math.sin(x / 20) * metre]
                  for id, (x, y, _) in walkers.items()}
        world.step([{"op": "move", "positions": places}], dt, 1_700_000_000_000 + 100 * tick)
    return world.bytes_of("tape_save")
