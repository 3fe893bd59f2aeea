"""Tapes wherever clips go, and as a store's archive."""
import ctypes
import json
import re
import resource
import shutil
import subprocess

import pytest

from arena import op
from harness import FIXTURES, MUSTER, ROOT, Daemon, fixture, muster, muster_json, sqlite
from libmuster import BRAWL, World, brawl_in, brawl_pieces, compiled, whys
from strain import MIB, sanitized

OLD = FIXTURES / "compat"


@pytest.fixture(scope="module")
def pieces():
    return brawl_pieces()[0]


@pytest.fixture
def saved(tmp_path):
    def save(*parts):
        (tmp_path / "a.tape").write_bytes(b"".join(parts))
        return tmp_path / "a.tape"
    return save


def with_wrong_hash(pieces, tick):
    """The brawl's tape through a tick whose hash is another, though every checksum is right."""
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits_withSeed
    xxh3.restype = ctypes.c_uint64
    tape, at, chain = bytearray(b"".join(pieces[:tick])), 9, 0
    while at < len(tape):
        width = next(n for n in range(1, 6) if tape[at + n - 1] < 128)
        size, kind = divmod(sum((tape[at + n] & 127) << 7 * n for n in range(width)), 5)
        start, at = at + width + 1, at + width + 1 + size + 4
        tape[start] ^= at == len(tape)
        chain = xxh3(bytes(tape[start:at - 4]), ctypes.c_size_t(size),
                     ctypes.c_uint64(chain + kind))
        tape[at - 4:at] = chain.to_bytes(8, "little")[:4]
    return bytes(tape)


def test_a_tape_begun_mid_fight_and_cut_off_answers_why_as_a_direct_recording(daemon):
    direct = brawl_in(daemon)["id"]
    late, _ = brawl_pieces(first=60)
    reply = daemon.raw("POST", "/api/v1/clips", b"".join(late[:120]) + late[120][:9])
    row = json.loads(reply.content)
    assert (reply.status, row["first_tick"], row["tick"], row["cut_short"]) == (201, 61, 180, True)
    assert (row["status"], row["last_tick_at"]) == ("finished", "2023-11-14T22:13:38.000Z")
    ticks = range(66, 181, 7)
    assert whys(daemon, row["id"], ticks) == whys(daemon, direct, ticks)
    assert daemon.post(f"/worlds/{row['id']}/replay")["verdict"] == "identical"
    page = daemon.raw("GET", f"/worlds/{row['id']}").content.decode()
    assert "a game’s tape" in page and "was cut short" in page
    assert "cut short" not in daemon.raw("GET", f"/worlds/{direct}").content.decode()


@pytest.mark.parametrize("tail", [b"", b"\0" * 70000], ids=["crash", "power cut"])
def test_a_cut_tape_gives_its_whole_ticks_and_says_so(db, pieces, saved, tail):
    path = saved(*pieces[:50], pieces[50][:11], tail)
    assert "ticks 0 to 50, imported into" in (said := muster("import", path, "--db", db).stdout)
    assert "cut short" in said and "cut short" in muster("replay", path).stdout
    assert "cut short" in muster("fork", path).stderr
    piped = subprocess.run([MUSTER, "import", "-", "--db", db, "--json"], input=path.read_bytes(),
                           capture_output=True)
    assert json.loads(piped.stdout).items() >= {"id": 2, "tick": 50, "cut_short": True}.items()


def test_a_cut_tape_is_still_cut_when_it_is_written_again(db, pieces, saved):
    for world, (parts, cut) in enumerate([(pieces[:50], True), (pieces, False)], 1):
        muster("import", path := saved(*parts), "--db", db)
        muster("tape", "--db", db, "--world", world, "-o", path)
        assert muster_json("replay", path)["cut_short"] == cut


def test_an_untimed_first_tick_gets_the_next_ones_time(db, saved):
    world = World(compiled(BRAWL))
    world.keep(1 << 20)
    for second in range(3):
        world.step(wall_ms=1_700_000_000_000 + 1000 * second)
    row = muster_json("import", saved(world.bytes_of("tape_save")), "--db", db)
    assert row["created_at"] == hashes(db, 1)[0]["played_at"] == "2023-11-14T22:13:20.000Z"


