"""The map, in a real browser, against the real daemon."""
from types import SimpleNamespace
from urllib.parse import parse_qsl

import pytest
from selenium.webdriver import ActionChains, Keys

import siege
from arena import actor, op, scenario, session
from harness import FIXTURES, Daemon, muster, sqlite, wait_until
from mapping import VIEW, Map

UNIT, NEAR, FAR = "<script>", "a/b", "守衛"
LAST_TICK = 60


def duel():
    """The unit takes the nearer target. Its session evaluates on every tenth tick."""
    return scenario([actor(UNIT, -5, team="blue"), actor(NEAR, 0, team="<b>"),
                     actor(FAR, 8, team="<b>")], session([UNIT], [NEAR, FAR], interval=1))


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("map") / "map.db") as daemon:
        world = daemon.create(duel())
        planned = {25: [op("bookmark", text="<i>here</i>")],
                   40: [op("move", positions={FAR: [8, 6]})]}
        daemon.post(f"/worlds/{world}/ticks",
                    [{"ops": planned.get(tick, [])} for tick in range(1, LAST_TICK + 1)])
        yield SimpleNamespace(daemon=daemon, world=world)


@pytest.fixture
def show(browser, served):
    return lambda **query: Map(browser, served.daemon, served.world, **query)


def test_clicks_ask_why_and_why_not_and_the_address_keeps_it_all(show, served, browser):
    def why(**question):
        return served.daemon.get("/worlds/1/why", unit=UNIT, tick=12, **question)["summary"]

    page = show(tick=12, **VIEW)
    assert page.colour(-5, 0.2) == "#0072b2"
    page.click(-5, 0)
    page.shows("-summary", why())
    assert page.read("-name") == UNIT and "<b>" in page.read("-teams")
    assert "blue (source: self)" in page.read("-facts") and f"hit → {NEAR}" in page.read("-facts")
    page.click(8, 0)
    page.shows("-summary", why(target=FAR))
    assert (page.read("-question"), page.read("-code")) == (f"Why not {FAR}", "outscored")
    assert page.read("-evaluation", "pathname") == "/sessions/1/evaluations/10"
    assert dict(parse_qsl(page.read("-why-page", "search")[1:])) == {
        "unit": UNIT, "target": FAR, "tick": "12"}

    page.element(" [data-layer=names]").click()
    page.press("i", "d", "+", ">")
    page.address_has(tick="12", unit=UNIT, target=FAR, x="4", y="0", zoom="30", speed="2",
                     hide="names", to="60", **{"from": "12"})
    address = browser.current_url
    page.open(address)
    page.shows("-summary", why(target=FAR))
    assert page.read("-clip", "href").endswith("/api/v1/worlds/1/clip?from=12&to=60")
    assert page.read(" [data-layer=names]", "checked") is False
    assert browser.current_url == address


def test_the_keyboard_selects_steps_and_plays(show):
    page = show(tick=3, speed=16, **VIEW)
    for keys, tick in [(Keys.RIGHT, 4), (Keys.LEFT * 2, 2), (".", 10), (".", 20), (",", 10)]:
        page.press(keys)
        page.reaches(tick)
    page.shows(" .map-mark.bookmark", "<i>here</i>", "title")
    page.press("]")
    page.reaches(25)
    assert page.read("-note") == "<i>here</i>"

    page.press("/", "script", Keys.ENTER, Keys.ESCAPE, "/", "<b>", Keys.DOWN)
    ActionChains(page.browser).key_down(Keys.SHIFT).send_keys(Keys.ENTER).key_up(
        Keys.SHIFT).perform()
    page.shows("-question", f"Why not {FAR}")
    page.press(Keys.ESCAPE, "t")
    page.shows("-name", FAR)
    page.press(" ")
    page.reaches(LAST_TICK)
    page.shows("-facts", "(8, 6, 0)")
    page.shows("-play", "Play", "ariaLabel")
    page.press(Keys.ESCAPE, "?")
    assert page.read("-help", "open")
    page.address_has(unit=None, tick=str(LAST_TICK))


def test_it_follows_a_live_world_until_it_is_stepped(browser, served):
    daemon = served.daemon
    world = daemon.create(scenario([]))
    page = Map(browser, daemon, world, follow=1)
    assert not page.read("-empty", "hidden")
    daemon.post(f"/worlds/{world}/ticks", [{}, {"ops": [op("spawn", **actor(FAR))]}])
    page.reaches(2)
    page.shows("-list", FAR)
    page.address_has(follow="1", tick=None)
    page.press(Keys.LEFT)
    page.address_has(follow=None, tick="1")


