"""The OpenAPI document and the scenario schema are valid, and the real things keep to them."""
import json
import re
import subprocess
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator as Validator

import playtest
import siege
from harness import FIXTURES, MUSTER, ROOT, Daemon, muster, muster_json, sqlite, wait_until

SCENARIOS = sorted([*FIXTURES.glob("*.json"), *FIXTURES.glob("bugs/*.json"),
                    ROOT / "examples/godot/scenario.json"])


def closed(schemas):
    """Replies may gain fields, so their schemas allow any. Here none may be left undescribed."""
    return {name: {"additionalProperties": name == "Group"} | schema if "properties" in schema
            else schema for name, schema in schemas.items()}


class Checked:
    """A daemon whose every request and reply is held to its own document."""

    def __init__(self, daemon):
        self.daemon, self.document, self.seen = daemon, daemon.get("/openapi.json"), set()
        self.components = {"schemas": closed(self.document["components"]["schemas"])}

    def validate(self, media, value):
        Validator(media["schema"] | {"components": self.components}).validate(value)

    def __call__(self, method, address, body=None, headers=None):
        path, _, query = address.partition("?")
        [operation] = [methods[method.lower()]
                       for pattern, methods in self.document["paths"].items()
                       if re.fullmatch(re.sub(r"{\w+}", r"\\d+", pattern), path)]
        keys = re.findall(r"([^&=]+)=", re.sub(r"label\.\w+=", "label.KEY=", query))
        assert any(parameter.get("explode") for parameter in operation["parameters"]) or set(
            keys) <= {parameter["name"] for parameter in operation["parameters"]}
        asked = {*keys, "array" if isinstance(body, list) else None}
        if isinstance(body, (dict, list)):
            self.validate(operation["requestBody"]["content"]["application/json"], body)
            body = json.dumps(body).encode()
        response = self.daemon.raw(method, "/api/v1" + address, body, headers)
        described = operation["responses"][
            "default" if response.status >= 400 else str(response.status)]
        self.seen |= {operation["operationId"]} if response.status < 400 else set()
        if not response.content:
            return None
        content = dict(described["content"])
        for variant in described.get("x-variants", []):
            content |= variant["content"] if variant["when"] in asked else {}
        media = content[response.getheader("Content-Type").split(";")[0]]
        if "schema" not in media:
            return response.content
        self.validate(media, reply := json.loads(response.content))
        return reply


def test_the_document_is_openapi_3_1(daemon, tmp_path):
    document = daemon.get("/openapi.json")
    for schema in document["components"]["schemas"].values():
        Validator.check_schema(schema)
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    validator = ROOT / "build/tools/npm/node_modules/.bin/validate-api"
    done = subprocess.run([validator, tmp_path / "openapi.json"], capture_output=True, text=True)
    assert json.loads(done.stdout) == {"valid": True}
    assert document["openapi"] == "3.1.0"
    # Generators of clients make one class name of `smart_object` and `SmartObject`.
    classes = [re.sub(r"[._]", "", key).lower() for key in document["components"]["schemas"]]
    assert sorted(classes) == sorted(set(classes))


def read_everything(ask, world, ticks):
    lists = [path for path, methods in ask.document["paths"].items()
             if "group_by" in json.dumps(methods.get("get", {}).get("parameters"))]
    for path in lists:
        for order in ("asc", "desc"):
            ask("GET", f"{path}?world_id={world}&limit=40&order={order}")
    for path in ("", "/scenario", "/ticks/0", "/trends?buckets=3", "/digest", "/level", "/scenery",
                 "/definitions", "/moment", "/lives",
                 f"/frames?from={ticks[0]}&to={ticks[0] + 3}", "/query_runs/1",
                 "/state?part=actors",
                 "/state?part=actors&format=csv"):
        ask("GET", f"/worlds/{world}{path}")
    for tick in ticks:
        ask("GET", f"/worlds/{world}/ticks/{tick}")
        ids = [actor["id"] for actor in ask("GET", f"/worlds/{world}/state?tick={tick}")["actors"]]
        for unit in ids[:6]:
            for target in ("", f"&target={ids[-1]}"):
                ask("GET", f"/worlds/{world}/why?unit={unit}&tick={tick}{target}")
        for row in ask("GET", f"/evaluations?world_id={world}&from={tick}&limit=3")["items"]:
            ask("GET", f"/sessions/{row['session_id']}")
            ask("GET", f"/sessions/{row['session_id']}/evaluations/{row['tick']}")
    ask("GET", f"/worlds/{world}/timeline?unit={ids[0]}&to={ticks[-1]}")


