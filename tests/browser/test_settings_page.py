"""From a problem to its fix, with no JSON typed: the fork page's form, and "Try it"."""
import json
import re
import sqlite3
from contextlib import closing
from urllib.parse import urlencode

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select

from arena import actor, batch, command, op, plan, scenario, session, typed
from browsing import click, follow, press, texts, wait
from harness import FIXTURES, Daemon, muster, wait_until

UNITS = ["a", "b", "c"]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("settings") / "muster.db") as running:
        yield running


def crowd(daemon, *batches, **fields):
    """Three units and one target, played for 15 s with no game. Two of them starve."""
    given = scenario([*UNITS, actor("x", 5)], session(UNITS, ["x"], *batches, interval=1), **fields)
    return play(daemon, daemon.create(given))


def play(daemon, world, *ops, seconds=15):
    daemon.tick(world, *ops, dt=1)
    for _ in range(seconds - 1):
        daemon.tick(world, dt=1)
    return world


def problem(daemon, world, kind):
    found = daemon.get("/problems", world_id=world)["items"]
    return next(each for each in found if each["kind"] == kind)


def visit(daemon, browser, world, **parameters):
    browser.get(f"{daemon.url}/worlds/{world}/fork?{urlencode(parameters)}")


def visit_problem(daemon, browser, world, kind="capacity_starved"):
    found = problem(daemon, world, kind)
    visit(daemon, browser, world, tick=found["worst"][0]["worst_tick"], setting=found["setting"],
          session=found["session"], problem=found["key"])


def unfold(browser, element):
    browser.execute_script("""
        for (let at = arguments[0]; at = at.parentElement.closest("details");) at.open = true;
        arguments[0].scrollIntoView({block: "center"})""", element)
    return element


def field(browser, name):
    return unfold(browser, browser.find_element(By.NAME, name))


def enter(browser, name, text):
    found = field(browser, name)
    if found.tag_name == "select":
        Select(found).select_by_value(text)
    else:
        found.clear()
        found.send_keys(text)


def act(browser, action, pointer):
    selector = f"button[name={action}][value='{pointer}']"
    unfold(browser, browser.find_element(By.CSS_SELECTOR, selector))
    follow(browser, selector)


def try_it(browser):
    press(browser, "Try it", "#fate")
    return texts(browser, "#fate")[0]


def source(browser, id):
    return browser.find_element(By.ID, id).get_property("textContent")


def linked(browser):
    return [row.get_attribute("data-pointer")
            for row in browser.find_elements(By.CSS_SELECTOR, ".linked")]


def line(browser, pointer):
    field(browser, pointer)
    return texts(browser, f"[data-pointer='{pointer}'] > .line")[0]


def test_the_demos_mistake_is_fixed_from_its_problem_and_guarded(browser, tmp_path):
    with Daemon(None, command="demo") as demo:
        browser.get(re.search(r"http://\S+", demo.process.stdout.readline())[0])
        wait(browser, lambda: texts(browser, "#findings .setting-link"))
        click(browser, "capacity")
        assert "stood idle" in texts(browser, "#problem")[0]
        limit = browser.find_element(By.CSS_SELECTOR, ".linked [name='/capacity/default']")
        assert limit.is_displayed() and limit.get_property("value") == "1"
        limit.clear()
        limit.send_keys("6")
        assert try_it(browser) == "The problem went"
        assert texts(browser, "#changes li") == ["/capacity/default: default → 6"]
        for name in "patch", "guard":
            browser.find_element(By.CSS_SELECTOR, f"[data-copies={name}]").click()
            (tmp_path / name).write_text(browser.execute_script("return String(getSelection())"))
        (tmp_path / "x.clip").write_bytes(demo.raw("GET", "/api/v1/worlds/1/clip").content)
        browser.get("about:blank")
    assert "problem" not in json.loads((tmp_path / "guard").read_text())[0]["where"]
    guarded = "fork", tmp_path / "x.clip", "--expect", tmp_path / "guard"
    muster(*guarded, "--patch", tmp_path / "patch")
    muster(*guarded, status=1)


def test_settings_show_their_defaults_units_help_and_funnels(shared, browser):
    world = crowd(shared, batch(min_score=0.25), settings={"units_per_metre": 100},
                  squad_defaults={"attack_tokens": 3})
    visit(shared, browser, world, tick=5)
    first = "/sessions/s/inline_plan/batches/0"
    assert field(browser, first + "/retry_after").get_property("value") == "2"
    assert line(browser, first + "/retry_after") == (
        "retry_after seconds default How long a failed assignment isn't made again.")
    assert line(browser, first + "/min_score") == (
        "min_score score Lowest score that is a candidate.")
    assert "not set" in line(browser, first + "/limit")
    assert "world units default" in line(browser, "/commands/hit/required_range")
    assert field(browser, "/squad_defaults/sight_range").get_property("value") == "4000"
    assert texts(browser, ".counts") == ["s, tick 5: units 3 → 3 · targets 1 → 1 · "
                                         "pairs 3 → candidates 3 → selected 1 · assigned"]
    lines = browser.find_element(By.ID, "ops").get_property("value").count("\n") + 1
    assert source(browser, "line-numbers").split() == [str(n + 1) for n in range(lines)]
    press(browser, "Try it", "#unedited")


