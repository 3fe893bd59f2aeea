"""A running game sends its tape in pieces, any of which may come again."""
import json
import random
import resource
import shutil
import signal
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from harness import FIXTURES, Daemon, muster, sqlite, wait_until
from libmuster import BRAWL, World, brawl_pieces, compiled
from test_tapes import OLD, with_wrong_hash

ID = str(uuid.UUID(int=7))
GAME = "http://localhost:8000"


@pytest.fixture(scope="module")
def fight():
    pieces, hash = brawl_pieces()
    return pieces, b"".join(pieces), hash


def send(daemon, offset, piece, status=200, id=ID, **headers):
    reply = daemon.raw("POST", f"/api/v1/tapes/{id}?offset={offset}", piece, headers)
    assert reply.status == status, reply.content
    return json.loads(reply.content)


def assert_whole(daemon, hash):
    [row] = daemon.rows("worlds")
    assert (row["uuid"], row["status"], row["hash"]) == (ID, "finished", hash)
    assert daemon.post(f"/worlds/{row['id']}/replay")["verdict"] == "identical"


@pytest.mark.parametrize("first", [0, 60])
def test_the_pages_follow_it_a_tick_at_a_time(daemon, first):
    pieces, hash = brawl_pieces(first)
    offset = 0
    for tick, piece in enumerate(pieces, first + 1):
        reply = send(daemon, offset, piece)
        offset += len(piece)
        assert reply == {"world_id": 1, "offset": offset, "tick": tick,
                         "ended": piece is pieces[-1]}
        if tick % 50 == 0:
            assert daemon.get("/worlds/1/state")["tick"] == tick
            assert daemon.get("/worlds/1")["status"] == "live"
    assert_whole(daemon, hash)


@pytest.mark.parametrize("seed", range(3))
def test_pieces_cut_anywhere_and_sent_again_through_kills_give_one_world(db, fight, seed):
    _, tape, hash = fight
    dice, taken, made = random.Random(seed), 0, 0
    while taken < len(tape):
        with Daemon(db) as daemon:
            for _ in range(15):
                made += dice.randint(0, 400)
                start = dice.choice([taken, taken, dice.randint(0, taken), 0])
                end = dice.choice([made, made, dice.randint(start, made)])
                reply = send(daemon, start, tape[start:end])
                assert (taken if reply["world_id"] else 0) <= reply["offset"] <= made
                taken = max(taken, reply["offset"])
            daemon.stop(signal.SIGKILL)
    with Daemon(db) as daemon:
        assert send(daemon, 0, tape)["ended"]
        assert_whole(daemon, hash)


def test_ticks_that_were_stored_before_their_place_was_are_passed_over(db, fight):
    pieces, tape, hash = fight
    with Daemon(db) as daemon:
        offset = send(daemon, 0, b"".join(pieces[:20]))["offset"]
        [early] = sqlite(db, "SELECT hex(place) AS place FROM tape_rows")
        send(daemon, offset, b"".join(pieces[20:90]))
    flipped = f"{int(early['place'][0], 16) ^ 1:X}{early['place'][1:]}"
    sqlite(db, f"UPDATE tape_rows SET place = x'{flipped}'")
    with Daemon(db) as daemon:
        assert send(daemon, offset, tape[offset:], 500)["code"] == "damaged"
    sqlite(db, f"UPDATE tape_rows SET place = x'{early['place']}'")
    with Daemon(db) as daemon:
        send(daemon, offset, tape[offset:])
        assert_whole(daemon, hash)


def test_the_same_pieces_at_once_give_one_world(daemon, fight):
    def post(end):
        with closing(daemon.connect()) as connection:
            connection.request("POST", f"/api/v1/tapes/{ID}", fight[1][:end])
            return connection.getresponse().status

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(post, [5000, None, 5000, 900, None, 8000])) == [200] * 6
    assert_whole(daemon, fight[2])


def test_a_gap_or_another_game_is_refused_and_changes_nothing(daemon, fight):
    pieces, tape, hash = fight
    assert send(daemon, 5, tape[5:], 404)["code"] == "unknown_tape"
    assert send(daemon, 0, tape, 400, id="latest")["code"] == "bad_uuid"
    assert send(daemon, 0, BRAWL.read_bytes(), 400)["code"] == "not_a_tape"
    assert send(daemon, 0, World(tape).bytes_of("world_save"), 400)["code"] == "empty_tape"
    offset = send(daemon, 0, b"".join(pieces[:30]))["offset"]
    problem = send(daemon, offset + 1, tape[offset + 1:], 409)
    assert (problem["code"], problem["offset"]) == ("tape_gap", offset)
    other, _ = brawl_pieces(wall_ms=1_700_000_999_000)
    assert send(daemon, 0, other[0], 409)["code"] == "uuid_in_use"
    assert send(daemon, 100, b"".join(other)[100:], 409)["code"] == "uuid_in_use"
    assert send(daemon, offset, other[30], 400)["code"] == "damaged_tape"
    assert daemon.get("/worlds/1")["tick"] == 30 and len(daemon.rows("refusals")) == 4
    send(daemon, offset, tape[offset:])
    assert_whole(daemon, hash)
    posted = str(uuid.UUID(int=8))
    daemon.create(json.loads(BRAWL.read_text()) | {"uuid": posted})
    assert send(daemon, 0, tape, 409, id=posted)["code"] == "uuid_in_use"


