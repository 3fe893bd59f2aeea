"""Driving the map, on its page or in a report."""
from urllib.parse import parse_qsl, urlencode, urlsplit

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from harness import wait_until

VIEW = {"x": 0, "y": 0, "zoom": 20}


class Map:
    def __init__(self, browser, daemon=None, world=None, **query):
        self.browser = browser
        if daemon:
            self.open(f"{daemon.url}/worlds/{world}/map?{urlencode(query)}")

    def open(self, url):
        self.browser.get(url)
        self.settle()

    def settle(self):
        wait_until(lambda: self.read("", "ariaBusy") == "false", 20)

    def read(self, part, property="innerText"):
        """A part is the rest of an id, or of a selector, after `#map`."""
        return self.browser.execute_script(
            "return document.querySelector(arguments[0])?.[arguments[1]]", f"#map{part}", property)

    def element(self, part):
        return self.browser.find_element(By.CSS_SELECTOR, f"#map{part}")

    def shows(self, part, text, property="innerText"):
        wait_until(lambda: text in (self.read(part, property) or ""), 20)

    def reaches(self, tick):
        wait_until(lambda: self.read("-tick", "value") == str(tick), 20)

    def address_has(self, **wanted):
        def query():
            return dict(parse_qsl(urlsplit(self.browser.current_url).query))
        wait_until(lambda: {key: query().get(key) for key in wanted} == wanted, 20)

    def press(self, *keys):
        ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def enter(self, part, text):
        """Types over what a field has."""
        self.browser.execute_script(
            "arguments[0].focus(); arguments[0].select()", self.element(part))
        self.press(text, Keys.ENTER)

    def rows(self):
        return self.browser.execute_script(
            "return [...document.querySelectorAll('#map-list .name')].map(e => e.textContent)")

    def click(self, x, y):
        """At a point of the world, as VIEW shows it."""
        ActionChains(self.browser, duration=0).move_to_element_with_offset(
            self.element("-canvas"), round(x * VIEW["zoom"]), round(y * VIEW["zoom"])
        ).click().perform()

    def colour(self, x, y):
        return self.browser.execute_script("""
            const canvas = document.getElementById("map-canvas"), [x, y] = arguments;
            const copy = new OffscreenCanvas(1, 1).getContext("2d");
            copy.drawImage(canvas, -(canvas.width >> 1) - x, -(canvas.height >> 1) - y);
            return "#" + [...copy.getImageData(0, 0, 1, 1).data].slice(0, 3)
                .map((part) => part.toString(16).padStart(2, "0")).join("");""",
                                           x * VIEW["zoom"], y * VIEW["zoom"])
