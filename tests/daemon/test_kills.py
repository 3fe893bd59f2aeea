"""SIGKILL at any moment, with a power cut or without, loses nothing acknowledged, and leaves
nothing half done.

KILLS and SEED in the environment set how many and which, and CUTS at what percentage of them the
power is cut too; with 0, the disk is the real one. The seed fixes what is sent and what is aimed
at, but not the scheduler; so where each kill landed is read from the file that it left."""
import copy
import http.client
import itertools
import os
import random
import select
import signal
import sqlite3
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import crowd
from harness import MUSTER, Daemon, acknowledged, wait_until
from volatile_disk import luck

KILLS, SEED = int(os.environ.get("KILLS", 8)), int(os.environ.get("SEED", 1))
CUTS = int(os.environ.get("CUTS", 50)) / 100

# What a file holds only while that work is under way.
TRACES = {
    "play": "SELECT 1 FROM world_rows WHERE recorded_tick < tick AND NOT forking",
    "import": "SELECT 1 FROM removal_rows WHERE tick < 0",
    "fork": "SELECT 1 FROM world_rows WHERE forking",
    "prune": "SELECT 1 FROM cut_rows WHERE sweep_tick IS NOT NULL",
    "deletion": "SELECT 1 FROM removal_rows WHERE tick >= 0",
}
AIMS = [*TRACES, "backlog"]
KINDS = [*AIMS, "recovery"]


def look_at(db):
    """Read-only, so that it leaves the log for the daemon to recover."""
    return closing(sqlite3.connect(f"file:{db}?mode=ro", uri=True, timeout=60))


def traces(db):
    with look_at(db) as store:
        return {kind for kind in TRACES if store.execute(TRACES[kind]).fetchall()}


def traces_of_kill(db):
    """Ticks that only the `-ticks` file has lack their facts too."""
    total = "SELECT total(tick) AS ticks FROM world_rows"
    with look_at(db) as store:
        backlog = acknowledged(db, total)[0]["ticks"] > store.execute(total).fetchone()[0]
    return traces(db) | ({"play", "backlog"} if backlog else set())


def keep_acting(client, daemon, killed):
    own = copy.copy(daemon)
    with closing(daemon.connect()) as own.connection:
        try:
            while True:
                client.act(own)
        except (OSError, http.client.HTTPException):
            assert killed.is_set()


def kill_at_work(daemon, clients, aim, dice):
    """Kills it at a random moment, or just after the work that is aimed at is seen to begin."""
    killed = threading.Event()
    with ThreadPoolExecutor(len(clients)) as pool:
        acting = [pool.submit(keep_acting, client, daemon, killed) for client in clients]
        try:
            time.sleep(dice.uniform(0, 0.2))
            with look_at(daemon.db) as store:
                deadline = time.monotonic() + 60
                while (aim != "backlog" and not store.execute(TRACES[aim]).fetchall()
                       and time.monotonic() < deadline and not any(each.done() for each in acting)):
                    time.sleep(0.0005)
            time.sleep(dice.uniform(0, 0.003))
        finally:
            killed.set()
            assert daemon.stop(signal.SIGKILL) == -signal.SIGKILL
    for each in acting:
        each.result()
    return traces_of_kill(daemon.db)


def kill_in_recovery(db, env, dice):
    """It counts if recovery had committed something, and had not finished."""
    with look_at(db) as store:
        def version():
            return store.execute("PRAGMA data_version").fetchall()
        before = version()
        with subprocess.Popen([MUSTER, "serve", "--db", db, "--listen", "127.0.0.1:0"],
                              stdout=subprocess.PIPE, env=env) as process:
            try:
                while version() == before and not select.select([process.stdout], [], [], 5e-4)[0]:
                    continue
                time.sleep(dice.uniform(0, 0.004))
            finally:
                process.kill()
            listened = process.stdout.read()
        assert process.returncode == -signal.SIGKILL
        began = version() != before
    return {"recovery"} if began and not listened and "play" in traces_of_kill(db) else set()


def assert_sound(db):
    wait_until(lambda: not traces(db) - {"play"})
    with look_at(db) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        for table, in store.execute("SELECT name FROM sqlite_schema WHERE type = 'table' "
                                    "AND sql LIKE '%world_id%'").fetchall():
            assert not store.execute(f"SELECT '{table}', world_id FROM {table} WHERE world_id "
                                     "NOT IN (SELECT id FROM world_rows) LIMIT 1").fetchall()


def audit(daemon, clients):
    rows = {row["id"]: row for row in daemon.rows("worlds")}
    claimed = set().union(*(client.audit(daemon, rows) for client in clients))
    assert rows.keys() == claimed | {1}
    assert_sound(daemon.db)


def test_kills_lose_nothing_and_leave_nothing_half_done(disk):
    def note_kill():
        nonlocal kills, cuts
        kills += 1
        if dice.random() < CUTS:
            disk.cut_power(luck(dice))
            cuts += 1
        else:
            disk.note_exit()

    db, env = disk.db, disk.env if CUTS else None
    dice, landed, kills, cuts = random.Random(SEED), Counter(), 0, 0
    with Daemon(db, env=env) as daemon:
        clients = crowd.gather(daemon, SEED)
    for aim in itertools.cycle(AIMS):
        missing = [kind for kind in KINDS if not landed[kind]]
        if kills >= KILLS and not missing:
            break
        assert kills < KILLS + 100, f"no kill landed in {missing}"
        with Daemon(db, env=env) as daemon:
            audit(daemon, clients)
            aim = missing[0] if kills >= KILLS and missing[0] in AIMS else aim
            landed.update(kill_at_work(daemon, clients, aim, dice))
        note_kill()
        while dice.random() < 0.3:
            landed.update(kill_in_recovery(db, env, dice))
            note_kill()

    players = [client for client in clients if isinstance(client, crowd.Player)]
    with Daemon(db) as daemon:
        audit(daemon, clients)
        for player in players:
            while not player.ended:
                player.act(daemon)
        audit(daemon, clients)
    print(f"\n{kills} kills with {cuts} power cuts, in {dict(landed)}; "
          f"{sum(each.ticks for each in players)} ticks, "
          f"{sum(each.games for each in players)} whole games, and "
          f"{sum(getattr(each, 'done', 0) for each in clients)} other changes were acknowledged")
