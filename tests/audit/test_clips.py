"""Clips: what they hold, how they replay and import, and what is refused."""
import ctypes
import json
import resource
import shutil
import signal
import socket
import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import FIXTURES, MUSTER, ROOT, Daemon, fixture, muster, muster_json, sqlite, wait_until
from strain import MIB, sanitized

ZSTD = ctypes.CDLL("libzstd.so.1")
ZSTD.ZSTD_getFrameContentSize.restype = ZSTD.ZSTD_compress.restype = ctypes.c_size_t


def unpack(data):
    size = ctypes.c_size_t(ZSTD.ZSTD_getFrameContentSize(data, ctypes.c_size_t(len(data))))
    out = ctypes.create_string_buffer(size.value)
    ZSTD.ZSTD_decompress(out, size, data, ctypes.c_size_t(len(data)))
    return out.raw


def pack(data):
    out = ctypes.create_string_buffer(len(data) + 1024)
    size = ZSTD.ZSTD_compress(out, ctypes.c_size_t(len(out)), data, ctypes.c_size_t(len(data)), 1)
    return out.raw[:size]


def cut(db, path, *flags):
    muster("clip", "--db", db, "-o", path, *flags)
    return path


def cut_ticks(db, path, first, last):
    return cut(db, path, "--world", 1, "--from", first, "--to", last)


def upload(daemon, data, status=201):
    response = daemon.raw("POST", "/api/v1/clips", data)
    assert response.status == status, response.content
    return json.loads(response.content)


def without_ids(value):
    if isinstance(value, list):
        return [without_ids(item) for item in value]
    if not isinstance(value, dict):
        return value
    ids = {"world_id", "session_id"} | ({"id"} if "replan_count" in value else set())
    return {key: without_ids(item) for key, item in value.items() if key not in ids}


def row_counts(db):
    tables = sqlite(db, "SELECT name FROM sqlite_schema WHERE type = 'table' "
                        "AND name NOT LIKE 'sqlite%' AND name NOT IN ('boot_rows', 'pack_places')")
    return sqlite(db, "SELECT " + ", ".join(
        "(SELECT count(*) FROM {name}) AS {name}".format(**table) for table in tables))[0]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "skirmish.db"
    muster("run", FIXTURES / "skirmish.json", "--db", path, "--ticks", 1300)
    return path


@pytest.fixture(scope="module")
def clip(recording):
    return cut_ticks(recording, recording.with_name("700.clip"), 700, 800)


@pytest.fixture(scope="module")
def soak_clip(tmp_path_factory):
    """Two minutes, from the tick that is farthest from the checkpoint before it."""
    folder = tmp_path_factory.mktemp("soak")
    muster("run", FIXTURES / "soak.json", "--db", folder / "soak.db", "--ticks", 1080)
    return cut_ticks(folder / "soak.db", folder / "soak.clip", 600, 1080)


@pytest.fixture
def copy(recording, db):
    return shutil.copy(recording, db)


@pytest.mark.parametrize("first, last", [
    (0, 0), (0, 1300), (1, 599), (600, 600), (590, 600), (601, 601), (555, 1201), (1299, 1300)])
def test_a_clip_replays_as_its_recording_does(recording, tmp_path, db, first, last):
    path = cut_ticks(recording, tmp_path / "a.clip", first, last)
    reply = muster_json("replay", "--db", recording, "--world", 1, "--from", first, "--to", last)
    assert muster_json("replay", path) == reply
    row = muster_json("import", path, "--db", db)
    assert (row["first_tick"], row["tick"], row["status"]) == (first, last, "finished")
    assert muster_json("replay", "--db", db, "--world", 1) == reply


def test_two_minutes_of_the_soak_are_under_5_mb(soak_clip):
    assert soak_clip.stat().st_size < 5_000_000


