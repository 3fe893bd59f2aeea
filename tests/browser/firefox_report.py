"""The offline report's tests that use a browser, in Firefox. `./dev test-firefox` runs them."""
import pytest
from selenium import webdriver
from selenium.webdriver.firefox.service import Service

from harness import ROOT
from test_report import (  # noqa: F401
    test_a_link_or_a_time_outside_its_range_is_refused,
    test_it_shows_findings_and_plays_the_map_from_a_file, troubled)


@pytest.fixture(scope="module")
def browser():
    options = webdriver.FirefoxOptions()
    options.binary_location = "/usr/lib/firefox-esr/firefox-esr"
    options.add_argument("-headless")
    service = Service(str(ROOT / "build/tools/geckodriver/bin/geckodriver"))
    with webdriver.Firefox(options=options, service=service) as driver:
        yield driver
