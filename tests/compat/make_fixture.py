"""Writes fixtures/compat/ for this build's format and rules. Never run it again for a released one.

    PYTHONPATH=tests python3 tests/compat/make_fixture.py
"""
import json
import signal
import tempfile
from pathlib import Path

from answers import ask, summary
from arena import op
from harness import FIXTURES, Daemon, fixture, muster, sqlite

NEXT_TICKS = [{}] * 30


def record(db):
    """World 1 is live, and has a checkpoint half way. 2 is a fork of it, and 3 is finished."""
    with Daemon(db) as daemon:
        daemon.create(fixture("ambush") | {"labels": {"map": "守衛"}})
        daemon.post("/worlds/1/ticks", [{}] * 100)
    with Daemon(db) as daemon:
        daemon.post("/worlds/1/ticks", [{}] * 55)
        daemon.tick(1, op("bookmark", text="the cart"), op("despawn", id="nobody"),
                    op("enqueue", unit="blue-scout-9", command="go", location=[5, 5]))
        daemon.post("/worlds/1/ticks", {"tick": 999}, 409)
        daemon.post("/worlds/1/fork", {"tick": 130, "ops": [
            op("define", capacity={"default": 1})]}, 201)
        daemon.post(f"/worlds/{daemon.create(fixture('squad'))}/ticks", [{}] * 40)
        daemon.post("/worlds/3/finish", {"outcomes": {"won": True}})


def main():
    with tempfile.TemporaryDirectory() as scratch:
        db, clip = Path(scratch, "store.db"), Path(scratch, "x.clip")
        record(db)
        muster("clip", "--db", db, "--world", 1, "--from", 120, "-o", clip)
        sqlite(db, "VACUUM")
        stored = db.read_bytes()
        with Daemon(db) as daemon:
            health = daemon.get("/health")
            expected = {"worlds": [{"row": row, "answers": summary(ask(daemon, row["id"]))}
                                   for row in daemon.rows("worlds")],
                        "next_hash": daemon.post("/worlds/1/ticks", NEXT_TICKS)[-1]["hash"]}
            daemon.stop(signal.SIGKILL)
        muster("import", clip, "--db", Path(scratch, "imported.db"))
        with Daemon(Path(scratch, "imported.db")) as daemon:
            expected["clip"] = summary(ask(daemon, 1))
        name = f"format-{health['format_version']}-rules-{health['rules_version']}"
        stem = FIXTURES / "compat" / name
        stem.with_suffix(".db").write_bytes(stored)
        stem.with_suffix(".clip").write_bytes(clip.read_bytes())
        stem.with_suffix(".json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()