def test_a_tape_from_mid_fight_is_noted_as_one(db, saved, tmp_path):
    muster("import", saved(*brawl_pieces(first=60)[0]), "--db", db)
    assert "before 61; it is a fork, a clip or a tape" in muster(
        "tape", "--db", db, "--world", 1, "-o", tmp_path / "b.tape").stderr


@pytest.mark.skipif(sanitized(), reason="it is a test of memory")
def test_replay_forgets_the_names_of_a_long_tape(saved):
    """It has 60 MB of them."""
    world = World(compiled({"muster": 1}))
    world.do("tape_stream")
    for tick in range(600):
        world.step([op("bookmark", text=f"{tick} {n}".ljust(1000)) for n in range(100)])
    limit = (48 * MIB, 48 * MIB)
    muster("replay", saved(world.bytes_of("tape_take")),
           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, limit))


def test_an_import_isnt_the_last_game_to_finish(db, pieces, saved):
    """Which `--max-size` spares while a paused game is passed over."""
    muster("run", FIXTURES / "minimal.json", "--db", db)
    muster("import", saved(*pieces), "--db", db)
    query = re.search(r"name: last_finished_world\n(.*?;)",
                      (ROOT / "sql/queries/retention.sql").read_text(), re.S)[1]
    assert sqlite(db, query) == [{"id": 1}]


def test_what_is_wrong_with_a_file_is_named_and_no_store_is_made(db, pieces, saved):
    whole = b"".join(pieces)
    middle = len(b"".join(pieces[:100]))
    for content, words in [
            (whole[:middle + 9] + b"?" + whole[middle + 10:],
             f"damaged at byte {middle}, after tick 100"),
            (whole[:middle] + whole[middle + len(pieces[100]):], "checksum is wrong"),
            (whole + b"more", "more follows its end"),
            (whole + whole, f"another tape begins here, at byte {len(whole)}; `head -c "),
            (whole[:middle] + whole, f"`head -c {middle}` gives the first, and `tail -c "
                                     f"+{middle + 1}` the rest"),
            (whole.replace(b"\n", b"\r\n"), "as text"), (whole.replace(b"\r\n", b"\n"), "as text"),
            (whole.decode("latin-1").encode(), "as text"),
            (whole[:8] + b"\2" + whole[9:], "format 2"), (whole[:40], "before its first tick"),
            (World(compiled(BRAWL)).bytes_of("world_save"), "a saved game"),
            (BRAWL.read_bytes(), "isn't a Muster clip or tape")]:
        assert words in muster("import", saved(content), "--db", db, status=2).stderr
        assert words in muster("replay", saved(content), status=2).stderr
    assert not db.exists()


@pytest.mark.parametrize("tick", [1, 150])
def test_a_diverging_tape_is_named_and_leaves_no_world(db, pieces, saved, tick):
    path = saved(with_wrong_hash(pieces, tick))
    assert f"diverges at tick {tick}:" in muster("import", path, "--db", db, status=2).stderr
    assert sqlite(db, "SELECT 1 FROM world_rows UNION SELECT 1 FROM tick_rows UNION "
                      "SELECT 1 FROM tape_rows UNION SELECT 1 FROM event_rows") == []
    verdict = muster_json("replay", path, status=1)
    assert (verdict["verdict"], verdict["divergence"]["tick"]) == ("diverged", tick)
    assert muster_json("replay", path, "--to", tick - 1)["verdict"] == "identical"


def test_a_tape_from_mid_fight_forks_and_so_does_its_fork(db, saved, tmp_path):
    patch = tmp_path / "patch.json"
    patch.write_text(json.dumps({"tick": 80, "ops": [op("define", capacity={"default": 1})]}))
    fork = muster_json("fork", saved(*brawl_pieces(first=60)[0]), "--patch", patch, "--db", db)
    assert fork["first_difference"]["tick"] >= 80
    muster("tape", "--db", db, "--world", fork["id"], "-o", tmp_path / "fork.tape")
    again = muster_json("fork", tmp_path / "fork.tape", "--db", db)
    assert (again["first_difference"], again["hash"]) == (None, fork["hash"])
    assert [row["verdict"] for world in range(1, 5) for row in [
        muster_json("replay", "--db", db, "--world", world)]] == ["identical"] * 4


