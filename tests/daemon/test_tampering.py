"""Replay finds any change to the record, and says where it is."""
import json
import shutil
import signal

import pytest

import playtest
from harness import (FIXTURES, PACKED, Daemon, forge_text, muster, muster_json, sealed, sqlite,
                     unpack)

# Each table of facts: replay's name for it, a column to change, and the tick of its ending.
TABLES = {
    "actor_spans": ("actors", "team", "until"),
    "session_rows": ("sessions", "controller", "end_tick"),
    "setup_rows": ("plans", "codec", None),
    "pool_spans": ("pools", "dropped", "until"),
    "batch_spans": ("batches", "result", "until"),
    "evaluation_rows": ("evaluations", "context", None),
    "commit_spans": ("commits", "outcome", "until"),
    "assignment_rows": ("assignments", "command", "end_tick"),
    "request_rows": ("requests", "result", None),
    "execution_rows": ("executions", "command", "end_tick"),
    "holding_spans": ("reservations", "team", "until"),
    "order_spans": ("commands", "command", "until"),
    "event_rows": ("events", "type", None),
}
ENDING_TABLES = [table for table in TABLES if TABLES[table][2]]
both_epochs = pytest.mark.parametrize("after", [5, 602], ids=["early", "past a checkpoint"])


@pytest.fixture(scope="module")
def unpacked(reference, tmp_path_factory):
    return unpack(shutil.copy(reference.db, tmp_path_factory.mktemp("unpacked") / "plain.db"))


@pytest.fixture
def copy(unpacked, db):
    return shutil.copy(unpacked, db)


def diverge(db, *flags):
    reply = muster_json("replay", "--db", db, "--world", 1, *flags, status=1)
    assert reply["verdict"] == "diverged"
    return reply["divergence"]


def victim(db, table, where):
    [row] = sqlite(db, f"SELECT * FROM {table} WHERE {where} ORDER BY tick, seq LIMIT 1")
    if row.get("unit_word"):
        [row["unit"]] = sqlite(
            db, f"SELECT word FROM word_rows WHERE number = {row['unit_word']}")[0].values()
    return row, f"WHERE tick = {row['tick']} AND seq = {row['seq']}"


def assert_blames(found, table, row, tick):
    assert (found["tick"], found["stage"], found["unit"]) == (
        tick, TABLES[table][0], row.get("unit"))
    assert found["session_id"] == (row["id"] if table == "session_rows" else row.get("session"))


def rewrite_blob(db, table, where, change):
    [row] = sqlite(db, f"SELECT hex(data) AS data FROM {table} WHERE {where}")
    before = bytes.fromhex(row["data"])
    after = change(before)
    assert after != before
    sqlite(db, f"UPDATE {table} SET data = x'{after.hex()}' WHERE {where}")


def flip_middle(data):
    """Several bytes, since one bit of a zstd frame may leave its content as it was."""
    middle = len(data) // 2
    return data[:middle] + bytes(b ^ 0xff for b in data[middle:middle + 8]) + data[middle + 8:]


def test_what_sql_reads_from_packs_is_what_was_played(copy):
    assert muster_json("replay", "--db", copy, "--world", 1)["verdict"] == "identical"


PACK_CHANGES = {
    "a code": "pack = substr(pack, 1, length(pack) / 2) || char(300) || "
              "substr(pack, length(pack) / 2 + 2)",
    "cut": "pack = substr(pack, 1, length(pack) - 1)",
    "longer": "pack = pack || char(2)",
    "its count": "pack = char(unicode(pack) - 1) || substr(pack, 2)",
    "not text": "pack = CAST(x'02ffffffff' AS TEXT)",
    "gone": "pack = NULL",
    "its ending": "until = until - 1",
}


@pytest.mark.parametrize("table, change", [
    (table, change) for table in PACKED for change in PACK_CHANGES
    if change != "its ending" or table.endswith("_spans")])
def test_a_changed_pack(db, table, change):
    muster("run", FIXTURES / "soak.json", "--db", db, "--ticks", 20)
    row, key = victim(db, table, "pack IS NOT NULL")
    sqlite(db, f"UPDATE {table} SET {PACK_CHANGES[change]} {key}")
    assert diverge(db)["stage"] == TABLES.get(table, ["members"])[0]


@both_epochs
@pytest.mark.parametrize("table", TABLES)
def test_a_changed_cell(copy, table, after):
    column = TABLES[table][1]
    row, key = victim(copy, table, f"tick > {after}")
    said = forge_text(copy, table, column, key)
    found = diverge(copy)
    assert_blames(found, table, row, row["tick"])
    assert (found["field"], found["recorded"], found["replayed"]) == (
        column, "forged", json.loads(said) if column == "dropped" else said)


