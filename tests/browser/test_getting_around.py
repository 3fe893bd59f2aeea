"""Finding a world, following a link from elsewhere, importing twice, and a phone's width."""
import json

import pytest
from selenium.webdriver.common.by import By

from arena import actor, batch, command, scenario, session
from browsing import click, follow, texts, wait
from harness import Daemon, await_inspection, fixture, muster

LONG = "BP_EnemyCharacter_Rifleman_C_" * 4
PAGES = ["/", "/worlds/1", "/worlds/1/findings", "/worlds/1/state", "/worlds/1/map",
         "/worlds/1/why?unit=ada", "/worlds/1/timeline", "/worlds/1/query_runs", "/worlds/1/replay",
         "/worlds/1/fork", "/sessions/1", "/sessions/1/evaluations/0", "/compare?a=1&b=2",
         "/cohorts", "/cohorts?by=build", "/sql", "/sql?q=SELECT+1", "/reference",
         "/static/muster.css"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Worlds 1 to 3 are stuck for 40, 60 and 0 seconds."""
    with Daemon(tmp_path_factory.mktemp("around") / "site.db") as daemon:
        for name, build, level, ticks in (("ford a", "412", "river", 400),
                                          ("ford b", "413", "river", 600),
                                          ("keep", "412", "hill", 1)):
            world = daemon.create(fixture("bugs/stuck_command")
                                  | {"name": name, "labels": {"build": build, "map": level}})
            daemon.post(f"/worlds/{world}/ticks", [{}] * ticks)
        daemon.create(scenario(
            [actor(LONG + "1", act=LONG, team=LONG, tags=[LONG]), actor(LONG + "2", 5)],
            session([LONG + "1"], [LONG + "2"], batch(LONG), name=LONG),
            commands={LONG: command("actor")}, name=LONG, labels={LONG[:60]: LONG}))
        daemon.post("/worlds/4/ticks", [{}] * 400)
        await_inspection(daemon.db)  # the list sorts by what is stored
        yield daemon


def shown(browser):
    return [int(text) for text in texts(browser, "#worlds td:first-child")]


def test_every_word_of_a_search_must_match(site, browser):
    for text, ids in [("ford ", [2, 1]), (" BUILD:412", [3, 1]), ("build: 412", [3, 1]),
                      ("412 ford", [1]), ("ford\t2  b", [2, 1]), ("ford hill", []), ('"\\ ,', [])]:
        assert [row["id"] for row in site.rows("worlds", search=text, order="desc")] == ids, text
    browser.get(site.url)
    browser.find_element(By.NAME, "search").send_keys("412 ford ")
    click(browser, "Search")
    assert shown(browser) == [1]


def test_labels_narrow_and_the_order_stays(site, browser):
    browser.get(site.url + "/?search=build")
    click(browser, "Sort by trouble")
    assert shown(browser) == [2, 1, 3]
    click(browser, "build: 412")
    assert shown(browser) == [1, 3]
    click(browser, "map: river")
    assert shown(browser) == [1]
    follow(browser, ".world .chip")
    assert texts(browser, ".chip.wanted") == ["build: 412", "map: river"]
    follow(browser, ".chip.wanted")
    assert shown(browser) == [2, 1] and texts(browser, "#worlds h2") == ["Most trouble first"]
    assert site.raw("GET", "/?sort=size").status == 400


def test_only_the_api_refuses_unknown_parameters(site, browser):
    for path in PAGES:
        link = path + "?&"["?" in path] + "utm_source=chat"
        assert site.raw("GET", link).status == 200, path
    for path in "/worlds", "/worlds/1/state", "/cohorts?by=build", "/sql?q=SELECT+1":
        link = path + "?&"["?" in path] + "utm_source=chat"
        assert site.call("GET", link, status=400)["code"] == "unknown_parameter"
    browser.get(site.url + "/worlds/1/why?unit=ada&utm_source=chat&utm_source=mail")
    assert texts(browser, "#code") == ["manual_order"]
    assert "utm_source" not in browser.find_element(By.TAG_NAME, "main").get_attribute("innerHTML")


def test_signing_out_from_the_list(db, tmp_path, browser):
    (tmp_path / "token").write_text("a-token-that-is-long-enough")
    with Daemon(db, "--token-file", tmp_path / "token") as daemon:
        browser.get(daemon.url + "/sign-in")
        browser.find_element(By.ID, "token").send_keys("a-token-that-is-long-enough")
        click(browser, "Sign in")
        click(browser, "Sign out")
        assert texts(browser, "h1") == ["Sign in"]


@pytest.mark.parametrize("kind", ["clip", "tape"])
def test_importing_a_file_twice(site, db, tmp_path, browser, kind):
    path = tmp_path / f"bug.{kind}"
    path.write_bytes(site.raw("GET", f"/api/v1/worlds/1/{kind}").content)
    assert "duplicate" not in muster("import", path, "--db", db).stdout
    assert "duplicate of world 1" in muster("import", path, "--db", db).stdout
    with Daemon(db) as daemon:
        other = site.raw("GET", f"/api/v1/worlds/2/{kind}").content
        row = json.loads(daemon.raw("POST", "/api/v1/clips", other).content)
        assert row["duplicate_of"] is None
        assert b'id="duplicate"' in daemon.raw("GET", "/worlds/2").content
        browser.get(daemon.url)
        browser.find_element(By.CSS_SELECTOR, "#import input").send_keys(str(path))
        browser.find_element(By.CSS_SELECTOR, "#import button").click()
        wait(browser, lambda: texts(browser, "output.duplicate"))
        assert texts(browser, "output") == [f"bug.{kind} is already here, as world 1."]
        assert [row["id"] for row in daemon.rows("worlds")] == [1, 2, 3]


def test_long_names_fit_a_phone(site, browser):
    about = f"?unit={LONG}1&target={LONG}2"
    wide = {}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": 360, "height": 740, "deviceScaleFactor": 1, "mobile": False})
    try:
        for path in ("/", f"/?label.{LONG[:60]}={LONG}&search={LONG}", "/worlds/4",
                     "/worlds/4/findings", f"/worlds/4/state?unit={LONG}1", "/worlds/4/why" + about,
                     "/worlds/4/timeline", f"/worlds/4/timeline?unit={LONG}1",
                     "/worlds/4/query_runs", f"/sessions/1?unit={LONG}1",
                     "/sessions/1/evaluations/0" + about, "/cohorts"):
            browser.get(site.url + path)
            wide[path] = browser.execute_script(
                "const root = document.documentElement; return root.scrollWidth - root.clientWidth")
    finally:
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert {path: extra for path, extra in wide.items() if extra} == {}
