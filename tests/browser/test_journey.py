"""A morning's audit, by clicks alone: the list, a finding, the map, why, and replay."""
import json
import re

import pytest
from selenium.webdriver.common.by import By

from arena import actor, scenario, session
from browsing import check_links, click, follow, press, texts, wait
from harness import Daemon, muster

NAMES = ["<script>", "a/b", "守衛"]


def until_shown(browser, selector):
    """Waits out a pending digest, or the map's loading."""
    wait(browser, lambda: any(texts(browser, selector)))
    return texts(browser, selector)[0]


def audit(browser, world_name):
    """From the list of worlds to a replay. Gives the finding, its unit, and the reason."""
    click(browser, world_name)
    finding = until_shown(browser, "#findings .what bdi")
    follow(browser, "#findings .leads a")
    unit, reason = until_shown(browser, "#map-name"), until_shown(browser, "#map-summary")
    click(browser, "All the evidence")
    assert texts(browser, "#summary") == [reason]
    click(browser, "Replay")
    press(browser, "Replay", "#range")
    assert texts(browser, "#verdict") == ["Identical"]
    click(browser, "Muster")
    assert "identical" in texts(browser, "#worlds tbody tr")[0]
    return finding, unit, reason


@pytest.mark.parametrize("turn", range(3))
def test_awkward_names_show_and_link_all_the_way(db, browser, turn):
    holder, starved, target = NAMES[turn:] + NAMES[:turn]
    crowded = scenario([actor(holder), actor(starved, -5), actor(target, 5)],
                       session([holder, starved], [target], interval=1, name=holder), name=target)
    muster("run", "-", "--db", db, "--ticks", 150, input=json.dumps(crowded))
    with Daemon(db) as daemon:
        browser.get(daemon.url)
        finding, unit, reason = audit(browser, target)
        assert finding.startswith(f"{starved} stood idle") and unit == starved
        assert target in reason and holder in reason
        click(browser, target)
        check_links(daemon, browser)
        click(browser, "Timeline")
        assert starved in texts(browser, "h1")[0]
        assert browser.find_elements(By.CSS_SELECTOR, "main script") == []


def test_the_demos_planted_mistake_is_found(browser):
    with Daemon(None, command="demo") as demo:
        browser.get(re.search(r"http://\S+", demo.process.stdout.readline())[0])
        click(browser, "Muster")
        finding, unit, reason = audit(browser, "ambush")
        assert finding.startswith(f"{unit} stood idle") and reason
        browser.get("about:blank")
