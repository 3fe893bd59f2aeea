"""A scenario as people save it gives the hash of a clean one, or a message that names the cause."""
import json
import re

import pytest

from harness import FIXTURES, muster, muster_json

CLEAN = (FIXTURES / "squad.json").read_text().replace('"medic"', '"守衛 é🙂"')
NUMBER = re.compile(r"(?<=[\[ ])-?\d+(\.\d+)?(?=[,\]}\n])")


@pytest.fixture
def save(tmp_path):
    def write(content):
        (tmp_path / "saved.json").write_bytes(
            content if isinstance(content, bytes) else content.encode())
        return tmp_path / "saved.json"

    return write


def hash_of(path, db):
    return muster_json("run", path, "--db", db, "--ticks", 40)["hash"]


@pytest.mark.parametrize("saved", [
    "\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.replace("  ", "\t"),
    NUMBER.sub(lambda found: f"{float(found[0]):E}", CLEAN),
    json.dumps(json.loads(CLEAN), ensure_ascii=True, sort_keys=True, separators=(",", ":")),
    "\ufeff\r\n" + CLEAN.replace("\n", " \r\n") + "\r\n\r\n",
], ids=["BOM", "CRLF", "tabs", "exponents", "escapes", "all at once"])
def test_it_gives_the_same_hash(save, db, saved):
    assert saved != CLEAN
    assert hash_of(save(saved), db) == hash_of(save(CLEAN), db)


def test_names_in_other_scripts_count_toward_the_hash(save, db):
    assert hash_of(save(CLEAN.replace("守", "护")), db) != hash_of(save(CLEAN), db)


@pytest.mark.parametrize("saved, said", [
    ('{"muster": 1, // why\n"seed": 2}', "line 1, column 15: .* JSON has no comments"),
    ('/* top */ {"muster": 1}', "line 1, column 1: .* JSON has no comments"),
    ('{"muster": 1 # why\n}', "line 1, column 14: .* JSON has no comments"),
    ('{"muster": 1}\n// the end', "line 2, column 1: .* JSON has no comments"),
    ('{"muster": 1,\r\n}', "line 2, column 1: .* no trailing comma"),
    ('{"muster": 1, "actors": [{"id": "a"}, ]}', "column 39: .* no trailing comma"),
    ("{'muster': 1}", "straight double quotes"), ("{“muster”: 1}", "straight double quotes"),
    *[(mark + '{"muster": 1}'.encode(order), "UTF-16, and JSON must be saved as UTF-8")
      for order, bom in [("utf-16-le", b"\xff\xfe"), ("utf-16-be", b"\xfe\xff")]
      for mark in (bom, b"")],
    ('{"muster": 1, "name": "é"}'.encode("cp1252"), "must be saved as UTF-8"),
    (b"\x89MTP\r\n\x1a\n\x01", "it is a compiled scenario, a saved game or a tape"),
    *[(f'{{"muster": "{text}"}}', "without quotes") for text in ("-0", "10.5", "1e5", "0.5E-3")],
    *[(f'{{"muster": "{text}"}}', "got text$")
      for text in ("007", "1.2.3", "1.", "1e", "1e+", "1-2", "-", "2024-01-05")],
    ('{"muster": "1"}', '/muster: .* got the text "1"; write it without quotes'),
    ('{"muster": 1, "actors": [{"id": "a", "position": [1, "2.5"]}]}',
     "/actors/0/position/1: .* without quotes"),
    ('{"muster": 1, "capacity": {"default": "3"}}', "/capacity/default: .* without quotes"),
    ('{"muster": 1, "capacity": {"per_team": "true"}}', "/capacity/per_team: .* without quotes"),
], ids=lambda value: repr(value)[:30])
def test_the_cause_is_named(save, saved, said):
    assert re.search(said, muster("check", save(saved), status=2).stderr)
