"""Exports Muster stores, and loads what is new into ClickHouse. It is safe to stop, and to repeat.

    python3 load.py --exports history rig1.db rig2.db

With no store, it loads the exports that are there, such as those copied from other machines.
CLICKHOUSE_USER and CLICKHOUSE_PASSWORD are taken from the environment."""
import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

USUAL_TERMS = ("distance", "source", "pair", "bias", "keep_current", "unit", "target")
ROWS_AN_INSERT = 50_000


class ClickHouse:
    def __init__(self, url: str, database: str) -> None:
        if not re.fullmatch(r"[A-Za-z_]\w*", database, re.ASCII):
            sys.exit(f"--database: expected letters, digits and _, got {database!r}")
        self.url, self.database = url.rstrip("/"), "default"
        self.run(f"CREATE DATABASE IF NOT EXISTS {database}")
        self.database = database
        statements = re.sub(r"--.*", "", Path(__file__).with_name("tables.sql").read_text())
        for statement in statements.split(";")[:-1]:
            self.run(statement)

    def run(self, query: str, rows: bytes = b"") -> str:
        """A field that a later Muster adds is left out, until tables.sql has it."""
        settings = {"database": self.database, "input_format_skip_unknown_fields": 1}
        request = urllib.request.Request(
            f"{self.url}/?{urlencode(settings)}", query.encode() + b"\n" + rows,
            {"X-ClickHouse-User": os.environ.get("CLICKHOUSE_USER", "default"),
             "X-ClickHouse-Key": os.environ.get("CLICKHOUSE_PASSWORD", "")})
        try:
            with urllib.request.urlopen(request) as response:
                return str(response.read(), "utf-8")
        except urllib.error.HTTPError as failure:
            sys.exit(f"ClickHouse refused: {str(failure.read(), 'utf-8', 'replace').strip()}")
        except OSError as failure:
            sys.exit(f"{self.url}: {failure}")

    def insert(self, table: str, rows: Iterator[dict[str, Any]]) -> int:
        count = 0
        while batch := [json.dumps(row, ensure_ascii=False)
                        for row in islice(rows, ROWS_AN_INSERT)]:
            self.run(f"INSERT INTO {table} FORMAT JSONEachRow", "\n".join(batch).encode())
            count += len(batch)
        return count


def flatten(row: dict[str, Any]) -> dict[str, Any]:
    flat = dict(zip("xyz", row.pop("location", None) or ()))
    if terms := row.pop("terms", None):
        flat |= {f"term_{name}": terms.pop(name) for name in USUAL_TERMS}
        flat |= {"term_names": list(terms), "term_values": list(terms.values())}
    return flat | {key: json.dumps(value, ensure_ascii=False, separators=(",", ":"))
                   if isinstance(value, (list, dict)) else value for key, value in row.items()}


def load_file(clickhouse: ClickHouse, path: Path, note: dict[str, Any]) -> int:
    with path.open("rb") as lines:
        count = clickhouse.insert(f"{note['list']}_rows", (
            flatten(json.loads(line)) | {"load_id": note["load_id"], "line": at}
            for at, line in enumerate(lines)))
    clickhouse.insert("loaded_files", iter([note]))
    return count


def load(clickhouse: ClickHouse, exports: Path) -> tuple[int, int]:
    """A part never changes, so its name is enough. A `current` file is known by its content."""
    tables = clickhouse.run("SHOW TABLES").split()
    loaded = {tuple(fields[:3]): fields[3] for fields in json.loads(clickhouse.run(
        "SELECT world_uuid, list, name, argMax(digest, load_id) FROM loaded_files "
        "GROUP BY world_uuid, list, name FORMAT JSONCompact"))["data"]}
    files = rows = 0
    for path in sorted(exports.glob("*/*/*.ndjson")):
        key = world, name, _ = path.parts[-3:]
        digest = hashlib.sha256(path.read_bytes()).hexdigest() if path.stem == "current" else ""
        if f"{name}_rows" not in tables:
            print(f"{path}: left out, as tables.sql has no such list", file=sys.stderr)
        elif loaded.get(key) != digest:
            rows += load_file(clickhouse, path, {
                "world_uuid": world, "list": name, "name": path.name, "digest": digest,
                "load_id": time.time_ns()})
            files += 1
    return files, rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("stores", nargs="*", help="each daemon's database")
    parser.add_argument("--exports", type=Path, required=True, help="the folder of the exports")
    parser.add_argument("--url", default="http://127.0.0.1:8123", help="(%(default)s)")
    parser.add_argument("--database", default="muster", help="(%(default)s)")
    parser.add_argument("--muster", default="muster", help="the program (%(default)s)")
    parser.add_argument("--candidates", action="store_true", help="every pair too")
    given = parser.parse_args()
    clickhouse = ClickHouse(given.url, given.database)
    pairs = ["--candidates"] if given.candidates else []
    try:  # one store's failure doesn't keep the others out
        statuses = [subprocess.call([given.muster, "export", "--db", store,
                                     "-o", given.exports, *pairs])
                    for store in given.stores]
    except OSError as failure:
        sys.exit(f"--muster: {failure}")
    if not given.exports.is_dir():
        sys.exit(f"--exports: {given.exports} isn't a folder")
    print("loaded {} files, with {} rows".format(*load(clickhouse, given.exports)))
    return max(statuses, default=0)


if __name__ == "__main__":
    sys.exit(main())
