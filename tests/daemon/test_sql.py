"""The documented views in SQLite's own shell, and `muster sql`."""
import json

import pytest

from harness import FIXTURES, muster, muster_json, sqlite
from playtest import assert_same, everything

JSON_COLUMNS = {"location", "labels", "plugins", "terms", "skipped", "dropped", "attributes"}
REQUEST = "unit command variant target location "
COLUMNS = {
    "worlds": "id uuid name labels status tick first_tick recorded_tick time hash created_at "
              "last_tick_at rules_version",
    "sessions": "world_id id name context status reason start_tick end_tick last_update "
                "replan_count assignment_count",
    "evaluations": "world_id session_id tick time result",
    "pool_members": "world_id session_id tick kind position source actor location source_tag",
    "batch_counts": "world_id session_id tick name units_before units_after targets_before "
                    "targets_after pairs candidates selected result",
    "filter_counts": "world_id session_id tick batch kind number type before after dropped",
    "commits": REQUEST + "world_id session_id tick batch outcome reason",
    "assignments": REQUEST + "world_id id session_id session batch execution score start_tick "
                             "end_tick end_reason",
    "executions": REQUEST + "world_id execution session_id start_tick end_tick result reason",
    "requests": REQUEST + "world_id tick result reason",
    "events": "world_id tick type unit session",
}


def decoded(rows):
    return [{key: json.loads(value) if key in JSON_COLUMNS and value else value
             for key, value in row.items()} for row in rows]


def sql(db, query):
    return decoded(muster_json("sql", "--db", db, query))


@pytest.mark.parametrize("view", COLUMNS)
def test_a_view_has_its_columns_and_none_needs_quoting(archive, view):
    [row] = sqlite(archive.db, f"SELECT * FROM {view} LIMIT 1")
    assert row.keys() >= set(COLUMNS[view].split())
    assert sqlite(archive.db, f"SELECT {', '.join(row)} FROM {view} LIMIT 1") == [row]


@pytest.mark.parametrize("view, order", [
    ("worlds", "id"), ("sessions", "id"), ("evaluations", "world_id, tick, seq"),
    ("commits", "world_id, tick, seq, rank"), ("assignments", "world_id, id"),
    ("executions", "world_id, execution"), ("requests", "world_id, tick, seq"),
    ("events", "world_id, tick, seq")])
def test_a_view_agrees_with_its_route(archive, view, order):
    assert_same(decoded(sqlite(archive.db, f"SELECT * FROM {view} ORDER BY {order}")),
                everything(archive, view))


def test_pools_and_counts_agree_with_evaluations(reference):
    members, batches, filters = (decoded(sqlite(reference.db, query)) for query in (
        "SELECT * FROM pool_members ORDER BY kind DESC, position",
        "SELECT * FROM batch_counts ORDER BY number", "SELECT * FROM filter_counts"))
    for whole in (value for key, value in reference.history.items() if key.startswith("/sessions")):
        def own(rows):
            return [row for row in rows
                    if (row["session_id"], row["tick"]) == (whole["session_id"], whole["tick"])]

        assert [row["actor"] for row in own(members)] == whole["units"] + [
            target["target"] for target in whole["targets"]]
        assert [(row["name"], row["pairs"], row["result"]) for row in own(batches)] == [
            (batch["name"], batch["pairs"], batch["result"]) for batch in whole["batches"]]
        assert sorted((row["batch"], row["type"], row["dropped"]) for row in own(filters)) == (
            sorted((batch["name"], each["type"], each["dropped"])
                   for batch in whole["batches"] for each in batch["filters"]))


def test_which_targets_a_unit_had_and_why_each_assignment_ended(db):
    scenario = json.loads((FIXTURES / "minimal.json").read_text())
    scenario["actors"].append({"id": "imp", "team": "red", "position": [19, 0]})
    scenario["sessions"][0]["target_sources"][0]["items"].append("imp")
    scenario["script"] = [
        {"tick": 7, "ops": [{"op": "despawn", "id": "orc"}]},
        {"tick": 12, "ops": [{"op": "stop_session", "session": "fight"}]}]
    muster("run", "-", "--db", db, input=json.dumps(scenario))
    assert [tuple(row.values()) for row in sqlite(db, """
        SELECT a.target, a.start_tick, a.end_tick, a.end_reason, e.reason
        FROM assignments a JOIN executions e USING (world_id, execution)
        WHERE a.unit = 'knight' ORDER BY a.start_tick""")] == [
        ("orc", 0, 7, "canceled", "target_lost"), ("imp", 10, 12, "session_ended", "session_ended")]


