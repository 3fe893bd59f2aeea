"""The event stream, as a browser's own EventSource takes it."""
import pytest

from harness import Daemon, wait_until

LISTEN = """
    const [world, query, prune] = arguments, path = `/api/v1/worlds/${world}`;
    const source = new EventSource(`${path}/stream${query}`), heard = [];
    (window.streams ??= {})[world] = {source, heard};
    source.onopen = () => heard.push("open");
    for (const type of ["end", "pruned"]) source.addEventListener(type, () => heard.push(type));
    source.onmessage = event => {
        if (!prune) return heard.push(JSON.parse(event.data).text);
        const request = new XMLHttpRequest(); // which keeps the page from reading on meanwhile
        request.open("POST", `${path}/prune`, false);
        request.send(JSON.stringify({before: prune}));
        source.onmessage = null;
    };"""
CLOSED = 2


@pytest.fixture
def page(browser):
    """The console notes each connection that fails."""
    yield browser
    browser.get("about:blank")
    assert all(entry["source"] == "network" for entry in browser.get_log("browser"))


def listen(page, world, query="", prune=None):
    page.execute_script(LISTEN, world, query, prune)
    wait_until(lambda: page.execute_script(f"return streams[{world}].heard.length"))


def heard_in_all(page, world):
    """Waits for it to stop by itself."""
    wait_until(lambda: page.execute_script(
        f"return streams[{world}].source.readyState") == CLOSED, 30)
    return page.execute_script(f"return streams[{world}].heard")


def mark(text):
    return {"op": "bookmark", "text": text}


def test_a_reconnect_before_the_first_event_misses_nothing(db, page):
    """The worlds go on at another port, where the browser can't find them."""
    with Daemon(db) as first:
        page.get(first.url)
        new, old, quiet = (first.create({"muster": 1}) for _ in range(3))
        first.tick(old, mark("before"))
        for world in (new, old, quiet):
            listen(page, world)
    with Daemon(db) as elsewhere:
        for world in (new, old):
            elsewhere.post(f"/worlds/{world}/ticks", [{"ops": [mark("a"), mark("b")]}, {}])
            elsewhere.tick(world, mark("c"))
        for world in (new, old, quiet):
            elsewhere.post(f"/worlds/{world}/finish")
    with Daemon(db, port=first.port):
        wait_until(lambda: page.execute_script(
            "return Object.values(streams).every(({heard}) => heard.includes('end'))"), 30)
        assert page.execute_script("return Object.values(streams).map(({heard}) => heard)") == [
            ["open", "open", *texts, "end"] for texts in ("abc", "abc", "")]


def test_it_stops_after_the_last_event(daemon, page):
    page.get(daemon.url)
    finished, from_start, deleted, pruned = (daemon.create({"muster": 1}) for _ in range(4))
    daemon.post(f"/worlds/{pruned}/ticks", [{"ops": [mark("x" * 4000)] * 5}] * 610)
    listen(page, finished)
    listen(page, from_start, "?from=0")
    listen(page, deleted)
    listen(page, pruned, "?from=0", prune=610)
    daemon.tick(from_start, mark("once"))
    daemon.post(f"/worlds/{finished}/finish")
    daemon.post(f"/worlds/{from_start}/finish")
    daemon.call("DELETE", f"/worlds/{deleted}", status=204)
    assert [heard_in_all(page, world) for world in (finished, from_start, deleted, pruned)] == [
        ["open", "end"], ["open", "once", "end"], ["open", "end"], ["open", "pruned"]]