def test_an_import_reads_as_the_original(copy, clip):
    with Daemon(copy) as daemon:
        row = upload(daemon, clip.read_bytes())
        original = daemon.get("/worlds/1")
        assert row["id"] == 2 and row["origin_uuid"] == original["uuid"] != row["uuid"]
        for tick in (700, 701, 750, 800):
            for path, query in (("state", {"tick": tick}), (f"ticks/{tick}", {})):
                one, other = (daemon.get(f"/worlds/{world}/{path}", **query) for world in (1, 2))
                assert without_ids(one) == without_ids(other)
        for name in ("evaluations", "commits", "events", "requests", "candidates"):
            wanted = daemon.rows(name, world_id=1, limit=10000, **{"from": 700, "to": 800})
            assert wanted
            assert without_ids(daemon.rows(name, world_id=2, limit=10000)) == without_ids(wanted)
        for name in ("assignments", "executions"):
            wanted = daemon.rows(name, world_id=1, **{"from": 700, "to": 800})
            assert [each["end_tick"] for each in daemon.rows(name, world_id=2)] == [
                each["end_tick"] if (each["end_tick"] or 0) <= 800 else None for each in wanted]
        pair = [daemon.rows("evaluations", world_id=world, **{"from": 700, "to": 720})[0]
                for world in (1, 2)]
        one, other = (daemon.get("/sessions/{session_id}/evaluations/{tick}".format(**each))
                      for each in pair)
        assert without_ids(one) == without_ids(other)


def test_ticks_before_the_first_are_gone(daemon, clip):
    upload(daemon, clip.read_bytes())
    for problem in (daemon.get("/worlds/1/state", 410, tick=699),
                    daemon.get("/worlds/1/state", 410, at="2001-01-01T00:00:00Z"),
                    daemon.get("/worlds/1/ticks/699", 410),
                    daemon.get("/sessions/1/evaluations/699", 410),
                    daemon.get("/worlds/1/clip", 410, to=699),
                    daemon.get("/sessions/1/clip", 410),  # which ended long before
                    daemon.post("/worlds/1/replay", {"from": 699}, 410)):
        assert problem["code"] == "pruned"
    running = daemon.rows("sessions", status="running")[0]
    assert daemon.post(f"/sessions/{running['id']}/replay")["from"] == 700
    for table in ("ticks", "positions"):
        query = f"SELECT min(tick) AS first FROM {table}"
        assert muster_json("sql", "--db", daemon.db, query) == [{"first": 700}]


def test_a_clip_of_an_import_replays(clip, db, tmp_path):
    muster("import", clip, "--db", db)
    assert muster_json("replay", cut_ticks(db, tmp_path / "a.clip", 720, 730))["to"] == 730


def test_a_live_world_and_its_sessions_are_clipped_over_http(daemon, tmp_path):
    world = daemon.create(fixture("squad"))
    last = daemon.post(f"/worlds/{world}/ticks", [{}] * 40)[-1]
    played = daemon.get("/worlds/1")["last_tick_at"]
    for route in ("worlds/1/clip?from=10", "sessions/1/clip", f"worlds/1/clip?since={played}"):
        response = daemon.raw("GET", "/api/v1/" + route)
        assert response.status == 200 and ".clip" in response.getheader("Content-Disposition")
        (tmp_path / "a.clip").write_bytes(response.content)
        assert muster_json("replay", tmp_path / "a.clip")["hash"] == last["hash"]
    daemon.get("/worlds/1/clip", 400, until="2001-01-01T00:00:00Z")
    daemon.get("/worlds/1/clip", 400, **{"from": 41})
    daemon.get("/worlds/9/clip", 404)


@pytest.mark.parametrize("change", [
    "UPDATE assignment_rows SET score = score + 1 WHERE tick BETWEEN 720 AND 800",
    "DELETE FROM event_rows WHERE tick BETWEEN 720 AND 800",
    "UPDATE actor_spans SET role = 'cook' WHERE tick = 601",
    "UPDATE tick_rows SET hash = 1 WHERE tick = 750",
    "UPDATE tick_rows SET hash = 1 WHERE tick = 650"])
def test_a_diverged_recording_stays_diverged(copy, tmp_path, change):
    sqlite(copy, change)
    found = muster_json("replay", "--db", copy, "--world", 1, "--from", 700, "--to", 800, status=1)
    path = cut_ticks(copy, tmp_path / "a.clip", 700, 800)
    assert muster_json("replay", path, status=1) == found
    with Daemon(tmp_path / "other.db") as daemon:
        upload(daemon, path.read_bytes())
        for route in ("ticks", "finish", "run"):
            assert daemon.post(f"/worlds/1/{route}", {}, 409)["code"] == "world_finished"
        assert daemon.post("/worlds/1/replay") == found


