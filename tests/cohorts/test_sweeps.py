"""`muster run` with `--seeds` and `--set`, and `muster fork` with `--set`."""
import json
import os
import pty
import subprocess

import pytest

import arena
from harness import FIXTURES, MUSTER, muster, muster_json, sqlite
from night import HUNT


def test_each_world_is_the_run_that_its_labels_say(db, tmp_path):
    answer = muster_json("run", HUNT, "--db", db, "--ticks", 100, "--seeds", "7,2..3",
                         "--set", "/capacity/default=1,unlimited", "--label", "rig=a=b",
                         "--set", '/plans/fight/batches/attack/terms={"a": "1"},{"b": "min(2, 3)"}')
    assert [(each["worlds"], each["paired"]) for each in answer["items"]] == [
        (3, False), (3, True), (3, True), (3, True)]
    worlds = sqlite(db, "SELECT * FROM worlds")
    assert len({(each["seed"], each["labels"]) for each in worlds}) == 12
    for number, world in enumerate(worlds):
        labels, edited = json.loads(world["labels"]), json.loads(HUNT.read_text())
        assert (labels["sweep"], labels["rig"]) == (answer["sweep"], "a=b")
        limit = labels["/capacity/default"]
        edited["capacity"]["default"] = int(limit) if limit.isdigit() else limit
        edited["plans"]["fight"]["batches"][0]["terms"] = json.loads(
            labels["/plans/fight/batches/attack/terms"])
        alone = muster_json("run", "-", "--db", tmp_path / "alone.db", "--ticks", 100,
                            "--seed", world["seed"], input=json.dumps(edited))
        assert (alone["id"], alone["hash"]) == (number + 1, world["hash"])


@pytest.mark.parametrize("words, said", [
    ("--set /capacity/default=1,2,many", 'with /capacity/default=many: /capacity/default'),
    ("--set /capacity/defualt=1", '"default"'), ("--set capacity=1", "JSON pointer"),
    ("--set /sessions/2/name=x", "/sessions: this is a list of 2"),
    ("--set /ticks/x=1", "single value"), ("--set /ticks=1,1", "twice"),
    ("--set /capacity/defualt=null", '"default"'),
    ("--set /capacity/default=1,2 --set /capacity={}", "twice"),
    ("--set /ticks=1 --set /ticks=2", "twice"), ("--set /ticks=[1,", "expected values"),
    ("--seeds 5..1", "1..50"), ("--seeds 1..3,2", "twice"), ("--seeds 0..99999999999", "limit"),
    ("--seeds 1..2 --seed 1", "only one"), ("--label build", "KEY=VALUE")])
def test_a_bad_sweep_records_nothing(db, words, said):
    assert said in muster("run", HUNT, "--db", db, *words.split(), status=2).stderr
    assert not db.exists()


def test_expectations_are_checked_in_every_world(db):
    results = muster_json(
        "run", HUNT, "--db", db, "--seeds", "1..3", "--set", "/capacity/default=1,6",
        "--set", '/expect=[{"name": "fed", "count": "findings", "max": 0}]',
        status=1)["expectations"]
    assert [(each["passed"], each["summary"][:40]) for each in results] == [
        (False, "in 3 of 3 worlds, first in world 1 (seed"), (True, "in 3 of 3 worlds")]


def test_a_terminal_sees_a_progress_bar(db):
    ours, theirs = pty.openpty()
    with subprocess.Popen([MUSTER, "run", FIXTURES / "skirmish.json", "--db", db,
                           "--seeds", "1..99"], stderr=theirs) as running:
        os.close(theirs)
        shown = os.read(ours, 100)
        running.kill()
    os.close(ours)
    assert shown.startswith(b"\r[") and b" of 3564000" in shown


def played_by_a_game(daemon, tmp_path):
    """It defines its plan and starts its session after tick 0."""
    world = arena.World(daemon, arena.scenario(["a", "b", "c", arena.actor("x", 5)]))
    world.wait(4)
    world.tick(arena.op("define", plans={"p": arena.plan(interval=0.5)}, capacity={"default": 1}),
               arena.op("start_session", **arena.session(["a", "b", "c"], ["x"], plan="p")))
    world.wait(30)
    daemon.get("/worlds")
    muster("tape", "--db", daemon.db, "--world", world.id, "-o", tmp_path / "game.tape")
    return tmp_path / "game.tape"


def test_a_games_tape_is_forked_for_each_value(daemon, tmp_path):
    tape, db = played_by_a_game(daemon, tmp_path), tmp_path / "forks.db"
    forks = muster_json("fork", tape, "--db", db, "--set", "/capacity/default=1,2,3")["items"]
    assert [each["labels"]["/capacity/default"] for each in forks] == ["1", "2", "3"]
    assert [each["n"] for each in sqlite(
        db, "SELECT count(*) AS n FROM assignments GROUP BY world_id")] == [1, 1, 2, 3]
    printed = muster("fork", tape, "--set", "/plans/p/batches/0/where={\"far\": \"distance > 9\"}")
    assert "decided" in printed.stdout and "differs is on tick 5" in printed.stdout
    assert "differs is on tick 5" in muster(
        "fork", tape, "--set", "/sessions/s/unit_sources/0/ids=[\"c\"]").stdout


@pytest.mark.parametrize("setting, said", [
    ("/plans/q/interval=1", '"/plans/p"'), ("/seed=3", "a fork can change"),
    ("/capacity/default=2,-5", "--set /capacity/default=-5: /capacity/default")])
def test_a_bad_setting_leaves_no_fork(daemon, tmp_path, setting, said):
    tape, db = played_by_a_game(daemon, tmp_path), tmp_path / "forks.db"
    assert said in muster("fork", tape, "--db", db, "--set", setting, status=2).stderr
    assert sqlite(db, "SELECT id FROM worlds") == []