def test_every_form_of_setting_leads_to_its_place(shared, browser):
    filtered = batch(target_filters=[typed("distance", max=9)], where={"a/b": "distance < 50"})
    world = crowd(shared, filtered, commands={"hit/<b>": command("actor"),
                                              "either": {"variants": [command("actor")]}})
    own = "/sessions/s/inline_plan"
    for setting, place in {
            "capacity": "/capacity", "plan/interval": own + "/interval",
            "plan/batches/0/score_adjustment/bias": own + "/batches/0/score_adjustment/bias",
            "plan/batches/0/target_filters/0": own + "/batches/0/target_filters/0",
            "plan/batches/0/where/a/b": own + "/batches/0/where/a~1b",
            "plan/batches/0/budget/need": own + "/batches/0/budget",
            "target_sources": "/sessions/s/target_sources",
            "commands/hit/<b>/cancelable": "/commands/hit~1<b>/cancelable",
            "commands/either/requires/target": "/commands/either/variants",
            "set_pairs, or commands/hit/requires/checks": "/commands/hit/requires/checks"}.items():
        visit(shared, browser, world, tick=3, setting=setting, session="s")
        assert linked(browser) == [place]
        assert browser.find_element(By.CSS_SELECTOR, "#first .linked").is_displayed()
    for setting, said in {"release_claim": "is an op", "actors/a/tags": "scenario’s actors",
                          "context": "fixed when it starts", "commands/no": "Nothing"}.items():
        visit(shared, browser, world, setting=setting)
        assert said in texts(browser, "#elsewhere")[0] and not linked(browser)


def test_why_and_findings_link_to_the_setting(shared, browser):
    world = crowd(shared, batch(min_score=5))
    for page in "why?unit=a&tick=4", "findings?kind=idle_unit":
        browser.get(f"{shared.url}/worlds/{world}/{page}")
        wait(browser, lambda: texts(browser, ".setting-link"))
        follow(browser, ".setting-link")
        assert linked(browser) == ["/sessions/s/inline_plan/batches/0/min_score"]
        assert ("problem=" in browser.current_url) == ("findings" in page)
    enter(browser, linked(browser)[0], "")
    assert try_it(browser) == "The problem only changed its cause"
    assert [row.split()[:2] for row in texts(browser, "#others li") if row.startswith("new")] == [
        ["new", "capacity_starved"]]


def test_a_fault_is_beside_its_input_and_parts_can_be_added_and_removed(shared, browser):
    world = crowd(shared, batch(where={"near": "distance < 50"}))
    first = "/sessions/s/inline_plan/batches/0"
    visit_problem(shared, browser, world)
    enter(browser, first + "/where/near", "distanse < 50")
    enter(browser, "/capacity/default", "lots")
    press(browser, "Try it", ".setting .fault")
    assert "distanse" in texts(browser, f"[data-pointer='{first}/where/near'] > .fault")[0]
    assert '"unlimited"' in texts(browser, "[data-pointer='/capacity/default'] > .fault")[0]
    assert field(browser, first + "/where/near").get_property("value") == "distanse < 50"

    enter(browser, "/capacity/default", "2")
    act(browser, "remove", first + "/where/near")
    enter(browser, f"new:{first}/target_filters", "distance")
    act(browser, "add", first + "/target_filters")
    assert browser.find_element(By.NAME, first + "/target_filters/0/max").is_displayed()
    enter(browser, first + "/target_filters/0/max", "7.5")
    enter(browser, f"key:{first}/terms", "<far>")
    enter(browser, f"new:{first}/terms", "distance / 10")
    assert try_it(browser) == "The problem is still there"
    assert json.loads(source(browser, "patch")) == {"tick": 0, "ops": [
        op("define", capacity={"default": 2}),
        op("update_session", session="s", lasting=True, inline_plan=plan(
            batch(target_filters=[typed("distance", max=7.5)], terms={"<far>": "distance / 10"}),
            interval=1))]}

    enter(browser, "/capacity/default", "1")
    enter(browser, first + "/limit", "2")
    assert try_it(browser) == "The problem only changed its cause"
    assert '"limit": 2' in browser.find_element(By.ID, "ops").get_property("value")


def test_idleness_that_merges_into_another_problem_hasnt_gone(shared, browser):
    given = scenario([actor("a", 0), actor("b", 1), actor("c", 2), actor("x", 5)],
                     session(UNITS, ["x"], batch(min_score=0.955), interval=1))
    visit_problem(shared, browser, play(shared, shared.create(given)), "idle_unit")
    enter(browser, "/sessions/s/inline_plan/batches/0/min_score", "0")
    assert try_it(browser) == "The problem only changed its cause"


