"""Signing in, from a link in a ticket to signing out."""
from selenium.webdriver.common.by import By

from harness import FIXTURES, Daemon, muster
from nginx import Nginx, documented
from test_pages import click, texts

TOKEN = "a+token&for=the%20browser"
FIRST_EVENT = """
    const stream = new EventSource('/api/v1/worlds/1/stream?from=0');
    stream.onmessage = stream.onerror = event => (stream.close(), arguments[0](event.type));"""
PIN = """fetch('/api/v1/worlds/1', {method: 'PATCH', body: '{"pinned": true}'})
    .then(reply => reply.json()).then(world => arguments[0](world.pinned));"""


def sign_in(browser, token):
    browser.find_element(By.ID, "token").send_keys(token)
    click(browser, "Sign in")


def test_signing_in_and_out(db, tmp_path, browser):
    muster("run", FIXTURES / "squad.json", "--db", db, "--ticks", 20)
    (tmp_path / "token").write_text(TOKEN + "\n")
    with Daemon(db, "--token-file", tmp_path / "token") as daemon:
        link = daemon.url + "/worlds/1/replay?from=3&to=9"
        ticket = tmp_path / "ticket.html"
        ticket.write_text(f'<a href="{link.replace("&", "&amp;")}">The bug</a>')

        def follow_the_ticket():
            browser.get(ticket.as_uri())
            click(browser, "The bug")
            return texts(browser, "h1")

        assert follow_the_ticket() == ["Sign in"]
        sign_in(browser, "not the token at all")
        assert texts(browser, "#message") == ["That isn’t this daemon’s token."]
        sign_in(browser, TOKEN)
        assert browser.current_url == link
        assert browser.execute_script("return document.cookie") == ""
        assert browser.execute_async_script(FIRST_EVENT) == "message"
        assert browser.execute_async_script(PIN) is True

        assert follow_the_ticket() != ["Sign in"]
        click(browser, "Sign out")
        assert follow_the_ticket() == ["Sign in"]
        logged = [entry["message"] for entry in browser.get_log("browser")]
        assert [line for line in logged if "status of 401" not in line] == []


def test_signing_in_behind_nginx_among_other_sites_cookies(db, tmp_path, browser):
    muster("run", FIXTURES / "squad.json", "--db", db, "--ticks", 20)
    (tmp_path / "token").write_text(TOKEN)
    with Daemon(db, "--token-file", tmp_path / "token") as daemon, \
            Nginx(documented(), daemon, tmp_path) as proxy:
        browser.execute_cdp_cmd("Security.setIgnoreCertificateErrors", {"ignore": True})
        link = f"https://127.0.0.1:{proxy.port}/worlds/1"
        browser.get(link)
        browser.execute_script("""document.cookie = 'g_state={"i_l":0}; Path=/'""")
        sign_in(browser, TOKEN)
        assert browser.current_url == link and texts(browser, "h1") != ["Sign in"]
        assert browser.get_cookie(f"muster_{daemon.port}")["secure"]
        assert browser.execute_async_script(FIRST_EVENT) == "message"
        assert browser.execute_async_script(PIN) is True
        browser.delete_all_cookies()
        assert all("status of 401" in entry["message"] for entry in browser.get_log("browser"))
