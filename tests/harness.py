"""Drives the real program: its command line, and its daemon on loopback."""
import ctypes
import http.client
import json
import os
import re
import select
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from urllib.parse import urlencode

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "fixtures"
SHARED = ROOT.parent / "shared"
MUSTER = os.environ.get("MUSTER", str(ROOT / "build" / "muster"))


def fixture(name):
    return json.loads((FIXTURES / f"{name}.json").read_text())


def muster(*words, status=0, timeout=120, **options):
    """Runs a subcommand, checks its exit status, and gives the finished process."""
    done = subprocess.run([MUSTER, *map(str, words)], capture_output=True, text=True,
                          timeout=timeout, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done


def muster_json(*words, **options):
    return json.loads(muster(*words, "--json", **options).stdout)


def sqlite(db, statements):
    """Runs SQL in SQLite's own shell, which knows nothing of Muster, and gives the rows."""
    done = subprocess.run(["sqlite3", "-bail", "-json", "-cmd", ".timeout 10000", str(db)],
                          input=statements, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout or "[]")


PACKED = {"member_spans": "members", "batch_spans": "batches", "commit_spans": "commits",
          "holding_spans": "holdings", "order_spans": "orders", "event_rows": "events",
          "request_rows": "requests"}


def unpack(db):
    """Gives each fact of a store a row of its own, so that a test can change just one."""
    for table, view in PACKED.items():
        columns = ", ".join(row["name"] for row in sqlite(db, f"PRAGMA table_info({table})")[:-1])
        sqlite(db, f"""CREATE TEMP TABLE plain AS SELECT {columns} FROM unpacked_{view};
                       DELETE FROM {table}; INSERT INTO {table} SELECT *, NULL FROM plain""")
    return db


def acknowledged(db, statements):
    """The same, with the posted ticks that aren't in SQLite yet. It asks nothing of a daemon."""
    with tempfile.TemporaryDirectory() as folder:
        muster("backup", "--db", db, "-o", Path(folder, "copy.db"))
        return sqlite(Path(folder, "copy.db"), statements)


def forge_text(db, table, column, key):
    """Makes a column say "forged" in the rows of a WHERE clause, and gives what the first said."""
    worded = sqlite(db, f"SELECT 1 FROM pragma_table_info('{table}') WHERE name = '{column}_word'")
    said = f"(SELECT word FROM word_rows WHERE number = {column}_word)" if worded else column
    [row] = sqlite(db, f"SELECT world_id, {said} AS said FROM {table} {key} LIMIT 1")
    sqlite(db, f"""INSERT INTO word_rows VALUES ({row['world_id']}, 1 << 40, 'forged', 0, 1 << 40);
                   UPDATE {table} SET {column}_word = 1 << 40 {key}""" if worded
           else f"UPDATE {table} SET {column} = 'forged' {key}")
    return row["said"]


def sealed(content):
    """An uncompressed blob as it is stored, so that no checksum gives a forgery away."""
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.restype = ctypes.c_uint64
    return content + xxh3(content, ctypes.c_size_t(len(content))).to_bytes(8, "little")[:4]


def wait_until(condition, seconds=60):
    """Polls until the condition gives something true, and gives that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.01)
    return found


def await_inspection(db):
    """Waits until a daemon has stored the findings of every tick that it has been sent."""
    wait_until(lambda: not sqlite(db, """SELECT 1 FROM inspections i JOIN worlds w
                                         ON w.id = i.world_id WHERE i.tick < w.tick"""))


class Daemon:
    """`muster serve` on a free port. Leaving its `with` block checks that it stops cleanly."""

    def __init__(self, db, *flags, command="serve", port=0, program=MUSTER, **options):
        self.db = db
        store = ["--db", str(db)] if db else []
        self.process = subprocess.Popen(
            [program, command, *store, "--listen", f"127.0.0.1:{port}", *flags],
            stdout=subprocess.PIPE, text=True, **options)
        ready = select.select([self.process.stdout], [], [], 60)[0]
        line = self.process.stdout.readline() if ready else ""
        found = re.fullmatch(r"listening on (http://127\.0\.0\.1:(\d+))\n", line)
        if not found:
            self.process.kill()
            raise AssertionError(f"the daemon printed {line!r}")
        self.url, self.port = found[1], int(found[2])
        self.connection = self.connect()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process.returncode is None:
            assert self.stop(signal.SIGTERM) == 0

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def stop(self, how):
        self.connection.close()
        self.process.send_signal(how)
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()
            self.process.stdout.close()

    def raw(self, method, path, body=None, headers=None):
        """Gives the response, with its bytes as `content`."""
        self.connection.request(method, path, body, headers or {})
        response = self.connection.getresponse()
        response.content = response.read()
        return response

    def call(self, method, path, body=None, status=200):
        text = None if body is None else json.dumps(body).encode()
        response = self.raw(method, "/api/v1" + path, text)
        assert response.status == status, response.content
        return json.loads(response.content) if response.content else None

    def get(self, path, status=200, **parameters):
        return self.call("GET", f"{path}?{urlencode(parameters)}", status=status)

    def post(self, path, body=None, status=200):
        return self.call("POST", path, body, status)

    def create(self, scenario):
        return self.post("/worlds", scenario, 201)["id"]

    def tick(self, world, *ops, **fields):
        return self.post(f"/worlds/{world}/ticks", {"ops": list(ops), **fields})

    def rows(self, name, /, **parameters):
        """Every row of a list, through all its pages."""
        page = self.call("GET", f"/{name}?{urlencode(parameters)}")
        rows = page["items"]
        while page["next"] is not None:
            page = self.call("GET", f"/{name}?{urlencode(parameters | {'cursor': page['next']})}")
            rows += page["items"]
        return rows
