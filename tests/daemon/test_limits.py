"""Each limit refuses by name, before the work is done: the daemon's memory and CPU time are capped,
and passing either cap would end it."""
import json
import resource
import struct

import pytest

from harness import Daemon
from strain import MIB, Crowd, head, memory, sanitized

GIB = 1 << 30
FULL = 16 * MIB


def capped(db, size=128 * MIB, seconds=2):
    def cap():
        seconds_here = seconds * (20 if sanitized() else 1)
        resource.setrlimit(resource.RLIMIT_CPU, (seconds_here, seconds_here))
        if not sanitized():
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))

    return Daemon(db, preexec_fn=cap)


def refusal(daemon, path, body):
    problem = json.loads(daemon.raw("POST", "/api/v1" + path, body).content)
    return problem["status"], problem["code"], problem["detail"]


def filled(item, count=None, before=b"[", after=b"]"):
    """A list of that item, which fills a request unless it has a count."""
    count = count or (FULL - len(before + after)) // (len(item) + 1)
    return before + (item + b",") * (count - 1) + item + after


@pytest.mark.parametrize("make, code, hint", [
    (lambda: filled(b"{}"), "too_many_values", "1000000 objects"),
    (lambda: filled(b"0"), "too_many_values", "4000000 values"),
    (lambda: filled(b'""'), "too_many_values", "4000000 values"),
    (lambda: b"[" * FULL, "too_many_values", "1000000 objects"),
    (lambda: (b'{"a":' * 999_999).ljust(FULL), "bad_json", "depth"),
    (lambda: b" " * (FULL + 1), "too_large", "16 MiB"),
], ids=["objects", "numbers", "texts", "brackets", "nesting", "size"])
def test_the_worst_documents(db, make, code, hint):
    with capped(db) as daemon:
        world = daemon.create({"muster": 1})
        _, named, detail = refusal(daemon, f"/worlds/{world}/ticks", make())
        assert named == code and hint in detail
        assert daemon.tick(world)["tick"] == 1


def test_brackets_and_commas_in_text_do_not_count(db):
    with capped(db) as daemon:
        assert daemon.create({"muster": 1, "comment": '\\"' + "[" * 1_000_001}) == 1


@pytest.mark.skipif(sanitized(), reason="it is a test of the cap on memory")
def test_the_most_objects_that_are_parsed(db):
    with capped(db, 512 * MIB, 5) as daemon:
        daemon.create({"muster": 1})
        body = filled(b"{}", 999_998, b'{"ops":[', b"]}")
        assert refusal(daemon, "/worlds/1/ticks", body)[0] == 400
        assert memory(daemon, "VmRSS") < 64 * MIB


def session(name, batches=1, **fields):
    plan = {"batches": [{"name": n, "intent": "Go"} for n in range(batches)]}
    return {"name": name, "context": "boss", "inline_plan": plan,
            "unit_sources": [], "target_sources": [], **fields}


@pytest.mark.parametrize("limit, pointer, make", [
    (100_000, "/actors", lambda count: {"actors": [{"id": n} for n in range(count)]}),
    (10_000, "/sessions", lambda count: {"sessions": [session(n) for n in range(count)]}),
    (64, "/sessions/0/inline_plan/batches", lambda count: {"sessions": [session("s", count)]}),
    (256, "/actors/0/tags",
     lambda count: {"actors": [{"id": 1, "tags": [f"T{n}" for n in range(count)]}]}),
], ids=["actors", "sessions", "batches", "tags"])
def test_a_scenario_past_a_limit(db, limit, pointer, make):
    with capped(db) as daemon:
        problem = daemon.post("/worlds", {"muster": 1, **make(limit + 1)}, 400)
        assert (problem["code"], problem["pointer"]) == ("too_many_items", pointer)
        assert str(limit) in problem["detail"]


def wave(count, **actor):
    return {"op": "spawn_wave", "prefix": "w", "count": count, "actor": actor}


def test_ops_past_a_limit(db):
    everyone = [{"type": "squad", "squad": "all"}]
    with capped(db, 256 * MIB, 5) as daemon:
        world = daemon.create({"muster": 1, "actors": [
            {"id": "boss", "tags": [f"T{n}" for n in range(256)]}]})
        results = daemon.tick(
            world, wave(100_000), {"op": "update", "id": "boss", "add_tags": ["More"]},
            wave(10_000, squad="all"),
            {"op": "start_session", **session("s", unit_sources=everyone, target_sources=everyone)},
        )["results"]
        assert [result.get("reason") for result in results] == [
            "too_many_actors", "too_many_tags", None, None]
        [failed] = daemon.rows("sessions", world_id=world)
        assert (failed["status"], failed["reason"]) == ("failed", "too_many_pairs")


def test_the_session_after_the_ten_thousandth(db):
    with capped(db, 512 * MIB, 10) as daemon:
        world = daemon.create({"muster": 1, "actors": [{"id": "boss"}]})
        starts = [{"op": "start_session", **session(n)} for n in range(10_001)]
        results = daemon.tick(world, *starts)["results"]
        assert [result.get("reason") for result in results[-2:]] == [None, "too_many_sessions"]


def three_gib_of_zeros(frame_says, database_says):
    """A zstd frame of 96 KB, whose content begins as an SQLite file does."""
    def block(kind, length, last=False):
        return struct.pack("<I", length << 3 | kind << 1 | last)[:3]

    frame = b"\xc0\x38" + struct.pack("<Q", frame_says) if frame_says else b"\0\x38"
    start = b"SQLite format 3\0" + struct.pack(">H10xI", 4096, database_says // 4096)
    return (b"\x28\xb5\x2f\xfd" + frame + block(0, len(start)) + start
            + (block(1, 128 << 10) + b"\0") * (3 * GIB >> 17) + block(0, 0, last=True))


@pytest.mark.parametrize("frame_says, database_says, expected, hint", [
    (3 * GIB, MIB, "too_large", "2 GiB"), (None, 3 * GIB, "too_large", "2 GiB"),
    (None, MIB, "damaged_clip", "larger than it says")])
def test_a_clip_of_over_2_gib(db, frame_says, database_says, expected, hint):
    with capped(db) as daemon:
        _, code, detail = refusal(daemon, "/clips", three_gib_of_zeros(frame_says, database_says))
        assert code == expected and hint in detail


@pytest.mark.parametrize("path, size, hint", [("/clips", 2 * GIB, b"2 GiB"),
                                              ("/worlds", FULL, b"16 MiB")])
def test_a_length_past_the_limit_is_refused_unsent(db, path, size, hint):
    with capped(db) as daemon, Crowd(daemon) as crowd:
        asking = crowd.send(head("POST", path, Content_Length=size + 1, Expect="100-continue"))
        reply = asking.makefile("rb").read()
        assert reply.startswith(b"HTTP/1.1 413") and hint in reply