def test_a_world_that_a_tape_feeds_takes_no_other_ticks(db, fight):
    pieces, tape, hash = fight
    with Daemon(db) as daemon:
        offset = send(daemon, 0, b"".join(pieces[:30]))["offset"]
    with Daemon(db) as daemon:
        for route, body in [("ticks", {}), ("ticks", [{"tick": 31}]), ("run", {})]:
            assert daemon.post(f"/worlds/1/{route}", body, 409)["code"] == "world_taped"
        send(daemon, offset, tape[offset:])
        assert_whole(daemon, hash)
        assert daemon.post("/worlds/1/ticks", {}, 409)["code"] == "world_finished"


def test_a_crashed_games_world_can_be_finished_and_then_takes_no_more(daemon, fight):
    offset = send(daemon, 0, b"".join(fight[0][:30]))["offset"]
    assert daemon.post("/worlds/1/finish")["status"] == "finished"
    assert send(daemon, offset, fight[1][offset:], 409)["code"] == "world_finished"


@pytest.fixture(scope="module")
def slow_tape():
    world = World(compiled(FIXTURES / "squad.json"))
    world.do("tape_stream")
    for _ in range(100_000):
        world.step()
    return world.bytes_of("tape_take")


def begin_posting(daemon, path, body):
    connection = daemon.connect()
    connection.request("POST", f"/api/v1{path}", body)
    wait_until(lambda: sqlite(daemon.db, "SELECT 1 FROM world_rows"))
    return closing(connection)


def test_a_world_that_is_being_imported_takes_no_other_ticks(daemon, slow_tape):
    with begin_posting(daemon, "/clips", slow_tape) as connection:
        for route in ("ticks", "run", "finish"):
            assert daemon.post(f"/worlds/1/{route}", {}, 409)["code"] == "world_taped"
        assert connection.getresponse().status == 201


def test_large_pieces_take_turns_as_large_requests_do(daemon, fight, slow_tape):
    """Zeros make them large, and are taken for a cut."""
    with begin_posting(daemon, f"/tapes/{uuid.UUID(int=8)}", slow_tape + bytes(17 << 20)):
        send(daemon, 0, fight[0][0] + bytes(2 << 20))
        assert sqlite(daemon.db, "SELECT tick FROM world_rows ORDER BY id") == [
            {"tick": 100_000}, {"tick": 1}]


def test_a_tape_of_rules_1_cant_be_sent_in_pieces(daemon, tmp_path):
    shutil.copyfile(OLD / "format-1-rules-1.db", old := tmp_path / "old.db")
    muster("import", OLD / "format-1-rules-1.clip", "--db", old)
    muster("tape", "--db", old, "--world", 1, "-o", tmp_path / "a.tape")
    tape = (tmp_path / "a.tape").read_bytes()
    assert send(daemon, 0, tape, 400)["code"] == "old_rules" and daemon.rows("worlds") == []
    assert daemon.raw("POST", "/api/v1/clips", tape).status == 201


def test_a_tick_that_diverges_isnt_recorded_and_those_before_it_are(daemon, fight):
    assert send(daemon, 0, with_wrong_hash(fight[0], 40), 400)["code"] == "diverged"
    assert daemon.get("/worlds/1")["tick"] == 39
    assert daemon.post("/worlds/1/replay")["verdict"] == "identical"


def test_a_full_disk_loses_nothing_that_is_sent_again(db, fight):
    pieces, tape, hash = fight
    most = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
    with Daemon(db) as daemon:
        offset = send(daemon, 0, b"".join(pieces[:30]))["offset"]
        daemon.get("/worlds/1/state")
        size = db.with_name(db.name + "-wal").stat().st_size
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (size, most))
        send(daemon, offset, tape[offset:], 507)
        assert daemon.raw("POST", "/api/v1/clips", tape).status == 507
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (most, most))
        send(daemon, offset, tape[offset:])
        assert_whole(daemon, hash)


def test_an_allowed_origin_may_send_a_tape_with_the_token_and_do_nothing_else(db, tmp_path, fight):
    (tmp_path / "token").write_text("t" * 40)
    token, path = {"Authorization": "Bearer " + "t" * 40}, f"/api/v1/tapes/{ID}?offset=0"
    with Daemon(db, "--allow-origin", f"https://a.example,{GAME}",
                "--token-file", tmp_path / "token") as daemon:
        def ask(method, path, origin=GAME, **headers):
            reply = daemon.raw(method, path, fight[1] if method == "POST" else None,
                               {"Origin": origin, **headers})
            return reply.status, reply.getheader("Access-Control-Allow-Origin")

        assert ask("OPTIONS", path) == (204, GAME)
        assert ask("POST", path) == (401, GAME)
        for origin in ("http://localhost:800", "http://localhost:80000", "null", ""):
            assert ask("OPTIONS", path, origin) == ask("POST", path, origin, **token) == (403, None)
        assert ask("POST", path, **token) == (200, GAME)
        for method, other in [("GET", "/api/v1/worlds"), ("POST", "/api/v1/clips"), ("GET", "/"),
                              ("DELETE", "/api/v1/worlds/1"), ("GET", "/api/v1/worlds/1/tape")]:
            assert ask(method, other, **token) == (403, None)


def test_no_origin_is_allowed_unless_it_is_named(daemon, db, fight):
    assert send(daemon, 0, fight[1], 403, Origin=GAME)["code"] == "foreign_origin"
    for bad in ("*", "null", "localhost:8000", GAME + "/", "https://a.example:443", GAME + ",", ""):
        said = muster("serve", "--db", db, "--allow-origin", bad, status=2).stderr
        assert "--allow-origin" in said
