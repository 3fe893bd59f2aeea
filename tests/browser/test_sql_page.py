"""The SQL page, from the header's link to an answer's files."""
from selenium.webdriver.common.by import By

from browsing import check_links, click, texts
from harness import fixture


def ask(browser, query):
    browser.find_element(By.ID, "q").clear()
    browser.find_element(By.ID, "q").send_keys(query)
    click(browser, "Run")


def test_a_query_is_written_filled_in_and_changed(daemon, browser):
    daemon.create(fixture("minimal") | {"name": "<b>camp</b>"})
    browser.get(daemon.url)
    click(browser, "SQL")
    assert {"candidates", "positions", "outcomes"} <= set(texts(browser, "#views dt"))
    ask(browser, "SELECT id, name, fork_tick\n  FROM worlds WHERE id = :world")
    assert ":world" in texts(browser, "[role=status]")[0]
    browser.find_element(By.NAME, "world").send_keys("1")
    click(browser, "Run")
    assert texts(browser, "#answer td") == ["1", "<b>camp</b>", "null"]
    assert "\n  FROM" in browser.find_element(By.ID, "q").get_attribute("value")
    check_links(daemon, browser)
    ask(browser, "SELECT 2 AS two")
    assert texts(browser, "#answer :is(h2, th, td)") == ["1 row", "two", "2"]
    assert not browser.find_elements(By.NAME, "world")
    ask(browser, "SELECT nope")
    assert "no such column: nope" in texts(browser, "[role=alert]")[0]
    assert ["400" in entry["message"] for entry in browser.get_log("browser")] == [True]
    click(browser, "Which worlds are there?")
    assert "<b>camp</b>" in texts(browser, "#answer td")