def test_several_clips_give_an_array_and_junit(copy, clip, tmp_path):
    sqlite(copy, "UPDATE tick_rows SET hash = 1 WHERE tick = 5")
    diverged = cut_ticks(copy, tmp_path / "diverged.clip", 0, 10)
    muster("replay", clip, clip, clip)
    muster("replay", diverged, clip, status=1)
    paths = [clip, diverged, tmp_path / "missing.clip"]
    replies = muster_json("replay", *paths, "--junit", tmp_path / "out.xml", status=2)
    assert [(each["clip"], each["verdict"]) for each in replies] == list(
        zip(map(str, paths), ["identical", "diverged", "refused"]))
    cases = ElementTree.parse(tmp_path / "out.xml").iter("testcase")
    assert [[child.tag for child in case] for case in cases] == [[], ["failure"], ["error"]]


def test_replay_needs_the_plugin_and_import_does_not(db, tmp_path):
    plugin = ["--plugin", Path(MUSTER).parent / "examples/plugin/example.so"]
    muster("run", ROOT / "examples/plugin/scenario.json", "--db", db, "--ticks", 620, *plugin)
    path = cut_ticks(db, tmp_path / "a.clip", 610, 620)
    muster("replay", path, path, *plugin)
    assert muster_json("replay", path, status=2)["verdict"] == "unavailable"
    assert muster_json("import", path, "--db", db)["plugins"]
    muster("replay", "--db", db, "--world", 2, *plugin)


def edited(clip, folder, statements):
    path = folder / "edited.db"
    path.write_bytes(unpack(clip.read_bytes()))
    sqlite(path, statements)
    return pack(path.read_bytes())


def flipped(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1:]


def loosened(table):
    """The table, with no types or constraints."""
    return f"""PRAGMA legacy_alter_table = ON; CREATE TABLE loose AS SELECT * FROM {table};
               DROP TABLE {table}; ALTER TABLE loose RENAME TO {table};"""


def reworded(name, sql):
    return f"""PRAGMA writable_schema = ON;
               UPDATE sqlite_schema SET sql = {sql} WHERE name = '{name}';"""