@both_epochs
@pytest.mark.parametrize("table", ENDING_TABLES)
@pytest.mark.parametrize("shift", [-1, 1], ids=["sooner", "later"])
def test_a_changed_ending(copy, table, after, shift):
    column = TABLES[table][2]
    row, key = victim(copy, table, f"{column} BETWEEN max({after}, tick + 2) AND 659")
    sqlite(copy, f"UPDATE {table} SET {column} = {column} + {shift} {key}")
    found = diverge(copy)
    assert (found["tick"], found["stage"]) == (row[column] + min(shift, 0), TABLES[table][0])
    assert found["recorded"] != found["replayed"]


@pytest.mark.parametrize("table", [table for table in TABLES if table.endswith("_spans")])
@pytest.mark.parametrize("until", ["650", "NULL"])
def test_a_span_that_runs_on_past_its_checkpoint(copy, table, until):
    row, key = victim(copy, table, "until = 601")
    sqlite(copy, f"UPDATE {table} SET until = {until} {key}")
    assert_blames(diverge(copy), table, row, 601)


@both_epochs
@pytest.mark.parametrize("table", TABLES)
def test_a_deleted_row(copy, table, after):
    row, key = victim(copy, table, f"tick > {after}")
    sqlite(copy, f"DELETE FROM {table} {key}")
    found = diverge(copy)
    assert (found["tick"], found["stage"], found["unit"]) == (
        row["tick"], TABLES[table][0], row.get("unit"))
    assert (found["field"], found["recorded"]) == ("row", None) and found["replayed"]


@both_epochs
@pytest.mark.parametrize("table", TABLES)
def test_an_extra_row(copy, table, after):
    row, key = victim(copy, table, f"tick > {after}")
    changed = {"id": "NULL", "seq": "9999"}
    if table == "evaluation_rows":  # a session has only one a tick
        changed["session"] = "4"
    [stored] = sqlite(copy, f"SELECT * FROM {table} {key}")
    sqlite(copy, f"INSERT INTO {table} SELECT {', '.join(changed.get(c, c) for c in stored)} "
                 f"FROM {table} {key}")
    found = diverge(copy)
    assert (found["tick"], found["stage"], found["unit"]) == (
        row["tick"], TABLES[table][0], row.get("unit"))
    assert (found["field"], found["replayed"]) == ("row", None) and found["recorded"]


@pytest.mark.parametrize("table, outcome", [
    ("assignment_rows", ["end_reason"]), ("execution_rows", ["result", "reason"]),
    ("session_rows", ["status", "reason"])])
@pytest.mark.parametrize("bounds", [[], ["--from", 605]], ids=["whole", "from after it began"])
def test_an_ending_taken_from_a_row_of_an_earlier_epoch(copy, table, outcome, bounds):
    row, key = victim(copy, table, "tick <= 600 AND end_tick > 605")
    sqlite(copy, f"UPDATE {table} SET {' = NULL, '.join(outcome)} = NULL, end_tick = NULL {key}")
    found = diverge(copy, *bounds)
    assert_blames(found, table, row, row["end_tick"])
    assert (found["field"], found["recorded"], found["replayed"]) == (
        "end_tick", None, row["end_tick"])


@pytest.mark.parametrize("change, stage, tick", [
    ("INSERT INTO event_rows (world_id, tick, seq, type_word) VALUES (1, 50, 0, -1)",
     "events", 50),
    ("UPDATE assignment_rows SET end_tick = 50, end_reason = 'stale'", "assignments", 50),
    ("UPDATE commit_spans SET until = 50 WHERE until = 11", "commits", 11)])
def test_a_fact_after_a_finished_worlds_last_tick(db, change, stage, tick):
    muster("run", FIXTURES / "minimal.json", "--db", db, "--ticks", 10)
    sqlite(unpack(db), change)
    found = diverge(db)
    assert (found["stage"], found["tick"]) == (stage, tick)


@pytest.mark.parametrize("change", [
    "DELETE FROM word_rows", "UPDATE word_rows SET word = 'forged'",
    "UPDATE word_rows SET first_tick = 5", "UPDATE word_rows SET last_tick = 5"])
def test_a_changed_word(copy, change):
    sqlite(copy, change + " WHERE word = 'dag'")
    assert "dag" in json.dumps(diverge(copy)["replayed"])


def test_a_changed_count_of_a_batch(copy):
    sqlite(copy, """UPDATE word_rows SET word = json_set(word, '$.targets[1]', 99)
                    WHERE number = (SELECT funnel_word FROM batch_spans LIMIT 1)""")
    found = diverge(copy)
    assert (found["stage"], found["field"], found["recorded"][1]) == ("batches", "targets", 99)


def test_threads_name_the_earliest_of_two_changes(db):
    """The second epoch's is found first, since a hash is compared before an epoch's rows."""
    muster("run", FIXTURES / "squad.json", "--db", db, "--ticks", 1900)
    sqlite(db, """UPDATE tick_rows SET hash = 255 WHERE tick IN (601, 1201);
                  UPDATE actor_spans SET team = 'forged' WHERE tick = 0""")
    assert diverge(db).items() >= {"tick": 0, "stage": "actors"}.items()


