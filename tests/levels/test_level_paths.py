"""Paths on Moving AI maps, and on generated ones of the same kinds; and the sample meshes."""
from functools import partial
from random import Random

import pytest

import grids
from harness import SHARED, muster_json

DATA = SHARED / "data"
needs_data = pytest.mark.skipif(not DATA.exists(), reason="../shared/data is absent")


@needs_data
@pytest.mark.parametrize("name", ["arena", "den312d", "16room_000"])
def test_published_problems_get_short_clear_paths(name):
    file, problems = DATA / "movingai" / f"{name}.map", DATA / "movingai" / f"{name}.map.scen"
    report = muster_json("level", file, "--scen", problems)
    grids.check_report(report, file.read_text().splitlines()[4:], problems.read_text())


@needs_data
@pytest.mark.parametrize("name", ["dungeon", "nav_test"])
def test_sample_meshes_bake_and_give_cover(name):
    report = muster_json("level", DATA / "recast-meshes" / f"{name}.obj")
    assert report["walkable_area"] > 1500
    assert report["cover"]["low"] > 20 and report["cover"]["high"] > 200


@pytest.mark.parametrize("make", [
    grids.maze, partial(grids.maze, corridor=4), grids.rooms, grids.blocks,
    partial(grids.scattered, share=0.1), partial(grids.scattered, share=0.35)])
def test_generated_problems_get_short_clear_paths(tmp_path, make):
    random = Random(1)
    rows = make(random, 100, 70)
    problems = grids.problems_text(random, rows, starts=4, goals=40)
    (tmp_path / "x.map").write_text(grids.map_text(rows))
    (tmp_path / "x.scen").write_text(problems)
    report = muster_json("level", "x.map", "--scen", "x.scen", cwd=tmp_path)
    grids.check_report(report, rows, problems)


def test_the_wall_check_sees_a_squeeze():
    assert grids.touches_wall([".@", "@."], [0.5, 0.5, 0], [1.5, 1.5, 0])
    assert not grids.touches_wall(["..", "@."], [0.5, 0.5, 0], [1.5, 0.5, 0])


def test_impossible_and_empty_problems_are_counted_apart(tmp_path):
    (tmp_path / "x.map").write_text(grids.map_text(["..@.", "@@.."]))
    (tmp_path / "x.scen").write_text("version 1\n" + "".join(
        f"0 my maps/x.map 4 2 {problem}\n"
        for problem in ["0 0 0 0 0", "0 0 1 0 1", "0 0 3 0 0", "0 0 0 1 1"]))
    report = muster_json("level", "x.map", "--scen", "x.scen", cwd=tmp_path)
    assert (report["problems"], report["solved"], report["mean_ratio"]) == (4, 2, 1)
    assert [result["length"] for result in report["results"]] == [0, 1, None, None]
