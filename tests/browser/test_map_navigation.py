"""Finding one's way on the map: among storeys, names, times and teams."""
import json
from urllib.parse import urlencode

import pytest
from selenium.webdriver import Keys

import siege
from arena import actor, op, scenario, session
from browsing import click
from harness import SHARED, Daemon, muster, sqlite, wait_until
from mapping import VIEW, Map

LONG = "BP_EnemyCharacter_Rifleman_C_214740"
TOWER, YARD, PLAIN, MESH = 1, 2, 3, 4
LAST_TICK = 100
NAV_TEST = SHARED / "data/recast-meshes/nav_test.obj"
CAPTIONS = """
    const write = CanvasRenderingContext2D.prototype.fillText;
    window.captions = new Set();
    CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
        captions.add(text);
        write.call(this, text, ...rest);
    };
    document.getElementById("map").dispatchEvent(new Event("change"));"""


def record_tower(daemon):
    """Three stand on one spot, the highest having spawned last. Each tick is played a second after
    the last, from 02:12:30."""
    floors = [{"min": [-12, -9, -1], "max": [12, 9, 0]}, {"min": [-9, -9, 11], "max": [2, 2, 12]}]
    daemon.create(scenario(
        [actor("cellar", position=[-5, 0, 0], team="wolves"),
         actor("loft", position=[-5, 0, 6], team="wolves"),
         actor("roof", position=[-5, 0, 12], team="wolves"),
         actor("big-orc", 3, team="wolves"), actor("orc", 6, team="wolves"),
         actor(LONG, position=[0, 6], team="wolves")], level={"boxes": floors}))
    planned = {20: [op("spawn", **actor("ghost", 9, team="bats"))],
               30: [op("despawn", id="ghost"), op("spawn", **actor("ghost-king", 9, team="ants"))],
               40: [op("update", id="orc", add_tags=["State.Dead"])]}
    daemon.post("/worlds/1/ticks", [{"ops": planned.get(tick, [])} for tick in range(1, 101)])


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    db = tmp_path_factory.mktemp("map") / "map.db"
    with Daemon(db) as daemon:
        record_tower(daemon)
        daemon.post(f"/worlds/{daemon.create(siege.scenario())}/ticks", siege.ticks()[:20])
        daemon.create(scenario([actor("a", -900), actor("b", -890), actor("c", -880),
                                actor("fighter", 900), actor("foe", 905)]))
        daemon.post("/worlds/3/ticks", [
            {}, {"ops": [op("start_session", **session(["fighter"], ["foe"]))]}, {}, {}, {}])
        for world in (TOWER, YARD, PLAIN):
            daemon.post(f"/worlds/{world}/finish")
    sqlite(db, "UPDATE tick_rows SET wall_ms = 1000 * (unixepoch('2020-01-01 02:12:30') + tick)")
    if NAV_TEST.exists():
        muster("run", "-", "--db", db, "--ticks", 1, input=json.dumps(
            scenario([], level={"file": str(NAV_TEST)})))
    with Daemon(db) as daemon:
        yield daemon


@pytest.fixture
def show(browser, served):
    return lambda world=TOWER, **query: Map(browser, served, world, **query)


def captions(page):
    page.browser.execute_script(CAPTIONS)
    wait_until(lambda: page.browser.execute_script("return captions.size"))
    return page.browser.execute_script("return [...captions]")


def test_a_stack_wears_its_tops_name_and_clicks_go_down_it(show):
    page = show(tick=1, **VIEW)
    drawn = captions(page)
    assert "roof · +2 · 12 m" in drawn and "BP_EnemyChara…leman_C_214740 · 0 m" in drawn
    assert not any("cellar" in each or "loft" in each for each in drawn)
    for name, z in [("roof", 12), ("loft", 6), ("cellar", 0), ("roof", 12)]:
        page.click(-5, 0)
        page.shows("-name", name)
        assert f"(-5, 0, {z})" in page.read("-facts")


def test_a_floor_can_be_chosen(show):
    page = show(tick=1, **VIEW)
    assert page.read("-floor", "textContent") == (
        "All floors" "Floor at 12 m (1)" "Floor at 6 m (1)" "Floor at 0 m (4)")
    ground = page.colour(8.2, -4.2)
    assert page.colour(-3.2, -4.2) != ground
    page.press("e")
    page.address_has(floor="0")
    assert page.colour(-3.2, -4.2) == ground
    page.click(-5, 0)
    page.shows("-name", "cellar")
    page.enter("-search", "roof")
    page.address_has(floor="12", unit="roof")
    assert page.colour(8.2, -4.2) != ground


@pytest.mark.skipif(not NAV_TEST.exists(), reason="the public meshes are absent")
def test_a_public_mesh_has_storeys(show):
    page = show(MESH)
    assert page.read("-floor", "length") > 2 and not page.read("-floor", "hidden")


def test_find_puts_an_exact_name_first_and_goes_to_its_life(show):
    page = show(tick=50, **VIEW)
    page.enter("-search", "orc")
    page.address_has(unit="orc")
    assert page.rows() == ["orc", "big-orc"]
    assert page.read("-status") == "dead" and "none: it is dead" in page.read("-facts")
    page.enter("-search", "ghos")
    page.shows("-list", "ticks 20 to 29")
    page.enter("-search", "ghost")
    page.address_has(unit="ghost", tick="20")
    page.press(Keys.ESCAPE, Keys.END)
    page.shows("-absence", "ticks 20 to 29")
    page.element("-lifetime").click()
    page.reaches(20)
    page.enter("-search", "214740")
    page.shows("-name", LONG)
    name, tail = (page.element(f"-list .name{part}").rect for part in ("", " > :last-child"))
    assert tail["x"] + tail["width"] <= name["x"] + name["width"] + 1
    assert page.read("-list .name > :last-child") == LONG[-8:]


