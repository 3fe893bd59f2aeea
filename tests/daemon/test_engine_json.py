"""JSON as engines write it: nulls, empty tables, named coordinates, and compression."""
import bz2
import gzip
import json
import lzma
import zlib
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator as Validator

from arena import actor, op
from harness import MUSTER, ROOT, Daemon, fixture, muster, muster_json
from test_openapi import SCENARIOS

CLEARED_BY_NULL = {"team", "squad", "role", "desired_location", "recruit", "team_policy",
                   "location", "aims_at"}
UUID = "0a1b2c3d-4e5f-4a6b-8c7d-9e0f1a2b3c4d"


@pytest.fixture(scope="module")
def schema():
    return json.loads(muster("schema").stdout)


def form_of(value, part, schema):
    """The plain schema, of those that `part` offers, that describes an object or a list."""
    if "$ref" in part:
        return form_of(value, schema["$defs"][part["$ref"].split("/")[-1]], schema)
    for option in part.get("anyOf", []) + part.get("oneOf", []):
        if Validator(option | {"$defs": schema["$defs"]}).is_valid(value):
            return form_of(value, option, schema)
    return part


def respelled(value, part, schema):
    """With null for each field that is left out, points by name, and the other kind of empty."""
    if not isinstance(value, (dict, list)):
        return value
    form = form_of(value, part, schema)
    if form.get("title") == "point":
        return {"z": None} | dict(zip("xyz", value))
    if not value:
        return [] if value == {} else {}
    if isinstance(value, list):
        return [respelled(item, form["items"], schema) for item in value]
    fields = form.get("properties")
    if fields:
        return dict.fromkeys(fields.keys() - CLEARED_BY_NULL) | {
            key: respelled(member, fields[key], schema) for key, member in value.items()}
    unset = {} if "null clears" in part.get("description", "") else {"unset": None}
    return unset | {key: respelled(member, form["additionalProperties"], schema)
                    for key, member in value.items()}


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_a_respelled_scenario_is_the_same_scenario(daemon, schema, path):
    plain = json.loads(path.read_text()) | {"expect": []}
    other = respelled(plain, schema, schema)
    assert json.dumps(other).count("null") > 10
    Validator(schema).validate(other)
    rows = [daemon.post("/worlds", each, 201) for each in (plain, other)]
    assert rows[0]["hash"] == rows[1]["hash"]
    assert daemon.get("/worlds/1/scenario") == daemon.get("/worlds/2/scenario")


def test_every_body_takes_the_spellings(daemon):
    def ask(method, path, body):
        sent = body if isinstance(body, bytes) else json.dumps(body).encode()
        response = daemon.raw(method, "/api/v1" + path, sent)
        assert response.status in (200, 201), response.content
        return json.loads(response.content)

    ask("POST", "/worlds", {"muster": 1, "labels": {"map": "keep", "bot": None}, "actors": {},
                            "plans": [], "settings": [], "level": None, "uuid": None})
    ask("POST", "/worlds/1/ticks", [
        {"tick": None, "dt": None, "ops": {}}, [], {"ops": None},
        {"ops": [op("spawn", id="a", archetype=None, tags={}, attributes={"health": None}),
                 op("move", positions={"a": {"x": 1, "y": 2, "z": 3}, "gone": None}),
                 op("move", positions=[]), op("update", id="a", position=None, attributes=[])]}])
    [spawned] = daemon.get("/worlds/1/state")["actors"]
    assert (spawned["position"], spawned["attributes"]) == ([1, 2, 3], {})
    assert ask("PATCH", "/worlds/1", {"labels": None, "pinned": None})["labels"] == {"map": "keep"}
    assert ask("PATCH", "/worlds/1", {"labels": []})["labels"] == {}
    assert ask("POST", "/worlds/1/replay", {"from": None, "to": None})["verdict"] == "identical"
    for patch in ({"tick": None, "ops": {}}, []):
        assert ask("POST", "/worlds/1/fork", patch)["first_difference"] is None
    ask("POST", "/worlds/1/run", {"ticks": 1, "speed": None})
    assert not ask("POST", "/worlds/1/pause", b"[]")["running"]
    assert ask("POST", "/worlds/1/finish", b"null")["status"] == "finished"


def test_null_still_clears_where_it_has_that_meaning(play):
    world = play([actor("a", squad="s", role="R", team="red"),
                  {"id": "b", "archetype": "red", "team": None, "tags": None}],
                 archetypes={"red": {"team": "red", "tags": ["Grunt"]}})
    world.tick(op("update", id="a", squad=None, tags=None), op("set_team", id="a", team=None))
    assert world.state("actors", "squad", "role", "team", "tags") == [
        (None, "R", None, []), (None, None, None, ["Grunt"])]


def test_a_plugins_settings_may_be_null(db):
    text = (ROOT / "examples/plugin/scenario.json").read_text()
    both = [json.loads(text.replace(', "bonus": 0.4', given)) for given in ("", ', "bonus": null')]
    assert both[0] != both[1]
    with Daemon(db, "--plugin", Path(MUSTER).parent / "examples/plugin/example.so") as daemon:
        hashes = [daemon.post("/worlds", each, 201)["hash"] for each in both]
    assert hashes[0] == hashes[1]


