import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service

FLAGS = ["--headless=new", "--window-size=1280,1000", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--no-first-run", "--disable-quic",
         "--disable-gpu"]


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"the browser tests need {names[0]} on PATH"
    return found


@pytest.fixture(scope="session")
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser")
    for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options=options, service=Service(program("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def browser(chromium):
    """Fails a test that leaves anything in the console. A live page may outlast its daemon."""
    yield chromium
    chromium.get("about:blank")
    assert [entry for entry in chromium.get_log("browser")
            if "net::ERR_CONNECTION_" not in entry["message"]] == []
