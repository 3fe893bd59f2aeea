"""Every way of asking for a list agrees with working on its full rows in Python."""
import csv
import functools
import io
import json
import time
from collections import Counter
from datetime import datetime, timedelta, timezone

import pytest

import playtest
from harness import fixture, sqlite
from playtest import assert_same, everything

SESSION = "session_id session "
REQUEST = "unit command variant target "
FILTERS = {
    "worlds": "id uuid name status pinned running rules_version",
    "sessions": "id name context controller squad status reason last_update",
    "evaluations": SESSION + "result context",
    "candidates": SESSION + REQUEST + "batch source_tag verdict reason selected",
    "commits": SESSION + REQUEST + "batch outcome reason",
    "assignments": SESSION + REQUEST + "id batch execution end_reason",
    "executions": SESSION + REQUEST + "execution result reason",
    "requests": SESSION + REQUEST + "origin op result reason execution",
    "events": SESSION + REQUEST + "type execution assignment batch result reason team name",
    "refusals": "code",
}


def scope(name):
    return {"world_id": 1} if name == "candidates" else {}


def as_text(value):
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def overlaps(row, first, last):
    if "start_tick" not in row:
        return first <= row["tick"] <= last
    return first <= last and row["start_tick"] <= last and (
        row["end_tick"] is None or row["end_tick"] >= first)


def fetch_text(daemon, query):
    response = daemon.raw("GET", f"/api/v1/{query}")
    assert response.status == 200, response.content
    return response.getheader("Content-Type"), response.content.decode()


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.fixture(scope="module")
def full(archive):
    return functools.cache(lambda name: everything(archive, name, **scope(name)))


@pytest.mark.parametrize("name", FILTERS)
def test_rows_come_oldest_first(full, name):
    keys = [(row.get("world_id") or row["id"], row.get("start_tick", row.get("tick")))
            for row in full(name)]
    assert len(keys) > 2 and keys == sorted(keys)


@pytest.mark.parametrize("name, field", [
    (name, field) for name, fields in FILTERS.items()
    for field in fields.split() + ["world_id"] * (name not in ("worlds", "candidates"))])
def test_a_filter(archive, full, name, field):
    counts = Counter(row[field] for row in full(name) if row[field] is not None)
    values = [value for value, _ in counts.most_common()][::-1][:3] or ["never"]
    for value in values:
        assert_same(everything(archive, name, **scope(name), **{field: as_text(value)}),
                    [row for row in full(name) if row[field] == value])


@pytest.mark.parametrize("name", playtest.LISTS[2:])
def test_filters_combine(archive, full, name):
    wanted = [row for row in full(name) if row["unit"] == "ada" and row["command"] == "melee"
              and row["world_id"] == 1 and overlaps(row, 30, 640)]
    assert wanted
    assert_same(archive.rows(name, world_id=1, unit="ada", command="melee", order="desc", limit=37,
                             **{"from": 30, "to": 640}), wanted[::-1])


@pytest.mark.parametrize("name, field, value", [
    ("worlds", "status", "finished"), ("commits", "outcome", "stale"), ("requests", "op", "issue"),
    ("events", "type", "bookmark"), ("events", "result", "canceled"),
    ("candidates", "source_tag", "Source.Defense.Position")])
def test_enums_and_tags_ignore_case(archive, full, name, field, value):
    wanted = [row for row in full(name) if row[field] == value]
    assert wanted
    assert_same(everything(archive, name, **scope(name), **{field: value.upper()}), wanted)


@pytest.mark.parametrize("order", ["asc", "desc"])
@pytest.mark.parametrize("name", FILTERS)
def test_paging(archive, full, name, order):
    rows = full(name) if order == "asc" else full(name)[::-1]
    limit = len(rows) // 41 | 1
    assert_same(archive.rows(name, **scope(name), order=order, limit=limit), rows)


@pytest.mark.parametrize("order", ["asc", "desc"])
@pytest.mark.parametrize("name", playtest.LISTS)
def test_paging_row_by_row_across_a_checkpoint(archive, full, name, order):
    rows = [row for row in full(name) if row["world_id"] == 1 and overlaps(row, 597, 606)]
    assert_same(archive.rows(name, world_id=1, order=order, limit=1, **{"from": 597, "to": 606}),
                rows if order == "asc" else rows[::-1])


def test_the_default_page_and_the_last_page(archive, full):
    page = archive.get("/events")
    assert page["items"] == full("events")[:100] and page["next"]
    assert archive.get("/worlds", limit=3)["next"] is None


