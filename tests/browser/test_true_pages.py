"""Pages claim only what the record shows, and refuse a moment that it lacks."""
import html
import json
import re

import pytest
from selenium.webdriver.common.by import By

from arena import World, actor, batch, op, plan, scenario, session, spot, tag
from browsing import click, follow, texts, wait
from harness import FIXTURES, Daemon, fixture, muster, sqlite

START_MS = 1769825560000  # 2026-01-31T02:12:40Z


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """World 1 played a tick each second from START_MS, and world 2 one each ten minutes."""
    db = tmp_path_factory.mktemp("true") / "site.db"
    for world, step_ms in (1, 1000), (2, 600000):
        muster("run", FIXTURES / "bugs/stuck_command.json", "--db", db)
        sqlite(db, f"UPDATE tick_rows SET wall_ms = {START_MS} + tick * {step_ms} "
                   f"WHERE world_id = {world}")
    with Daemon(db) as daemon:
        yield daemon


def import_clip(site, world, first, last):
    clip = site.raw("GET", f"/api/v1/worlds/{world}/clip?from={first}&to={last}").content
    return json.loads(site.raw("POST", "/api/v1/clips", clip).content)["id"]


def refusal(site, path):
    reply = site.raw("GET", path)
    found = re.search(r'id="message">(.*?)<', reply.content.decode())
    return reply.status, html.unescape(found[1]) if found else ""


def test_an_early_short_clip_is_whole_and_says_what_it_cannot_judge(site, browser):
    clip = import_clip(site, 1, 20, 70)
    browser.get(f"{site.url}/worlds/{clip}")
    wait(browser, lambda: texts(browser, "#recording h2 b") != ["Not checked yet"])
    assert texts(browser, "#recording h2 b") == ["Whole"]
    assert texts(browser, "#findings h2") == ["No findings, but not all could be judged"]
    for path in "", "/findings":
        browser.get(f"{site.url}/worlds/{clip}{path}")
        browser.find_element(By.CSS_SELECTOR, "#unjudged summary").click()
        assert "stuck_command needs 30 s, and there are 5" in texts(browser, "#unjudged li")
    browser.get(site.url)
    assert re.fullmatch(r"none \d+ kinds not judged", texts(browser, "[data-label=findings]")[0])


def test_a_long_clean_world_has_simply_no_findings(site, browser):
    world = World(site, scenario(["a"]))
    site.post(f"/worlds/{world.id}/ticks", [{"dt": 1}] * 130)
    browser.get(f"{site.url}/worlds/{world.id}")
    assert texts(browser, "#findings h2, #unjudged") == ["No findings"]


def test_a_plot_has_the_true_peak(site, browser):
    units = [f"u{i}" for i in range(20)]
    world = World(site, scenario(units))
    world.wait(596)
    world.do("start_session", **session(units))
    world.wait(1)
    world.do("stop_session", session="s")
    world.wait(650)
    browser.get(f"{site.url}/worlds/{world.id}")
    wait(browser, lambda: texts(browser, ".lane.idle h3"))
    assert texts(browser, ".lane.idle h3") == ["Idle units mean 0, peak 20"]
    assert max(row["idle_units"] for row in site.get(f"/worlds/{world.id}/trends")["items"]) < 20


def test_a_stuck_commands_why_is_about_that_command(site, browser):
    browser.get(f"{site.url}/worlds/1/findings")
    click(browser, "Why")
    assert texts(browser, "#code, #running") == ["manual_order",
                                                 "open → door, running since tick 10"]
    assert texts(browser, ".stages li") == []

    world = World(site, scenario([actor("a", act="charge"), actor("orc", 5)],
                                 session(["a"], ["orc"])))
    world.do("stop_session", session="s")
    browser.get(f"{site.url}/worlds/{world.id}/why?unit=a&target=orc")
    assert texts(browser, "#code, #summary") == [
        "still_running", "a is still running its command to charge orc, from tick 0."]


def test_a_session_opened_from_why_has_the_plan_that_decided(site, browser):
    world = World(site, scenario(["a", actor("orc", 5)], session(["a"], ["orc"], batch("early"))))
    world.wait(99)
    world.replan(op("update_session", session="s", inline_plan=plan(batch("late"))))
    browser.get(f"{site.url}/worlds/{world.id}/why?unit=a&tick=50")
    click(browser, "s")
    assert texts(browser, ".plan b") == ["early"]
    click(browser, "last changed on tick 100")
    assert texts(browser, ".plan b") == ["late"]


