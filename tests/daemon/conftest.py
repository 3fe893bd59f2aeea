import shutil
from types import SimpleNamespace

import pytest

import false_clock
from harness import Daemon, fixture, unpack
from volatile_disk import VolatileDisk, build_tracer

pytest.register_assert_rewrite("playtest", "crowd")
import playtest  # noqa: E402
import siege  # noqa: E402


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """The playtest, uninterrupted and read only at its end: world 1 of a closed store."""
    db = tmp_path_factory.mktemp("reference") / "reference.db"
    with Daemon(db) as daemon:
        world = daemon.create(playtest.scenario())
        replies = playtest.play(daemon, world, playtest.ticks())
        history = playtest.history(daemon, world)
        hashes = [daemon.get("/worlds/1/ticks/0")["hash"]] + [reply["hash"] for reply in replies]
    return SimpleNamespace(db=db, replies=replies, hashes=hashes, history=history)


@pytest.fixture(scope="session")
def tracer(tmp_path_factory):
    return build_tracer(tmp_path_factory.mktemp("tracer"))


@pytest.fixture
def disk(tracer, tmp_path):
    return VolatileDisk(tracer, tmp_path)


@pytest.fixture
def copy(reference, db):
    """The reference store, for a test to change."""
    return shutil.copy(reference.db, db)


@pytest.fixture(scope="session")
def archive(reference, tmp_path_factory):
    """A daemon to read from. World 1 is the reference, 2 is deleted, 3 is finished, 4 is short."""
    db = shutil.copy(reference.db, tmp_path_factory.mktemp("archive") / "archive.db")
    with Daemon(db) as daemon:
        daemon.call("DELETE", f"/worlds/{daemon.create(fixture('minimal'))}", status=204)
        world = daemon.create(fixture("minimal") | {"labels": {"map": "keep", "build": "7"}})
        playtest.play(daemon, world, [{}] * 70)
        daemon.post(f"/worlds/{world}/finish")
        daemon.call("PATCH", f"/worlds/{world}", {"pinned": True})
        world = daemon.create(playtest.scenario(labels={"map": "keep", "a.b": "c d"}))
        playtest.play(daemon, world, playtest.ticks(50, seed=2))
        for world in (1, 4):
            daemon.post(f"/worlds/{world}/ticks", {"tick": 9999}, 409)
            daemon.post(f"/worlds/{world}/ticks", {"opz": []}, 400)
        daemon.get("/worlds")
        yield daemon


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """One daemon, for the many small tests that each look only at worlds of their own."""
    with Daemon(tmp_path_factory.mktemp("shared") / "shared.db") as daemon:
        yield daemon


@pytest.fixture(scope="session")
def besieged(tmp_path_factory):
    """The siege, as world 1 of a closed store. A restart half way leaves a checkpoint."""
    db = tmp_path_factory.mktemp("siege") / "siege.db"
    with Daemon(db) as daemon:
        first = daemon.post("/worlds", siege.scenario(), 201)
        replies = [first] + playtest.play(daemon, 1, siege.ticks()[:siege.HALF])
    with Daemon(db) as daemon:
        replies += playtest.play(daemon, 1, siege.ticks()[siege.HALF:])
    return SimpleNamespace(db=db, replies=replies)


@pytest.fixture
def siege_copy(besieged, db):
    return unpack(shutil.copy(besieged.db, db))


@pytest.fixture(scope="session")
def siege_daemon(besieged, tmp_path_factory):
    """A daemon whose world 1 is the siege. Tests may add worlds."""
    with Daemon(shutil.copy(besieged.db, tmp_path_factory.mktemp("siege") / "read.db")) as daemon:
        yield daemon


@pytest.fixture(scope="session")
def clock_library(tmp_path_factory):
    return false_clock.build(tmp_path_factory.mktemp("clock"))


@pytest.fixture
def clock(clock_library, tmp_path):
    return false_clock.FalseClock(clock_library, tmp_path / "clock")