def test_times_can_be_typed_and_one_outside_gets_the_range(show):
    page = show(tick=1)
    for field, text, tick in [("-time", "0:04.5", 45), ("-time", "7", 70), ("-clock", "2:13Z", 30),
                              ("-clock", "02:12Z", 0), ("-clock", "2020-01-01T02:13:05Z", 35)]:
        page.enter(field, text)
        page.reaches(tick)
    for field, text, said in [
            ("-tick", "101", "ticks 0 to 100"), ("-time", "11", "from 0:00.00 to 0:10.00"),
            ("-tick", "-1", "Tick -1 isn't"), ("-clock", "02:15Z", "played from 20"),
            ("-time", "soon", "isn't a game time"), ("-clock", "25:61", "isn't a time")]:
        shown = page.read(field, "value")
        page.enter(field, text)
        page.shows("-note", said)
        assert (page.read(field, "value"), page.read("-tick", "value")) == (shown, "35")


def test_a_range_shows_its_length_and_stays_put_while_keys_play(show):
    page = show(tick=10, speed=64, to=35)
    page.element(" [data-action=rangeFrom]").click()
    page.shows("-range", "Ticks 10 to 35, lasting 0:02.50")
    page.press(" ")
    page.reaches(LAST_TICK)
    assert page.read("-clip", "search") == "?from=10&to=35"
    page.element(" [data-layer=names]").click()
    page.press(Keys.HOME, " ")
    page.shows("-range", "before the tick shown")
    page.reaches(LAST_TICK)
    page.element("-speed").click()
    page.element("-speed option").click()
    page.press(Keys.ESCAPE, Keys.LEFT)
    page.address_has(tick=str(LAST_TICK - 1), speed="0.25", hide="names")


def test_a_team_has_one_look_wherever_the_map_opens(show):
    def looks(page):
        return page.browser.execute_script("""
            return Object.fromEntries([...document.querySelectorAll("#map-teams li")]
                .map(li => [li.children[1].textContent, li.firstChild.outerHTML]))""")

    late = looks(show(tick=50))
    page = show(tick=25)
    early = looks(page)
    page.press(Keys.END)
    page.reaches(LAST_TICK)
    assert looks(page) == late and len({*early.values(), *late.values()}) == 3


def test_a_click_on_cover_asks_why_not_that_one(show, served):
    [point] = [each for each in served.get("/worlds/2/level", tick=15)["cover"]
               if each["authored_id"] == "bags"][:1]
    x, y, _ = point["location"]
    page = show(YARD, tick=15, unit="ada", x=x, y=y, zoom=20)
    page.click(0, 0)
    page.shows("-summary", served.get("/worlds/2/why", unit="ada", tick=15,
                                      cover=point["cover"])["summary"])
    assert page.read("-question") == f"Why not cover {point['cover']}"
    page.address_has(cover=str(point["cover"]), unit="ada")
    setting = served.get("/worlds/2/why", unit="ada", tick=15, cover=point["cover"])["setting"]
    assert "/worlds/2/fork?" + urlencode({"tick": 15, "setting": setting}) in page.read(
        "-setting", "href")


def test_a_crowd_is_drawn_and_can_be_clicked(show, served):
    crowd = [actor(f"u{i}", position=[i % 20 - 10, i // 20 - 8], team="blue") for i in range(300)]
    world = served.create(scenario([*crowd, actor("odd", 14, team="red")]))
    page = show(world, **VIEW)
    assert (page.colour(-10, -8), page.colour(14, 0)) == ("#0072b2", "#d55e00")
    assert "health" in page.read("-far")
    page.click(14, 0)
    page.shows("-name", "odd")


def test_it_opens_where_the_action_is(show):
    page = show(PLAIN)
    page.address_has(tick="2", x="902.5")


def test_a_report_finds_lives_and_floors_too(served, browser, tmp_path):
    path, page = tmp_path / "x.html", Map(browser)
    muster("report", "--db", served.db, "--world", TOWER, "-o", path)
    page.open(path.as_uri() + "#tick=50&unit=ghost")
    page.shows("-absence", "ticks 20 to 29")
    assert "Floor at 12 m (1)" in page.read("-floor", "textContent")


def test_tabs_keep_the_selection(show, browser):
    page = show(tick=7, unit="orc", target="roof", **VIEW)
    click(browser, "State")
    assert "unit=orc" in browser.current_url
    click(browser, "Map")
    page.address_has(tick="7", unit="orc", target="roof")
    click(browser, "Findings")
    click(browser, "Map")
    page.address_has(tick="7", unit="orc", target="roof")


@pytest.mark.parametrize("path, status", [
    ("1/moment?time_us=10000001", 404), ("1/moment?time_us=1&tick=1", 400), ("9/lives", 404),
    ("1/moment?time_us=-1", 400), ("1/lives?tick=101", 404)])
def test_the_api_refuses_what_the_world_lacks(served, path, status):
    assert served.call("GET", f"/worlds/{path}", status=status)["detail"]


def test_the_lists_heights_are_in_metres_whatever_the_unit(show, served):
    world = served.create(scenario([actor("low"), actor("high", position=[0, 300, 450])],
                                   settings={"units_per_metre": 100}))
    page = show(world)
    wait_until(lambda: "4.5 m" in page.browser.execute_script(
        "return document.querySelector('[role=listbox]').textContent"), 10)
