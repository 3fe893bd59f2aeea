"""The tactical record survives crashes, clips and forks, and replay finds any change to it."""
import json
import os
import shutil
import signal
import subprocess

import pytest

import siege
from arena import op
from harness import Daemon, forge_text, muster, muster_json, sealed, sqlite
from playtest import assert_replays, assert_same, everything, play

# Each table: replay's name for it, a column to change, and the tick of its ending.
TABLES = {
    "obstacle_spans": ("obstacles", "layer", "until"),
    "sector_rows": ("sectors", "codec", None),
    "cover_rows": ("cover", "codec", None),
    "object_spans": ("smart_objects", "type", "until"),
    "member_spans": ("members", "target", "until"),
    "squad_spans": ("squads", "intent", "until"),
    "run_detail_rows": ("query_points", "codec", None),
    "run_rows": ("query_runs", "generator", None),
    "claim_rows": ("claims", "origin", "end_tick"),
    "agent_spans": ("agents", "use", "until"),
}
BLOBS = ["sector_rows", "cover_rows", "run_detail_rows"]


def without_ids(value):
    if isinstance(value, list):
        return [without_ids(item) for item in value]
    if not isinstance(value, dict):
        return value
    return {key: without_ids(item) for key, item in value.items()
            if key not in ("world_id", "session_id", "sessions")}


def history(daemon, world, first=0, last=siege.LAST_TICK):
    """What a world says of those ticks. Endings past them are left out."""
    bounds = {"world_id": world, "from": first, "to": last}
    told = {name: everything(daemon, name, **bounds) for name in ("claims", "query_runs", "events")}
    for claim in told["claims"]:
        if (claim["end_tick"] or 0) > last:
            claim.update(end_tick=None, end_reason=None)
    told["runs"] = [daemon.get(f"/worlds/{world}/query_runs/{run['id']}")
                    for run in told["query_runs"]]
    for tick in {*range(first, last, 11), last}:
        told[tick] = [daemon.get(f"/worlds/{world}/{part}", tick=tick)
                      for part in ("state", "level")]
    return without_ids(told)


def test_crashes_and_restarts_leave_no_trace(db, siege_daemon):
    with Daemon(db) as daemon:
        daemon.create(siege.scenario())
        daemon.stop(signal.SIGKILL)
    for first, last, how in ((0, 17, signal.SIGTERM), (17, 42, signal.SIGKILL),
                             (42, 120, signal.SIGKILL)):
        with Daemon(db) as daemon:
            play(daemon, 1, siege.ticks()[first:last - 9])
            daemon.get("/worlds/1/state")
            play(daemon, 1, siege.ticks()[last - 9:last])
            daemon.stop(how)
    with Daemon(db) as daemon:
        assert_same(history(daemon, 1), history(siege_daemon, 1))
        assert_replays(daemon, 1)


def test_it_is_deleted_with_its_world(siege_copy):
    kept = " UNION ".join(f"SELECT '{table}' AS name FROM {table}" for table in TABLES)
    assert len(sqlite(siege_copy, kept)) == len(TABLES)
    with Daemon(siege_copy) as daemon:
        daemon.call("DELETE", "/worlds/1", status=204)
    assert sqlite(siege_copy, kept) == []


def import_clip(daemon, world, first, last):
    packed = daemon.raw("GET", f"/api/v1/worlds/{world}/clip?from={first}&to={last}").content
    response = daemon.raw("POST", "/api/v1/clips", packed)
    assert response.status == 201, response.content
    return json.loads(response.content)["id"]


def assert_identical(daemon, world):
    assert daemon.post(f"/worlds/{world}/replay")["divergence"] is None


@pytest.mark.parametrize("first, last", [(0, 120), (18, 45), (45, 60), (61, 61), (93, 120)])
def test_a_clip_reads_and_replays_as_its_recording_does(siege_daemon, first, last):
    world = import_clip(siege_daemon, 1, first, last)
    assert_same(history(siege_daemon, world, first, last), history(siege_daemon, 1, first, last))
    assert_identical(siege_daemon, world)


def test_a_run_before_a_clip_is_gone(siege_daemon):
    world = import_clip(siege_daemon, 1, 93, 120)
    assert siege_daemon.get(f"/worlds/{world}/query_runs/1", status=410)["code"] == "pruned"
    siege_daemon.get(f"/worlds/{world}/query_runs/999", status=404)


@pytest.mark.parametrize("tick", [0, 17, 30, 61, 95])
def test_a_fork_that_changes_nothing_has_the_same_history(siege_daemon, tick):
    world = siege_daemon.post("/worlds/1/fork", {"tick": tick, "ops": []}, 201)["id"]
    wanted = history(siege_daemon, 1, tick)
    assert_same(history(siege_daemon, world, tick), wanted)
    assert_identical(siege_daemon, world)
    assert_same(history(siege_daemon, import_clip(siege_daemon, world, tick, 120), tick), wanted)


