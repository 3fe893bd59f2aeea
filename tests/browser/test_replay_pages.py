"""Replay, fork and compare, from their pages."""
import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest
from selenium.webdriver.common.by import By

from arena import actor, op, scenario, session
from browsing import click, press, texts, wait
from harness import FIXTURES, Daemon, fixture, muster


@pytest.fixture
def squad(db):
    muster("run", FIXTURES / "squad.json", "--db", db)
    with Daemon(db) as running:
        yield running


def fill(browser, selector, text):
    browser.execute_script("document.querySelector(arguments[0]).value = arguments[1]",
                           selector, text)


def value(browser, selector):
    return browser.find_element(By.CSS_SELECTOR, selector).get_property("value")


def test_a_whole_replays_verdict_is_kept_across_a_restart(db, browser):
    muster("run", FIXTURES / "squad.json", "--db", db)
    with Daemon(db) as daemon:
        expected = ["Identical", "0 to 300", daemon.get("/worlds/1")["hash"]]
        browser.get(daemon.url + "/worlds/1/replay?from=10&to=20")
        press(browser, "Replay", "#range")
        assert texts(browser, "#verdict, #range") == ["Identical", "10 to 20"]
        browser.get(daemon.url + "/worlds/1/replay")
        assert texts(browser, "#verdict") == ["Not replayed yet"]
        press(browser, "Replay", "#range")
        assert texts(browser, "#verdict, #range, #hash") == expected
    with Daemon(db) as daemon:
        browser.get(daemon.url + "/worlds/1/replay")
        assert texts(browser, "#verdict, #range, #hash") == expected


def test_a_session_is_replayed_from_its_page(squad, browser):
    browser.get(squad.url + "/sessions/1")
    press(browser, "Replay", "#verdict")
    assert texts(browser, "#verdict, #range") == ["Identical", "0 to 300"]


def test_a_difference_is_shown_side_by_side(squad, browser):
    with closing(sqlite3.connect(squad.db)) as record, record:
        record.execute("UPDATE assignment_rows SET command = '<dance>' WHERE seq = 2")
    squad.post("/worlds/1/replay", {"to": 50})
    browser.get(squad.url + "/worlds/1/replay")
    assert texts(browser, "#verdict, #recorded, #replayed") == ["Diverged", '"<dance>"', '"melee"']


def test_a_range_outside_the_world_is_explained(squad, browser):
    browser.get(squad.url + "/worlds/1/replay?from=900")
    press(browser, "Replay", "#refusal")
    assert "which are 0 to 300" in texts(browser, "#refusal")[0]


def test_a_job_shows_progress_and_can_be_canceled(squad, browser):
    with closing(sqlite3.connect(squad.db)) as other:
        other.execute("BEGIN IMMEDIATE")  # the fork waits for this
        assert squad.raw("POST", "/worlds/1/fork", "tick=5").getheader("Location") == "/jobs/1"
        page = squad.raw("GET", "/jobs/1").content.decode()
        assert squad.raw("POST", "/jobs/1/cancel").getheader("Location") == "/jobs/1"
    assert "<progress" in page and 'http-equiv="refresh"' in page and "/jobs/1/cancel" in page
    browser.get(squad.url + "/jobs/1")
    wait(browser, lambda: texts(browser, "#canceled"))
    assert value(browser, ".editor [name=tick]") == "5" and len(squad.rows("worlds")) == 1


def test_a_clip_of_the_range_replays(squad, browser, tmp_path):
    browser.get(squad.url + "/worlds/1/replay?from=100&to=120")
    address = browser.execute_script(
        "const form = document.querySelector('#clip');"
        "return form.getAttribute('action') + '?' + new URLSearchParams(new FormData(form))")
    (tmp_path / "x.clip").write_bytes(squad.raw("GET", address).content)
    assert "ticks 100 to 120" in muster("replay", tmp_path / "x.clip").stdout


