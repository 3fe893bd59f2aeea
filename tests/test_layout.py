"""The tree keeps to the layout table of docs/architecture.md."""
import re
import subprocess

from harness import ROOT

TABLE = (ROOT / "docs/architecture.md").read_text().split("## Layout")[1].split("\n## ")[0]
LAYERS = re.findall(r"^\| `src/([\w.]+)/?` \|", TABLE, re.M)
LIBRARIES = {"jansson.h": "format", "sqlite3.h": "store", "zstd.h": "store", "pthread.h": "store",
             "dlfcn.h": "run", "microhttpd.h": "http", "Recast.h": "bake"}  # the first that may
SOURCES = [path for path in (ROOT / "src").rglob("*") if path.suffix in (".c", ".h", ".cpp")]


def offences(layer, text):
    """What a file of that layer includes from below it."""
    used = [name.split("/")[0] for name in re.findall(r'^#\s*include "(.*)"', text, re.M)]
    used += [LIBRARIES[name] for name in re.findall(r"^#\s*include <(.*)>", text, re.M)
             if name in LIBRARIES]
    return [name for name in used if name not in LAYERS[:LAYERS.index(layer) + 1]]


def test_a_folder_includes_only_those_above_it():
    assert {path.relative_to(ROOT / "src").parts[0] for path in SOURCES} == set(LAYERS)
    assert {str(path): found for path in SOURCES if (
        found := offences(path.relative_to(ROOT / "src").parts[0], path.read_text()))} == {}


def test_an_include_from_below_is_seen():
    assert offences("engine",
                    '#include "base/arena.h"\n#include "store/row.h"\n#include <jansson.h>\n'
                    '#include "../run/log.h"') == ["store", "..", "format"]


def test_the_top_level_has_only_what_the_layout_names():
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).split()
    assert {name.split("/")[0] for name in tracked if not name.startswith(".")} == {
        "CHANGELOG.md", "Makefile.am", "README.md", "configure.ac", "dev", "docs", "examples",
        "fixtures", "sql", "src", "tests", "www"}


def test_no_two_queries_have_one_name():
    names = [name for path in (ROOT / "sql" / "queries").glob("*.sql")
             for name in re.findall(r"^-- name: (.*)", path.read_text(), re.M)]
    assert len(names) > 100 and sorted(names) == sorted(set(names))
