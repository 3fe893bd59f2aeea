"""What the API forgives, what it refuses, and how it says so."""
import json

import pytest

from harness import FIXTURES, fixture
from playtest import assert_replays

MINIMAL = (FIXTURES / "minimal.json").read_text()
MIB = 1 << 20


def changed(pointer, value):
    """The minimal scenario with one value set, or with it taken out if that is `...`."""
    within = scenario = json.loads(MINIMAL)
    *parents, last = [int(key) if key.isdigit() else key for key in pointer.split("/")[1:]]
    for key in parents:
        within = within[key]
    if value is ...:
        del within[last]
    else:
        within[last] = value
    return scenario


def problem_of(response, status):
    problem = json.loads(response.content)
    assert (response.status, problem["status"]) == (status, status)
    assert response.getheader("Content-Type") == "application/problem+json"
    assert problem["title"] and problem["detail"] and problem["type"]
    return problem


def refuse(daemon, body):
    return problem_of(daemon.raw("POST", "/api/v1/worlds", body), 400)


@pytest.mark.parametrize("pointer, value, code, hint", [
    ("/muster", ..., "missing_key", "muster"),
    ("/muster", 2, "unknown_version", "expected 1"),
    ("/actros", [], "unknown_key", '"actors"'),
    ("/uuid", "1234", "bad_uuid", "hex digits"),
    ("/seed", 1.5, "wrong_type", "whole number"),
    ("/actors", {"id": "a"}, "wrong_type", "a list"),
    ("/actors/1/id", "knight", "repeated_id", "knight"),
    ("/actors/1/id", "é" * 65, "out_of_range", "128"),
    ("/actors/0/position", [1], "wrong_type", "[x, y]"),
    ("/actors/0/position/1", "2", "wrong_type", "a number"),
    ("/actors/0/position", [1e7, 0], "out_of_range", "000"),
    ("/actors/0/archetype", "elf", "unknown_reference", "elf"),
    ("/actors/0/intents/Intent.Engage", "mele", "unknown_reference", '"melee"'),
    ("/commands/melee/target", "acter", "unknown_value", '"actor"'),
    ("/commands/melee/execution/type", "atack", "unknown_value", '"attack"'),
    ("/sessions/0/inline_plan/batches", [], "too_few_items", "1"),
    ("/sessions/0/inline_plan/interval", 0, "out_of_range", "0.001"),
    ("/sessions/0/unit_sources/0/ids", ..., "missing_key", "ids")], ids=lambda v: str(v)[:30])
def test_a_bad_scenario_says_where_and_what_was_expected(shared, pointer, value, code, hint):
    newest = shared.get("/worlds", order="desc", limit=1)
    problem = refuse(shared, json.dumps(changed(pointer, value)))
    assert (problem["code"], problem["pointer"]) == (code, pointer) and hint in problem["detail"]
    assert shared.get("/worlds", order="desc", limit=1) == newest


@pytest.mark.parametrize("body, hint", [
    (b'{\n  "muster": 1,\n}', "line 3, column 1"),
    (b'{\r\n"muster" 1}', "line 2, column 10"),
    (b'{"muster": 1} x', "line 1, column 15"),
    (b'{"muster": NaN}', "line 1"), (b"", "line 1"),
    (b'{"muster": 1, "name": "\xe9"}', "UTF-8"),
    ('{"muster": 1}'.encode("utf-16"), "UTF-8"),
    (b"[" * 100000, "depth")], ids=lambda v: repr(v)[:30])
def test_a_syntax_error(shared, body, hint):
    problem = refuse(shared, body)
    assert problem["code"] == "bad_json" and hint in problem["detail"]


@pytest.mark.parametrize("body, pointer", [
    ('{"muster": 1, "muster": 1}', "/muster"),
    ('{"actors": [{"id": "a,}\\""}, {"position": [1, 2], "id": 1, "id": 2}]}', "/actors/1/id"),
    ('{"labels": {"a/~b": "1", "a\\u002f~b": "2"}}', "/labels/a~1~0b")])
def test_a_repeated_key(shared, body, pointer):
    problem = refuse(shared, body)
    assert (problem["code"], problem["pointer"]) == ("repeated_key", pointer)


@pytest.mark.parametrize("body, pointer", [("[1]", ""), ('{"muster": 1, "": 1}', "/")])
def test_a_fault_at_the_top(shared, body, pointer):
    assert refuse(shared, body).get("pointer", "") == pointer


@pytest.mark.parametrize("body", [
    "\ufeff" + MINIMAL, MINIMAL.replace("\n", "\r\n"),
    MINIMAL.replace('"muster": 1', '"$schema": "x", "muster": 1.0, "seed": 0.0'),
    MINIMAL.replace('"type":', '"comment": "why", "type":'),
    MINIMAL.replace('"actor"', '"Actor"').replace("hostile", "HOSTILE").replace("attack", "Attack"),
], ids=["BOM", "CRLF", "whole numbers", "comments", "enum case"])
def test_another_spelling_is_the_same_world(shared, body):
    response = shared.raw("POST", "/api/v1/worlds", body.encode())
    assert response.status == 201
    assert shared.tick(json.loads(response.content)["id"]) == shared.tick(
        shared.create(fixture("minimal")))


def test_an_integer_id_means_its_text(shared):
    world = shared.create({"muster": 1, "actors": [{"id": 7, "team": 2}, {"id": "8"}]})
    assert shared.tick(world, {"op": "despawn", "id": 8.0})["results"] == [{"result": "ok"}]
    [actor] = shared.get(f"/worlds/{world}/state")["actors"]
    assert (actor["id"], actor["team"]) == ("7", "2")