def change_everything(ask):
    world = ask("POST", "/worlds", playtest.scenario())["id"]
    ask("POST", f"/worlds/{world}/ticks", playtest.ticks(20))
    ask("POST", f"/worlds/{world}/ticks", {})
    assert ask("POST", f"/worlds/{world}/ticks", {"tick": 999})["next_tick"] == 22
    ask("GET", "/refusals")
    ask("PATCH", f"/worlds/{world}", {"labels": {"map": "keep"}})
    ask("POST", f"/worlds/{world}/run", {"ticks": 1, "speed": 0.5})
    ask("POST", f"/worlds/{world}/pause")
    ask("POST", f"/worlds/{world}/retry")
    fork = ask("POST", f"/worlds/{world}/fork",
               {"tick": 5, "ops": [{"op": "despawn", "id": "dag"}]})
    assert ask("GET", f"/compare?a={world}&b={fork['id']}")["first_difference"]
    ask("POST", f"/worlds/{world}/finish", {"outcomes": {"won": True, "kills": 2.5}})
    assert len(ask("GET", f"/outcomes?world_id={world}")["items"]) == 2
    assert ask("GET", "/outcomes?label.map=keep&forks=true&group_by=label.map,name")["items"]
    assert ask("GET", "/outcomes?format=csv").count(b"\n") > 2
    assert ask("GET", "/events?label.map=keep&forks=false&limit=1")["items"]
    assert ask("GET", "/problems?label.map=keep")["items"] is not None
    assert ask("GET", "/cohorts?by=map")["items"]
    assert ask("GET", "/events?label.map=kepe")["code"] == "unknown_label"
    ask("GET", f"/worlds/{world}/stream?from=20")
    past_the_end = ask("GET", f"/worlds/{world}")["tick"] + 1
    assert not ask("GET", f"/worlds/{world}/stream", None, {"Last-Event-ID": f"{past_the_end}-0"})
    ask("POST", "/clips", ask("GET", f"/worlds/{world}/clip?from=3"))
    ask("GET", "/sessions/1/clip")
    tape, path = ask("GET", f"/worlds/{world}/tape"), "/tapes/" + "7" * 32
    for piece in (tape[:20], tape[:-20], tape):
        ask("POST", path, piece)
    ask("OPTIONS", path)
    ask("POST", "/sessions/1/replay", {"to": 5})
    job = ask("POST", f"/worlds/{world}/replay", {}, {"Prefer": "respond-async"})["id"]
    wait_until(lambda: ask("GET", f"/jobs/{job}")["status"] == "done")
    job = ask("POST", "/worlds/1/fork", {}, {"Prefer": "respond-async"})["id"]
    ask("DELETE", f"/jobs/{job}")
    ask("DELETE", f"/worlds/{world}")


def test_every_route_keeps_to_the_document(siege_copy):
    muster("run", FIXTURES / "bugs/capacity_starved.json", "--db", siege_copy, "--ticks", 700)
    muster("run", FIXTURES / "ambush.json", "--db", siege_copy, "--ticks", 150, status=1)
    sqlite(siege_copy, "UPDATE assignment_rows SET score = 1 WHERE world_id = 3")
    with Daemon(siege_copy) as daemon:
        ask = Checked(daemon)
        for world, ticks in ((1, [17, 45, siege.LAST_TICK]), (2, [100]), (3, [50, 150])):
            read_everything(ask, world, ticks)
        assert ask("GET", "/findings?world_id=2")["items"] and ask("GET", "/problems")["items"]
        assert ask("POST", "/worlds/3/replay")["divergence"]
        change_everything(ask)
        ask("POST", "/worlds/2/prune", {"before": 650})
        for path in ("/events?group_by=type", "/commits?world_id=2",
                     "/events?format=ndjson&limit=1", "/sql?q=SELECT+1&format=csv",
                     "/sql?q=SELECT+*,1%2B1+FROM+worlds+WHERE+id+>+:least&least=1",
                     "/worlds/2/trends", "/worlds/2/state?tick=0", "/health", "/openapi.json"):
            ask("GET", path)
    assert ask.seen == {operation["operationId"] for methods in ask.document["paths"].values()
                        for operation in methods.values()}


def test_a_digest_that_is_not_ready_keeps_to_the_document(daemon):
    ask = Checked(daemon)
    media = ask.document["paths"]["/worlds/{id}/digest"]["get"]["responses"]["200"]["content"]
    waiting = {"world_id": 1, "tick": None, "findings": {"count": None, "worst": []}}
    for state in ({"status": "pending"}, {"status": "failed", "error": {"code": "damaged"}}):
        ask.validate(media["application/json"], waiting | state)


def test_a_lists_fields_are_its_views_columns_in_order(daemon):
    document = daemon.get("/openapi.json")
    views = {row["name"] for row in sqlite(daemon.db, "SELECT name FROM sqlite_schema")}
    listed = [path[1:] for path in document["paths"] if path[1:] in views]
    assert len(listed) == 13
    for name in listed:
        page = document["paths"][f"/{name}"]["get"]["responses"]["200"]["content"]
        row = page["application/json"]["schema"]["properties"]["items"]["items"]["$ref"]
        fields = document["components"]["schemas"][row.split("/")[-1]]["properties"]
        if name == "outcomes":
            del fields["better"]  # which is in the scenario, where SQL can't read it
        assert list(fields) == [column["name"] for column in sqlite(
            daemon.db, f"SELECT name FROM pragma_table_info('{name}')")]


@pytest.fixture(scope="module")
def schema():
    document = json.loads(muster("schema").stdout)
    Validator.check_schema(document)
    return Validator(document)


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_a_fixture_keeps_to_the_schema(schema, path):
    schema.validate(json.loads(path.read_text()))


@pytest.mark.parametrize("change", [
    {"muster": None}, {"tickz": 3}, {"ticks": -1}, {"actors": [{"id": "a", "position": [1]}]},
    {"actors": [{"team": "red"}]}, {"script": [{"tick": 1, "ops": [{"op": "mvoe"}]}]},
    {"capacity": {"default": "lots"}}, {"plans": {"p": {"batches": [{"name": "b"}]}}}])
def test_the_schema_refuses_what_muster_does(schema, change, tmp_path):
    scenario = {"muster": 1} | change
    (tmp_path / "bad.json").write_text(json.dumps(scenario))
    assert not muster_json("check", tmp_path / "bad.json", status=2)[0]["valid"]
    assert not schema.is_valid(scenario) and schema.is_valid({"muster": 1})


def test_a_plugin_adds_its_names_to_the_schema(schema):
    scenario = json.loads((ROOT / "examples/plugin/scenario.json").read_text())
    plugin = Path(MUSTER).parent / "examples/plugin/example.so"
    Validator(json.loads(muster("schema", "--plugin", plugin).stdout)).validate(scenario)
    assert not schema.is_valid(scenario)
