"""The pages, in a real browser, against the real daemon."""
import re
import sqlite3
from contextlib import closing

import pytest
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from harness import FIXTURES, Daemon, fixture, muster


def texts(browser, selector):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)"
        ".map(text => text.replace(/\\s+/g, ' ').trim())", selector)


def wait(browser, condition):
    WebDriverWait(browser, 20, 0.05, [WebDriverException]).until(lambda _: condition())


def click(browser, label):
    """Clicks the first link or button with that text, and waits for the page that it leads to."""
    browser.execute_script("window.left = true")
    found = browser.find_elements(By.LINK_TEXT, label)
    (found[0] if found else browser.find_element(By.XPATH, f"//button[.='{label}']")).click()
    wait(browser, lambda: browser.execute_script(
        "return !window.left && document.readyState == 'complete'"))


def crowd(units, targets):
    scenario = fixture("minimal")
    knight, orc = scenario["actors"]
    scenario["actors"] = ([{**knight, "id": name} for name in units]
                          + [{**orc, "id": name} for name in targets])
    scenario["sessions"][0].update(context=units[0],
                                   unit_sources=[{"type": "actors", "ids": units}],
                                   target_sources=[{"type": "actors", "ids": targets}])
    return scenario


@pytest.fixture
def squad(db):
    muster("run", FIXTURES / "squad.json", "--db", db)
    with Daemon(db) as running:
        yield running


def test_an_empty_store_says_how_to_begin(daemon, browser):
    browser.get(daemon.url)
    assert "/api/v1/worlds" in texts(browser, ".welcome pre")[0]


def test_from_the_list_to_a_funnel(squad, browser):
    browser.get(squad.url)
    click(browser, "squad")
    click(browser, "alpha")
    assert "every 0.5 s" in texts(browser, "#plan .heading")[0]
    assert texts(browser, "#evaluations td a")[:2] == ["Tick 300", "Tick 295"]
    for _ in range(3):
        click(browser, "Older evaluations →")
    click(browser, "Tick 0")
    assert texts(browser, "#batch-1 .units .chip") == ["medic", "dag", "eli"]
    assert texts(browser, "#batch-1 .targets td.number") == ["12", "12 → 4", "4 → 4", "4 → 4"]
    assert texts(browser, "#batch-1 .flow") == ["12 pairs → 12 candidates → 3 selected"]
    assert texts(browser, "#batch-1 tr.selected b") == ["0.1938", "0.2546", "0.3329"]
    assert texts(browser, "#batch-2 .units .chip") == ["ada", "bo", "cy", "dag", "eli"]
    assert texts(browser, "#batch-2 tr.dry code") == ["match"]
    assert "target filters dropped every target" in texts(browser, "#batch-2 .advice")[0]
    assert texts(browser, "#commits .badge") == ["started"] * 5
    links = browser.execute_script(
        "return [...document.querySelectorAll('a[href]')].map(a => a.pathname + a.search)")
    assert {squad.raw("GET", link).status for link in set(links)} == {200}
    click(browser, "Next →")
    assert texts(browser, "h1") == ["Evaluation of alpha on tick 5"]


def test_stepping_through_ticks(squad, browser):
    browser.get(squad.url + "/worlds/1")
    field = browser.find_element(By.NAME, "tick")
    field.clear()
    field.send_keys("81")
    click(browser, "Go to tick")
    click(browser, "← Previous")
    assert texts(browser, "#state h2") == ["Tick 80 at 8 s"]
    assert "73.4624 melee → orc" in texts(browser, "#actors tbody tr")[0]
    assert "imp for blue 2 of 2 bo cy" in texts(browser, "#reservations tr")


@pytest.mark.parametrize("path", ["/worlds/1", "/sessions/2"])
def test_replay_is_identical(squad, browser, path):
    browser.get(squad.url + path)
    click(browser, "Replay")
    assert texts(browser, "#verdict, #range, #hash") == [
        "Identical", "0 to 300", squad.get("/worlds/1")["hash"]]


