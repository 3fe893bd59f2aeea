"""Usage, exit statuses, `muster check` and `muster demo`."""
import json
import os
import re

import pytest

from harness import FIXTURES, Daemon, fixture, muster, muster_json, wait_until

MINIMAL = FIXTURES / "minimal.json"


@pytest.mark.parametrize("words, hint", [
    ([], "usage"), (["serv"], '"serve"'), (["serve", "extra"], "extra"),
    (["serve", "--bd", "x.db"], "--bd"), (["serve", "--listen", "7878"], "HOST:PORT"),
    (["serve", "--listen", "127.0.0.1:65536"], "HOST:PORT"),
    (["serve", "--listen", "game.invalid:0"], "loopback"),
    (["run"], "SCENARIO"), (["run", "absent.json"], "absent.json"), (["run", "."], "directory"),
    (["run", MINIMAL, "--db"], "needs a value"), (["run", MINIMAL, "--db", "--json"], "a value"),
    (["run", MINIMAL, "--db", "absent/x.db"], "absent/x.db"),
    (["run", MINIMAL, "--tick", "5"], "--ticks"), (["run", MINIMAL, "--tick=5"], "--ticks"),
    (["run", MINIMAL, "--ticks", "-1"], "whole number"),
    (["run", MINIMAL, "--seed", "1e99"], "whole number"),
    (["run", MINIMAL, "--seed=1", "--seed=2"], "twice"), (["run", MINIMAL, "--json=1"], "no value"),
    (["run", MINIMAL, "--sync", "ful"], "full"), (["check"], "SCENARIO"), (["sql"], "QUERY"),
    (["check", "--", "--help"], "No such file"),
    (["replay"], "--world"), (["replay", "--world", "0"], "start at 1"),
    (["replay", "--world", "1", "--session", "1"], "one of")], ids=lambda v: str(v)[-30:])
def test_bad_usage_exits_2_and_creates_nothing(tmp_path, words, hint):
    done = muster(*words, status=2, cwd=tmp_path)
    assert done.stdout == "" and hint in done.stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("text, hint", [
    ('{"muster": 1,\n}', "line 2"), ("[1]", "an object"), ('{"muster": 1}', "--ticks"),
    ('{"muster": 1, "ticks": 1, "actors": [{"id": true}]}', "/actors/0/id")])
def test_a_bad_scenario_is_not_run(tmp_path, text, hint):
    assert hint in muster("run", "-", "--seed", 1, status=2, cwd=tmp_path, input=text).stderr
    assert list(tmp_path.iterdir()) == []


def test_each_command_has_help():
    commands = re.findall(r"^  (\w+)", muster("--help").stdout, re.MULTILINE)
    assert set(commands) >= {"serve", "demo", "run", "check", "replay", "sql"}
    for command in commands:
        assert muster(command, "--help").stdout.split()[:3] == ["usage:", "muster", command]
    assert re.fullmatch(r"muster \S+ \(format \d+, rules \d+\)\n", muster("--version").stdout)


def test_the_store_is_muster_db_by_default(tmp_path):
    assert "100 ticks, 10 s" in muster("run", MINIMAL, cwd=tmp_path).stdout
    assert [path.name for path in tmp_path.iterdir()] == ["muster.db"]
    assert muster("replay", "--world", 1, cwd=tmp_path).stdout.startswith("identical")


def test_a_port_in_use_exits_3_and_creates_nothing(shared, db):
    done = muster("serve", "--db", db, "--listen", f"127.0.0.1:{shared.port}", status=3)
    assert "in use" in done.stderr and not db.exists()


def test_the_demo_plays_by_itself_and_leaves_nothing(tmp_path):
    with Daemon(None, command="demo", env=os.environ | {"TMPDIR": str(tmp_path)}) as daemon:
        assert f"{daemon.url}/worlds/1" in daemon.process.stdout.readline()
        tick = daemon.get("/worlds/1")["tick"]
        wait_until(lambda: daemon.get("/worlds/1")["tick"] > tick)
        assert daemon.get("/assignments")["items"] and list(tmp_path.iterdir())
    assert list(tmp_path.iterdir()) == []


def test_the_fixtures_have_no_warnings():
    paths = [FIXTURES / f"{name}.json" for name in ("minimal", "squad", "skirmish")]
    assert muster("check", *paths).stdout == "".join(f"{path}: ok\n" for path in paths)


def test_check_goes_on_past_a_bad_file(tmp_path):
    bad = tmp_path / "bad.json"
    bad.write_text('{"muster": 1, "actros": []}')
    first, second = muster_json("check", bad, MINIMAL, status=2)
    assert (first["valid"], first["error"]["pointer"], second["valid"]) == (False, "/actros", True)
    assert muster("check", bad, status=2).stderr.count(f"{bad}: /actros: ") == 1


def lead_by(scenario, context):
    del scenario["sessions"][0]["squad"]
    scenario["sessions"][0]["context"] = context


def misspell_an_intent(scenario):
    scenario["plans"]["combat"]["batches"][1]["intent"] = "Intent.Suport"


def map_it_in_the_script(scenario):
    misspell_an_intent(scenario)
    scenario["script"] = [{"tick": 50, "ops": [
        {"op": "update", "id": "medic", "intents": {"intent.suport": "heal"}}]}]


def lead_by_a_banner(scenario):
    scenario["actors"].append({"id": "banner", "team": "blue"})
    lead_by(scenario, "banner")


def share_between_allies(scenario):
    scenario["capacity"]["per_team"] = False
    scenario["relations"] = [{"teams": ["blue", "red"], "attitude": "friendly"}]


@pytest.mark.parametrize("change, warnings", [
    (lambda scenario: lead_by(scenario, "ada"), [("mortal_context", "/sessions/0")]),
    (lambda scenario: lead_by(scenario, "nobody"), [("session_rejected", "/sessions/0")]),
    (lambda scenario: scenario.pop("capacity"), [("shared_capacity", "/sessions/1")]),
    (misspell_an_intent, [("unmapped_intent", "/sessions/0")]),
    (map_it_in_the_script, []), (lead_by_a_banner, []), (share_between_allies, [])])
def test_warnings(tmp_path, change, warnings):
    scenario, path = fixture("squad"), tmp_path / "scenario.json"
    change(scenario)
    path.write_text(json.dumps(scenario))
    [report] = muster_json("check", path)
    assert [(each["code"], each["pointer"]) for each in report["warnings"]] == warnings
    assert muster("check", path).stdout.count(": warning: ") == len(warnings)
