"""With a token file: who is let in, and how browsers sign in."""
import html
import json
import re
import socket
from urllib.parse import urlencode

import pytest

from harness import Daemon, muster
from strain import MIB, Crowd, head

TOKEN = "c0ffee+/=&%20-a-token-for-tests"
BEARER = {"Authorization": f"Bearer {TOKEN}"}
PROXY = "muster.studio.example"


def token_file(folder, content=TOKEN.encode()):
    (folder / "token").write_bytes(content)
    return folder / "token"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """It has one world, and must never print its token."""
    folder = tmp_path_factory.mktemp("guarded")
    with open(folder / "log", "w") as log, Daemon(
            folder / "guarded.db", "--token-file", token_file(folder),
            "--allow-host", f"other.example,{PROXY}", stderr=log) as daemon:
        assert daemon.raw("POST", "/api/v1/worlds", '{"muster": 1}', BEARER).status == 201
        yield daemon
    assert TOKEN not in (folder / "log").read_text()


def outcome(daemon, method, path, headers, body=None):
    response = daemon.raw(method, "/api/v1" + path, body, headers)
    return response.status, json.loads(response.content).get("code")


def sign_in(daemon, token=TOKEN, headers=None, **fields):
    return daemon.raw("POST", "/sign-in", urlencode({"token": token, **fields}),
                      headers or {"Origin": daemon.url})


def cookie_of(response):
    return {"Cookie": response.getheader("Set-Cookie").split(";")[0]}


@pytest.mark.parametrize("method, path", [
    ("GET", "/api/v1/health"), ("GET", "/api/v1/worlds/1/stream"), ("DELETE", "/api/v1/worlds/1"),
    ("POST", "/api/v1/clips"), ("GET", "/api/v1/nothing"), ("GET", "/api/v1/worlds?a=%00"),
    ("GET", "/"), ("HEAD", "/worlds/1"), ("POST", "/worlds/1/replay"), ("GET", "/metrics"),
    ("GET", "/static/muster.css/../../worlds/1"), ("GET", "/sign-in%2F../worlds/1"),
    ("GET", "/api/v1/worlds?" + urlencode({"access_token": TOKEN}))])
def test_everything_needs_the_token(guarded, method, path):
    response = guarded.raw(method, path)
    assert response.status == 401 and response.getheader("WWW-Authenticate").startswith("Bearer")
    assert outcome(guarded, "GET", "/worlds/1", BEARER) == (200, None)


@pytest.mark.parametrize("header, expected", [
    (f"Bearer {TOKEN}", (200, None)), (f"bearer  {TOKEN} ", (200, None)),
    (f"Bearer {TOKEN[:-1]}", (401, "wrong_token")), (f"Bearer {TOKEN}x", (401, "wrong_token")),
    (f"Bearer {TOKEN.upper()}", (401, "wrong_token")), (TOKEN, (401, "token_needed")),
    ("Bearer", (401, "token_needed")), (f"Basic {TOKEN}", (401, "token_needed"))])
def test_the_authorization_header(guarded, header, expected):
    assert outcome(guarded, "GET", "/health", {"Authorization": header}) == expected


def test_a_body_is_refused_before_it_is_stored(tmp_path, db):
    """With nowhere for temporary files, any try to store a large body fails."""
    with Daemon(db, "--token-file", token_file(tmp_path),
                env={"TMPDIR": str(tmp_path / "missing")}) as daemon, Crowd(daemon) as crowd:
        for path in ("/worlds", "/clips"):
            assert outcome(daemon, "POST", path, BEARER, b" " * MIB) == (500, "storage_failed")
            assert outcome(daemon, "POST", path, {}, b" " * MIB) == (401, "token_needed")
            asking = crowd.send(head("POST", path, Content_Length=MIB, Expect="100-continue"))
            assert asking.recv(12) == b"HTTP/1.1 401"
        assert daemon.raw("POST", "/sign-in", b" " * MIB).status == 413


@pytest.mark.parametrize("saved", ["{}\n", "{}\r\n", "\ufeff{}\r\n\r\n", " {}\t"], ids=repr)
def test_a_token_file_as_people_save_it(tmp_path, db, saved):
    with Daemon(db, "--token-file", token_file(tmp_path, saved.format(TOKEN).encode())) as daemon:
        assert daemon.raw("GET", "/api/v1/health", None, BEARER).status == 200
        assert daemon.raw("GET", "/api/v1/health").status == 401


@pytest.mark.parametrize("command", ["serve", "demo"])
@pytest.mark.parametrize("content, cause", [
    (b"", "empty"), (b"\xef\xbb\xbf\r\n", "empty"), (b"c0ffee\n", "too short"),
    (b"c0ffee" * 50, "too long"), (TOKEN.encode("utf-16"), "UTF-16"),
    (f"# ours\n{TOKEN}\n".encode(), "several lines"), (f"Bearer {TOKEN}".encode(), "spaces"),
    (None, "No such file")], ids=lambda value: value if isinstance(value, str) else "")
def test_a_bad_token_file_is_refused_by_cause(tmp_path, db, command, content, cause):
    path = tmp_path / "missing" if content is None else token_file(tmp_path, content)
    done = muster(command, "--db", db, "--listen", "127.0.0.1:0", "--token-file", path, status=2)
    assert cause in done.stderr.split(f"{path}: ")[1] and "c0ffee" not in done.stderr
    assert not db.exists()


