"""Behind nginx: as docs/access.md sets it up, and as it comes, speaking HTTP/1.0 to the daemon."""
import base64
import http.client
import json
import random
import shutil
import signal
import socket
import subprocess
from contextlib import ExitStack, closing, contextmanager
from urllib.parse import urlencode

import pytest

from harness import Daemon
from nginx import NAME, Nginx, documented
from strain import MIB, Crowd

TOKEN = "a-token-for-the-proxy"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
# Without a temporary file, nginx waits for its client, so a test can choose when to cut.
PLAIN = """server {
    listen 443 ssl;
    ssl_certificate /etc/ssl/muster/chain.pem;
    ssl_certificate_key /etc/ssl/muster/key.pem;
    location / {
        proxy_pass http://127.0.0.1:7878;
        proxy_set_header Host $http_host;
        proxy_max_temp_file_size 0;
    }
}"""
every_site = pytest.mark.parametrize("site", [documented(), PLAIN], ids=["documented", "plain"])
TICKS, MARKS = 620, 2
EXPORTS = ["/events?type=bookmark&format=csv", "/events?type=bookmark&format=ndjson"]
CLIP = "/worlds/1/clip"


@contextmanager
def proxied(site, db, headers=BEARER):
    (db.parent / "token").write_text(TOKEN)
    with Daemon(db, "--token-file", db.parent / "token", "--allow-host", NAME) as daemon, \
            Nginx(site, daemon, db.parent, headers) as proxy:
        yield daemon, proxy


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    """Its 5 MB of noise is more than the sockets on the way can hold, and came in one request."""
    db, noise = tmp_path_factory.mktemp("recorded") / "recorded.db", random.Random(1)
    ticks = [{"ops": [{"op": "bookmark", "text": base64.b64encode(noise.randbytes(3000)).decode()}
                      for _ in range(MARKS)]} for _ in range(TICKS)]
    with proxied(documented(), db) as (_, proxy):
        assert len(proxy.post(f"/worlds/{proxy.create({'muster': 1})}/ticks", ticks)) == TICKS
        proxy.post("/worlds/1/finish")
    return db


@pytest.fixture
def large(recorded, db):
    return shutil.copy(recorded, db)


def begin(proxy, path):
    """A response whose body waits to be read."""
    connection = proxy.connect()
    connection.request("GET", "/api/v1" + path, headers=BEARER | {"Connection": "close"})
    response = connection.getresponse()
    assert response.status == 200
    return response


def test_signing_in(db):
    with proxied(documented(), db, {}) as (_, proxy):
        assert proxy.get("/health", 401)["code"] == "token_needed"
        origin = {"Origin": proxy.url}
        response = proxy.raw("POST", "/sign-in", urlencode({"token": TOKEN}), origin)
        assert (response.status, response.getheader("Location")) == (303, "/")
        cookie, *attributes = response.getheader("Set-Cookie").split("; ")
        assert "Secure" in attributes
        proxy.headers = origin | {"Cookie": cookie}
        assert proxy.raw("GET", f"/worlds/{proxy.create({'muster': 1})}").status == 200
        assert proxy.raw("POST", "/sign-out", None, {"Origin": "https://a.example"}).status == 403
        assert proxy.raw("POST", "/sign-out").status == 303
        assert proxy.get("/health", 401)["code"] == "token_needed"


def test_large_bodies_pass_up_to_the_daemons_own_limits(large):
    with proxied(documented(), large) as (_, proxy):
        clip = proxy.raw("GET", "/api/v1" + CLIP).content
        imported = proxy.raw("POST", "/api/v1/clips", clip)
        assert len(clip) > 3 * MIB and imported.status == 201
        assert json.loads(imported.content)["hash"] == proxy.get("/worlds/1")["hash"]
        refused = proxy.raw("POST", "/api/v1/worlds", b" " * (16 * MIB + 1))
        assert (refused.status, json.loads(refused.content)["code"]) == (413, "too_large")


@every_site
def test_the_event_stream_flows_and_ends(db, site):
    with proxied(site, db) as (_, proxy), \
            begin(proxy, f"/worlds/{proxy.create({'muster': 1})}/stream") as stream:
        for text in ("one", "two"):
            proxy.tick(1, {"op": "bookmark", "text": text})
            told = next(line for line in stream if line.startswith(b"data: "))
            assert json.loads(told[6:])["text"] == text
        proxy.post("/worlds/1/finish")
        assert b"event: end\n" in stream.read()


@every_site
def test_a_whole_export_is_whole(large, site):
    with proxied(site, large) as (_, proxy):
        assert [proxy.raw("GET", "/api/v1" + path).content.count(b"\n") for path in EXPORTS] == [
            1 + TICKS * MARKS, TICKS * MARKS]


@every_site
@pytest.mark.parametrize("cause", ["prune", signal.SIGTERM, signal.SIGKILL], ids=str)
def test_a_cut_download_is_an_error(large, site, cause):
    """A clip is whole before any of it is sent, so a prune can't cut it."""
    with proxied(site, large) as (daemon, proxy), ExitStack() as stack:
        paths = EXPORTS if cause == "prune" else [*EXPORTS, CLIP]
        responses = [stack.enter_context(begin(proxy, path)) for path in paths]
        if cause == "prune":
            assert proxy.post("/worlds/1/prune", {"before": TICKS})["first_tick"] == 601
        else:
            daemon.stop(cause)
        for response in responses:
            with pytest.raises(http.client.IncompleteRead):
                response.read()


def test_an_http_1_0_client_that_gives_way_to_others_is_reset(large):
    with Daemon(large, stderr=subprocess.DEVNULL) as daemon, Crowd(daemon) as crowd, \
            closing(socket.create_connection(("127.0.0.1", daemon.port), 60)) as old:
        daemon.create({"muster": 1})
        old.sendall(b"GET /api/v1/worlds/2/stream HTTP/1.0\r\n\r\n")
        assert old.recv(12).endswith(b" 200")
        for _ in range(512):
            crowd.send()
        with pytest.raises(ConnectionResetError):
            while old.recv(4096):
                pass
