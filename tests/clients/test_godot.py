"""The Godot example plays its game against a real daemon, under the headless engine."""
import json
import os
import re
import shutil
import signal
import subprocess
import time
from contextlib import contextmanager

import pytest

from harness import ROOT, Daemon, muster_json, wait_until


@contextmanager
def game(daemon, folder, project=ROOT / "examples/godot"):
    process = subprocess.Popen(
        ["godot3-server", "--path", project, f"--muster=127.0.0.1:{daemon.port}"],
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
        env=os.environ | {"HOME": str(folder), "XDG_DATA_HOME": str(folder)})
    try:
        yield process
    finally:
        process.kill()
        process.communicate()


def outcome(process, *expected):
    printed = process.communicate(timeout=120)[0]
    assert all(text in printed for text in expected), printed
    assert process.returncode == 0 and "SCRIPT ERROR" not in printed, printed
    return json.loads(re.search(r"^{.*}$", printed, re.M)[0])


def tick_of(daemon):
    return sum(world["tick"] for world in daemon.rows("worlds"))


def test_the_game_goes_on_through_a_stall_and_a_restart_and_replays(db, tmp_path):
    with Daemon(db) as first, game(first, tmp_path) as playing:
        wait_until(lambda: tick_of(first) >= 10)
        first.process.send_signal(signal.SIGSTOP)  # with a request on its way, or unanswered
        time.sleep(0.7)
        first.stop(signal.SIGKILL)
        time.sleep(0.3)
        with Daemon(db, port=first.port) as second:
            result = outcome(playing, "Waiting for `muster serve`")
            [world] = second.rows("worlds")
            assert (world["tick"], world["hash"]) == (result["tick"], result["hash"])
            living = second.get("/worlds/1/state")["actors"]
            assert [actor["id"] for actor in living] == result["survivors"]
            assert len(second.rows("executions", result="succeeded")) >= 5
            assert second.rows("refusals") == []
            metrics = second.raw("GET", "/metrics").content.decode()
    postings = re.search(r"duration_seconds_count (\d+)", metrics)
    played = re.search(r"^muster_ticks_total (\d+)", metrics, re.M)
    assert result["retries"] >= 1
    # The ticks of that second piled up in a game that went on, and came in one request.
    assert int(played[1]) - int(postings[1]) >= 10
    assert muster_json("replay", "--db", db, "--world", 1)["verdict"] == "identical"


@pytest.mark.parametrize("file, old, new, code", [
    ("scenario.json", '"interval"', '"intervall"', "unknown_key"),
    ("skirmish.gd", '"op": "spawn"', '"op": "spwan"', "unknown_value")])
def test_a_refusal_reaches_the_game(daemon, tmp_path, file, old, new, code):
    project = shutil.copytree(ROOT / "examples/godot", tmp_path / "game")
    (project / file).write_text((project / file).read_text().replace(old, new))
    with game(daemon, tmp_path, project) as playing:
        assert code in playing.communicate(timeout=60)[0] and playing.returncode == 1


def scripted(folder, script):
    """A game that carries on from the start of `_ready`, and quits when all is answered."""
    project = shutil.copytree(ROOT / "examples/godot", folder / "game")
    (project / "skirmish.gd").write_text(OPENING + script + ENDING)
    return project


OPENING = """extends "res://muster.gd"

func _ready():
\tport = int(OS.get_cmdline_args()[-1].split(":")[1])
\tconnect("failed", self, "_quit")
"""
ENDING = """
func _physics_process(_delta):
\tif is_settled():
\t\t_quit(null)

func _quit(problem):
\tprint(to_json({"problem": problem, "tick": answered_tick}))
\tget_tree().quit()
"""
BACKLOG = """
\tstart({"muster": 1})
\tfor tick in 200:  # 20 MB, which no one request may hold
\t\tfor op in 100:
\t\t\tsend({"op": "bookmark", "text": "x", "comment": "x".repeat(1000)})
\t\tend_tick(0.1)
"""


def test_a_backlog_too_large_for_one_request_goes_in_several(daemon, tmp_path):
    with game(daemon, tmp_path, scripted(tmp_path, BACKLOG)) as playing:
        assert outcome(playing) == {"problem": None, "tick": 200}


UNWRITABLE = """
\tstart({"muster": 1, "name": "bell" + char(7), "seed": NAN, "uuid": null,
\t\t\t"actors": [{"id": "a", "position": {"x": 5, "y": 5, "z": INF}}, {"id": "b"}]})
\tmove("a", [1, 2])
\tmove("a", [NAN, 0])
\tmove("b", [3, 4])
\tend_tick(NAN)
\tconnect("skipped", self, "_on_skipped")
\tsend({"op": "spawn", "id": "c" + char(1), "position": PoolRealArray([-INF, 0]), "team": null,
\t\t\t"attributes": {"health": 2000000000, "speed": NAN}})
\tmove("c" + char(1), [7, 8])
\tsend({"op": "spawn", "id": char(2)})
\tsend({"op": "set_confidence", "unit": "a", "confidence": NAN})
\tsend({"op": "set_list", "name": "l", "items": [{"location": [NAN, 1]}, "b"]})
\tfor code in range(1, 32):
\t\tsend({"op": "bookmark", "text": "<" + char(code) + ">"})
\tend_tick(0.5)

func _on_skipped(path, reason):
\tprint("heard ", path, ": ", reason)
"""


def test_what_json_cannot_hold_is_skipped_and_the_game_goes_on(daemon, tmp_path):
    with game(daemon, tmp_path, scripted(tmp_path, UNWRITABLE)) as playing:
        assert outcome(
            playing, "Muster: skipped /move/positions/a/0: it is nan", "Muster: skipped /dt",
            "Muster: skipped /scenario/seed", "heard /spawn/attributes/speed: it is nan",
            "heard /set_confidence: the op needs", "heard /bookmark/text: a control character",
        ) == {"problem": None, "tick": 2}
    assert daemon.get("/worlds/1/state", tick=0)["actors"][0]["position"] == [0, 0, 0]
    assert [(each["id"], each["position"], each["attributes"])
            for each in daemon.get("/worlds/1/state")["actors"]] == [
        ("a", [1, 2, 0], {}), ("b", [3, 4, 0], {}), ("c", [7, 8, 0], {"health": 2e9})]
    assert (daemon.get("/worlds/1")["name"], daemon.get("/worlds/1")["time"]) == ("bell", 0.5)
    assert [event["text"] for event in daemon.get("/worlds/1/ticks/2")["events"]
            if event["type"] == "bookmark"] == [
        f"<{chr(code)}>" if chr(code) in "\t\n\r" else "<>" for code in range(1, 32)]
    assert daemon.rows("refusals") == []