@pytest.mark.parametrize("where, holds", [
    ("world_id = 1", lambda row: True),
    ("session_id = 2 AND tick > 590 AND tick < 620",
     lambda row: row["session_id"] == 2 and 590 < row["tick"] < 620),
    ("world_id = 1 AND unit = 'cy' AND tick <= 20.5",
     lambda row: row["unit"] == "cy" and row["tick"] <= 20),
    ("world_id = '1' AND unit = 'CY' COLLATE NOCASE", lambda row: row["unit"] == "cy"),
    ("world_id = 1 AND (tick = 0 OR unit = 'ada')",
     lambda row: row["tick"] == 0 or row["unit"] == "ada"),
    ("session_id IN (3, 5) AND tick >= -4", lambda row: row["session_id"] in (3, 5))],
    ids=lambda value: value if isinstance(value, str) else "")
def test_candidates_agree_with_the_route(archive, reference, where, holds):
    def ordered(rows):
        return sorted(rows, key=lambda row: (
            row["tick"], row["session_id"], row["batch"], row["unit"], row["target_position"]))

    wanted = list(filter(holds, reference.history["candidates"]))
    assert wanted
    assert_same(ordered(sql(archive.db, f"SELECT * FROM candidates WHERE {where}")),
                ordered(wanted))


def test_positions_agree_with_states(archive):
    rows = sql(archive.db, "SELECT * FROM positions WHERE tick IN (0, 50, 128, 600, 601, 660)")
    assert sorted(rows, key=lambda row: (row["world_id"], row["tick"])) == [
        {"world_id": world["id"], "tick": tick, "actor": actor["id"],
         **dict(zip("xyz", actor["position"])), "attributes": actor["attributes"]}
        for world in archive.rows("worlds")
        for tick in (0, 50, 128, 600, 601, 660) if tick <= world["tick"]
        for actor in archive.get(f"/worlds/{world['id']}/state", tick=tick)["actors"]]


def test_each_assignment_joins_to_its_candidate_and_its_position(reference):
    rows = sql(reference.db, """
        SELECT a.id, c.score FROM assignments a
        JOIN candidates c ON (c.session_id, c.tick, c.unit) = (a.session_id, a.start_tick, a.unit)
        JOIN positions p ON (p.world_id, p.tick, p.actor) = (a.world_id, a.start_tick, a.unit)
        WHERE c.selected ORDER BY a.id""")
    assert_same(rows, [{"id": row["id"], "score": row["score"]}
                       for row in reference.history["assignments"]])


def test_a_table_is_aligned_and_printable(reference):
    query = "SELECT 'é' AS name, 1.5 AS n UNION ALL SELECT 'longer' || char(27), NULL"
    lines = muster("sql", "--db", reference.db, query).stdout.splitlines()
    assert lines[:3] == ["name     n", "-------  ---", "é        1.5"]
    assert len(lines) == 4 and lines[3].isprintable()


@pytest.mark.parametrize("query, rows", [
    ("SELECT 1 WHERE 0", []),
    ("-- a note\nSELECT NULL AS a, x'ff00' AS b; -- another", [{"a": None, "b": "ff00"}]),
    ("SELECT 1 AS a, 2 AS a", [{"a": 1, "a:2": 2}])])
def test_json(reference, query, rows):
    assert sql(reference.db, query) == rows


@pytest.mark.parametrize("query", [
    "DELETE FROM event_rows", "UPDATE world_rows SET name = 'x' RETURNING id", "DROP VIEW worlds",
    "CREATE TEMP TABLE t (a)", "PRAGMA user_version = 7", "PRAGMA journal_mode = DELETE",
    "ATTACH 'other.db' AS other", "VACUUM", "VACUUM INTO 'other.db'", "SELECT 1; SELECT 2",
    "SELECT 1; DELETE FROM event_rows", "SELEC 1", "SELECT * FROM nothing_here", " "])
def test_anything_but_one_reading_statement_is_refused(copy, reference, query):
    done = muster("sql", "--db", copy, query, status=2, cwd=copy.parent)
    assert done.stdout == "" and done.stderr
    assert copy.read_bytes() == reference.db.read_bytes()
    assert not copy.with_name("other.db").exists()
