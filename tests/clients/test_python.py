"""The Python client, against a real daemon."""
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from math import inf, nan

import pytest

from harness import ROOT, Daemon, fixture

EXAMPLES = ROOT / "examples/python"
sys.path.insert(0, str(EXAMPLES))
from muster_client import Muster, Refusal  # noqa: E402


@pytest.fixture
def client(daemon):
    with closing(Muster(daemon.url)) as made:
        yield made


def test_the_example_plays_and_needs_only_the_standard_library(daemon):
    printed = subprocess.check_output(
        [sys.executable, "-S", EXAMPLES / "playtest.py", daemon.url], text=True)
    assert printed.count(": succeeded") == 3 and "The replay is identical" in printed
    assert daemon.get("/worlds/1")["status"] == "finished"


def test_rows_are_paged_and_filtered(client, daemon):
    world = client.create_world(fixture("squad"))
    world.ticks([{}] * 60)
    rows = list(world.rows("candidates", limit=7, selected=True, from_=10))
    assert len(rows) > 20
    assert rows == daemon.rows("candidates", world_id=1, selected="true", **{"from": 10})
    assert client.world(1).tick(dt=0.5)["tick"] == 61 and world.state(3)["tick"] == 3


def test_a_tick_whose_reply_was_lost_is_played_once(client, daemon, monkeypatch):
    world, send, losses = client.create_world(fixture("minimal")), client._send, [2, 1]

    def lose_replies(*request):
        reply = send(*request)
        if losses and losses.pop():
            raise ConnectionResetError
        return reply

    monkeypatch.setattr(client, "_send", lose_replies)
    assert world.tick({"op": "bookmark", "text": "once"})["tick"] == 1 and not losses
    assert len(daemon.rows("events", type="bookmark")) == 1


def test_a_tick_waits_out_a_restart(db):
    with Daemon(db) as first, closing(Muster(first.url)) as client, ThreadPoolExecutor() as pool:
        world = client.create_world(fixture("minimal"))
        first.stop(signal.SIGKILL)
        waiting = pool.submit(world.tick)
        with Daemon(db, port=first.port):
            assert waiting.result()["tick"] == 1 and world.replay()["verdict"] == "identical"


def test_a_refusal_says_where_and_uses_up_no_number(client):
    world = client.create_world(fixture("minimal"))
    with pytest.raises(Refusal, match="/0/ops/0/op: unknown op") as raised:
        world.tick({"op": "mvoe"})
    assert (raised.value.status, raised.value.code) == (400, "unknown_value")
    assert world.tick()["tick"] == 1


def test_what_json_cannot_hold_is_skipped_and_the_script_goes_on(client, daemon, caplog):
    world = client.create_world({
        "muster": 1, "name": "bell\a", "seed": nan, "uuid": None,
        "actors": [{"id": "a", "position": {"x": 5, "y": 5, "z": inf}}, {"id": "b"}]})
    reply = world.tick(
        {"op": "move", "positions": {"a": (nan, 0), "b": (3, 4)}},
        {"op": "spawn", "id": "c\0", "position": [-inf, 0],
         "attributes": {"health": 5, "speed": nan}},
        {"op": "spawn", "id": "\2"},
        {"op": "set_confidence", "unit": "a", "confidence": nan},
        {"op": "set_list", "name": "l", "items": [{"location": [nan, 1]}, "b"]},
        {"op": "bookmark", "text": "one\0\v\ntwo"},
        {"op": "despawn", "id": "nobody"}, dt=inf)
    assert [result["result"] for result in reply["results"]] == ["ok"] * 6 + ["rejected"]
    assert reply["time"] == 0.1 and reply["events"][-1]["text"] == "one\ntwo"
    assert [(each["id"], each["position"], each["attributes"])
            for each in world.state()["actors"]] == [
        ("a", [0, 0, 0], {}), ("b", [3, 4, 0], {}), ("c", [0, 0, 0], {"health": 5})]
    for said in ("/scenario/seed: it is nan", "/move/positions/a/0: it is nan", "/dt: it is inf",
                 "/set_confidence: the op needs", "a control character in /bookmark/text"):
        assert f"skipped {said}" in caplog.text
    assert daemon.rows("refusals") == []


def test_a_token_is_sent(db, tmp_path):
    (tmp_path / "token").write_text(token := "t" * 40)
    with Daemon(db, "--token-file", tmp_path / "token") as daemon:
        with closing(Muster(daemon.url, token)) as client:
            assert client.get("/health")["status"] == "ok"
        with closing(Muster(daemon.url)) as client, pytest.raises(Refusal, match="needs its token"):
            client.get("/health")


def test_the_guide_s_example_runs(daemon):
    [code] = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs/integration.md").read_text(),
                        re.M | re.S)
    printed = subprocess.check_output(
        [sys.executable, "-c", code.replace("http://127.0.0.1:7878", daemon.url)], text=True,
        cwd=ROOT, env={"PYTHONPATH": EXAMPLES})
    assert printed.splitlines() == ["knight has orc", "identical"]
