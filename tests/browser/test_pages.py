"""The pages of a state, a session and an evaluation, in a real browser, against the real daemon."""
from urllib.parse import parse_qs, urlsplit

import pytest
from selenium.webdriver.common.by import By

from browsing import check_links, click, follow, texts, wait
from harness import FIXTURES, Daemon, fixture, muster


def grid(browser):
    """The first grid's cells, by unit and target."""
    heads, *lines = browser.execute_script("""
        return [...document.querySelector('.pair-grid').rows].map(row => [...row.cells].map(
            cell => (cell.querySelector('span') || cell).textContent))""")
    return {(line[0], head): cell for line in lines for head, cell in zip(heads[1:], line[1:])}


def cell_of(pair):
    if pair["verdict"] == "invalid_target":
        return "invalid"
    return f"{'✓' * pair['selected']}{pair['score']:.3f}"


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


def test_from_a_session_to_a_funnel(squad, browser):
    browser.get(squad.url + f"/sessions/{squad.rows('sessions', name='alpha')[0]['id']}")
    assert "every 0.5 s" in texts(browser, "#plan .heading")[0]
    assert texts(browser, "#evaluations td a")[:2] == ["Tick 300", "Tick 295"]
    click(browser, "Older evaluations →")
    assert texts(browser, "#evaluations td a")[0] == "Tick 200"
    browser.find_element(By.NAME, "tick").send_keys("4")
    click(browser, "Show")
    click(browser, "Tick 0")
    assert texts(browser, "#batch-1 .units .chip") == ["medic", "dag", "eli"]
    assert texts(browser, "#batch-1 .targets td.number") == ["12", "12 → 4", "4 → 4", "4 → 4"]
    assert texts(browser, "#batch-1 .flow") == ["12 pairs → 12 candidates → 3 selected"]
    assert texts(browser, "#batch-1 td.picked") == ["✓0.194", "✓0.255", "✓0.333"]
    assert texts(browser, "#batch-2 .units .chip") == ["ada", "bo", "cy", "dag", "eli"]
    assert texts(browser, "#batch-2 tr.dry code") == ["match"]
    assert "target filters dropped every target" in texts(browser, "#batch-2 .advice")[0]
    assert texts(browser, "#commits .badge") == ["started"] * 5
    check_links(squad, browser)
    click(browser, "Next →")
    assert texts(browser, "h1") == ["Evaluation of alpha on tick 5"]


def test_stepping_through_ticks(squad, browser):
    browser.get(squad.url + "/worlds/1/state")
    field = browser.find_element(By.NAME, "tick")
    field.clear()
    field.send_keys("81")
    click(browser, "Go to tick")
    click(browser, "← Previous")
    assert texts(browser, "#state h1") == ["Tick 80 at 8 s"]
    assert "73.4624 melee → orc" in texts(browser, "#actors tbody tr")[0]
    assert "imp for blue 2 of 2 bo cy" in texts(browser, "#reservations tr")
    check_links(squad, browser)
    click(browser, "Go to time")
    at = browser.find_element(By.NAME, "at").get_property("value")
    tick = squad.get("/worlds/1/state", at=at)["tick"]
    assert tick >= 80 and texts(browser, "#state h1")[0].startswith(f"Tick {tick} ")


def test_following_a_live_world(daemon, browser):
    world = daemon.create(fixture("minimal"))
    browser.get(daemon.url + "/worlds/1/state")
    click(browser, "Follow live")
    daemon.tick(world)
    wait(browser, lambda: texts(browser, "#state h1") == ["Tick 1 at 0.1 s"])
    browser.get("about:blank")


def test_names_stay_text(daemon, browser):
    names = ["<script>", "a/b", "..", "\"x'", "守衛", "a&b=c#d+%20", "{{world.id}}"]
    targets = [name + "!" for name in names]
    scenario = crowd(names, targets)
    scenario["sessions"][0]["inline_plan"]["batches"][0]["name"] = "<i>&batch"
    daemon.create({**scenario, "name": "</title><b>"})
    browser.get(daemon.url + "/worlds/1/state")
    assert texts(browser, "#actors td:first-child") == names + targets
    timelines = browser.execute_script(
        "return [...document.querySelectorAll('#actors td:first-child a')].map(a => a.href)")
    assert [parse_qs(urlsplit(link).query)["unit"][0] for link in timelines] == names + targets
    for name in "<script>", "守衛":
        target = daemon.rows("assignments", unit=name)[0]["target"]
        browser.get(timelines[names.index(name)])
        assert texts(browser, "h1") == [f"Timeline of {name}"]
        follow(browser, ".span.assignment rect")
        assert texts(browser, "#pair h3") == [f"{name}: melee → {target}"]
        click(browser, "Why?")
        assert texts(browser, "h1") == [f"Why {name} took {target} as of tick 0"]
        assert browser.find_element(By.NAME, "unit").get_property("value") == name
    click(browser, "Evaluation")
    assert texts(browser, "script, main i:not([class])") == []
    assert list(grid(browser)) == [(unit, target) for unit in names for target in targets]
    check_links(daemon, browser)