def test_an_unedited_fork_has_no_difference(db, browser):
    muster("run", FIXTURES / "idle-combat.json", "--db", db)
    with Daemon(db) as daemon:
        browser.get(daemon.url + "/worlds/1/fork?tick=70")
        press(browser, "Fork and compare", "#difference")
        assert texts(browser, "#difference .empty")[0].startswith("There is none")
        assert set(texts(browser, "#figures td:last-child")) == {"same"}
        assert daemon.get("/worlds/2")["fork_tick"] == 70


def test_an_edited_plan_is_forked_and_compared(daemon, browser):
    world = daemon.create(scenario([actor("守衛"), actor("<script>", 1), actor("a/b", 2)],
                                   session(["守衛"], ["<script>", "a/b"], interval=0.1)))
    daemon.tick(world, op("signal", name="from the game"))
    daemon.tick(world)
    browser.get(daemon.url + "/worlds/1/fork?tick=1")
    _, update = json.loads(value(browser, "#ops"))
    update["inline_plan"]["batches"][0]["target_filters"] = [{"type": "distance", "min": 1.5}]
    fill(browser, "#ops", json.dumps([update | {"comment": "50% & a+b=守"}], ensure_ascii=False))
    press(browser, "Fork and compare", "#difference")
    assert browser.current_url.startswith(daemon.url + "/compare?a=1&b=2")
    assert "type ≠ assignment_ended" in texts(browser, "#difference .differs")
    assert "Switches 0 1 +1" in texts(browser, "#figures tr")
    assert len(texts(browser, "#game-driven")) == 1
    figures = daemon.raw("GET", "/api/v1/compare?a=1&b=2&format=csv").content.decode()
    assert ["end_reasons", "reassigned", "0", "1"] in csv.reader(io.StringIO(figures))


@pytest.mark.parametrize("ops, said, kept", [
    ('[{"op": </textarea>', "line 1", "</textarea>"),
    ('[{"op": "defin"}]', '/ops/0/op: unknown op "defin"', '"defin"'),
    ('[{"op": "stop_session", "session": "x"}]', "rejected, as unknown_session", "stop_session")])
def test_a_bad_edit_is_explained_and_kept(daemon, browser, ops, said, kept):
    daemon.create(fixture("minimal"))
    browser.get(daemon.url + "/worlds/1/fork")
    fill(browser, "#ops", ops)
    press(browser, "Fork and compare", "#refusal")
    assert said in texts(browser, "#refusal")[0] and kept in value(browser, "#ops")
    assert len(daemon.rows("worlds")) == 1
    assert all("status of 400" in each["message"] for each in browser.get_log("browser"))


def test_a_finding_that_a_games_fork_could_not_show_is_not_called_gone(daemon, browser):
    daemon.create(scenario(["a", "x", "y"]))
    daemon.post("/worlds/1/ticks", [{"ops": [op("start_session", **session(["a"], ["x"]))]}]
                + [{"ops": [op("signal", name="from the game")]}] * 400)
    daemon.post("/worlds/1/fork", {"tick": 1, "ops": [op(
        "update_session", session="s", target_sources=[{"type": "actors", "ids": ["y"]}])]}, 201)
    for other, count in (1, 0), (2, 1):
        browser.get(f"{daemon.url}/compare?a=1&b={other}")
        wait(browser, lambda: texts(browser, "#figures"))
        assert texts(browser, "#gone h2") == ["Findings only in A 0"]
        assert texts(browser, "#unknown h2") == ["Findings in A that B couldn't show 1"] * count


def test_a_comparison_says_when_a_world_has_played_on(daemon, browser):
    for _ in range(2):
        daemon.create(fixture("minimal"))
    browser.get(daemon.url + "/compare?a=1&b=2")
    wait(browser, lambda: texts(browser, "#figures"))
    daemon.tick(2)
    browser.refresh()
    assert "to 0 in A and 0 in B; there has been more play since" in texts(browser, ".facts")[0]
    click(browser, "Compare again")
    wait(browser, lambda: texts(browser, ".facts")[0].endswith("to 0 in A and 1 in B"))
