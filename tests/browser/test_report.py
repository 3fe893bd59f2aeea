"""`muster report`: one file that works with no daemon."""
import json
import re

import pytest
from selenium.webdriver.common.by import By

from browsing import texts, wait
from harness import FIXTURES, muster, muster_json, sqlite
from mapping import Map

NAME = "</script><b>守衛 {{&x}}"


@pytest.fixture
def troubled(db):
    """A world with findings, whose units have awkward names."""
    scenario = json.loads((FIXTURES / "ambush.json").read_text().replace("blue-rifle", NAME))
    scenario["capacity"]["default"] = 1
    muster("run", "-", "--db", db, "--ticks", 500,
           input=json.dumps(scenario | {"name": NAME, "expect": []}))
    return db


def test_it_shows_findings_and_plays_the_map_from_a_file(troubled, browser, tmp_path):
    path = tmp_path / "x.html"
    written = muster_json("report", "--db", troubled, "--world", 1, "-o", path)
    worst = muster_json("findings", "--db", troubled, "--world", 1)["items"][0]
    assert written["bytes"] == path.stat().st_size
    troubled.unlink()
    browser.get(path.as_uri())
    assert texts(browser, "h1") == [NAME] and texts(browser, "#included") == ["Ticks 0 to 500."]
    assert worst["summary"] in texts(browser, "main")[0]
    addresses = browser.execute_script(
        "return [...document.querySelectorAll('[href], [src], [action]')]"
        ".filter(e => e.getClientRects().length).map(e => e.getAttribute('href'))")
    assert addresses and all(each.startswith("#") for each in addresses)
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0
    browser.find_element(By.CSS_SELECTOR, "#findings a[href^='#tick']").click()
    wait(browser, lambda: worst["unit"] in texts(browser, ".map-inspector")[0])
    browser.find_element(By.CSS_SELECTOR, "[data-action=play]").click()
    wait(browser, lambda: int(re.search(r"tick=(\d+)", browser.current_url)[1])
         > worst["worst_tick"])


def test_a_link_or_a_time_outside_its_range_is_refused(troubled, browser, tmp_path):
    path, page = tmp_path / "x.html", Map(browser)
    muster("report", "--db", troubled, "--world", 1, "--from", 100, "--to", 150, "-o", path)
    page.open(path.as_uri() + "#tick=400&unit=red-rifle-1")
    page.shows("-note", "Tick 400 isn't in this report, which has ticks 100 to 150.")
    page.shows("-range", "lasting 0:05.00")
    assert page.read("-inspector", "hidden")
    page.enter("-time", "12.5")
    page.reaches(125)
    assert page.read("-note") == ""
    browser.execute_script("location.hash = 'tick=7'")
    page.shows("-note", "Tick 7 isn't in this report")
    wait(browser, lambda: "#tick=125" in browser.current_url)
    page.enter("-time", "1:00")
    page.shows("-note", "from 0:10.00 to 0:15.00")
    page.enter("-clock", "1999-01-01 02:13")
    page.shows("-note", "which was played from")
    page.enter("-search", NAME)
    page.shows("-name", NAME)
    page.element(" [data-action=forward]").click()
    page.press(" ")
    page.reaches(150)
    assert page.colour(0, 0) != "#000000"


def test_its_map_has_the_ticks_asked_for(troubled, tmp_path):
    muster("report", "--db", troubled, "--world", 1, "--from", 100, "--to", 150, "-o",
           tmp_path / "x.html")
    assert "Ticks 100 to 150." in (tmp_path / "x.html").read_text()


@pytest.mark.parametrize("words, said", [
    (["--world", 2], "world 2"), (["--world", 1, "--from", 900], "its last is 500"),
    ([], "--world N")])
def test_a_refusal_leaves_no_file(troubled, tmp_path, words, said):
    path = tmp_path / "x.html"
    assert said in muster("report", "--db", troubled, *words, "-o", path, status=2).stderr
    assert not list(tmp_path.glob("x.html*"))


def test_a_report_tells_of_damage(troubled, tmp_path):
    sqlite(troubled, "DELETE FROM tick_rows WHERE tick = 7")
    muster("report", "--db", troubled, "--world", 1, "--from", 100, "-o", tmp_path / "x.html")
    assert "<span>Recording</span> <b>Not whole</b>" in (tmp_path / "x.html").read_text()


def test_a_link_is_followed_though_the_address_is_rewritten_just_then(troubled, browser, tmp_path):
    """A browser tells of a link only later, and the map's own timer may come between."""
    path, page = tmp_path / "x.html", Map(browser)
    muster("report", "--db", troubled, "--world", 1, "--from", 100, "--to", 150, "-o", path)
    page.open(path.as_uri())
    browser.execute_script(
        "location.hash = 'tick=140'; history.replaceState(null, '', '#tick=100')")
    page.reaches(140)
    wait(browser, lambda: "#tick=140" in browser.current_url)