HURRY = """
    const wait = setTimeout, get = fetch;
    Object.assign(window, {polls: 0, asking: 0, away: false});
    Object.defineProperty(document, "hidden", {get: () => away});
    window.setTimeout = (then, ms, ...rest) => wait(then, ms / 100, ...rest);
    window.fetch = url => {
        polls += url.endsWith("/worlds/1");
        asking++;
        return get(url).finally(() => asking--);
    };"""
FURTHER_POLLS = """
    const before = polls, done = arguments[0];
    setTimeout(() => done(polls - before), 30000);"""


@pytest.mark.parametrize("fate, flags, status", [
    ("finish", [], 200), ("delete", [], 404), ("finish", ["--keep", "1s"], 410)])
def test_it_stops_asking_once_the_world_is_over(browser, db, fate, flags, status):
    """The page's timers run a hundred times as fast, and the world ends while its tab is hidden."""
    with Daemon(db, *flags) as daemon:
        page = Map(browser, daemon, daemon.create(duel()), follow=1)
        browser.execute_script(HURRY)
        wait_until(lambda: browser.execute_script("return (away = polls > 1) && !asking"))
        if fate == "finish":
            daemon.post("/worlds/1/finish")
        else:
            daemon.call("DELETE", "/worlds/1", status=204)
        wait_until(lambda: daemon.raw("GET", "/api/v1/worlds/1").status == status)
        browser.execute_script("away = false")
        wait_until(lambda: browser.execute_async_script(FURTHER_POLLS) == 0, 20)
        assert page.read("-problem", "hidden") == (status == 200)
        for entry in browser.get_log("browser"):
            assert f"status of {status}" in entry["message"]


def test_a_clock_time_finds_its_tick(browser, db):
    with Daemon(db) as daemon:
        daemon.post(f"/worlds/{daemon.create(duel())}/ticks", [{}] * 20)
        daemon.post("/worlds/1/finish")
    sqlite(db, "UPDATE tick_rows SET wall_ms = 1000 * (unixepoch('2020-01-01') + tick)")
    with Daemon(db) as daemon:
        page = Map(browser, daemon, 1, at="2020-01-01T00:00:07Z")
        page.reaches(7)
        page.enter("-clock", page.read("-clock", "value")[:-2] + "12")
        page.reaches(12)
        browser.get("about:blank")


def test_the_level_is_drawn_as_it_stood(browser, served):
    daemon = served.daemon
    world = daemon.create(siege.scenario())
    daemon.post(f"/worlds/{world}/ticks", siege.ticks()[:35])
    page = Map(browser, daemon, world, tick=29, unit="fay", x=10, y=6, zoom=20)
    floor, wall, low_wall = "#ffffff", "#7b8594", "#c9cfd8"
    assert [page.colour(x, -1.5) for x in (-3, 0.5, 10.5)] == [floor, wall, low_wall]
    assert page.colour(-5.5, -3.7) == floor
    page.press(Keys.RIGHT)
    wait_until(lambda: page.colour(-5.5, -3.7) == low_wall, 20)
    page.shows("-facts", "cover ")
    assert page.read("-claim-run", "pathname").startswith(f"/worlds/{world}/query_runs/")


def test_a_findings_mark_goes_to_its_unit(browser, db):
    muster("run", FIXTURES / "bugs/flip_flop.json", "--db", db)
    with Daemon(db) as daemon:
        [finding] = daemon.rows("findings", kind="flip_flop")
        page = Map(browser, daemon, 1)
        page.shows(" .map-mark.finding", finding["summary"], "title")
        page.element(" .map-mark.finding").click()
        page.reaches(finding["worst_tick"])
        page.shows("-name", finding["unit"])
        browser.get("about:blank")


def test_without_scripts_it_points_to_the_state_page(served):
    page = served.daemon.raw("GET", "/worlds/1/map?tick=7").content.decode()
    assert 'href="/worlds/1/state?tick=7"' in page.split("<noscript>")[1].split("</noscript>")[0]
    assert served.daemon.raw("GET", "/worlds/1/map?tick=999").status == 404