@pytest.mark.parametrize("tick", [0, 77, 600, 601, 660])
def test_a_ticks_hash(copy, reference, tick):
    sqlite(copy, f"UPDATE tick_rows SET hash = 255 WHERE tick = {tick}")
    assert diverge(copy).items() >= {
        "tick": tick, "stage": "hash", "field": "hash", "recorded": "00000000000000ff",
        "replayed": reference.hashes[tick]}.items()


def test_a_ticks_time(copy):
    sqlite(copy, "UPDATE tick_rows SET time_us = 1000000 WHERE tick = 20")
    assert diverge(copy).items() >= {
        "tick": 20, "field": "time", "recorded": 1, "replayed": 2}.items()


def test_a_change_outside_the_range_is_not_its_concern(copy):
    row, key = victim(copy, "event_rows", "tick > 100")
    sqlite(copy, f"DELETE FROM event_rows {key}")
    for flags in (["--world", 1, "--to", row["tick"] - 1], ["--session", 3],
                  ["--world", 1, "--from", row["tick"] + 1]):
        assert muster_json("replay", "--db", copy, *flags)["verdict"] == "identical"
    assert diverge(copy, "--from", row["tick"], "--to", row["tick"])["tick"] == row["tick"]


def test_the_route_and_the_plain_output_say_the_same(copy):
    row, key = victim(copy, "assignment_rows", "tick > 5")
    sqlite(copy, f"UPDATE assignment_rows SET score = 123456 {key}")
    found = diverge(copy)
    assert (found["recorded"], found["replayed"]) == (12.3456, row["score"] / 10000)
    with Daemon(copy) as daemon:
        assert daemon.post("/worlds/1/replay")["divergence"] == found
    text = muster("replay", "--db", copy, "--world", 1, status=1).stdout
    assert text.startswith(f"diverged: world 1, at tick {row['tick']}\n")
    assert all(str(found[key]) in text for key in ("session", "unit", "field", "recorded"))


@pytest.mark.parametrize("tick", [8, 608])
def test_a_journalled_op(db, tick):
    with Daemon(db) as daemon:
        playtest.play(daemon, daemon.create(playtest.scenario()), playtest.ticks(tick - 1))
        daemon.tick(1, {"op": "move", "positions": {"dag": [50, 0]}})
        daemon.tick(1)
        daemon.get("/worlds/1")
        daemon.stop(signal.SIGKILL)
    rewrite_blob(db, "journal_blobs", f"tick = {tick} AND codec = 'raw'",
                 lambda data: sealed(data[:-4].replace(b"dag", b"eli")))
    found = diverge(db)
    assert (found["tick"], found["stage"], found["unit"], found["field"]) == (
        tick, "actors", "dag", "position")
    assert found["recorded"][0] > 49 > found["replayed"][0]
    with Daemon(db) as daemon:
        assert daemon.post("/worlds/1/ticks", {}, 500)["code"] == "damaged"
        assert daemon.post("/worlds/1/replay")["divergence"] == found
        assert daemon.tick(daemon.create(playtest.scenario()))["tick"] == 1


@both_epochs
@pytest.mark.parametrize("table", ["pair_chunks", "track_chunks", "checkpoint_blobs",
                                   "journal_blobs"])
@pytest.mark.parametrize("change", [flip_middle, lambda data: data[:-3]], ids=["flipped", "cut"])
def test_a_damaged_blob(copy, table, after, change):
    [row] = sqlite(copy, f"SELECT rowid AS id, tick FROM {table} WHERE "
                         f"{'tick > 600' if after > 600 else 'tick <= 600'} ORDER BY tick LIMIT 1")
    rewrite_blob(copy, table, f"rowid = {row['id']}", change)
    found = diverge(copy)
    assert (found["tick"], found["stage"], found["field"]) == (row["tick"], "record", "damage")
    assert "damaged" in found["recorded"]


@pytest.mark.parametrize("table, tick", [
    ("pair_chunks", 0), ("track_chunks", 128), ("track_chunks", 601), ("journal_blobs", 601),
    ("tick_rows", 300)])
def test_a_missing_blob(copy, table, tick):
    sqlite(copy, f"DELETE FROM {table} WHERE tick = {tick}")
    found = diverge(copy)
    assert (found["tick"], found["stage"]) == (tick, "record")


@pytest.mark.parametrize("table, path", [
    ("pair_chunks", "/candidates?session_id=1"), ("track_chunks", "/worlds/1/state?tick=0"),
    ("journal_blobs", "/worlds/1/ticks/0"), ("scenario_blobs", "/worlds/1/scenario")])
def test_reading_a_damaged_blob_says_so(copy, table, path):
    sqlite(copy, f"UPDATE {table} SET data = substr(data, 1, length(data) / 2)")
    with Daemon(copy) as daemon:
        assert daemon.call("GET", path, status=500)["code"] == "damaged"
        assert daemon.get("/assignments")["items"]