def diverge(db, *flags):
    return muster_json("replay", "--db", db, "--world", 1, *flags, status=1)["divergence"]


def victim(db, table, where):
    [row] = sqlite(db, f"SELECT tick, seq FROM {table} WHERE {where} ORDER BY tick, seq LIMIT 1")
    return row["tick"], f"WHERE tick = {row['tick']} AND seq = {row['seq']}"


@pytest.mark.parametrize("table", TABLES)
def test_replay_names_a_changed_cell(siege_copy, table):
    stage, column, _ = TABLES[table]
    tick, key = victim(siege_copy, table, "tick > 61")
    forge_text(siege_copy, table, column, key)
    assert diverge(siege_copy).items() >= {
        "tick": tick, "stage": stage, "field": column, "recorded": "forged"}.items()


@pytest.mark.parametrize("table", TABLES)
def test_replay_names_a_deleted_row(siege_copy, table):
    tick, key = victim(siege_copy, table, "tick > 5")
    sqlite(siege_copy, f"DELETE FROM {table} {key}")
    assert diverge(siege_copy).items() >= {
        "tick": tick, "stage": TABLES[table][0], "field": "row", "recorded": None}.items()


@pytest.mark.parametrize("table", [table for table in TABLES if TABLES[table][2]])
def test_replay_names_a_changed_ending(siege_copy, table):
    stage, _, column = TABLES[table]
    _, key = victim(siege_copy, table, f"{column} BETWEEN max(63, tick + 2) AND 119")
    [row] = sqlite(siege_copy, f"UPDATE {table} SET {column} = {column} - 1 {key} RETURNING *")
    assert diverge(siege_copy).items() >= {"tick": row[column], "stage": stage}.items()


@pytest.mark.parametrize("table, change, stage", [
    ("event_rows", "rest = json_set(rest, '$.confidence', 1) WHERE rest ->> 'confidence'",
     "events"),
    ("holding_spans", "generation = 9 WHERE cover", "reservations"),
    ("pool_spans", "spots = NULL WHERE spots NOT NULL", "pools")])
def test_replay_names_a_change_to_a_spot_or_an_event(siege_copy, table, change, stage):
    sqlite(siege_copy, f"UPDATE {table} SET {change}")
    assert diverge(siege_copy)["stage"] == stage


@pytest.mark.parametrize("table", BLOBS)
def test_replay_shows_what_a_swapped_blob_holds(siege_copy, table):
    tick, key = victim(siege_copy, table, "tick >= 30")
    other = f"(SELECT data FROM {table} WHERE tick = 10)"
    sqlite(siege_copy, f"UPDATE {table} SET data = {other} {key}")
    found = diverge(siege_copy)
    assert (found["tick"], found["stage"], found["field"]) == (tick, TABLES[table][0], "data")
    assert all(isinstance(found[side], (dict, list)) for side in ("recorded", "replayed"))


@pytest.mark.parametrize("change, stage", [
    ("DELETE FROM sector_rows WHERE tick = 30", "sectors"),
    ("DELETE FROM sector_rows WHERE number = 2 AND tick < 65", "sectors"),
    ("INSERT INTO cover_rows SELECT 1, 5, 0, 77, codec, data FROM cover_rows LIMIT 1", "cover"),
    ("DELETE FROM cover_rows WHERE tick = 40", "cover")])
def test_a_replay_from_later_checks_the_level_that_it_inherits(siege_copy, change, stage):
    sqlite(siege_copy, change)
    assert diverge(siege_copy, "--from", 65).items() >= {"tick": 65, "stage": stage}.items()


def forge(table, content):
    return f"UPDATE {table} SET data = x'{sealed(bytes.fromhex(content)).hex()}'"


@pytest.mark.parametrize("change, message", [
    ("UPDATE sector_rows SET data = substr(data, 1, 40)", "sector 1"),
    (forge("sector_rows", "01"), "sector 1"),
    (forge("cover_rows", "000001"), "cover group"),
    ("UPDATE cover_rows SET data = substr(data, 1, length(data) - 1)", "cover group"),
    ("UPDATE cover_rows SET number = number + (1 << 62)", "cover group"),
    (forge("run_detail_rows", "00ffffffff0f"), "points don't decode"),
    (forge("run_detail_rows", "000100020000000000"), "points don't decode"),
    ("UPDATE run_detail_rows SET codec = 'run9'", "points don't decode"),
    ("UPDATE run_rows SET detail = 9999", "points are missing"),
    ("UPDATE object_spans SET slots = '[7]'", "slots are malformed"),
    ("UPDATE object_spans SET user_entries = '{'", "entries are malformed"),
    ("UPDATE pool_spans SET spots = '[\"x\"]'", "spots are malformed")])
