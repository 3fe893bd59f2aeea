"""`--plugin`, and the header that plug-ins are built against."""
import json
import re

import pytest

from harness import FIXTURES, MUSTER, muster
from plugged import EXAMPLE, HEADER, library, tiny, tool
from arena import batch, scenario, session, typed

MINIMAL = FIXTURES / "minimal.json"


def text_file(path):
    path.write_text("Not a library. " * 9)
    return path


@pytest.mark.parametrize("make, cause", [
    (lambda path: path, "No such file"),
    (text_file, "invalid ELF header"),
    (lambda path: library(path, "int other;"), "no muster_plugin_info"),
    (lambda path: tiny(path, type="distance"), '"distance": that name is taken'),
    (lambda path: tiny(path, type="armed"), '"armed": that name is taken'),
    (lambda path: EXAMPLE, '"example" is loaded already'),
    (lambda path: tiny(path, name="example"), '"example" is loaded already'),
    (lambda path: tiny(path, type="Loud"), "lower-case name"),
    (lambda path: tiny(path, version=""), "a name and a version"),
    (lambda path: tiny(path, passes="NULL"), "lacks its function"),
    (lambda path: library(path, "int muster_new(void); int f(void) { return muster_new(); }"),
     "muster_new"),
], ids=["missing", "not a library", "no info", "a built-in's name", "another's name", "twice",
        "same name", "bad name", "no version", "no function", "a later Muster's function"])
def test_a_bad_file_is_named_with_the_cause(tmp_path, make, cause):
    path = make(tmp_path / "bad.so")
    error = muster("check", MINIMAL, "--plugin", EXAMPLE, "--plugin", path, status=2).stderr
    assert cause in error and str(path) in error


@pytest.mark.parametrize("words", [["serve", "--listen", "127.0.0.1:0"], ["run", MINIMAL],
                                   ["replay", "--world", 1]], ids=lambda words: words[0])
def test_a_bad_file_stops_a_command_before_it_makes_a_store(db, tmp_path, words):
    done = muster(*words, "--db", db, "--plugin", tmp_path / "none.so", status=2)
    assert "none.so" in done.stderr and not db.exists()


def test_a_bare_file_name_is_in_the_current_folder_and_each_kind_has_its_own_names(tmp_path):
    tiny(tmp_path / "tiny.so", type="greedy")
    text = json.dumps(scenario("a", session(["a"], [], batch(unit_filters=[typed("greedy")]))))
    assert "greedy" in muster("check", "-", input=text, status=2).stderr
    assert "ok" in muster("check", "-", "--plugin", "tiny.so", input=text, cwd=tmp_path).stdout


def test_the_program_exports_exactly_the_functions_that_the_header_declares():
    """Names that begin with an underscore are the toolchain's."""
    code = re.sub(r"/\*.*?\*/", "", HEADER.read_text(), flags=re.S)
    declared = set(re.findall(r"\b(muster_\w+)\((?!\*)", code))
    symbols = [line.split() for line in tool("nm", "-D", "--defined-only", MUSTER).splitlines()]
    exported = {name for _, kind, name in symbols if kind == "T" and not name.startswith("_")}
    assert "muster_replan" in declared
    assert exported == declared


@pytest.mark.parametrize("compiler, language, standard", [
    ("cc", "c", "c99"), ("c++", "c++", "c++11")])
def test_the_header_compiles_alone_and_gives_c_names(tmp_path, compiler, language, standard):
    source = """#include <muster_plugin.h>
        const muster_plugin muster_plugin_info = {sizeof(muster_plugin), "a", "1", NULL};
        int64_t now(const muster_call *call) { return muster_tick(call); }
    """
    tool(compiler, f"-std={standard}", "-pedantic", "-Wall", "-Wextra", "-Werror", "-c", "-I",
         HEADER.parent, "-o", tmp_path / "a.o", "-x", language, "-", source=source)
    assert {"muster_plugin_info", "muster_tick"} <= set(tool("nm", tmp_path / "a.o").split())