@pytest.mark.parametrize("method, path, code", [
    *[("GET", f"/worlds/99999{rest}", "unknown_world")
      for rest in ("", "/state", "/scenario", "/ticks/0")],
    *[("POST", f"/worlds/99999/{rest}", "unknown_world")
      for rest in ("ticks", "run", "pause", "finish", "replay")],
    ("PATCH", "/worlds/99999", "unknown_world"), ("DELETE", "/worlds/99999", "unknown_world"),
    ("GET", "/sessions/99999", "unknown_session"),
    ("GET", "/sessions/99999/evaluations/0", "unknown_session"),
    *[("GET", path, "unknown_route") for path in (
        "/wolds", "/worlds/0", "/worlds/-1", "/worlds/one", "/worlds/" + "9" * 30,
        "/worlds/1%2Fstate", "/worlds/1/state/more", "")]])
def test_not_found(archive, method, path, code):
    response = archive.raw(method, "/api/v1" + path, None if method == "GET" else "{}")
    assert problem_of(response, 404)["code"] == code


@pytest.mark.parametrize("method, path, allowed", [
    ("PUT", "/worlds", "GET HEAD POST"), ("POST", "/worlds/1", "GET HEAD PATCH DELETE"),
    ("GET", "/worlds/1/ticks", "POST"), ("DELETE", "/events", "GET HEAD")])
def test_a_wrong_method(archive, method, path, allowed):
    response = archive.raw(method, "/api/v1" + path)
    assert problem_of(response, 405)["code"] == "wrong_method"
    assert set(response.getheader("Allow").split(", ")) == set(allowed.split())


@pytest.mark.parametrize("path", ["/worlds/1", "/events?format=csv"])
def test_head_has_no_body_and_leaves_the_connection_usable(archive, path):
    response = archive.raw("HEAD", "/api/v1" + path)
    assert response.will_close == (response.getheader("Content-Length") is None)
    assert (response.status, response.content) == (200, b"")
    assert archive.get("/health")["status"] == "ok"


@pytest.mark.parametrize("headers, code", [
    ({"Host": "game.example"}, "foreign_host"),
    ({"Host": "localhost.example:7878"}, "foreign_host"),
    ({"Host": "127.0.0.1.example"}, "foreign_host"),
    ({"Origin": "http://game.example"}, "foreign_origin"),
    ({"Origin": "http://127.0.0.1:1"}, "foreign_origin"),
    ({"Origin": "null"}, "foreign_origin")], ids=str)
def test_a_foreign_host_or_origin_changes_nothing(shared, headers, code):
    world = shared.create({"muster": 1})
    response = shared.raw("POST", f"/api/v1/worlds/{world}/ticks", "{}", headers)
    assert problem_of(response, 403)["code"] == code
    assert shared.tick(world)["tick"] == 1


def test_its_own_origin_and_curls_content_type_are_fine(shared):
    for headers in ({"Origin": shared.url}, {"Host": f"LocalHost:{shared.port}"},
                    {"Content-Type": "application/x-www-form-urlencoded"}):
        response = shared.raw("POST", "/api/v1/worlds", '{"muster": 1, "name": "a+b&c=%20"}',
                              headers)
        assert json.loads(response.content)["name"] == "a+b&c=%20"


@pytest.mark.parametrize("chunked", [False, True])
def test_a_request_may_be_16_mib(shared, chunked):
    def send(size):
        body = b'{"muster": 1}'.ljust(size)
        return shared.raw("POST", "/api/v1/worlds", iter([body]) if chunked else body)

    assert send(16 * MIB).status == 201
    assert "16 MiB" in problem_of(send(16 * MIB + 1), 413)["detail"]


def test_a_huge_request_is_refused_before_it_is_sent(shared):
    response = shared.raw("POST", "/api/v1/worlds", None, {"Content-Length": str(1 << 40)})
    shared.connection.close()
    assert problem_of(response, 413)["code"] == "too_large"


@pytest.mark.parametrize("pointer, limit, make", [
    ("/actors/0/tags", 256, lambda number: f"Tag{number}"),
    ("/sessions/0/inline_plan/batches", 64, lambda number: {"name": number, "intent": "Go"})])
def test_a_limit_is_reachable(shared, pointer, limit, make):
    assert_replays(shared, shared.create(changed(pointer, [make(n) for n in range(limit)])))
    problem = shared.post("/worlds", changed(pointer, [make(n) for n in range(limit + 1)]), 400)
    assert problem["pointer"] == pointer and str(limit) in problem["detail"]


@pytest.mark.parametrize("key, limit", [("actors", 100000), ("sessions", 10000)])
def test_too_many_is_refused_before_any_is_read(shared, key, limit):
    problem = shared.post("/worlds", {"muster": 1, key: [0] * (limit + 1)}, 400)
    assert (problem["code"], problem["pointer"]) == ("too_many_items", f"/{key}")
    assert str(limit) in problem["detail"]


def test_too_many_ticks_in_one_request(shared):
    world = shared.create({"muster": 1})
    assert "10000" in shared.post(f"/worlds/{world}/ticks", [{}] * 10001, 400)["detail"]
    assert shared.tick(world)["tick"] == 1


def test_an_evaluation_of_too_many_pairs_fails_its_session(shared):
    scenario = changed("/sessions/0/unit_sources", [{"type": "nearby"}])
    scenario["sessions"][0]["target_sources"] = [{"type": "nearby"}]
    scenario["actors"] += [{"id": n, "intents": {"Intent.Engage": "melee"}} for n in range(2001)]
    world = shared.create(scenario)
    [session] = shared.rows("sessions", world_id=world)
    assert (session["status"], session["reason"]) == ("failed", "too_many_pairs")
    assert_replays(shared, world)