def test_a_losing_locations_cell_and_its_why_lead_to_each_other(site, browser):
    world = World(site, scenario([actor("a", act="go")], session(["a"], [spot(5), spot(30.125)])))
    browser.get(f"{site.url}/sessions/{world.rows('sessions', 'id')[0]}/evaluations/0")
    follow(browser, ".pair-grid td:last-child a")
    click(browser, "Why not?")
    assert texts(browser, "#code") == ["outscored"] and "30.125" in texts(browser, "h1")[0]
    click(browser, "Evaluation")
    assert texts(browser, "#pair h3") == ["a: go → (30.125, 0, 0)"]


def test_the_dead_are_not_idle_and_a_finished_worlds_sessions_have_ended(site, browser):
    world = World(site, scenario(["a", "b"], session(["a"])))
    world.tick(tag("b", "State.Dead"))
    for tick, doing in (0, "idle"), (1, "dead"):
        browser.get(f"{site.url}/worlds/{world.id}/state?tick={tick}")
        assert texts(browser, "#actors td:nth-child(6)") == ["idle", doing]
    browser.get(f"{site.url}/worlds/{import_clip(site, world.id, 0, 1)}")
    assert texts(browser, "#sessions .badge") == ["ended"]
    click(browser, "s")
    assert texts(browser, ".title .badge") == ["ended"]


@pytest.mark.parametrize("time, tick", [
    ("02:13", 20), ("2:13", 20), ("02:13:07", 27), ("02:12", 0), ("03:13%2B01:00", 20),
    ("03:13+01:00", 20), ("2026-01-31T02:14Z", 80), ("2026-01-31+02:14:01+UTC", 81),
    ("2026-01-31T02:13:00.5Z", 20)])
def test_the_forms_of_a_time(site, time, tick):
    assert site.call("GET", f"/worlds/1/state?at={time}")["tick"] == tick


def test_a_time_to_the_minute_on_every_page(site, browser):
    for path in "state", "why", "timeline", "map":
        assert b"/state?tick=20" in site.raw("GET", f"/worlds/1/{path}?at=02:13").content, path
    browser.get(site.url + "/worlds/1?at=02:13")
    assert texts(browser, "h1")[0].startswith("Tick 20 ")
    assert b"around tick 20" in site.raw("GET", "/worlds/1/findings?at=02:13").content
    assert b"None passes" in site.raw("GET", "/worlds/1/findings?at=02:12:41").content
    for path, name in ("state", "tick"), ("why?unit=ada", "tick"), ("query_runs", "to"):
        browser.get(f"{site.url}/worlds/1/{path}")
        browser.find_element(By.NAME, name).clear()
        browser.find_element(By.NAME, name).send_keys("02:13\n")
        wait(browser, lambda: browser.find_element(By.NAME, name).get_property("value") == "20")


def test_a_moment_outside_the_recording_is_refused_with_its_range(site):
    for path in "state", "why", "timeline", "map", "findings", "query_runs":
        for time in "02:11", "02:20":
            status, message = refusal(site, f"/worlds/1/{path}?at={time}")
            assert status == 404 and "from 2026-01-31T02:12:40.000Z to" in message, path
    for path in ("state?tick=401", "why?tick=401", "timeline?tick=401", "query_runs?to=401",
                 "timeline?unit=ada&from=401"):
        status, message = refusal(site, f"/worlds/1/{path}")
        assert status == 404 and "first is 0, and its last is 400" in message, path
    status, message = refusal(site, "/worlds/2/state?at=02:13")
    assert status == 400 and "more than one day" in message and "ticks 0 to 400" in message
    for time in "25:00", "02:1", "02", "2026-01-31T02:13", "02:13+x":
        assert refusal(site, f"/worlds/1/state?at={time}")[0] == 400, time
    world = site.create(fixture("minimal"))
    [row] = site.rows("sessions", world_id=world)
    assert refusal(site, f"/sessions/{row['id']}?tick=5")[0] == 404
    played = site.get(f"/worlds/{world}")["last_tick_at"]
    assert b"/state?tick=0" in site.raw("GET", f"/sessions/{row['id']}?at={played[11:16]}").content