def test_a_large_grid_matches_the_api_window_by_window(daemon, browser):
    scenario = crowd([f"u{i}" for i in range(256)], [f"t{i}" for i in range(256)])
    for i, actor in enumerate(scenario["actors"]):
        actor["position"] = [i % 16, i // 16 * 0.7]
    scenario["actors"][256 + 40]["team"] = "blue"
    daemon.create(scenario)

    def expected(row, column):
        return {(pair["unit"], pair["target"]): cell_of(pair) for unit in range(row, row + 32)
                for pair in daemon.rows("candidates", session_id=1, unit=f"u{unit}",
                                        limit=256)[column:column + 32]}

    path = "/sessions/1/evaluations/0"
    assert len(daemon.raw("GET", path).content) < 500_000
    browser.get(daemon.url + path)
    assert texts(browser, ".flow") == ["65,536 pairs → 65,280 candidates → 255 selected"]
    click(browser, "→")
    assert grid(browser) == expected(0, 32)
    follow(browser, ".pair-overview a:last-of-type rect")
    assert grid(browser) == expected(224, 224)

    follow(browser, ".to-selection")
    [pick] = daemon.rows("candidates", session_id=1, unit="u224", selected="true")
    assert texts(browser, "#cell, #pair h3") == [cell_of(pick), f"u224: melee → {pick['target']}"]
    assert texts(browser, "#pair tfoot .number") == [f"{pick['score']:.4f}"]
    browser.get(daemon.url + path + "?unit=u100&target=t40")
    assert texts(browser, "#cell, #pair code") == ["invalid", "invalid_target"]
    click(browser, "and 232 more")
    assert len(texts(browser, ".sources.units .chip")) == 256


def test_capacity_names_who_holds_it(db, browser):
    muster("run", FIXTURES / "bugs" / "capacity_starved.json", "--db", db)
    with Daemon(db) as daemon:
        browser.get(daemon.url + "/worlds/1/why?unit=medic&target=ada&tick=100")
        answer = daemon.get("/worlds/1/why", unit="medic", target="ada", tick=100)
        holders = [f"{holder['unit']} of {holder['session']}" for holder in answer["holders"]]
        assert texts(browser, "#code, #summary") == ["no_capacity", answer["summary"]]
        assert texts(browser, ".stages .stopped") == ["✕ Had room"]
        assert texts(browser, "#holders .chip") == holders != []
        check_links(daemon, browser)
        click(browser, "Evaluation")
        assert texts(browser, "#pair h3") == ["medic: heal → ada"]
        assert texts(browser, ".batch:has(#pair) .capacity .chip") == holders
        assert "target had room" in texts(browser, ".batch:has(#pair) .advice")[0]


def test_deferrals_and_failed_sessions(daemon, browser):
    scenario = fixture("minimal")
    lost = {**scenario["sessions"][0], "op": "start_session", "name": "lost", "context": "nobody"}
    daemon.tick(daemon.create(scenario), lost, {"op": "begin_world_update"},
                {"op": "replan", "session": "fight"})
    browser.get(daemon.url + "/sessions/1/evaluations/1")
    assert texts(browser, "main h2") == ["Nothing was decided"]
    browser.get(daemon.url + "/worlds/1/why?unit=knight")
    assert texts(browser, "#code") == ["deferred"]
    browser.get(daemon.url + "/sessions/2")
    assert texts(browser, ".title .badge, .title code") == ["failed", "unknown_actor"]


@pytest.mark.parametrize("path, status, message", [
    ("/worlds/9/state", 404, "world 9"),
    ("/sessions/1/evaluations/1", 404, "no evaluation on tick 1"),
    ("/worlds/1/state?tick=soon", 400, '"tick"'),
    ("/worlds/1/why?at=<b>", 400, "<b>"),
    ("/worlds/1/timeline?unit=orc&from=5&to=2", 400, "after"),
    ("/worlds/1/query_runs/1", 404, "no query run 1"),
    ("/worlds/1/why?unit=<b>", 404, 'no actor "<b>"'),
    ("/static/pages%2Fworld.html", 404, "nothing at this path"),
])
def test_error_pages(daemon, browser, path, status, message):
    daemon.create(fixture("minimal"))
    browser.get(daemon.url + path)
    assert message in texts(browser, "#message")[0]
    [logged] = browser.get_log("browser")
    assert f"status of {status}" in logged["message"]