def test_a_cursor_sees_rows_that_came_later(shared):
    world = shared.create(fixture("minimal"))
    page = shared.get("/events", world_id=world, limit=1)
    playtest.play(shared, world, [{}] * 80)
    rest = shared.get("/events", world_id=world, cursor=page["next"])["items"]
    assert page["items"] + rest == shared.rows("events", world_id=world) and rest[-1]["tick"] > 0


@pytest.mark.parametrize("name", [*playtest.LISTS, "refusals"])
def test_tick_bounds(archive, full, name):
    ends = {row["id"]: row["tick"] for row in archive.rows("worlds")}
    for first, last in [(0, 0), (20, 20), (45, 90), (63, 65), (90, 128), (600, 600), (601, 601),
                        (630, 9999), (660, 661), (700, 800), (50, 40)]:
        bounds = {"tick": first} if first == last else {"from": first, "to": last}
        assert_same(everything(archive, name, **scope(name), **bounds),
                    [row for row in full(name) if overlaps(row, first, last)
                     and first <= ends[row["world_id"]] + (first != last or name == "refusals")])


@pytest.fixture(scope="module")
def timed(shared):
    """A world with a bookmark on each of ticks 1 to 3, and when each of ticks 0 to 3 was played."""
    world = shared.create(fixture("minimal"))
    for _ in range(3):
        time.sleep(0.01)
        shared.tick(world, {"op": "bookmark", "text": "now"})
    shared.get(f"/worlds/{world}")  # which moves them into the journal
    played = sqlite(shared.db, f"SELECT played_at FROM ticks WHERE world_id = {world}")
    return world, [datetime.fromisoformat(row["played_at"]) for row in played]


def test_wall_clock_bounds(shared, timed):
    world, played = timed
    instant = timedelta(milliseconds=1)

    def marks(**bounds):
        return [row["tick"] for row in shared.rows(
            "events", world_id=world, type="bookmark",
            **{key: when.isoformat() for key, when in bounds.items()})]

    assert marks(since=played[2]) == [2, 3]
    assert marks(since=played[2] + instant) == [3]
    assert marks(until=played[2]) == [1, 2]
    assert marks(until=played[2] - instant) == [1]
    assert marks(since=played[2], until=played[2]) == [2]
    assert marks(since=played[3] + instant) == []
    assert marks(at=played[2] + instant) == [2]
    assert marks(at=played[2].astimezone(timezone(timedelta(hours=5, minutes=30)))) == [2]
    assert len(shared.rows("assignments", world_id=world, since=played[3].isoformat())) == 1
    state = f"/worlds/{world}/state"
    assert shared.get(state, at=(played[2] - instant).isoformat())["tick"] == 1
    shared.get(state, at=(played[0] - instant).isoformat(), status=404)


def test_refusals_are_bounded_by_when_they_were_refused(shared):
    world = shared.create(fixture("minimal"))
    for _ in range(3):
        time.sleep(0.01)
        shared.post(f"/worlds/{world}/ticks", {"tick": 9}, 409)
    rows = shared.rows("refusals", world_id=world)
    assert shared.rows("refusals", world_id=world, since=rows[1]["refused_at"]) == rows[1:]
    assert shared.rows("refusals", world_id=world, until=rows[1]["refused_at"]) == rows[:2]


@pytest.mark.parametrize("query, worlds", [
    ({"label.map": "keep"}, [3, 4]), ({"label.map": "keep", "label.build": "7"}, [3]),
    ({"label.a.b": "c d"}, [4]), ({"label.map": "Keep"}, []), ({"label.other": ""}, []),
    ({"from": 60}, [1, 3]), ({"since": "2999-01-01T00:00:00Z"}, []),
    ({"until": "2999-01-01T00:00:00Z"}, [1, 3, 4])], ids=str)
def test_finding_worlds(archive, query, worlds):
    assert [row["id"] for row in archive.rows("worlds", **query)] == worlds


@pytest.mark.parametrize("name, fields", [
    ("worlds", "status"), ("sessions", "name,status"), ("assignments", "unit,end_reason"),
    ("commits", "outcome,location"), ("events", "type"), ("candidates", "verdict,selected"),
    ("candidates", "location,unit"), ("candidates", "score"), ("evaluations", "time")])
def test_group_by(archive, full, name, fields):
    def key(row):
        return tuple(as_text(row[field]) for field in fields.split(","))

    groups = archive.rows(name, **scope(name), group_by=fields)
    assert [(key(row), row["count"]) for row in groups] == Counter(
        map(key, full(name))).most_common()


def test_groups_as_csv(archive):
    assert fetch_text(archive, "worlds?group_by=status&format=csv")[1] == (
        'status,count\r\n"live",2\r\n"finished",1\r\n')


