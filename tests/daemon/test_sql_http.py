"""`GET /sql` and its page: the answers of `muster sql`, within limits, and with no side effect."""
import csv
import html
import io
import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

import playtest
from harness import ROOT, Daemon, fixture, muster, muster_json, wait_until

COUNT = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def items(daemon, query, **values):
    return daemon.get("/sql", q=query, **values)["items"]


def raw(daemon, path="/api/v1/sql", **parameters):
    return daemon.raw("GET", f"{path}?{urlencode(parameters)}")


@pytest.mark.parametrize("query", [
    "SELECT * FROM assignments ORDER BY world_id, id",
    "SELECT * FROM candidates WHERE world_id = 1 AND tick < 40",
    "SELECT * FROM positions WHERE world_id = 4",
    "SELECT * FROM deaths",
    "SELECT w.id, l.key, l.value FROM worlds w, json_each(w.labels) l",
    "SELECT * FROM worlds a JOIN worlds b ON a.id = b.id",
    "PRAGMA table_info(events)"])
def test_an_answer_is_that_of_the_command(archive, query):
    wanted = muster_json("sql", "--db", archive.db, query)
    assert wanted and items(archive, query) == wanted
    lines = raw(archive, q=query, format="ndjson").content.splitlines()
    assert list(map(json.loads, lines)) == wanted
    table = list(csv.reader(io.StringIO(raw(archive, q=query, format="csv").content.decode())))
    assert table[0] == list(wanted[0]) and len(table) == len(wanted) + 1


def test_an_empty_answer_has_its_columns(archive):
    query = "SELECT 1 AS a, 2 AS b WHERE 0"
    assert archive.get("/sql", q=query) == {"items": [], "columns": ["a", "b"]}
    assert raw(archive, q=query, format="csv").content == b"a,b\r\n"


def test_awkward_values(archive):
    query = """SELECT 1 AS a, 2 AS a, x'ff00' AS blob, CAST(x'ff' AS TEXT) AS bad,
               1e999 AS up, -1e999 AS down, 'a' || char(0) || 'b' AS nul,
               char(0) || 'p}' AS packed"""
    assert items(archive, query) == muster_json("sql", "--db", archive.db, query) == [
        {"a": 1, "a:2": 2, "blob": "ff00", "bad": "ff", "up": "Infinity", "down": "-Infinity",
         "nul": "a\0b", "packed": "00707d"}]


def test_text_stays_text(archive):
    query = """SELECT '=1+1' AS "=a,""b", :v AS "<i>" -- </textarea><script>"""
    assert raw(archive, q=query, v="<script>", format="csv").content == (
        b'''"'=a,""b","<i>"\r\n"'=1+1","<script>"\r\n''')
    for asked in (query, "SELECT [<script>]"):
        page = raw(archive, "/sql", q=asked, v='"><script>').content.decode()
        assert "&lt;script&gt;" in page and "<script" not in page and "<i>" not in page


@pytest.mark.parametrize("given, bound", [
    ("7", 7), ("-1.5", -1.5), ("1e3", 1000.0), ("007", "007"), ('"7"', "7"), ("", ""), ("7 ", "7 "),
    ("true", "true"), ("1e999", "1e999"), ("9" * 20, "9" * 20), ("'; --", "'; --"), ('"', '"')])
def test_a_value_is_a_number_only_if_json_says_so(archive, given, bound):
    [row] = items(archive, "SELECT :v AS v", v=given)
    assert row["v"] == bound and type(row["v"]) is type(bound)


def test_ids_and_labels_that_look_like_numbers(daemon):
    daemon.create({"muster": 1, "labels": {"build": "7"},
                   "actors": [{"id": name, "position": [0, 0]} for name in ("7", "007")]})
    for name in ("7", "007"):
        assert items(daemon, "SELECT DISTINCT actor FROM positions WHERE actor = :a",
                     a=name) == [{"actor": name}]
        daemon.tick(1, {"op": "issue", "unit": name, "command": "wait"})
        assert items(daemon, "SELECT unit FROM requests WHERE unit = :a", a=name) == [
            {"unit": name}]
    assert items(daemon, "SELECT id FROM worlds WHERE labels ->> 'build' = :b", b='"7"')


@pytest.mark.parametrize("parameters, code, named", [
    ({}, "missing_parameter", '"q"'),
    ({"q": "SELECT :unit"}, "missing_parameter", ":unit"),
    ({"q": "SELECT :unit", "unti": 1}, "unknown_parameter", '"unti"'),
    ({"q": "SELECT ?"}, "bad_sql", ":name"), ({"q": "SELECT @a", "a": 1}, "bad_sql", "@a"),
    ({"q": "SELECT :format"}, "bad_sql", "rename :format"),
    ({"q": "SELECT nope FROM worlds"}, "bad_sql", "at byte 8"), ({"q": ""}, "bad_sql", "empty"),
    ({"q": "SELECT 1", "format": "xml"}, None, "format"),
    ({"q": "SELECT 1", "timeout_ms": 25001}, None, "timeout_ms")])
