"""The list of worlds, the morning page and the findings update themselves."""
import signal

import pytest
from selenium.webdriver.common.by import By

from browsing import texts, wait
from harness import Daemon, fixture


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Daemon(tmp_path_factory.mktemp("live") / "site.db") as daemon:
        yield daemon


def play(daemon, world, ticks):
    daemon.post(f"/worlds/{world}/ticks", [{}] * ticks)


def open_page(browser, url):
    browser.get(url)
    browser.execute_script("window.stayed = true")


def hurry(browser, condition):
    """Waits for an update without the pause before it, and checks that there was no reload."""
    wait(browser, lambda: condition() or browser.execute_script(
        "document.dispatchEvent(new Event('visibilitychange'))"))
    assert browser.execute_script("return window.stayed")


def test_a_fault_appears_on_the_morning_page_and_the_reader_keeps_their_place(site, browser):
    world = site.create(fixture("bugs/stuck_command"))
    play(site, world, 100)
    open_page(browser, f"{site.url}/worlds/{world}")
    hurry(browser, lambda: texts(browser, "#trends summary"))
    browser.find_element(By.CSS_SELECTOR, "#trends summary").click()
    place = "return document.activeElement.getBoundingClientRect().top"
    browser.execute_script("document.activeElement.scrollIntoView()")
    before = browser.execute_script(place)
    play(site, world, 300)
    wait(browser, lambda: texts(browser, "#findings h2") == ["Problems"])
    assert browser.execute_script("return window.stayed && document.activeElement.parentNode.open")
    assert browser.execute_script(place) == pytest.approx(before, abs=2)

    site.post(f"/worlds/{world}/finish")
    hurry(browser, lambda: not texts(browser, "meta[name=live]"))
    assert texts(browser, ".title .badge") == ["finished"]


def test_the_findings_and_the_list_follow_a_world_and_keep_what_was_typed(site, browser):
    world = site.create(fixture("bugs/stuck_command"))
    open_page(browser, f"{site.url}/worlds/{world}/findings")
    assert texts(browser, "#findings h2") == ["0 findings"]
    play(site, world, 400)
    hurry(browser, lambda: texts(browser, "#findings h2") == ["1 finding"])

    world = site.create(fixture("bugs/stuck_command"))
    open_page(browser, site.url)
    assert texts(browser, "[data-label=findings]")[0].startswith("none")
    browser.find_element(By.NAME, "search").send_keys("half a wo")
    play(site, world, 400)
    site.post(f"/worlds/{world}/finish")
    site.create(fixture("minimal"))
    hurry(browser, lambda: texts(browser, "[data-label=findings]")[1:3] == ["1 medium"] * 2)
    assert browser.execute_script("return document.activeElement.value") == "half a wo"
    assert browser.find_element(By.CSS_SELECTOR, "#import button").is_displayed()


def test_a_page_says_when_its_daemon_or_its_world_has_gone(db, browser):
    with Daemon(db) as daemon:
        daemon.create(fixture("minimal"))
        open_page(browser, daemon.url + "/worlds/1")
        daemon.stop(signal.SIGTERM)
    hurry(browser, lambda: "isn’t answering" in "".join(texts(browser, "#outdated")))
    with Daemon(db, port=daemon.port) as daemon:
        hurry(browser, lambda: not texts(browser, "#outdated"))
        daemon.raw("DELETE", "/api/v1/worlds/1")
        hurry(browser, lambda: texts(browser, "h1") == ["404 Not found"])
    assert all(entry["source"] == "network" for entry in browser.get_log("browser"))
