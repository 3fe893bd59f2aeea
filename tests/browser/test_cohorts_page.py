"""From the list of worlds to a new problem's worst moment."""
from selenium.webdriver.common.by import By

from browsing import check_links, click, texts
from harness import ROOT, Daemon, muster

GOOD, BAD = "<b>41</b> & co", "42"


def test_a_new_problem_leads_to_its_worst_moment(browser, db):
    for build, limit in ((GOOD, 6), (BAD, 1)):
        muster("run", ROOT / "examples/night/hunt.json", "--db", db, "--seeds", "1..8",
               "--label", f"build={build}", "--set", f"/capacity/default={limit}")
    with Daemon(db) as daemon:
        browser.get(daemon.url)
        click(browser, "Cohorts")
        click(browser, "build · 2")
        assert texts(browser, "#gate h2") == ["✕ Worse than the baseline"]
        assert texts(browser, "#gate td:first-child") == [GOOD, BAD]
        assert texts(browser, "#problems .mark") == ["new"]
        won = daemon.get("/cohorts", by="build")["items"][0]["outcomes"]["won"]
        assert f"{GOOD} {won['value']:.3g} {won['low']:.3g} to {won['high']:.3g} baseline" in texts(
            browser, "#figures tr")
        check_links(daemon, browser)

        browser.find_element(By.NAME, "baseline").send_keys(BAD)
        click(browser, "Compare")
        assert texts(browser, "#problems .mark") == ["gone"]
        click(browser, "Why")
        assert "is full" in texts(browser, "main")[0]
        refused = daemon.raw("GET", "/cohorts?by=biuld")
        assert refused.status == 404 and b'name="by" value="biuld"' in refused.content
