"""The tree keeps to the layout table of docs/architecture.md."""
import re
import subprocess

from harness import ROOT

TABLE = (ROOT / "docs/architecture.md").read_text().split("## Layout")[1].split("\n## ")[0]
ROOMS = re.findall(r"^\| `src/([\w./]*\w)/?` \|", TABLE, re.M)
LIBRARIES = {"jansson.h": "format", "sqlite3.h": "os", "zstd.h": "store/sqlite", "pthread.h": "os",
             "dlfcn.h": "host", "microhttpd.h": "http/pages", "Recast.h": "bake"}  # the first
SOURCES = {str(path.relative_to(ROOT / "src")): path.read_text()
           for path in (ROOT / "src").rglob("*") if path.suffix in (".c", ".h", ".cpp")}


def room_of(path):
    return next((room for room in ROOMS if f"{path}/".startswith(f"{room}/")), path)


def offences(room, text):
    """What a file of that folder includes from below it."""
    used = [room_of(name) for name in re.findall(r'^#\s*include "(.*)"', text, re.M)]
    used += [LIBRARIES[name] for name in re.findall(r"^#\s*include <(.*)>", text, re.M)
             if name in LIBRARIES]
    return [name for name in used if name not in ROOMS[:ROOMS.index(room) + 1]]


def test_a_folder_includes_only_those_above_it():
    assert set(map(room_of, SOURCES)) == set(ROOMS)
    assert {path: found for path, text in SOURCES.items()
            if (found := offences(room_of(path), text))} == {}


def test_an_include_from_below_is_seen():
    assert offences("store/codecs", '#include "store/sqlite/cell.h"\n#include "store/facts/row.h"\n'
                    '#include <dlfcn.h>\n#include "../log.h"') == [
        "store/facts", "../log.h", "host"]


def test_only_upcalls_declares_what_a_later_folder_of_the_engine_defines():
    homes = {name: room_of(path) for path, text in SOURCES.items() if path.endswith(".c")
             for name in re.findall(r"^(?!_?[sS]tatic)\w[\w *]*?(\w+)(?:\(|(?:\[\w*\])? =)", text,
                                    re.M)}
    declarations = {path: re.findall(r"^(?!static|typedef)\w[\w *]*?(\w+)\(", text, re.M)
                    + re.findall(r"\w+", " ".join(re.findall(r"^extern ([^;]*);", text, re.M)))
                    for path, text in SOURCES.items() if path.startswith("engine/")}
    assert {path for path, names in declarations.items() for name in names
            if ROOMS.index(homes.get(name, "base")) > ROOMS.index(room_of(path))} == {
        "engine/state/upcalls.h"}


def test_each_folder_lists_its_own_files():
    lists = re.findall(r"^include (.*)/files.am", (ROOT / "Makefile.am").read_text(), re.M)
    listed = [f"{folder}/{name}" for folder in lists for name in re.findall(
        r"%reldir%/(\S+)", (ROOT / folder / "files.am").read_text())]
    assert sorted(listed) == sorted(
        [f"src/{path}" for path in SOURCES if "/" in path]
        + [str(path.relative_to(ROOT)) for top in ("sql", "www") for path in (ROOT / top).rglob("*")
           if path.suffix in (".sql", ".html", ".css", ".js", ".svg")])


def test_no_two_assets_have_one_name():
    """They are served by name alone."""
    names = [path.name for path in (ROOT / "www").rglob("*.*") if path.suffix != ".html"]
    assert len(names) > 20 and sorted(names) == sorted(set(names))


def test_the_top_level_has_only_what_the_layout_names():
    tracked = subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).split()
    assert {name.split("/")[0] for name in tracked if not name.startswith(".")} == {
        "CHANGELOG.md", "Makefile.am", "README.md", "configure.ac", "dev", "docs", "examples",
        "fixtures", "sql", "src", "tests", "www"}


def test_no_two_queries_have_one_name():
    names = [name for path in (ROOT / "sql" / "queries").glob("*.sql")
             for name in re.findall(r"^-- name: (.*)", path.read_text(), re.M)]
    assert len(names) > 100 and sorted(names) == sorted(set(names))
