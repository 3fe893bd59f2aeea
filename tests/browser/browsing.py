"""Reading and clicking through pages."""
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait


def texts(browser, selector):
    return browser.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.innerText)"
        ".map(text => text.replace(/\\s+/g, ' ').trim())", selector)


def wait(browser, condition):
    WebDriverWait(browser, 60, 0.02, [WebDriverException]).until(lambda _: condition())


def click(browser, label):
    """Clicks the first link or button with that text, and waits for the page that it leads to."""
    browser.execute_script("window.left = true")
    found = browser.find_elements(By.LINK_TEXT, label)
    (found[0] if found else browser.find_element(By.XPATH, f"//button[.='{label}']")).click()
    wait(browser, lambda: browser.execute_script(
        "return !window.left && document.readyState == 'complete'"))


def follow(browser, selector):
    """Clicks the first element that matches, and waits for the page that it leads to."""
    browser.execute_script("window.left = true")
    browser.find_element(By.CSS_SELECTOR, selector).click()
    wait(browser, lambda: browser.execute_script(
        "return !window.left && document.readyState == 'complete'"))


def check_links(daemon, browser):
    """Every link of the page's own leads somewhere."""
    links = browser.execute_script("""
        return [...document.querySelectorAll('main a[href]')]
            .map(a => new URL(a.getAttribute('href'), location)).map(a => a.pathname + a.search)""")
    assert links
    for link in set(links):
        assert daemon.raw("GET", link).status == 200, link


def press(browser, label, then):
    """Presses a button, and waits out any progress for the element that shows its result."""
    browser.execute_script("window.left = true")
    browser.find_element(By.XPATH, f"//button[.='{label}']").click()
    wait(browser, lambda: texts(browser, then) and not browser.execute_script("return window.left"))