def test_an_edit_begins_after_the_last_other_value_and_replaces_no_entry(shared, browser):
    near = batch(where={"near": "distance < 50"})
    world = crowd(shared, near, script=[
        {"tick": tick, "ops": [op("define", capacity={"default": limit})]}
        for tick, limit in ((0, 1), (2, 5), (3, 1))])
    visit(shared, browser, world, tick=12)
    enter(browser, "/capacity/default", "6")
    enter(browser, "key:/sessions/s/inline_plan/batches/0/where", "near")
    enter(browser, "new:/sessions/s/inline_plan/batches/0/where", "distance < 40")
    try_it(browser)
    patch = json.loads(source(browser, "patch"))
    assert patch["tick"] == 3 and not texts(browser, "#replaced")
    assert patch["ops"][1]["inline_plan"]["batches"][0]["where"] == {
        "near": "distance < 50", "near_2": "distance < 40"}


def test_a_time_can_be_typed_where_a_replay_or_a_fork_begins(shared):
    world = crowd(shared)
    time = shared.get(f"/worlds/{world}")["last_tick_at"]
    tick = shared.get(f"/worlds/{world}/state", at=time)["tick"]
    for page, key in ("replay", "from"), ("fork", "tick"):
        job = shared.raw("POST", f"/worlds/{world}/{page}", urlencode({key: time}))
        assert shared.get(job.getheader("Location"))["request"][key] == tick


def test_a_games_late_plan_is_forked_from_when_it_was_defined(shared, browser):
    world = shared.create(scenario([*UNITS, actor("x", 5)]))
    play(shared, world, op("define", plans={"p": plan(interval=2)}), seconds=3)
    play(shared, world, op("define", plans={"p": plan(batch(min_score=5), interval=1)}),
         op("start_session", **session(UNITS, ["x"], plan="p")))
    play(shared, world, op("stop_session", session="s"), seconds=2)
    visit(shared, browser, world, tick=20, setting="plan", session="s")
    assert linked(browser) == ["/plans/p"] and "this is tick 18" in texts(browser, "#moved")[0]
    visit_problem(shared, browser, world, "idle_unit")
    enter(browser, "/plans/p/batches/0/min_score", "0")
    assert try_it(browser) == "The problem only changed its cause"
    assert "would have been decided" in texts(browser, "#game-driven")[0]
    assert json.loads(source(browser, "patch"))["tick"] == 4

    follow(browser, "#others .setting-link")  # the new problem, in the fork
    enter(browser, "/capacity/default", "unlimited")
    assert try_it(browser) == "The problem is gone from the decisions"
    enter(browser, "from", "15")
    assert try_it(browser) == "The recording doesn’t show that problem on these ticks"


def test_a_fork_doesnt_claim_what_only_the_game_could_show(shared, browser):
    world = shared.create(scenario(["a", actor("x", 50), actor("y", 60)],
                                   session(["a"], ["x", "y"], interval=1)))
    play(shared, world, op("signal", name="from the game"), seconds=35)
    visit_problem(shared, browser, world, "stuck_command")
    enter(browser, "/sessions/s/target_sources/0/items/0/actor", "y")
    assert try_it(browser) == "This fork can’t show whether the problem went"


def test_a_directors_session_is_edited_in_a_clip(db, browser, tmp_path):
    muster("run", FIXTURES / "ambush.json", "--db", db, "--ticks", 300)
    with Daemon(db) as daemon:
        clip = daemon.raw("GET", "/api/v1/worlds/1/clip?from=20&to=300").content
        world = json.loads(daemon.raw("POST", "/api/v1/clips", clip).content)["id"]
        visit(daemon, browser, world, setting="target_sources/0", session="patrol fight")
        enter(browser, "/sessions/patrol fight/target_sources/0/source_tag", "Source.Other")
        assert try_it(browser) == "What the change did"
        assert "They first differ on tick" in texts(browser, "#trial")[0]


def test_a_world_under_rules_1_is_shown_and_tried(shared, browser):
    clip = (FIXTURES / "compat" / "rules-1-differences.clip").read_bytes()
    world = json.loads(shared.raw("POST", "/api/v1/clips", clip).content)["id"]
    visit(shared, browser, world, setting="capacity")
    enter(browser, "/capacity/default", "blocked")
    assert try_it(browser) == "What the change did"
    assert "They first differ on tick" in texts(browser, "#trial")[0]


def test_running_work_is_found_again_from_its_world(shared, browser):
    world = crowd(shared)
    shared.get(f"/worlds/{world}/state")
    with closing(sqlite3.connect(shared.db)) as other:
        other.execute("BEGIN IMMEDIATE")  # the replay waits for this, to keep its verdict
        job = shared.raw("POST", f"/worlds/{world}/replay").getheader("Location")
        browser.get(f"{shared.url}/worlds/{world}")
        assert texts(browser, ".running-job")[0].startswith("A replay is running")
        click(browser, "Follow it")
        assert browser.current_url == shared.url + job
    wait_until(lambda: shared.get(job)["status"] == "done")
    browser.get(f"{shared.url}/worlds/{world}/replay")
    assert texts(browser, ".running-job, #verdict") == ["Identical"]
