"""The documentation's examples run and print what it shows, and its links lead somewhere."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import FIXTURES, MUSTER, ROOT, muster, muster_json, sqlite

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def blocks(page):
    """Each fenced block's language and text."""
    return FENCED.findall(page.read_text())


def prose(page):
    return FENCED.sub("", page.read_text())


def exchanges(transcript):
    """Each `$` command, with its `>` lines, and the output shown for it."""
    for part in re.split(r"^\$ ", transcript, flags=re.M)[1:]:
        command, shown = re.fullmatch(r"(.*\n(?:> .*\n)*)((?s:.*))", part).groups()
        yield command.replace("\n> ", "\n"), shown


def shows(shown, printed):
    """`...` stands for any text in one line, and spaces at a line's end don't count."""
    printed = "\n".join(line.rstrip() for line in printed.splitlines())
    return re.fullmatch(".*".join(map(re.escape, shown.strip().split("..."))), printed)


def follow(transcript, folder, **variables):
    """Runs each command of a `console` block, and says how many there were."""
    variables["PATH"] = f"{Path(MUSTER).resolve().parent}{os.pathsep}{os.environ['PATH']}"
    steps = list(exchanges(transcript))
    for command, shown in steps:
        done = subprocess.run(command, shell=True, cwd=folder, env=os.environ | variables,
                              capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, command + done.stderr
        assert shows(shown, done.stdout), command + done.stdout
    return len(steps)


@pytest.mark.skipif(not shutil.which("curl"), reason="curl isn't installed")
def test_the_guide_prints_what_it_shows(tmp_path, daemon):
    """Its `sh` block starts a daemon on the default port. One on a free port stands in for it."""
    scenario, commands = {}, 0
    for language, text in blocks(DOCS / "guide.md"):
        assert language in ("json", "console", "sh")
        if language == "json":
            scenario |= json.loads(text)
            (tmp_path / "camp.json").write_text(json.dumps(scenario))
            assert muster_json("check", tmp_path / "camp.json")[0]["warnings"] == []
        if language == "console":
            commands += follow(text, tmp_path, api=f"{daemon.url}/api/v1", no_proxy="127.0.0.1")
    assert commands == (DOCS / "guide.md").read_text().count("\n$ ") > 0


def test_the_audit_goes_from_a_clock_time_to_a_guarded_fix(tmp_path):
    """The night is recorded at full speed, so its ticks are then given the walk's clock times."""
    night = tmp_path / "night.db"
    muster("run", FIXTURES / "bugs" / "capacity_starved.json", "--db", night)
    sqlite(night, "UPDATE tick_rows "
                  "SET wall_ms = unixepoch('2026-03-14T02:12:45Z') * 1000 + time_us / 1000")
    commands = sum(follow(text, tmp_path) for _, text in blocks(DOCS / "audit.md"))
    assert commands == (DOCS / "audit.md").read_text().count("\n$ ") > 0
    assert 'tests="2" failures="0"' in (tmp_path / "results.xml").read_text()


def test_the_librarys_walk_prints_what_it_shows(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    [walk] = [text for language, text in blocks(DOCS / "library.md") if language == "console"]
    assert follow(walk, tmp_path, CPATH=str(ROOT / "src"), LIBRARY_PATH=str(ROOT / "build"),
                  LD_LIBRARY_PATH=str(ROOT / "build")) == 4


def test_the_morning_goes_from_a_new_problem_to_a_gate(tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    commands = sum(follow(text, tmp_path) for language, text in blocks(DOCS / "cohorts.md")
                   if language == "console")
    assert commands == (DOCS / "cohorts.md").read_text().count("\n$ ") > 0
    assert 'tests="4" failures="3"' in (tmp_path / "gate.xml").read_text()


def test_each_sql_example_gives_rows(db):
    muster("run", FIXTURES / "squad.json", "--db", db)
    queries = [text for language, text in blocks(DOCS / "sql.md") if language == "sql"]
    assert queries
    assert [query for query in queries if not muster_json("sql", "--db", db, query)] == []


def anchors(page):
    """As GitHub makes them: a repeated heading gets `-1`, `-2` and so on."""
    slugs = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
             for heading in re.findall(r"^#+ (.*)", prose(page), re.M)]
    return {f"{slug}-{slugs[:i].count(slug)}" if slug in slugs[:i] else slug
            for i, slug in enumerate(slugs)}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_every_relative_link_resolves():
    links = {(page, link) for page in PAGES
             for link in re.findall(r"\]\((?!\w+:)([^)\s]+)", re.sub(r"`[^`]*`", "", prose(page)))}
    assert links
    assert sorted(f"{page.name}: {link}" for page, link in links if not resolves(page, link)) == []