def test_more_names_need_a_token_and_are_only_names(tmp_path, db):
    serve = ["serve", "--db", db, "--listen", "127.0.0.1:0", "--allow-host"]
    assert "needs --token-file" in muster(*serve, PROXY, status=2).stderr
    assert "no scheme" in muster(*serve, f"https://{PROXY}", "--token-file", token_file(tmp_path),
                                 status=2).stderr


@pytest.mark.parametrize("headers, expected", [
    ({"Host": socket.gethostname() + ":7878"}, (200, None)),
    ({"Host": "192.0.2.7:7878"}, (200, None)),
    ({"Host": PROXY, "Origin": f"https://{PROXY}"}, (200, None)),
    ({"Host": "game.example"}, (403, "foreign_host")),
    ({"Host": PROXY, "Origin": "https://other.example"}, (403, "foreign_origin"))])
def test_host_and_origin_are_still_checked(guarded, headers, expected):
    assert outcome(guarded, "GET", "/health", BEARER | headers) == expected


def test_signing_in_leads_back_to_the_page(guarded):
    asked = "/worlds/1/state?tick=0&unit=a%26b+c%2B&bare"
    form = guarded.raw("GET", asked).content.decode()
    back = html.unescape(re.search(r'name="next" value="(.*?)"', form)[1])
    wrong = sign_in(guarded, TOKEN + "x", next=back)
    assert (wrong.status, wrong.getheader("Set-Cookie")) == (401, None)
    assert b"c0ffee" not in wrong.content and b"tick=0" in wrong.content
    right = sign_in(guarded, next=back)
    assert (right.status, right.getheader("Location")) == (303, asked)
    pair, *attributes = right.getheader("Set-Cookie").split("; ")
    assert set(attributes) == {"Path=/", "Max-Age=2592000", "HttpOnly", "SameSite=Lax"}
    assert "c0ffee" not in pair and cookie_of(sign_in(guarded)) != cookie_of(right)
    assert b"Sign out" in guarded.raw("GET", "/worlds/1", None, cookie_of(right)).content


def test_behind_tls_the_cookie_is_secure(guarded):
    response = sign_in(guarded, headers={"Host": PROXY, "Origin": f"https://{PROXY}"})
    assert response.getheader("Set-Cookie").endswith("; Secure")


@pytest.mark.parametrize("elsewhere", [
    "//game.example", "/\\game.example", "/\t/game.example", "https://game.example", "game.example",
    "/a\r\nSet-Cookie: a=b", ""], ids=repr)
def test_signing_in_never_leads_elsewhere(guarded, elsewhere):
    assert sign_in(guarded, next=elsewhere).getheader("Location") == "/"


def test_the_cookie_writes_only_from_our_own_pages(guarded):
    cookie = cookie_of(sign_in(guarded))
    before = guarded.raw("GET", "/api/v1/worlds/1", None, cookie).content
    for origin in ({}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        assert outcome(guarded, "POST", "/worlds/1/ticks", cookie | origin, "{}") == (
            403, "foreign_origin")
        assert guarded.raw("POST", "/sign-out", None, cookie | origin).status == 403
    assert sign_in(guarded, headers={"Origin": "http://game.example"}).status == 403
    assert guarded.raw("GET", "/api/v1/worlds/1", None, cookie).content == before
    assert outcome(guarded, "POST", "/worlds/1/ticks", cookie | {"Origin": guarded.url}, "{}") == (
        200, None)


@pytest.mark.parametrize("other", [
    'g_state={"i_l":0,"i_p":1}', "name=two words", "bare", "=", 'open="quote', "list=a,b", "é=\\",
    "{name}=stale", "{name}", "x{name}=1", ""])
def test_other_sites_cookies_are_passed_over(guarded, other):
    ours = cookie_of(sign_in(guarded))["Cookie"]
    other = other.replace("{name}", ours.split("=")[0])
    for header in (f"{other}; {ours}", f"{ours}; {other}", f"{other};{ours};{other}"):
        assert outcome(guarded, "GET", "/health", {"cookie": header}) == (200, None)
    assert outcome(guarded, "GET", "/health", {"cookie": other, "Cookie": ours}) == (200, None)
    for header in (other, f"{other}; x{ours}", f"{other}; x={ours}", f"{other}; {ours}x"):
        assert outcome(guarded, "GET", "/health", {"Cookie": header}) == (401, "token_needed")


def test_signing_out_ends_that_cookie_alone(guarded):
    mine, theirs = cookie_of(sign_in(guarded)), cookie_of(sign_in(guarded))
    response = guarded.raw("POST", "/sign-out", None, mine | {"Origin": guarded.url})
    assert "Max-Age=0" in response.getheader("Set-Cookie")
    assert [outcome(guarded, "GET", "/health", cookie)[0]
            for cookie in (mine, cookie_of(response), theirs)] == [401, 401, 200]


def test_without_a_token_there_is_nothing_to_sign_in_to(shared):
    assert shared.raw("GET", "/sign-in").getheader("Location") == "/"
    assert sign_in(shared, "").getheader("Set-Cookie") is None
    assert b"Sign out" not in shared.raw("GET", "/").content
