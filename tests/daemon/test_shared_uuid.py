"""Two games from one scenario with a `uuid` never share a history unawares, and a retry is safe."""
import json
import signal
import uuid

import pytest

from harness import Daemon, fixture, muster, sqlite


class Game:
    """It has a connection of its own."""

    def __init__(self, daemon, scenario, numbered):
        self.connection, self.numbered, self.ticks = daemon.connect(), numbered, 0
        self.row = self.post("", scenario)

    def post(self, path, body):
        self.connection.request("POST", f"/api/v1/worlds{path}", json.dumps(body))
        return json.load(self.connection.getresponse())

    def play(self, text):
        """Gives the refusal's code, or None."""
        self.ticks += 1
        return self.post(f"/{self.row['id']}/ticks", {
            "tick": self.ticks if self.numbered else None,
            "ops": [{"op": "bookmark", "text": text}]}).get("code")


@pytest.fixture
def scenario():
    return fixture("minimal") | {"uuid": str(uuid.uuid4())}


def bookmarks(daemon, game):
    return [row["text"] for row in daemon.rows("events", world_id=game.row["id"], type="bookmark")]


@pytest.mark.parametrize("path, body", [
    ("ticks", {}), ("ticks", {"tick": 1}), ("finish", {}), ("run", {"speed": 0.001})])
def test_a_game_that_comes_after_another_is_refused(daemon, scenario, path, body):
    daemon.post(f"/worlds/{daemon.create(scenario)}/{path}", body)
    problem = daemon.post("/worlds", scenario, 409)
    assert (problem["code"], problem["pointer"]) == ("uuid_in_use", "/uuid")
    assert "world 1 has this uuid" in problem["detail"]


@pytest.mark.parametrize("first_numbers", [False, True])
@pytest.mark.parametrize("second_numbers", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_of_two_at_once_one_is_refused(shared, scenario, first_numbers, second_numbers, order):
    one, other = [Game(shared, scenario, each) for each in (first_numbers, second_numbers)][::order]
    for _ in range(2):
        assert one.play("one") is None
        assert other.play("other") == ("tick_conflict" if other.numbered else "uuid_shared")
    assert other.post(f"/{other.row['id']}/run", {})["code"] == "uuid_shared"
    assert bookmarks(shared, one) == ["one", "one"]


@pytest.mark.parametrize("numbered", [False, True])
def test_a_retry_gets_its_world_and_plays_on(shared, scenario, numbered):
    lost, game = Game(shared, scenario, numbered), Game(shared, scenario, numbered)
    assert game.row == lost.row
    assert [game.play("a"), game.play("b")] == [None, None]
    game.connection, game.numbered = shared.connect(), True
    assert game.play("c") is None
    game.numbered = numbered
    assert game.play("d") is None
    assert bookmarks(shared, game) == list("abcd")


def test_a_world_that_only_its_clock_plays_runs_from_any_connection(shared, scenario):
    lost, game = Game(shared, scenario, False), Game(shared, scenario, False)
    for each, path in ((game, "run"), (lost, "pause"), (lost, "run"), (game, "pause")):
        assert "code" not in each.post(f"/{game.row['id']}/{path}", {})


def test_a_restart_forgets_neither(db, scenario):
    with Daemon(db) as daemon:
        daemon.create(scenario)
        daemon.stop(signal.SIGKILL)
    with Daemon(db) as daemon:
        assert daemon.tick(daemon.create(scenario))["tick"] == 1
        daemon.stop(signal.SIGKILL)
    with Daemon(db) as daemon:
        assert daemon.post("/worlds", scenario, 409)["code"] == "uuid_in_use"
        assert daemon.post("/worlds/1/ticks", {}, 409)["code"] == "uuid_shared"
        assert daemon.tick(1, tick=2)["tick"] == 2


def test_a_second_run_is_refused(db, scenario):
    words, text = ["run", "-", "--db", db, "--ticks"], json.dumps(scenario)
    muster(*words, 5, input=text)
    assert "give each game a new uuid" in muster(*words, 9, input=text, status=2).stderr
    assert sqlite(db, "SELECT id, tick FROM worlds") == [{"id": 1, "tick": 5}]