def hashes(db, world):
    return sqlite(db, f"SELECT tick, hash, played_at FROM ticks WHERE world_id = {world}")


@pytest.mark.parametrize("stem", ["format-1-rules-1", "format-2-rules-2"])
def test_any_world_of_an_old_store_goes_to_a_tape_and_back(db, tmp_path, stem):
    """They are live, forked and finished, and the last is a clip from mid-fight."""
    shutil.copyfile(OLD / f"{stem}.db", db)
    muster("import", OLD / f"{stem}.clip", "--db", db)
    new = tmp_path / "new.db"
    for row in sqlite(db, "SELECT * FROM worlds"):
        muster("tape", "--db", db, "--world", row["id"], "-o", tmp_path / "a.tape")
        back = muster_json("import", tmp_path / "a.tape", "--db", new)
        assert back["origin_uuid"] == row["uuid"] and back["labels"] == json.loads(row["labels"])
        assert all(back[key] == row[key] for key in ("name", "rules_version", "fork_tick", "hash"))
        before = hashes(db, row["id"])
        assert hashes(new, back["id"])[-len(before):] == before
        assert muster_json("replay", "--db", new, "--world", back["id"])["verdict"] == "identical"


def test_the_route_gives_a_pruned_worlds_tape_with_the_same_history(daemon):
    daemon.post(f"/worlds/{daemon.create(fixture('ambush'))}/ticks", [{}] * 700)
    daemon.post("/worlds/1/prune", {"before": 650})
    daemon.call("PATCH", "/worlds/1", {"labels": {"verdict": "odd"}})
    tape = daemon.raw("GET", "/api/v1/worlds/1/tape")
    assert tape.getheader("Content-Disposition") == 'attachment; filename="world-1.tape"'
    row = json.loads(daemon.raw("POST", "/api/v1/clips", tape.content).content)
    assert (row["first_tick"], row["tick"], row["labels"]) == (601, 700, {"verdict": "odd"})
    for name in ("candidates", "events", "commits", "query_runs"):
        ours, theirs = ([each | {"world_id": 0, "session_id": 0}
                         for each in daemon.rows(name, world_id=world, limit=10000)]
                        for world in (1, 2))
        assert ours == theirs and ours
    assert daemon.get("/worlds/2/level") | {"world_id": 1} == daemon.get("/worlds/1/level") | {
        "world_id": 1}
    daemon.get("/worlds/9/tape", 404)


def test_a_tape_needs_its_plugin_and_its_world_remembers_that(db, tmp_path):
    plugin = ("--plugin", ROOT.joinpath(MUSTER).with_name("examples") / "plugin/example.so")
    row = muster_json("run", ROOT / "examples/plugin/scenario.json", "--db", db, *plugin)
    muster("tape", "--db", db, "--world", 1, "-o", tmp_path / "a.tape")
    assert "isn't loaded" in muster("import", tmp_path / "a.tape", "--db", db, status=2).stderr
    assert muster_json("replay", tmp_path / "a.tape", status=2)["verdict"] == "unavailable"
    back = muster_json("import", tmp_path / "a.tape", "--db", db, *plugin)
    assert back["plugins"] == row["plugins"] != {}


def test_an_old_tape_is_as_young_as_its_arrival(db, pieces, saved):
    muster("import", saved(*pieces), "--db", db)
    muster("run", FIXTURES / "minimal.json", "--db", db, "--keep", "1h")
    with Daemon(db) as daemon:
        assert daemon.get("/worlds/1")["created_at"].startswith("2023-11-14")


def test_the_kept_tape_still_imports_to_its_hash(db):
    then = json.loads((OLD / "tape-1-rules-2.json").read_text())
    assert muster_json("import", OLD / "tape-1-rules-2.tape", "--db", db).items() >= then.items()
    assert World((OLD / "tape-1-rules-2.tape").read_bytes()).hash == then["hash"]


def test_two_imports_of_a_games_tape_are_one_match(db, pieces, saved):
    for parts in (pieces, pieces, pieces[:50]):
        muster("import", "--db", db, saved(*parts))
    sqlite(db, "UPDATE world_rows SET labels = json_object('build', '1')")
    [cohort] = muster_json("cohorts", "--db", db, "--by", "build")["items"]
    assert (cohort["worlds"], cohort["matches"]) == (3, 2)