def test_a_bad_request_names_its_fault(archive, parameters, code, named):
    problem = archive.get("/sql", 400, **parameters)
    assert named in problem["detail"] and code in (None, problem["code"])


DOUBLING = "WITH t0 AS (SELECT 1 AS a), " + ", ".join(
    f"t{i + 1} AS NOT MATERIALIZED (SELECT a + a AS a FROM t{i})" for i in range(40))
LIMITS = {
    "rows": (COUNT + "SELECT i FROM n LIMIT 100001", "too_many_rows", "100000 rows"),
    "reply": (COUNT + "SELECT hex(zeroblob(100000)) FROM n", "reply_too_large", "16 MiB"),
    "value": ("SELECT zeroblob(300000)", "value_too_large", "256 KiB"),
    "row": ("SELECT " + ",".join(["zeroblob(250000)"] * 9), "value_too_large", "1 MiB"),
    "sort": (COUNT + "SELECT i, hex(zeroblob(5000)) FROM n ORDER BY -i", "too_much_memory",
             "64 MiB"),
    "distinct": (COUNT + "SELECT count(DISTINCT i || hex(zeroblob(5000))) FROM n",
                 "too_much_memory", "64 MiB"),
    "chunks": ("SELECT *, hex(zeroblob(5000)) FROM candidates a, positions b ORDER BY b.x",
               "too_much_memory", "64 MiB"),
    "cursors": ("SELECT 1 FROM " + ", ".join(f"positions p{i}" for i in range(40)),
                "too_much_memory", "64 MiB"),
    "planning": (DOUBLING + " SELECT * FROM t40", "too_much_memory", "64 MiB")}


@pytest.mark.parametrize("name", LIMITS)
def test_passing_a_limit_is_an_error_that_names_it(archive, name):
    query, code, limit = LIMITS[name]
    problem = archive.get("/sql", 400, q=query, format="csv", timeout_ms=25000)
    assert problem["code"] == code and limit in problem["detail"]
    assert "muster sql" in problem["detail"]


def test_the_most_rows_are_all_given(archive):
    assert len(items(archive, COUNT + "SELECT i FROM n LIMIT 100000")) == 100000


@pytest.mark.parametrize("query", [
    COUNT + "SELECT count(*) FROM n", "SELECT count(*) FROM candidates a, candidates b",
    "SELECT count(*) FROM positions a, positions b, deaths c"])
def test_time_runs_out(archive, query):
    problem = archive.get("/sql", 503, q=query, timeout_ms=50)
    assert problem["code"] == "too_slow" and "50 ms" in problem["detail"]


WRITES = [
    "DELETE FROM event_rows", "UPDATE world_rows SET name = 'x' RETURNING id", "DROP VIEW worlds",
    "INSERT INTO size_rows VALUES (9, 9)", "UPDATE sqlite_master SET sql = ''",
    "CREATE TEMP TABLE t (a)", "CREATE TEMP VIEW v AS SELECT 1", "ANALYZE", "REINDEX",
    "CREATE VIRTUAL TABLE temp.t USING dbstat", "ATTACH 'other.db' AS other", "DETACH main",
    "VACUUM", "VACUUM INTO 'other.db'", "BEGIN", "COMMIT", "ROLLBACK", "SAVEPOINT s",
    "PRAGMA user_version = 7", "PRAGMA journal_mode = DELETE", "PRAGMA wal_checkpoint",
    "PRAGMA temp_store = FILE", "PRAGMA hard_heap_limit = 1", "PRAGMA optimize",
    "SELECT 1; PRAGMA hard_heap_limit = 1", "SELECT 1; DELETE FROM event_rows",
    "SELECT load_extension('other')", "SELECT fts3_tokenizer('simple')", "SELECT * FROM dbstat",
    "SELECT * FROM pragma_database_list", "SELECT * FROM pragma_optimize"]


def test_nothing_can_be_written_and_no_file_is_made(db, tmp_path):
    def folder():
        return {path.name: path.name.endswith("-shm") or path.read_bytes()
                for path in tmp_path.iterdir()}, tmp_path.stat().st_mtime_ns

    with Daemon(db, cwd=tmp_path, env={"SQLITE_TMPDIR": str(tmp_path)}) as daemon:
        assert items(daemon, "SELECT * FROM worlds") == []
        before = folder()
        for query in WRITES:
            assert daemon.get("/sql", 400, q=query)["code"] == "bad_sql", query
        # A sort of 20 MB, which SQLite would usually spill to a file.
        assert items(daemon, COUNT + """SELECT count(*) AS n FROM (SELECT x FROM (
            SELECT i || hex(zeroblob(5000)) AS x FROM n LIMIT 2000) GROUP BY x)""") == [{"n": 2000}]
        assert folder() == before
        daemon.create(fixture("minimal"))


