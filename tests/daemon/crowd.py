"""Clients that keep a daemon busy until it is killed, and remember what it acknowledged.

Each has `act`, which makes one request, and `audit`, which checks a restarted daemon and gives the
ids of the worlds that it should have. World 1 is a finished playtest that they copy."""
import random
import uuid
from types import SimpleNamespace

import playtest
import siege
from playtest import assert_same, everything, play

STORE_IDS = {"world_id", "session_id", "bytes"}


def anonymous(value):
    """Without the ids that a store hands out."""
    if isinstance(value, list):
        return [anonymous(each) for each in value]
    if isinstance(value, dict):
        return {key: anonymous(each) for key, each in value.items()
                if key not in STORE_IDS and not (key == "id" and isinstance(each, int))}
    return value


def state(daemon, world, tick):
    return anonymous(daemon.get(f"/worlds/{world}/state", tick=tick))


def history(daemon, world):
    """Every list, and the level. Replay compares the rest."""
    told = {name: everything(daemon, name, world_id=world)
            for name in [*playtest.LISTS, "claims", "query_runs"]}
    if daemon.get(f"/worlds/{world}/scenario").get("level"):
        told["level"] = daemon.get(f"/worlds/{world}/level")
    return anonymous(told)


def assert_replays(daemon, row):
    reply = daemon.post(f"/worlds/{row['id']}/replay")
    assert (reply["verdict"], reply["from"], reply["to"], reply["hash"]) == (
        "identical", row["first_tick"], row["tick"], row["hash"]), reply


def rehearse(daemon, scenario, ticks):
    """Plays a game uninterrupted, and gives all that there is to compare with."""
    first = daemon.post("/worlds", scenario, 201)
    replies = play(daemon, first["id"], ticks)
    return SimpleNamespace(
        scenario=scenario, ticks=ticks, replies=replies, history=history(daemon, first["id"]),
        hashes=[first["hash"]] + [reply["hash"] for reply in replies],
        states={tick: state(daemon, first["id"], tick) for tick in range(0, len(ticks), 17)})


class Player:
    """Plays a game in one world after another, so many ticks at a time."""

    def __init__(self, game, strides, seed):
        self.game, self.strides, self.dice = game, strides, random.Random(seed)
        self.ended, self.games, self.ticks = None, 0, 0
        self.begin()

    def begin(self):
        self.uuid = str(uuid.UUID(int=self.dice.getrandbits(128), version=4))
        self.place = (None, 0)  # its world and its last acknowledged tick, for readers too
        self.sent = 0

    def act(self, daemon):
        world, tick = self.place
        if world is None:
            self.place = (daemon.create(self.game.scenario | {"uuid": self.uuid}), 0)
        elif tick < len(self.game.ticks):
            bodies = self.game.ticks[tick:tick + self.dice.choice(self.strides)]
            self.sent = max(self.sent, tick + len(bodies))
            replies = play(daemon, world, bodies) if len(bodies) > 1 else [
                play(daemon, world, bodies[0])]
            assert replies == self.game.replies[tick:tick + len(bodies)]
            self.place = (world, tick + len(bodies))
            self.ticks += len(bodies)
        elif self.ended is None:
            self.ended = world
            self.begin()
        else:  # until the one before has been audited, it sends an old tick again
            old = self.dice.randrange(tick)
            assert play(daemon, world, self.game.ticks[old]) == self.game.replies[old]

    def audit(self, daemon, rows):
        if self.ended:
            assert_same(history(daemon, self.ended), self.game.history)
            assert_replays(daemon, rows.pop(self.ended))
            daemon.call("DELETE", f"/worlds/{self.ended}", status=204)
            self.ended, self.games = None, self.games + 1
        world, tick = self.place
        found = [row for row in rows.values() if row["uuid"] == self.uuid]
        assert world is None or [row["id"] for row in found] == [world]
        for row in found:
            assert tick <= row["tick"] == row["recorded_tick"] <= self.sent
            assert row["hash"] == self.game.hashes[row["tick"]]
            assert_replays(daemon, row)
        return {row["id"] for row in found}


class Reader:
    def __init__(self, players, seed):
        self.players, self.dice = players, random.Random(seed)

    def act(self, daemon):
        player = self.dice.choice(self.players)
        world, last = player.place
        if world is None:  # only a request tells it that the daemon is gone
            assert daemon.rows("worlds")
            return
        tick = self.dice.choice([tick for tick in player.game.states if tick <= last][-3:])
        assert state(daemon, world, tick) == player.game.states[tick]
        assert daemon.raw("GET", f"/worlds/{world}").status == 200

    def audit(self, daemon, rows):
        return set()


class Copier:
    """Imports or forks world 1, labels the copy, prunes it, deletes it, and starts again."""

    def __init__(self, daemon, how):
        self.how, self.clip = how, daemon.raw("GET", "/api/v1/worlds/1/clip").content
        self.origin = daemon.get("/worlds/1")
        self.world, self.stage, self.done = None, 0, 0

    def act(self, daemon):
        path = f"/worlds/{self.world}"
        if self.stage == 0 and self.how == "fork":
            self.world = daemon.post("/worlds/1/fork", {}, 201)["id"]
        elif self.stage == 0:
            response = daemon.raw("POST", "/api/v1/clips", self.clip)
            assert response.status == 201, response.content
            self.world = int(response.getheader("Location").split("/")[-1])
        elif self.stage == 1:
            daemon.call("PATCH", path, {"labels": {"seen": "yes"}})
        elif self.stage == 2:
            daemon.post(f"{path}/prune", {"before": playtest.CHECKPOINT + 5})
        else:
            daemon.call("DELETE", path, status=204)
        self.stage, self.done = (self.stage + 1) % 4, self.done + 1

    def audit(self, daemon, rows):
        copies = [row for row in rows.values() if row["origin_uuid"] == self.origin["uuid"]
                  and (row["fork_tick"] is not None) == (self.how == "fork")]
        assert len(copies) <= 1
        stage = 0
        for row in copies:
            assert self.stage == 0 or row["id"] == self.world
            assert [row[key] for key in ("status", "tick", "recorded_tick", "hash")] == [
                self.origin[key] for key in ("status", "tick", "recorded_tick", "hash")]
            assert row["first_tick"] in (0, playtest.CHECKPOINT + 1)
            assert_replays(daemon, row)
            stage = 3 if row["first_tick"] else 2 if "seen" in row["labels"] else 1
            self.world = row["id"]
        assert stage in (self.stage, (self.stage + 1) % 4)  # the request under way may have counted
        self.stage = stage
        return {row["id"] for row in copies}


def gather(daemon, seed):
    """Sets up a new store, and gives its clients."""
    squad = rehearse(daemon, playtest.scenario(), playtest.ticks())
    daemon.post("/worlds/1/finish")
    level = rehearse(daemon, siege.scenario(), siege.ticks())
    daemon.call("DELETE", "/worlds/2", status=204)
    players = [Player(squad, [1], f"{seed} single"), Player(squad, [1, 5, 40], f"{seed} arrays"),
               Player(level, [1, 1, 3], f"{seed} level")]
    return [*players, Reader(players, seed), Copier(daemon, "import"), Copier(daemon, "fork")]
