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


BACKLOG = """extends "res://muster.gd"

func _ready():
\tport = int(OS.get_cmdline_args()[-1].split(":")[1])
\tconnect("failed", self, "_quit")
\tstart({"muster": 1})
\tfor tick in 200:  # 20 MB, which no one request may hold
\t\tfor op in 100:
\t\t\tsend({"op": "bookmark", "text": "x", "comment": "x".repeat(1000)})
\t\tend_tick(0.1)

func _physics_process(_delta):
\tif is_settled():
\t\t_quit(null)

func _quit(problem):
\tprint(to_json({"problem": problem, "tick": answered_tick}))
\tget_tree().quit()
"""


def test_a_backlog_too_large_for_one_request_goes_in_several(daemon, tmp_path):
    project = shutil.copytree(ROOT / "examples/godot", tmp_path / "game")
    (project / "skirmish.gd").write_text(BACKLOG)
    with game(daemon, tmp_path, project) as playing:
        assert outcome(playing) == {"problem": None, "tick": 200}
