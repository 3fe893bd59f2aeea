"""The pages of a unit's timeline, of why and of query runs, against the API."""
import pytest
from selenium.webdriver.common.by import By

from arena import actor, batch, op, order, scenario, session
from browsing import check_links, click, follow, texts
from harness import FIXTURES, Daemon, muster
from siege import cover_session, soldier, yard


@pytest.fixture(scope="module")
def ambush(tmp_path_factory):
    db = tmp_path_factory.mktemp("ambush") / "test.db"
    muster("run", FIXTURES / "ambush.json", "--db", db, "--ticks", 1200)
    with Daemon(db) as running:
        yield running


def test_a_timeline_draws_the_apis_spans(ambush, browser):
    browser.get(ambush.url + "/worlds/1/timeline?tick=300")
    click(browser, "red-rifle-3")
    assert texts(browser, "#timeline h2") == ["Ticks 100 to 499"]
    spans = ambush.get("/worlds/1/timeline", unit="red-rifle-3", to=499, **{"from": 100})["items"]
    assert {span["kind"] for span in spans} >= {"assignment", "command", "claim", "idle"}
    assert texts(browser, "#spans td:nth-child(2)") == [str(span["start_tick"]) for span in spans]
    drawn = browser.execute_script("""
        return [...document.querySelectorAll('.span svg')].map(e => [e.parentNode.classList[1],
            parseFloat(e.getAttribute('x')), parseFloat(e.getAttribute('width'))])""")
    assert len(drawn) == len(spans)
    for span, (kind, x, width) in zip(spans, drawn):
        start, end = max(span["start_tick"], 100), min(span["end_tick"] or 500, 500)
        assert (kind, x, width) == (span["kind"], (start - 100) / 4, max((end - start) / 4, 0.15))
    check_links(ambush, browser)
    for label, heading in [("Zoom in", "200 to 399"), ("Later →", "400 to 599"),
                           ("Zoom out", "300 to 699"), ("← Earlier", "0 to 399")]:
        click(browser, label)
        assert texts(browser, "#timeline h2") == [f"Ticks {heading}"]
    follow(browser, ".span.idle rect")
    assert texts(browser, "h1")[0].startswith("Why red-rifle-3 ")


def test_a_timeline_leads_to_a_unit_that_comes_later(ambush, browser):
    late = ambush.rows("executions", **{"from": 1100})[-1]["unit"]
    first = ambush.rows("executions", unit=late)[0]["start_tick"]
    browser.get(ambush.url + f"/worlds/1/timeline?unit={late}&from=0&to=5")
    assert late in texts(browser, "#absent")[0]
    click(browser, f"Its next command began on tick {first}.")
    assert "command" in texts(browser, "#spans td:first-child")


def test_from_a_claim_to_why_each_point_lost(ambush, browser):
    claim = ambush.rows("claims", origin="executor")[0]
    run = ambush.get(f"/worlds/1/query_runs/{claim['run']}")
    browser.get(ambush.url + f"/worlds/1/state?tick={claim['start_tick']}")
    click(browser, f"query run {run['id']}")
    assert sorted(text.removeprefix("✓ ") for text in texts(browser, "#points .reason")) == sorted(
        point["why"] for point in run["points"])
    assert len(browser.find_elements(By.CSS_SELECTOR, ".run-plot a")) == len(run["points"])
    steps = [tuple(map(int, text.split(" → "))) for text in texts(browser, "#tests .test .number")]
    assert (steps[0][0], steps[-1][1]) == (len(run["points"]), run["passed"])
    assert {name: before - after
            for name, (before, after) in zip(texts(browser, "#tests .test code"), steps)} == {
        test["type"]: test["removed"] for test in run["tests"]}
    check_links(ambush, browser)
    click(browser, "All runs")
    browser.find_element(By.NAME, "query").send_keys("wide_flank")
    click(browser, "Filter")
    assert texts(browser, "#runs td:first-child") == [
        f"Run {row['id']}" for row in ambush.rows("query_runs", query="wide_flank", order="desc")]


