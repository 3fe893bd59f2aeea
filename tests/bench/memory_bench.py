"""How far the daemon's memory rises for each large read and request, and for many worlds.

Each is asked of a daemon that has just started, so no heap is left over from another."""
import tempfile
from pathlib import Path

import large
from harness import Daemon, await_inspection, fixture
from strain import MIB, memory

ACTORS = 40_000  # nearly as many as one tick's budget can give orders to


def start(db):
    return Daemon(db, "--log-level", "error")


def measure_reads(db):
    with start(db) as daemon:
        large.record(daemon, ACTORS, 512)
        await_inspection(db)  # or it would go on beside the reads
    print("reply, MiB   rise, MiB")
    for path in large.reads(ACTORS):
        with start(db) as daemon:
            response, rise = large.rise(daemon, "GET", path)
        assert response.status == 200, response.content
        print(f"{len(response.content) / MIB:10.1f} {rise / MIB:11.0f}   {path}")


def measure_requests(folder):
    print(" body, MiB   rise, MiB")
    for name, (method, path, body, status) in large.requests(16_000_000).items():
        with start(folder / f"{name}.db") as daemon:
            daemon.create(large.army(200))
            response, rise = large.rise(daemon, method, path, body)
        assert response.status == status, response.content
        print(f"{len(body) / MIB:10.1f} {rise / MIB:11.0f}   {name}")


def measure_worlds(folder):
    for name, count in ("minimal", 2000), ("ambush", 200):
        with start(folder / f"{name}.db") as daemon:
            before = memory(daemon)
            for _ in range(count):
                daemon.create(fixture(name))
            print(f"{count} new worlds of {name}.json: {(memory(daemon) - before) / MIB:.0f} MiB")


with tempfile.TemporaryDirectory() as temporary:
    measure_reads(Path(temporary) / "large.db")
    measure_requests(Path(temporary))
    measure_worlds(Path(temporary))