BAD_FILES = {
    "empty": (lambda data: b"", "foreign_clip"),
    "text": (lambda data: b"{}", "foreign_clip"),
    "a bare store": (unpack, "foreign_clip"),
    "compressed text": (lambda data: pack(b"hello" * 100), "foreign_clip"),
    "compressed nothing": (lambda data: pack(b""), "foreign_clip"),
    "cut short": (lambda data: data[:-1], "damaged_clip"),
    "twice over": (lambda data: data + data, "damaged_clip"),
    "a flipped bit": (lambda data: flipped(data, len(data) // 2), "damaged_clip"),
    "half a store": (lambda data: pack(unpack(data)[:200000]), "damaged_clip"),
    "a page short": (lambda data: pack(unpack(data)[:-4096]), "damaged_clip"),
    "3 GiB unpacked": (lambda data: data[:4] + b"\xa0\0\0\0\xc0", "too_large"),
}
BAD_STORES = {
    "PRAGMA application_id = 7": "foreign_clip",
    "PRAGMA user_version = 99": "newer_store",
    "CREATE TRIGGER t AFTER DELETE ON tick_rows BEGIN SELECT 1; END": "foreign_clip",
    "DROP TABLE event_rows": "foreign_clip",
    "ALTER TABLE size_rows DROP COLUMN bytes": "foreign_clip",
    "ALTER TABLE tick_rows RENAME TO t; CREATE VIEW tick_rows AS SELECT * FROM t": "foreign_clip",
    "DROP TABLE size_rows; CREATE VIRTUAL TABLE size_rows USING fts5(world_id, bytes)":
        "damaged_clip",
    "ALTER TABLE size_rows DROP COLUMN bytes; ALTER TABLE size_rows ADD bytes INTEGER AS (1)":
        "foreign_clip",
    "ALTER TABLE size_rows DROP COLUMN bytes; ALTER TABLE size_rows ADD bytes INTEGER DEFAULT 1":
        "foreign_clip",
    loosened("tick_rows") + "UPDATE tick_rows SET hash = 'x' WHERE tick = 750": "damaged_clip",
    loosened("tick_rows") + "UPDATE tick_rows SET time_us = NULL WHERE tick = 750": "damaged_clip",
    loosened("event_rows") + "INSERT INTO event_rows SELECT * FROM event_rows": "damaged_clip",
    loosened("world_rows") + "UPDATE world_rows SET id = 'x'": "damaged_clip",
    "DELETE FROM world_rows": "foreign_clip",
    "UPDATE world_rows SET first_tick = -1": "damaged_clip",
    "UPDATE world_rows SET tick = 900, recorded_tick = 900": "damaged_clip",
    "UPDATE world_rows SET labels = '[]'": "damaged_clip",
    "UPDATE pool_spans SET members_worded = '{'": "damaged_clip",
    """UPDATE pool_spans SET members_worded = '{"1": [1]}'""": "damaged_clip",
    "UPDATE word_rows SET word = '{' || number": "damaged_clip",
    "UPDATE event_rows SET rest = '['": "damaged_clip",
    "UPDATE batch_spans SET pack = char(2)": "damaged_clip",
    "UPDATE actor_spans SET tags = '['": "damaged_clip",
    "UPDATE setup_rows SET setup = x'ff'": "damaged_clip",
    "UPDATE journal_blobs SET data = x'00'": "damaged_clip",
    "UPDATE checkpoint_blobs SET hash = 1": "damaged_clip",
    "UPDATE pair_chunks SET data = substr(data, 1, length(data) - 9)": "damaged_clip",
    "DELETE FROM track_chunks": "damaged_clip",
    "DELETE FROM scenario_blobs": "damaged_clip",
}


def test_a_damaged_or_foreign_file_is_refused_with_nothing_changed(daemon, clip, tmp_path):
    bad = {name: (make(clip.read_bytes()), code) for name, (make, code) in BAD_FILES.items()}
    bad |= {sql: (edited(clip, tmp_path, sql), code) for sql, code in BAD_STORES.items()}
    for name, (data, code) in bad.items():
        assert upload(daemon, data, 413 if code == "too_large" else 400)["code"] == code, name
        (tmp_path / "bad.clip").write_bytes(data)
        muster("import", tmp_path / "bad.clip", "--db", tmp_path / "new.db", status=2)
    assert not (tmp_path / "new.db").exists()
    assert not any(row_counts(daemon.db).values())
    assert upload(daemon, edited(clip, tmp_path, "PRAGMA journal_mode = WAL"))["id"] == 1


# Wherever this is worked out, the command runs out of memory, or finds it too big.
BOMB = "length(hex(zeroblob(600000000)))"
HARMLESS = [
    "ANALYZE",
    "DROP TABLE sqlite_stat1",
    "PRAGMA writable_schema = ON; CREATE TABLE IF NOT EXISTS sqlite_stat4(tbl, idx, neq, nlt, ndlt,"
    " sample); INSERT INTO sqlite_stat4 VALUES ('tick_rows', 'tick_rows', '1 1', '0 0', '0 0', '')",
    "PRAGMA page_size = 512; VACUUM",
    "CREATE TABLE remarks (text); INSERT INTO remarks VALUES (1); DROP INDEX run_rows_by_unit",
    "ALTER TABLE tick_rows ADD remark TEXT",
    loosened("event_rows"),
    reworded("tick_rows", "replace(sql, 'NOT NULL,', 'NOT NULL, /* reworded */')"),
    reworded("ticks", "'CREATE VIEW ticks AS FROM a later SQLite |> SELECT'"),
    f"DROP VIEW worlds; CREATE VIEW worlds AS SELECT {BOMB}; DROP VIEW events",
    f"CREATE VIEW pragma_user_version AS SELECT {BOMB} AS user_version",
    "CREATE VIRTUAL TABLE search USING fts5(text)",
    reworded("tick_rows", f"replace(sql, 'PRIMARY KEY', 'CHECK ({BOMB}), PRIMARY KEY')"),
    "CREATE INDEX i ON tick_rows (hash);" + reworded(
        "i", f"'CREATE INDEX i ON tick_rows (hash + {BOMB})'"),
    "CREATE INDEX i ON tick_rows (hash);" + reworded("i", f"sql || ' WHERE {BOMB}'"),
    "CREATE TABLE t (a); INSERT INTO t VALUES (1); ALTER TABLE t RENAME TO pragma_application_id;"
    + reworded("pragma_application_id",
               f"'CREATE TABLE pragma_application_id (a, application_id AS ({BOMB}))'"),
    reworded("sqlite_stat1", f"'CREATE TABLE sqlite_stat1(TBL, idx, stat AS ({BOMB}))'"),
]


def test_only_its_rows_matter_and_nothing_of_its_own_is_run(recording, tmp_path):
    def little_memory():
        if not sanitized():
            resource.setrlimit(resource.RLIMIT_DATA, (400 * MIB, 400 * MIB))

    clip = cut_ticks(recording, tmp_path / "a.clip", 0, 20)
    reply, path = muster_json("replay", clip), tmp_path / "other.clip"
    for change in HARMLESS:
        path.write_bytes(edited(clip, tmp_path, change))
        assert muster_json("replay", path, preexec_fn=little_memory) == reply, change
    muster("import", path, "--db", tmp_path / "new.db", preexec_fn=little_memory)


def test_a_damaged_page_of_a_table_is_refused(clip, tmp_path):
    data = bytearray(unpack(clip.read_bytes()))
    (tmp_path / "a.db").write_bytes(data)
    [leaf] = sqlite(tmp_path / "a.db", "SELECT pgoffset FROM dbstat WHERE name = 'event_rows' "
                                       "AND pagetype = 'leaf' AND ncell > 1 LIMIT 1")
    cells = leaf["pgoffset"] + 8
    data[cells:cells + 2] = data[cells + 2:cells + 4]
    (tmp_path / "a.clip").write_bytes(pack(bytes(data)))
    assert "Multiple uses" in muster("replay", tmp_path / "a.clip", status=2).stderr


def test_a_misplaced_checkpoint_is_damage(recording, tmp_path):
    path = cut_ticks(recording, tmp_path / "a.clip", 1100, 1200)
    path.write_bytes(edited(path, tmp_path, """
        DELETE FROM checkpoint_blobs WHERE tick = 600; UPDATE checkpoint_blobs SET tick = 600"""))
    assert muster_json("replay", path, status=1, timeout=20)["divergence"]["stage"] == "record"
    muster("import", path, "--db", tmp_path / "new.db", status=2)


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(daemon):
    with socket.create_connection(("127.0.0.1", daemon.port)) as client:
        client.sendall(b"POST /api/v1/clips HTTP/1.1\r\nHost: localhost\r\n"
                       b"Content-Length: 3000000000\r\n\r\n")
        assert b" 413 " in client.recv(100)
    assert upload(daemon, bytes(17 << 20), 400)["code"] == "foreign_clip"


def test_deleting_an_import_leaves_nothing(daemon, clip):
    upload(daemon, clip.read_bytes())
    assert daemon.raw("DELETE", "/api/v1/worlds/1").status < 300
    assert not any(row_counts(daemon.db).values())


def test_an_import_is_unseen_until_whole_and_a_crash_leaves_nothing(db, soak_clip):
    with Daemon(db) as daemon, closing(sqlite3.connect(db, isolation_level=None)) as reader:
        sender = daemon.connect()
        sender.request("POST", "/api/v1/clips", soak_clip.read_bytes())
        wait_until(lambda: reader.execute("SELECT count(*) FROM tick_rows").fetchall()[0][0])
        daemon.stop(signal.SIGKILL)
        sender.close()
        if not reader.execute("SELECT * FROM removal_rows").fetchall():
            pytest.skip("the import finished before the daemon was killed")
        for (view,) in reader.execute(
                "SELECT name FROM sqlite_schema WHERE type = 'view' "
                "AND name NOT LIKE 'spelled%' AND name NOT LIKE 'unpacked%'"):
            assert not reader.execute(f"SELECT * FROM {view}").fetchall(), view
    with Daemon(db):
        wait_until(lambda: not any(row_counts(db).values()))


def test_other_worlds_are_played_and_deleted_during_an_import(daemon, soak_clip):
    sender, statuses = daemon.connect(), []
    sender.request("POST", "/api/v1/clips", soak_clip.read_bytes())
    waiting = threading.Thread(target=lambda: statuses.append(sender.getresponse().status))
    waiting.start()
    while waiting.is_alive():
        world = daemon.create(fixture("minimal"))
        daemon.tick(world)
        daemon.raw("DELETE", f"/api/v1/worlds/{world}")
    sender.close()
    [row] = daemon.rows("worlds")
    assert statuses == [201]
    assert daemon.post(f"/worlds/{row['id']}/replay")["verdict"] == "identical"


def test_misuse_writes_nothing(copy, clip, tmp_path):
    path = tmp_path / "a.clip"
    muster("clip", "--db", copy, "--world", 1, status=2)
    muster("clip", "--db", copy, "--world", 2, "-o", path, status=2)
    muster("clip", "--db", copy, "--world", 1, "-o", copy, status=2)
    muster("clip", "--db", copy, "--world", 1, "-o", tmp_path / "no" / "a.clip", status=3)
    muster("replay", clip, "--world", 1, status=2)
    assert not list(tmp_path.glob("*.clip*"))