def test_an_evaluation_names_cover_and_its_run(ambush, browser):
    run = ambush.rows("query_runs", origin="session")[0]
    path = f"/sessions/{run['session_id']}/evaluations/{run['tick']}"
    browser.get(ambush.url + path)
    assert texts(browser, ".pair-grid thead span") == [
        f"cover {target['cover']}" for target in ambush.get(path)["targets"]]
    assert all("→ cover " in text for text in texts(browser, "#commits td:nth-child(2)"))
    follow(browser, ".pair-grid thead a")
    assert texts(browser, "h1") == [f"Query run {run['id']} posts"]


def test_a_far_threat_leaves_the_points_their_room(ambush, browser):
    run = ambush.rows("query_runs", query="posts")[0]
    browser.get(ambush.url + f"/worlds/1/query_runs/{run['id']}")
    places = browser.execute_script(
        "return [...document.querySelectorAll('.run-plot a g, .run-plot .threat')]"
        ".map(g => g.transform.baseVal[0].matrix).map(m => [m.e, m.f])")
    assert all(0 < x < 400 and 0 < y < 400 for x, y in places)
    assert max(y for _, y in places) - min(y for _, y in places) > 200
    assert "farther that way" in texts(browser, ".lane-key")[0]


def test_why_takes_a_place_as_its_target(daemon, browser):
    daemon.create(yard(soldier("a", 13, 6), sessions=[cover_session("s", ["a"], results=2)]))
    points = daemon.get("/worlds/1/query_runs/1")["points"]
    removed = next(point for point in points if point["outcome"] == "removed")
    browser.get(daemon.url + "/worlds/1/why?unit=a")
    follow(browser, "#pairs tr:not(.selected) a")
    [second] = [point for point in points if point["rank"] == 1]
    assert texts(browser, "h1") == [f"Why a didn’t take cover {second['cover']} as of tick 0"]
    check_links(daemon, browser)
    for field, value in ("cover", removed["cover"]), ("location", str(removed["location"])):
        browser.find_element(By.NAME, "cover").clear()
        browser.find_element(By.NAME, field).send_keys(value)
        click(browser, "Ask why")
        assert texts(browser, "#summary") == [
            daemon.get("/worlds/1/why", unit="a", cover=removed["cover"])["summary"]]
        assert texts(browser, "#query a") == ["query run 1"]
        check_links(daemon, browser)


def test_why_marks_the_deciding_term_and_tells_of_an_order(play, browser):
    world = play([actor("a"), actor("orc", 49), actor("wolf", 60)], session(["a"], ["wolf", "orc"]))
    world.replan(op("move", positions={"wolf": [38, 0]}))
    world.tick(order("hit", "wolf"))
    page = world.daemon.url + "/worlds/1/why?unit=a&target=wolf&tick="
    browser.get(page + "1")
    assert texts(browser, ".deciding code") == ["keep_current"]
    browser.get(page + "2")
    assert texts(browser, "#code, #evaluated code") == ["manual_order", "outscored"]
    check_links(world.daemon, browser)


def test_why_and_the_evaluation_show_expressions_and_budgets(daemon, browser):
    attack = batch(limit=9, where={"near": "distance < 25"},
                   terms={"<b>": "target.health / target.most"},
                   budget={"need": "target.health", "share": 15})
    daemon.create(scenario(
        ["a", "b", actor("c", -1), actor("x", 5, attributes={"health": 20}), actor("y", 30)],
        session(["a", "b", "c"], ["x", "y"], attack)))
    browser.get(daemon.url + "/worlds/1/why?unit=c&target=x")
    assert texts(browser, "#budget") == ["needs 20, and has shares of 30"]
    assert texts(browser, ".expressions tbody tr:first-child td") == [
        "<b>", "target.health / target.most",
        "target.health 20 target.most 0 target.most is missing"]
    browser.get(daemon.url + "/worlds/1/why?unit=c&target=y")
    assert texts(browser, ".expressions td") == ["near", "distance < 25", "distance 31"]
    click(browser, "Evaluation")
    assert texts(browser, ".need") == ["needs 20: met", "needs 0: met"]