def test_replay_shows_an_altered_row(squad, browser):
    with closing(sqlite3.connect(squad.db)) as record, record:
        record.execute("UPDATE assignment_rows SET command = 'dance' WHERE seq = 2")
    browser.get(squad.url + "/worlds/1")
    click(browser, "Replay")
    assert texts(browser, "#verdict, #recorded, #replayed") == ["Diverged", '"dance"', '"melee"']


def test_names_stay_text(daemon, browser):
    names = ["<script>", "a/b", "\"x'", "守衛", "a&b=c#d+%20", "{{world.id}}"]
    daemon.create({**crowd(names, ["orc"]), "name": "</title><b>",
                   "labels": {"a&b": "\"x'"}})
    browser.get(daemon.url)
    click(browser, "a&b: \"x'")
    click(browser, "</title><b>")
    assert texts(browser, "#actors td:first-child") == names + ["orc"]
    for name in names:
        browser.get(daemon.url + "/sessions/1/evaluations/0")
        click(browser, name)
        assert texts(browser, ".pairs td:first-child") == [name]
        assert browser.find_element(By.NAME, "unit").get_property("value") == name
        assert texts(browser, "script") == []


def test_a_large_evaluation_is_a_small_page(daemon, browser):
    daemon.create(crowd([f"u{i}" for i in range(256)], [f"t{i}" for i in range(256)]))
    for path in "/worlds/1", "/sessions/1", "/sessions/1/evaluations/0":
        page = daemon.raw("GET", path)
        assert page.status == 200 and len(page.content) < 100_000
    browser.get(daemon.url + path)
    assert texts(browser, ".flow") == ["65,536 pairs → 65,536 candidates → 256 selected"]
    click(browser, "More pairs →")
    assert texts(browser, ".pairs td:nth-child(2)")[0] == "t50"
    browser.find_element(By.NAME, "selected").click()
    click(browser, "Filter")
    assert texts(browser, ".pairs td:nth-child(4)") == ["selected"] * 50
    browser.get(daemon.url + "/worlds/1")
    click(browser, "More actors →")
    assert texts(browser, "#actors .pager span") == ["101 to 200 of 512"]


def test_deferrals_and_failed_sessions(daemon, browser):
    scenario = fixture("minimal")
    lost = {**scenario["sessions"][0], "op": "start_session", "name": "lost", "context": "nobody"}
    daemon.tick(daemon.create(scenario), lost, {"op": "begin_world_update"},
                {"op": "replan", "session": "fight"})
    browser.get(daemon.url + "/sessions/1/evaluations/1")
    assert texts(browser, "main h2") == ["Nothing was decided"]
    browser.get(daemon.url + "/sessions/2")
    assert texts(browser, ".title .badge, .title code") == ["failed", "unknown_actor"]


@pytest.mark.parametrize("path, status, message", [
    ("/worlds/9", 404, "world 9"),
    ("/sessions/1/evaluations/1", 404, "no evaluation on tick 1"),
    ("/worlds/1?tick=soon", 400, '"tick"'),
    ("/?<b>=1", 400, "<b>"),
    ("/worlds/1/replay", 405, "POST"),
    ("/static/pages%2Fworld.html", 404, "nothing at this path"),
])
def test_error_pages(daemon, browser, path, status, message):
    daemon.create(fixture("minimal"))
    browser.get(daemon.url + path)
    assert message in texts(browser, "#message")[0]
    [logged] = browser.get_log("browser")
    assert f"status of {status}" in logged["message"]


def test_the_demo_can_be_watched_and_replayed(browser):
    with Daemon(None, command="demo") as demo:
        browser.get(re.search(r"http://\S+", demo.process.stdout.readline())[0])
        assert texts(browser, "#clock") == ["running"]
        click(browser, "Replay")
        assert texts(browser, "#verdict") == ["Identical"]
        browser.get(demo.url + "/worlds/1")
        click(browser, "Follow live")
        first = texts(browser, "#state h2")
        wait(browser, lambda: texts(browser, "#state h2") not in ([], first))
        browser.get("about:blank")