@pytest.mark.parametrize("name", FILTERS)
def test_ndjson_and_csv_stream_every_row(archive, full, name):
    query = f"{name}?{'world_id=1&' * bool(scope(name))}format="
    kind, text = fetch_text(archive, query + "ndjson")
    assert kind == "application/x-ndjson"
    assert_same([json.loads(line) for line in text.splitlines()], full(name))
    kind, text = fetch_text(archive, query + "csv")
    assert kind == "text/csv; charset=utf-8"
    assert_same(read_csv(text), [
        {key: "" if value is None else as_text(value) for key, value in row.items()}
        for row in full(name)])
    assert len(read_csv(fetch_text(archive, query + "csv&limit=2")[1])) == 2


def test_csv_keeps_text_that_looks_like_a_formula_as_text(shared):
    formulas, plain = ["=1+1", "+1", "-1", "@A1", "\t=1"], ['a,"b"\r\nc', "é=", "1"]
    world = shared.create({"muster": 1})
    shared.tick(world, *[{"op": "bookmark", "text": text} for text in formulas + plain])
    rows = read_csv(fetch_text(shared, f"events?world_id={world}&format=csv")[1])
    assert [row["text"] for row in rows] == ["'" + text for text in formulas] + plain


def test_odd_names_filter_exactly(shared):
    names = ["a/b", "a b", "a+b", "a%2Fb", "a&b=c", "o'k\"", "%", "_", "é雪", "7", "07", "null",
             ":unit", "A/B"]
    world = shared.create({
        "muster": 1, "actors": [{"id": name, "intents": {"Go": "rest"}} for name in names],
        "commands": {"rest": {"target": "none", "execution": {"type": "external"}}},
        "sessions": [{"name": "s", "context": "7",
                      "inline_plan": {"batches": [{"name": "b", "intent": "Go"}]},
                      "unit_sources": [{"type": "actors", "ids": names}]}]})
    for name in names:
        for listed in ("assignments", "candidates"):
            assert [row["unit"] for row in shared.rows(listed, world_id=world, unit=name)] == [name]


@pytest.mark.parametrize("query, code, hint", [
    ("events?untit=ada", "unknown_parameter", '"unit"'),
    ("events?unit=a&unit=b", "bad_parameter", "twice"),
    ("events?unit=", "bad_parameter", "unit"),
    ("events?unit=%FF", "bad_parameter", "UTF-8"),
    ("events?unit=a%00", "bad_url", "%00"),
    ("events?type=bookmrk", "bad_parameter", '"bookmark"'),
    ("events?result=cancelled", "bad_parameter", '"canceled"'),
    ("commits?outcome=kep", "bad_parameter", '"kept"'),
    ("events?limit=0", "bad_parameter", "limit"),
    ("events?limit=10001", "bad_parameter", "10000"),
    ("events?from=-1", "bad_parameter", "from"),
    ("events?tick=1.5", "bad_parameter", "whole number"),
    ("events?world_id=99999999999999999999", "bad_parameter", "world_id"),
    ("events?order=up", "bad_parameter", '"desc"'),
    ("events?format=xml", "bad_parameter", '"csv"'),
    ("events?cursor=abc", "bad_parameter", "next"),
    ("events?group_by=unit,typ", "bad_parameter", '"type"'),
    ("events?group_by=", "bad_parameter", "group_by"),
    ("events?since=yesterday", "bad_parameter", "RFC 3339"),
    ("events?since=2026-01-31T02:13:00", "bad_parameter", "zone"),
    ("events?until=2026-02-30T00:00:00Z", "bad_parameter", "RFC 3339"),
    ("events?at=2026-01-31T24:59:00Z", "bad_parameter", "RFC 3339"),
    ("worlds?pinned=maybe", "bad_parameter", "true or false"),
    ("candidates", "missing_parameter", "session_id"),
    ("worlds/1/state?tik=1", "unknown_parameter", '"tick"'),
    ("worlds/1/state?tick=1&at=2026-01-31T02:13:00Z", "bad_parameter", "at most one")])
def test_bad_parameters(archive, query, code, hint):
    problem = archive.call("GET", f"/{query}", status=400)
    assert problem["code"] == code and hint in problem["detail"]


@pytest.mark.parametrize("name", ["events", "commits", "candidates"])
@pytest.mark.parametrize("order", ["asc", "desc"])
def test_a_made_up_cursor_gives_only_true_rows(archive, full, name, order):
    for far in (2 ** 62, -2 ** 62, 2 ** 32 - 1, -1):
        for cursor in (f"1_{far}_{far}_{far}", f"1_0_{far}_{-far}", f"1_0_0_{far}",
                       f"{2 ** 62}_{far}_0_0"):
            page = archive.get(f"/{name}", **scope(name), order=order, cursor=cursor, limit=1)
            assert all(row in full(name) for row in page["items"])
