"""The list of worlds, the morning page and the findings page, in a real browser."""
import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.by import By

from arena import op
from browsing import follow, texts, wait
from harness import Daemon, await_inspection, fixture, sqlite, wait_until

NAMES = ["<script>", "a/b", "守衛", "a&b=c#d+%20"]
STRAYS = 2005


def links(browser, selector):
    """Each one's path and parameters."""
    found = browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.getAttribute('href'))",
        selector)
    return [(url.path, dict(parse_qsl(url.query))) for url in map(urlsplit, found)]


def reject(daemon, world, units):
    """Raises a repeated_rejection for each."""
    ops = [op("issue", unit=unit, command="dance") for unit in units]
    daemon.post(f"/worlds/{world}/ticks", [{"ops": ops}] * 5)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """World 1 flip-flops, 2 has awkward names, 3 has too many findings, and 4 is a fork of 1."""
    with Daemon(tmp_path_factory.mktemp("overview") / "site.db") as daemon:
        daemon.create(fixture("bugs/flip_flop") | {"labels": {"map": "Keep"}})
        daemon.post("/worlds/1/ticks", [{}] * 99 + [{"ops": [op("bookmark", text="<b>守衛")]}]
                    + [{}] * 100)
        daemon.create(fixture("minimal") | {"name": "</title><script>守衛", "labels": {"a/b": "5%"}})
        reject(daemon, 2, NAMES)
        reject(daemon, daemon.create(fixture("minimal")), [f"u{i}" for i in range(STRAYS)])
        daemon.post("/worlds/1/fork", {"tick": 50, "ops": []}, 201)
        for world in 1, 2, 3, 4:
            wait_until(lambda: daemon.get(f"/worlds/{world}/digest")["status"] == "ready")
        await_inspection(daemon.db)  # the list shows only what is stored
        yield daemon


def test_an_empty_store_says_how_to_begin(daemon, browser):
    browser.get(daemon.url)
    assert "/api/v1/worlds" in texts(browser, ".welcome pre")[0]
    assert texts(browser, "#import pre")[0].endswith(f"{daemon.url}/api/v1/clips")


def test_from_the_list_to_a_finding(site, browser):
    browser.get(site.url)
    row = texts(browser, "#worlds tr:last-child td")[-8:]
    assert row[:6] == ["1", "flip_flop map: Keep", "live", "1 low", "never", "20 s 200 ticks"]
    assert row[6].endswith(" kB") and row[6] != "0 kB"
    follow(browser, "#worlds a[href='/worlds/1']")
    [finding] = site.rows("findings", world_id=1)
    tick = str(finding["worst_tick"])
    about = {"tick": tick, "unit": "ada", "target": finding["target"]}
    assert texts(browser, ".check h2 b") == ["Whole", "Never replayed"]
    assert texts(browser, "#findings bdi, #bookmarks bdi") == [finding["summary"], "<b>守衛"]
    assert links(browser, "#findings .leads a") == [
        ("/worlds/1/map", about), ("/worlds/1/why", about),
        ("/worlds/1/timeline", {"unit": "ada", "tick": tick}), ("/sessions/1", {"tick": tick})]
    assert links(browser, ".marks a") == [("/worlds/1/map", about),
                                          ("/worlds/1/map", {"tick": "100"})]
    assert texts(browser, ".switches h3") == [f"Switches {finding['count']} in all"]
    for path, query in links(browser, ".exports a"):
        assert site.raw("GET", f"{path}?{'&'.join(map('='.join, query.items()))}").status == 200


def test_a_click_on_a_plot_is_for_the_map_at_that_tick(site, browser):
    browser.get(site.url + "/worlds/1")
    browser.execute_script("""addEventListener('click', event => {
        event.preventDefault();
        window.clicked = event.target.closest('a').getAttribute('href');
    })""")
    strip = browser.find_element(By.CSS_SELECTOR, ".switches .strip")
    ActionChains(browser, duration=0).click(strip).perform()
    assert browser.execute_script("return window.clicked") == "/worlds/1/map?tick=100"


def test_search(site, browser):
    uuid = site.get("/worlds/3")["uuid"]
    for text, ids in [("FLIP", [4, 1]), ("map: keep", [4, 1]), ("守衛", [2]), ("%", [2]), ("3", [3]),
                      (uuid[:13].upper(), [3]), ("f_ip", []), ("' OR 1 --", [])]:
        assert [row["id"] for row in site.rows("worlds", search=text, order="desc")] == ids, text
    browser.get(site.url)
    browser.find_element(By.NAME, "search").send_keys("<script>")
    follow(browser, ".search button")
    assert texts(browser, "#worlds .world b") == ["</title><script>守衛"]
    assert links(browser, "#worlds .exports a")[0][1]["search"] == "<script>"
    follow(browser, "#worlds a.chip")
    browser.find_element(By.NAME, "search").send_keys("flip")
    follow(browser, ".search button")
    assert "“<script>flip” and labelled a/b: 5%" in texts(browser, "#worlds .empty")[0]