def test_ticks_are_acknowledged_while_queries_run_away(db):
    """The log is small, so the writer must empty it under the queries, again and again."""
    codes, done = set(), threading.Event()

    def run_away(query):
        connection = daemon.connect()
        while not done.is_set():
            connection.request("GET", "/api/v1/sql?" + urlencode({"q": query, "timeout_ms": 25000}))
            codes.add(json.loads(connection.getresponse().read())["code"])
        connection.close()

    def tick():
        daemon.post("/worlds/1/ticks", {"ops": [{"op": "bookmark", "text": "x"}]})
        daemon.post("/worlds/1/ticks", [{}, {}])  # which are committed to the log at once
        return {"gave_way"} <= codes

    with Daemon(db, "--max-log", "1") as daemon, ThreadPoolExecutor() as pool:
        daemon.create(playtest.scenario())
        running = [pool.submit(run_away, COUNT + query) for query in (
            "SELECT count(*) FROM n", "SELECT count(*) FROM n, positions")]
        try:
            wait_until(tick, 30)
        finally:
            done.set()
            while not all(each.done() for each in running):
                tick()
        assert [each.result() for each in running] == [None, None] and codes == {"gave_way"}


def test_it_sees_each_acknowledged_tick_and_says_what_was_cut(daemon):
    daemon.create(fixture("minimal"))
    for tick in (1, 2, 3):
        daemon.tick(1)
        assert items(daemon, "SELECT max(tick) AS t FROM positions") == [{"t": tick}]
    fork = daemon.post("/worlds/1/fork", {"tick": 2}, 201)
    [cut] = daemon.get("/sql", q="SELECT 1")["pruned"]
    assert (cut["world_id"], cut["first_tick"]) == (fork["id"], fork["first_tick"])
    assert raw(daemon, q="SELECT 1", format="csv").getheader("Muster-Pruned") == (
        f"2={cut['first_tick']}")
    note = f"orld 2 has no ticks before {cut['first_tick']}"
    assert note in muster("sql", "--db", daemon.db, "SELECT 1").stderr
    assert note in raw(daemon, "/sql", q="SELECT 1").content.decode()


def test_it_needs_the_token(db, tmp_path):
    (tmp_path / "token").write_text("t" * 32)
    bearer = {"Authorization": "Bearer " + "t" * 32}
    with Daemon(db, "--token-file", str(tmp_path / "token")) as daemon:
        for path in ("/api/v1/sql?q=SELECT+1", "/sql?q=SELECT+1", "/sql?q=SELECT+1&format=csv"):
            assert daemon.raw("GET", path).status == 401
            assert daemon.raw("GET", path, None, bearer).status == 200


def test_the_page_has_each_documented_view_with_its_columns(archive):
    manual = (ROOT / "docs/sql.md").read_text().split("## Views")[1].split("## Over HTTP")[0]
    shown = dict(re.findall(r"<code>(\w+)</code></a></dt>\s*<dd>(.*?)</dd>",
                            raw(archive, "/sql").content.decode()))
    assert sorted(shown) == sorted(re.findall(r"^\| `(\w+)` \|.*\|.*\|$", manual, re.M))
    for view, columns in shown.items():
        assert archive.get("/sql", q=f"SELECT * FROM {view} LIMIT 1")["columns"] == re.findall(
            r"<code>(\w+)", columns)


def test_each_example_gives_rows(daemon):
    for build, won in (("a", 1), ("a", 0), ("b", 1)):
        world = daemon.create(playtest.scenario(labels={"build": build}))
        playtest.play(daemon, world, playtest.ticks(30))
        daemon.post(f"/worlds/{world}/finish", {"outcomes": {"won": won}})
    examples = raw(daemon, "/sql").content.decode().split('id="views"')[0]
    links = list(map(html.unescape, re.findall(r'href="(/sql\?[^"]*)"', examples)))
    answers = [daemon.call("GET", link)["items"] for link in links]
    assert len(answers) == 6 and all(answers)
    assert [(row["label"], row["mean"]) for row in answers[1]] == [("a", 0.5), ("b", 1)]


def test_the_page_says_when_it_shows_only_the_start(archive):
    page = raw(archive, "/sql", q=COUNT + "SELECT i FROM n").content.decode()
    assert "The first 500 rows" in page and page.count("<td") == 500
    for query, status in (("SELEC 1", 400), (COUNT + "SELECT count(*) FROM n", 503)):
        response = raw(archive, "/sql", q=query, timeout_ms=20)
        assert response.status == status
        assert f"{query}</textarea>" in response.content.decode()
        assert 'role="alert"' in response.content.decode()