def test_import_refuses_what_could_not_be_read(siege_copy, tmp_path, change, message):
    sqlite(siege_copy, change)
    muster("clip", "--db", siege_copy, "--world", 1, "--from", 95, "-o", tmp_path / "bad.clip")
    done = muster("import", tmp_path / "bad.clip", "--db", tmp_path / "other.db", status=2)
    assert "the clip is damaged" in done.stderr and message in done.stderr


def test_reading_a_damaged_blob_says_so(siege_copy):
    sqlite(siege_copy, "".join(f"UPDATE {table} SET data = substr(data, 1, 9);" for table in BLOBS))
    with Daemon(siege_copy) as daemon:
        for path in ("level", "state", "query_runs/1"):
            assert daemon.get(f"/worlds/1/{path}", status=500)["code"] == "damaged"
        assert daemon.get("/worlds/1/state", omit="cover")["claims"]
        assert daemon.raw("GET", "/worlds/1").status == 200


def map_text():
    rows = [row.replace("#", "@").replace("-", "T") for row in siege.ROWS]
    return f"type octile\nheight {len(rows)}\nwidth {len(rows[0])}\nmap\n" + "\n".join(rows) + "\n"


def obj_text():
    """The yard's floor and its first wall, with Z up."""
    corners = [(x, y, z) for z in (0, 3) for x, y in ((10, 3), (11, 3), (11, 9), (10, 9))]
    corners += [(0, 0, 0), (48, 0, 0), (48, 16, 0), (0, 16, 0)]
    faces = ["9 10 11 12", "5 6 7 8", "1 2 6 5", "2 3 7 6", "3 4 8 7", "4 1 5 8"]
    return "".join([f"v {x} {y} {z}\n" for x, y, z in corners] + [f"f {it}\n" for it in faces])


@pytest.fixture(scope="module")
def without_recast(tmp_path_factory):
    """An environment in which rcCreateHeightfield, where every bake begins, aborts."""
    library = tmp_path_factory.mktemp("recast") / "no_recast.so"
    source = ("void abort(void);\nvoid _Z19rcCreateHeightfieldP9rcContextR13rcHeightfieldiiPKfS4_ff"
              "(void) { abort(); }\n")
    subprocess.run([shutil.which("cc") or "clang", "-shared", "-fPIC", "-xc", "-", "-o", library],
                   input=source, text=True, check=True)
    options = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return os.environ | {"LD_PRELOAD": str(library), "ASAN_OPTIONS": options}


@pytest.mark.parametrize("name, text, level", [
    ("yard.map", map_text, {}), ("yard.obj", obj_text, {"up": "z"})], ids=["map", "obj"])
def test_rebakes_replay_without_files_or_recast(db, tmp_path, without_recast, name, text, level):
    (tmp_path / name).write_text(text())
    path = tmp_path / "yard.json"
    path.write_text(json.dumps(siege.scenario(level={"file": name, "sector_size": 16, **level})))
    muster("run", path, "--ticks", 1, "--db", tmp_path / "baked.db", env=without_recast,
           cwd=tmp_path, status=-signal.SIGABRT)
    muster("run", path, "--ticks", 1, "--db", tmp_path / "baked.db")
    with Daemon(tmp_path / "baked.db") as daemon:
        inlined = daemon.get(f"/worlds/{daemon.rows('worlds')[-1]['id']}/scenario")
    (tmp_path / name).unlink()
    path.unlink()

    with Daemon(db) as daemon:
        daemon.create(inlined)
        play(daemon, 1, siege.ticks())
        last = daemon.tick(1, op("remove_obstacle", id="barrel"))
        rebakes = [event["tick"] for event in daemon.rows("events", type="level_changed")]
        assert rebakes == [0, 10, 20, 30, 40, 70, 80, 90, 121]
        assert daemon.rows("claims", end_reason="stale")
        daemon.tick(1, siege.crate("last", 25, 5))
        daemon.stop(signal.SIGKILL)
    with Daemon(db, env=without_recast) as daemon:  # which recovers that last rebake
        assert daemon.get("/worlds/1/level")["obstacles"][0]["id"] == "last"
        assert_replays(daemon, 1)
    muster("clip", "--db", db, "--world", 1, "--from", 35, "--to", 121, "-o", tmp_path / "a.clip")
    reply = muster_json("replay", tmp_path / "a.clip", env=without_recast)
    assert (reply["verdict"], reply["hash"]) == ("identical", last["hash"])