def test_names_stay_text(site, browser):
    browser.get(site.url + "/worlds/2")
    assert texts(browser, "h1") == ["</title><script>守衛"]
    assert texts(browser, "script:not([src='/static/live.js'])") == []
    assert sorted(texts(browser, "#findings .unit")) == sorted(NAMES)
    follow(browser, "#findings .alike a")
    assert sorted(query["unit"] for path, query in links(browser, ".leads a")
                  if path.endswith("/why")) == sorted(NAMES)
    browser.find_element(By.NAME, "unit").send_keys(NAMES[3])
    follow(browser, ".sift button")
    [summary] = texts(browser, "#findings bdi")
    assert NAMES[3] in summary
    assert links(browser, ".exports a")[0][1] == {
        "world_id": "2", "unit": NAMES[3],
        "problem": site.get("/problems", world_id=2)["items"][0]["key"]}


def test_findings_are_bounded_paged_and_filtered(site, browser):
    found = site.get("/worlds/3/digest")["findings"]
    assert (found["count"], len(found["worst"])) == (STRAYS, 2000)
    morning = site.raw("GET", "/worlds/3").content
    assert morning.count(b'class="leads"') == 1 and b"2,005 findings like this" in morning
    browser.get(site.url + "/worlds/3/findings?kind=Repeated_Rejection&severity=low")
    assert "2,000 of 2,005" in texts(browser, "#cut")[0]
    follow(browser, ".pager a")
    assert texts(browser, "#findings bdi") == [row["summary"] for row in found["worst"][50:100]]
    assert texts(browser, "option:checked") == ["repeated_rejection (2,005)", "low (2,005)"]
    assert b"None passes" in site.raw("GET", "/worlds/3/findings?severity=high").content
    assert site.raw("GET", "/worlds/3/findings?kind=bad").status == 400


def test_a_fork_shows_its_origin_and_last_replay(site, browser):
    verdict = site.post("/worlds/4/replay", {"to": 120})
    sqlite(site.db, f"""INSERT OR REPLACE INTO note_rows
                        VALUES (4, 'replay', 120, 86400000, '{json.dumps(verdict)}')""")
    browser.get(site.url + "/worlds/4")
    assert links(browser, "#source a") == [("/worlds/1", {}), ("/compare", {"a": "1", "b": "4"})]
    assert texts(browser, "#last-replay p")[0].startswith(
        "Ticks 50 to 120 came out the same on 1970-01-02 00:00:00 UTC. The world’s other ticks")
    assert b'class="badge identical"' in site.raw("GET", "/").content


def test_a_tick_leads_to_the_state(site):
    moved = site.raw("GET", "/worlds/1?tick=7&unit=a%2Fb")
    assert (moved.status, moved.getheader("Location")) == (303, "/worlds/1/state?tick=7&unit=a%2Fb")


def test_importing_a_clip_or_a_tape(site, daemon, browser, tmp_path):
    def send(content):
        (tmp_path / "bug.clip").write_bytes(content)
        browser.find_element(By.CSS_SELECTOR, "#import input").send_keys(str(tmp_path / "bug.clip"))
        browser.find_element(By.CSS_SELECTOR, "#import button").click()

    browser.get(daemon.url)
    send(b"no clip at all")
    wait(browser, lambda: texts(browser, "output.refused"))
    assert texts(browser, "output")[0].startswith("bug.clip was refused: ")
    [logged] = browser.get_log("browser")
    assert "status of 400" in logged["message"]
    browser.refresh()
    send(site.raw("GET", "/api/v1/worlds/1/clip").content)
    wait(browser, lambda: texts(browser, "#findings .what code:first-child") == ["flip_flop"])
    assert site.get("/worlds/1")["uuid"] in texts(browser, "#source")[0]
    browser.get(daemon.url)
    send(site.raw("GET", "/api/v1/worlds/1/tape").content[:-9])
    wait(browser, lambda: texts(browser, "#findings .what code:first-child") == ["flip_flop"])
    assert "The tape was cut short" in texts(browser, "#source")[0]


def test_the_morning_page_has_a_fault_as_soon_as_the_api_does(daemon, browser):
    world = daemon.create(fixture("bugs/stuck_command"))
    for ticks, heading, tally in (
            (100, "No findings, but not all could be judged", "none 8 kinds not judged"),
            (300, "Problems", "1 medium")):
        daemon.post(f"/worlds/{world}/ticks", [{}] * ticks)
        browser.get(daemon.url + f"/worlds/{world}")
        assert texts(browser, "#findings h2")[0] == heading
        browser.get(daemon.url)
        assert texts(browser, "[data-label=findings]")[0] == tally