@pytest.mark.parametrize("given, pointer, said", [
    ({"id": None}, "/id", "got null"),
    ({"tagz": None}, "/tagz", 'the nearest known is "tags"'),
    ({"tags": [None]}, "/tags/0", "got null"),
    ({"tags": {"A": True}}, "/tags", "expected a list, got an object"),
    ({"attributes": [1]}, "/attributes", "expected an object, got a list"),
    ({"position": []}, "/position", "got 0 items"),
    ({"position": {}}, "/position/x", 'a point needs "x"'),
    ({"position": {"x": 1, "y": None}}, "/position/y", "got null"),
    ({"position": {"x": 1, "y": "2"}}, "/position/y", "write it without quotes"),
    ({"position": {"x": 1, "y": 2, "w": 3}}, "/position/w", 'unknown key "w" in a point'),
    ({"position": {"x": 1, "y": 1e300}}, "/position", "expected coordinates from"),
    ({"resolvers": [[]]}, "/resolvers/0/type", 'needs "type"')])
def test_what_is_still_wrong_is_refused_by_both_reader_and_schema(daemon, schema, given, pointer,
                                                                  said):
    scenario = {"muster": 1, "actors": [{"id": "a"} | given]}
    problem = daemon.post("/worlds", scenario, 400)
    assert problem["pointer"] == "/actors/0" + pointer and said in problem["detail"]
    assert not Validator(schema).is_valid(scenario)


@pytest.mark.parametrize("written", ["nan", "NaN", "inf", "Infinity"])
def test_a_number_that_json_lacks_is_named(daemon, written):
    response = daemon.raw("POST", "/api/v1/worlds", '{"muster": 1, "seed": %s}' % written)
    assert response.status == 400 and b"JSON has no NaN or infinity" in response.content


def test_a_uuid_is_the_same_without_its_hyphens(daemon):
    bare = UUID.replace("-", "").upper()
    assert daemon.post("/worlds", {"muster": 1, "uuid": bare}, 201)["uuid"] == UUID
    assert daemon.create({"muster": 1, "uuid": UUID}) == 1 and daemon.create({"muster": 1}) == 2
    for query in ({"uuid": bare}, {"uuid": UUID}, {"search": bare[:14]}, {"search": UUID[:14]}):
        assert [row["id"] for row in daemon.rows("worlds", **query)] == [1]
    for wrong in (bare[1:], bare + "0", UUID.replace("-", "", 1), "g" + bare[1:]):
        assert daemon.post("/worlds", {"muster": 1, "uuid": wrong}, 400)["code"] == "bad_uuid"


def stored_zstd(content):
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(content)]) + (
        len(content) << 3 | 1).to_bytes(3, "little") + content


@pytest.mark.parametrize("name, compress", [
    ("gzip", gzip.compress), ("zstd", stored_zstd), ("deflate", zlib.compress),
    ("xz", lzma.compress), ("bzip2", bz2.compress)])
def test_compressed_bytes_are_refused_as_that(daemon, tmp_path, name, compress):
    world, body = daemon.create({"muster": 1}), compress(b"{}")
    for path in ("/worlds", f"/worlds/{world}/ticks", f"/worlds/{world}/fork"):
        response = daemon.raw("POST", "/api/v1" + path, body)
        problem = json.loads(response.content)
        assert (response.status, problem["code"]) == (400, "compressed")
        assert f"compressed with {name}" in problem["detail"]
    (tmp_path / "a.json").write_bytes(body)
    assert f"compressed with {name}" in muster("check", tmp_path / "a.json", status=2).stderr


@pytest.mark.parametrize("path", ["/worlds", "/worlds/1/ticks", "/clips"])
def test_a_content_encoding_is_refused_as_that(daemon, path):
    daemon.create({"muster": 1})
    for encoding in ("gzip", "br", "identity, GZIP"):
        response = daemon.raw("POST", "/api/v1" + path, b"\x0b\x00\x80{}\x03",
                              {"Content-Encoding": encoding})
        problem = json.loads(response.content)
        assert (response.status, problem["code"]) == (415, "compressed")
        assert encoding in problem["detail"]
    assert [row["tick"] for row in daemon.rows("worlds")] == [0]


@pytest.mark.parametrize("encoding", ["identity", "UTF-8", ""])
def test_an_encoding_that_compresses_nothing_is_taken(daemon, encoding):
    assert daemon.raw("POST", "/api/v1/worlds", b'{"muster": 1}',
                      {"Content-Encoding": encoding}).status == 201


def test_a_clip_that_was_compressed_again_says_so(daemon):
    clip = daemon.raw("GET", f"/api/v1/worlds/{daemon.create(fixture('minimal'))}/clip").content
    assert b"compressed with gzip" in daemon.raw(
        "POST", "/api/v1/clips", gzip.compress(clip)).content


def test_a_boss_keeps_its_health_in_sql_on_a_page_and_through_a_restart(db):
    scenario = fixture("minimal")
    scenario["actors"].append({"id": "boss", "attributes": {"health": 2147483647.5}})
    with Daemon(db) as daemon:
        daemon.create(scenario)
        daemon.post("/worlds/1/ticks", [{}] * 700)
    with Daemon(db) as daemon:
        daemon.tick(1)
        assert daemon.post("/worlds/1/replay", {"from": 650})["verdict"] == "identical"
        assert b"2147483647.5" in daemon.raw("GET", "/worlds/1/state").content
    assert muster_json("sql", "--db", db, """
        SELECT DISTINCT attributes ->> 'health' AS health FROM positions
        WHERE world_id = 1 AND actor = 'boss'""") == [{"health": 2147483647.5}]
