"""The API reference, as someone who writes a client reads it."""
from selenium.webdriver.common.by import By

from test_pages import click, texts

BROKEN_LINKS = """return [...document.querySelectorAll('a[href^="#"]')].map(link => link.hash)
    .filter(hash => !document.getElementById(decodeURIComponent(hash.slice(1))))"""


def test_the_reference_has_every_route_and_its_links_lead_somewhere(daemon, browser):
    browser.get(daemon.url)
    click(browser, "API")
    assert texts(browser, "h1") == ["API reference"]
    paths = daemon.get("/openapi.json")["paths"]
    assert texts(browser, ".routes code") == [path for path in paths for _ in paths[path]]
    assert browser.execute_script(BROKEN_LINKS) == []
    browser.find_element(By.LINK_TEXT, "/worlds/{id}/ticks").click()
    assert set(texts(browser, ":target dd a")) == {"tick", "TickReply"}
    assert "`" not in browser.page_source
