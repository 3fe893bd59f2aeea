"""An open map, while the daemon is slow or restarts, or its world is pruned or deleted."""
import pytest
from selenium.webdriver import Keys

from arena import actor, scenario, session
from harness import Daemon, wait_until
from mapping import Map

DUEL = scenario([actor("a"), actor("b", 5)], session(["a"], ["b"]))
HURRY = """
    const wait = setTimeout;
    window.setTimeout = (then, ms, ...rest) => wait(then, ms / 20, ...rest);"""
HOLD_WHY = """
    const get = fetch, held = new Promise(resolve => window.release = resolve);
    window.fetch = url => url.includes("/why") ? held.then(() => get(url)) : get(url);"""
COME_BACK = "window.dispatchEvent(new Event('focus'))"


@pytest.fixture
def page(browser):
    """The console notes each request that fails."""
    yield browser
    browser.get("about:blank")
    assert all(entry["source"] == "network" for entry in browser.get_log("browser"))


def test_an_old_answer_is_hidden_while_why_is_slow(page, daemon):
    daemon.post(f"/worlds/{daemon.create(DUEL)}/ticks", [{}] * 5)
    map = Map(page, daemon, 1, tick=2, unit="a")
    map.shows("-code", "assigned")
    page.execute_script(HOLD_WHY)
    map.press(Keys.RIGHT)
    map.reaches(3)
    assert (map.read("-asking"), map.read("-code"), map.read("-summary")) == ("Asking…", "", "")
    page.execute_script("release()")
    map.shows("-code", "assigned")
    assert map.read("-asking") == ""


def test_live_goes_out_with_the_daemon_and_comes_back_with_it(page, db):
    with Daemon(db) as first:
        map = Map(page, first, first.create(DUEL), follow=1)
        page.execute_script(HURRY)
        assert map.read("-follow", "ariaPressed") == "true"
    map.shows("-problem", "isn't answering")
    map.shows("-follow", "false", "ariaPressed")
    with Daemon(db, port=first.port) as second:
        second.tick(1)
        map.reaches(1)
        assert map.read("-problem", "hidden") and map.read("-follow", "ariaPressed") == "true"
    with Daemon(db.with_name("other.db"), port=first.port) as other:
        other.create(DUEL)
        wait_until(lambda: any(
            said in map.read("-problem") for said in ("another world", "deleted")))
        assert map.read("-follow", "hidden")


def test_a_finished_world_is_seen_to_come_back_be_pruned_and_be_deleted(page, db):
    with Daemon(db) as first:
        first.post(f"/worlds/{first.create(DUEL)}/ticks", [{}] * 700)
        first.post("/worlds/1/finish")
        map = Map(page, first, 1, tick=5, unit="a")
        page.execute_script(HURRY)
    map.enter("-tick", "300")
    map.shows("-problem", "isn't answering")
    with Daemon(db, port=first.port) as daemon:
        map.reaches(300)
        map.shows("-code", "assigned")
        assert map.read("-problem", "hidden")

        daemon.post("/worlds/1/prune", {"before": 650})
        kept = daemon.get("/worlds/1")["first_tick"]
        page.execute_script(COME_BACK)
        map.reaches(kept)
        map.shows("-note", f"Tick 300 isn't in this recording, which has ticks {kept} to 701.")
        map.shows("-range", f"Ticks {kept} to 701")
        map.settle()
        assert map.read("-problem", "hidden")

        daemon.call("DELETE", "/worlds/1", status=204)
        map.press(Keys.END)
        map.shows("-problem", "This world has been deleted.")
        assert not any(map.element(part).is_displayed() for part in ("-clip", "-retry", "-why"))
