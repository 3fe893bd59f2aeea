"""Several daemons' stores go into ClickHouse, whose totals must then equal theirs."""
import json
import re
import shutil
import subprocess
import sys

import pytest

from harness import FIXTURES, MUSTER, ROOT, Daemon, fixture, muster, muster_json

# For each list, what is added up beside the count of its rows. Both databases can read these.
TOTALS = {
    "sessions": "sum(replan_count), count(end_tick)", "evaluations": "sum(pairs), sum(selected)",
    "candidates": "sum(selected), sum(round(score * 10000))", "commits": "sum(tick), count(target)",
    "assignments": "sum(round(score * 10000)), count(end_tick), sum(end_tick)",
    "executions": "count(result), sum(start_tick)", "requests": "sum(execution)",
    "claims": "count(end_tick), sum(cover)", "query_runs": "sum(candidates)",
    "events": "sum(tick), sum(length(type))", "refusals": "sum(tick)"}


def load(clickhouse, exports, *stores, database="muster"):
    printed = subprocess.check_output(
        [sys.executable, ROOT / "examples/farm/load.py", "--url", clickhouse.url,
         "--muster", MUSTER,
         "--database", database, "--exports", exports, "--candidates", *stores], text=True)
    return int(re.search(r"loaded (\d+) files", printed)[1])


def assert_equal_totals(clickhouse, stores):
    worlds = [(store, world) for store in stores
              for world in muster_json("sql", "--db", store, "SELECT * FROM worlds")]
    assert sorted(clickhouse.rows("SELECT world_uuid, tick, hash FROM muster.worlds")) == sorted(
        [world["uuid"], world["tick"], world["hash"]] for _, world in worlds)
    for store, world in worlds:
        ours = f"WHERE world_uuid = '{world['uuid']}'"
        for name, totals in TOTALS.items():
            [wanted] = muster_json(
                "sql", "--db", store,
                f"SELECT count(*), {totals} FROM {name} WHERE world_id = {world['id']}")
            [found] = clickhouse.rows(f"SELECT count(*), {totals} FROM muster.{name} {ours}")
            assert [each or 0 for each in found] == [each or 0 for each in wanted.values()], name
        findings = muster_json("findings", "--db", store, "--world", world["id"])["items"]
        assert sorted(clickhouse.rows(f"SELECT summary FROM muster.findings {ours}")) == sorted(
            [each["summary"]] for each in findings)


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rigs")
    for store, name, ticks in (("a", "ambush", 700), ("a", "bugs/flip_flop", 300),
                               ("b", "soak", 60)):
        muster("run", FIXTURES / f"{name}.json", "--db", folder / f"{store}.db", "--ticks", ticks)
    return [folder / "a.db", folder / "b.db"]


def test_totals_equal_the_stores_however_often_they_are_loaded(clickhouse, stores, db, tmp_path):
    exports, every = tmp_path / "exports", [*stores, db]
    with Daemon(db) as live:
        world = live.create(fixture("bugs/capacity_starved") | {"name": "it's \"é\"\t\\"})
        live.post(f"/worlds/{world}/ticks", {"tick": 9}, 409)
        for ticks in (300, 400):
            live.post(f"/worlds/{world}/ticks", [{}] * ticks)
            live.get("/worlds")
            assert load(clickhouse, exports, *every) > 0
            assert_equal_totals(clickhouse, every)
            assert load(clickhouse, exports, *every) == 0
    assert ["it's \"é\"\t\\"] in clickhouse.rows("SELECT name FROM muster.worlds")

    assert clickhouse.rows("SELECT DISTINCT term_names FROM muster.candidates "
                           "WHERE length(term_values) = 2") == [[["in_sight", "wounded"]]]

    shutil.rmtree(exports)  # so the same rows come again, in parts of other names
    assert load(clickhouse, exports, *every) > 0
    assert_equal_totals(clickhouse, every)

    for path in exports.glob("*/*/*.ndjson"):  # the tables have every field
        columns = {name for name, *_ in clickhouse.rows(f"DESCRIBE muster.{path.parent.name}_rows")}
        fields = set(json.loads(next(iter(path.read_text().splitlines()), "{}")))
        assert fields - {"location", "terms", "world_id", "uuid"} <= columns, path


def documented(language):
    return re.findall(rf"^```sql\n(-- {language}.*?)^```",
                      (ROOT / "docs/farm.md").read_text(), re.M | re.S)


def test_the_manuals_queries_agree_in_both_databases(clickhouse, stores, tmp_path):
    load(clickhouse, tmp_path / "history", *stores, database="manual")
    [query], [duck_query] = documented("ClickHouse"), documented("DuckDB")
    rows = clickhouse.rows(query.replace("muster.", "manual.").rstrip(";\n"))
    printed = subprocess.check_output([ROOT / "build/tools/duckdb/bin/duckdb", "-json"],
                                      input=duck_query, cwd=tmp_path, text=True)
    assert len(rows) > 3 and rows == [list(row.values()) for row in json.loads(printed)]


def test_findings_from_before_a_prune_are_kept(clickhouse, db, tmp_path):
    muster("run", FIXTURES / "bugs/capacity_starved.json", "--db", db, "--ticks", 1300)
    found = muster_json("findings", "--db", db)["items"]
    load(clickhouse, tmp_path / "exports", db, database="pruned")
    muster("prune", "--db", db, "--world", 1, "--before", 1250)
    for _ in range(2):
        load(clickhouse, tmp_path / "exports", db, database="pruned")
    kept = clickhouse.rows("SELECT summary FROM pruned.earlier_findings ORDER BY line")
    assert found and kept == [[row["summary"]] for row in found]


def test_builds_compare_over_several_machines_as_they_do_in_one_store(clickhouse, db, tmp_path):
    rigs = [tmp_path / "one.db", tmp_path / "two.db"]
    for rig, seeds in zip(rigs, ("1..3", "4..6")):
        for store in (rig, db):
            for build, limit in (("41", 6), ("42", 1)):
                muster("run", ROOT / "examples/night/hunt.json", "--db", store, "--seeds", seeds,
                       "--label", f"build={build}", "--set", f"/capacity/default={limit}")
    load(clickhouse, tmp_path / "exports", *rigs, database="builds")
    outcomes, problems = (clickhouse.rows(query.replace("muster.", "builds.").rstrip(";\n"))
                          for query in documented("Builds"))
    cohorts = muster_json("cohorts", "--db", db, "--by", "build")["items"]
    assert outcomes == [[each["value"], name, 6, pytest.approx(figure["value"])]
                        for each in cohorts for name, figure in each["outcomes"].items()]
    assert problems and problems == sorted(
        [each["value"], problem["key"], problem["kind"], problem["matches"]]
        for each in cohorts for problem in each["problems"] if problem["matches"])
