"""The C# wrapper and its example, under Mono, against the real libmuster."""
import os
import re
import subprocess

import pytest

from harness import ROOT, muster

BUILD = ROOT / "build"
WRAPPER = ROOT / "examples/csharp/Muster.cs"
CHECKS = ROOT / "tests/clients/WrapperChecks.cs"


def run(*words, status=0):
    done = subprocess.run(words, capture_output=True, text=True, timeout=120,
                          env=os.environ | {"LD_LIBRARY_PATH": str(BUILD), "LC_ALL": "C"})
    assert done.returncode == status, done.stdout + done.stderr
    return done


def mcs(out, *words):
    run("mcs", "-langversion:7.2", "-warn:4", "-warnaserror", "-codepage:utf8", "-optimize",
        "-debug", f"-out:{out}", WRAPPER, *words)
    return out


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("csharp")


@pytest.fixture(scope="module")
def scenario(folder):
    muster("compile", ROOT / "examples/c/scenario.json", "-o", folder / "scenario.bin")
    return folder / "scenario.bin"


@pytest.fixture(scope="module")
def brawl(folder):
    """With -doc, a public member that lacks its comment is an error."""
    return mcs(folder / "brawl.exe", ROOT / "examples/csharp/Brawl.cs", f"-doc:{folder}/brawl.xml")


@pytest.fixture(scope="module")
def checks(folder):
    return mcs(folder / "checks.exe", CHECKS)


def test_the_brawl_ends_as_it_does_in_c(brawl, scenario, tmp_path):
    run("cc", "-I", ROOT / "src", ROOT / "examples/c/brawl.c", "-L", BUILD, "-lmuster", "-lm",
        "-o", tmp_path / "brawl")
    expected = run(tmp_path / "brawl", scenario, tmp_path / "c.tape").stdout
    assert " stand after tick " in expected
    assert run("mono", brawl, scenario, tmp_path / "csharp.tape").stdout == expected


def test_the_brawl_says_why_it_cannot_start(brawl, scenario, tmp_path):
    (tmp_path / "cut.bin").write_bytes(scenario.read_bytes()[:40])
    for words, said in [([], "usage"), ([tmp_path / "cut.bin", tmp_path / "tape"], "cut_short"),
                        ([tmp_path / "missing.bin", tmp_path / "tape"], "missing.bin")]:
        assert said in run("mono", brawl, *words, status=1).stderr


@pytest.mark.parametrize("check", re.findall(r"public static void (\w+)\(\)",
                                             CHECKS.read_text(encoding="utf-8")))
def test_the_wrapper(checks, scenario, check):
    run("mono", "--debug", checks, scenario, check)


def test_every_typed_send_is_wrapped():
    sends = re.findall(r"^bool (muster_send_\w+)", (ROOT / "src/muster.h").read_text(), re.M)
    assert sends and set(sends) == set(re.findall(r"Native\.(muster_send_\w+)",
                                                  WRAPPER.read_text()))


def test_unity_links_statically_on_ios_and_webgl(tmp_path):
    for symbols, static in [("UNITY_IOS", True), ("UNITY_WEBGL", True),
                            ("UNITY_IOS;UNITY_EDITOR", False)]:
        built = mcs(tmp_path / "wrapper.dll", "-target:library", f"-define:{symbols}")
        assert (b"__Internal" in built.read_bytes()) == static
