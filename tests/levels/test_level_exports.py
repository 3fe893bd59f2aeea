"""Level files as editors and engines export them: their axes, finished navmeshes, and islands."""
import gzip
import json
import math
import shutil
from pathlib import Path

import pytest

from grids import map_text
from harness import muster, muster_json

FILES = Path(__file__).parent / "files"
RAMP = [[1, 2, 0], [9, 2, 0], [9, 8, 3], [1, 8, 3]]


def obj_text(*faces):
    return "".join("".join("v %s %s %s\n" % tuple(corner) for corner in face) +
                   "f" + "".join(f" {at - len(face)}" for at in range(len(face))) + "\n"
                   for face in faces)


def report(folder, text, *flags, name="a.obj"):
    (folder / name).write_text(text)
    return muster_json("level", folder / name, *flags)


def square(x, y, side, z=0):
    return [[x, y, z], [x + side, y, z], [x + side, y + side, z], [x, y + side, z]]


def test_a_default_export_lands_where_it_was_in_the_editor():
    bounds = muster_json("level", FILES / "right-handed.obj")["bounds"]
    assert bounds["min"] == pytest.approx([0, 20, 0], abs=0.41)
    assert bounds["max"] == pytest.approx([10, 30, 0], abs=0.41)


@pytest.mark.parametrize("written, flags", [
    ([(x, z, -y) for x, y, z in RAMP], []),
    (RAMP, ["--up", "z"]),
    ([(x, z, y) for x, y, z in reversed(RAMP)], ["--left-handed"]),
    ([(x, -y, z) for x, y, z in reversed(RAMP)], ["--left-handed", "--up", "z"])])
def test_each_kind_of_axes_gives_the_same_ramp_and_no_floor_on_its_back(tmp_path, written, flags):
    baked = report(tmp_path, obj_text(written), *flags, "-o", tmp_path / "out.json")
    mesh = json.loads((tmp_path / "out.json").read_text())["mesh"]
    assert [mesh["vertices"][at] for at in mesh["faces"][0]] == RAMP
    assert baked["walkable_area"] > 35
    (tmp_path / "back.obj").write_text(obj_text(written[::-1]))
    assert "nothing in the level is walkable" in muster(
        "level", tmp_path / "back.obj", *flags, status=2).stderr


def test_unreals_settings_lines_are_skipped(tmp_path):
    text = (FILES / "unreal-nav-export.obj").read_text()
    whole = report(tmp_path, text, "--scale", "0.01")
    assert whole == report(tmp_path, text.partition("rd_")[0], "--scale", "0.01")
    assert whole["walkable_area"] > 80


def walk_through_the_door(folder, db, **options):
    """The file's Z runs the way of the scenario's Y, so it is left-handed."""
    shutil.copy(FILES / "navmesh-export-door.obj", folder)
    scenario = json.loads((FILES / "navmesh-export-door.json").read_text())
    scenario["level"] |= {"left_handed": True, **options}
    (folder / "door.json").write_text(json.dumps(scenario))
    muster("run", folder / "door.json", "--db", db)
    [ended] = muster_json("sql", "--db", db, "SELECT result, reason FROM executions")
    return ended, muster_json("level", folder / "door.json")


def test_a_finished_navmesh_keeps_its_narrow_door(tmp_path, db):
    ended, level = walk_through_the_door(tmp_path, db, as_navmesh=True)
    assert ended["result"] == "succeeded"
    assert (level["walkable_area"], level["polygons"], len(level["islands"])) == (33.2, 3, 1)


def test_baking_it_again_closes_the_door_and_the_report_shows_that(tmp_path, db):
    ended, level = walk_through_the_door(tmp_path, db)
    assert ended == {"result": "failed", "reason": "no_path"} and len(level["islands"]) > 1
    assert "with no path between them" in muster("level", tmp_path / "door.json").stdout


@pytest.mark.parametrize("faces, area", [
    ([square(0, 0, 4), square(4, 1, 2)[::-1]], 20),
    ([[(0, 0, 0), (6, 0, 0), (6, 2, 0), (2, 2, 0), (2, 6, 0), (0, 6, 0)]], 20),
    ([[(0, 0, 0), (2, 0, 0), (2, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)]], 16),
    ([square(0, 0, 4), [(0, 0, 0), (4, 0, 0), (4, 0, 3)], [(1, 1, 0)] * 3], 16),
    ([square(-50, -50, 100)], 10000),
    ([[(9 * math.cos(at * math.pi / 50), 9 * math.sin(at * math.pi / 50), 0)
       for at in range(100)]], 254.3),
], ids=["either winding", "concave", "a corner twice", "no area", "many sectors", "many corners"])
def test_a_finished_navmesh_may_have_any_faces(tmp_path, faces, area):
    level = report(tmp_path, obj_text(*faces), "--up", "z", "--as-navmesh",
                   "-o", tmp_path / "out.json")
    assert level["walkable_area"] == pytest.approx(area, abs=0.05) and len(level["islands"]) == 1
    assert muster_json("level", tmp_path / "out.json") == level


def test_a_finished_navmesh_takes_its_walls_from_the_level(tmp_path):
    (tmp_path / "a.obj").write_text(obj_text(square(0, 0, 4)))
    level = {"file": "a.obj", "up": "z", "as_navmesh": True}
    assert report(tmp_path, json.dumps(level), name="a.json")["cover"]["high"] == 0
    level["boxes"] = [{"min": [4.2, 0, 0], "max": [5, 4, 3]}]
    assert report(tmp_path, json.dumps(level), name="a.json")["cover"]["high"] == 4


@pytest.mark.parametrize("level, said", [
    ({"file": "a.obj", "as_navmesh": True}, "no face has any area as seen from above"),
    ({"file": "a.obj", "up": "z", "as_navmesh": True, "polygons": [square(0, 0, 1)]},
     'it gives the level\'s "polygons"'),
    ({"file": "a.obj", "mesh": {"faces": [[0, 1, 2]]}}, 'it gives the level\'s "mesh"'),
    ({"file": "a.obj", "mesh": 3}, 'it gives the level\'s "mesh"'),
    ({"file": "a.map", "as_navmesh": True}, '"as_navmesh" is for .obj files'),
    ({"file": "a.map", "left_handed": True}, '"left_handed" is for .obj files')])
def test_options_that_do_not_fit_the_file_are_refused(tmp_path, level, said):
    (tmp_path / "a.obj").write_text(obj_text(square(0, 0, 4)))
    (tmp_path / "a.map").write_text(map_text(["..."]))
    (tmp_path / "a.json").write_text(json.dumps(level))
    assert said in muster("level", tmp_path / "a.json", status=2).stderr


@pytest.mark.parametrize("file", ["right-handed.obj", "endpoint-in-wall.map"])
@pytest.mark.parametrize("unset", [
    {"up": None, "scale": None, "left_handed": None, "as_navmesh": False, "mesh": None,
     "grid": None, "polygons": None}, {"boxes": {}, "cover": []}, "own"])
def test_unset_fields_beside_a_file_change_nothing(tmp_path, file, unset):
    if unset == "own":
        unset = {"grid": {"rows": None, "cell": None}} if ".map" in file else {"mesh": []}
    level = json.dumps({"file": str(FILES / file), **unset})
    assert report(tmp_path, level, name="a.json") == muster_json("level", FILES / file)


def test_islands_are_listed_largest_first_across_sectors_and_floors(tmp_path):
    faces = [square(0, 0, 2), square(20, 20, 30), square(22, 22, 5, z=3), square(50, 20, 1, z=0.5)]
    islands = report(tmp_path, obj_text(*faces), "--up", "z", "--as-navmesh")["islands"]
    assert [(each["walkable_area"], each["bounds"]["min"]) for each in islands] == [
        (901, [20, 20, 0]), (25, [22, 22, 3]), (4, [0, 0, 0])]


def test_a_crumb_at_a_sectors_corner_is_no_island(tmp_path):
    faces = [[(-4, -4, 0), (4.002, -4, 0), (-4, 4.002, 0)],
             [(4.002, -4, 0), (4, 4, 0), (-4, 4.002, 0)]]
    level = report(tmp_path, obj_text(*faces), "--up", "z", "--as-navmesh")
    [island] = level["islands"]
    assert island["polygons"] == level["polygons"] - 1


def test_each_navmesh_has_its_own_islands(tmp_path):
    level = {"grid": {"rows": ["...#...", ".......", "...#..."]},
             "navmeshes": [{"name": "small"}, {"name": "large", "radius": 0.6}]}
    navmeshes = report(tmp_path, json.dumps(level), name="a.json")["navmeshes"]
    assert [len(each["islands"]) for each in navmeshes] == [1, 2]


def test_a_long_list_of_islands_is_cut_short_only_for_people(tmp_path):
    assert len(report(tmp_path, map_text([".#" * 13]), name="a.map")["islands"]) == 13
    printed = muster("level", tmp_path / "a.map").stdout
    assert printed.count("  area ") == 10 and "and 3 more" in printed


def test_a_problem_in_a_wall_says_so():
    words = "level", FILES / "endpoint-in-wall.map", "--scen", FILES / "endpoint-in-wall.map.scen"
    assert "line 2: it begins and ends in a wall" in muster(*words).stdout
    level = muster_json(*words)
    assert [each["reason"] for each in level["results"]] == ["both_in_wall", None]
    assert (level["solved"], level["in_wall"]) == (1, 1)


def test_every_unsolved_problem_has_its_reason(tmp_path):
    reasons = {"3 1 1 1": "start_in_wall", "1 1 3 0": "goal_in_wall", "1 1 5 1": "separate_islands",
               "0 0 1 1": "start_off_navmesh", "1 1 2 2": "goal_off_navmesh", "1 1 1 2": None}
    (tmp_path / "a.scen").write_text("".join(f"0 a 7 4 {ends} 1\n" for ends in reasons))
    level = {"grid": {"rows": ["...-...", "...@...", "...@...", "...@..."]},
             "navmeshes": [{"name": "large", "radius": 0.6}]}
    results = report(tmp_path, json.dumps(level), "--scen", tmp_path / "a.scen",
                     name="a.json")["results"]
    assert [each["reason"] for each in results] == list(reasons.values())


@pytest.mark.parametrize("name", ["a.obj", "a.map", "a.json", "a.obj.gz", "a.scen"])
def test_a_compressed_file_is_refused_as_that(tmp_path, name):
    (tmp_path / name).write_bytes(gzip.compress(b"anything"))
    before = [FILES / "endpoint-in-wall.map", "--scen"] if name == "a.scen" else []
    assert f"{name}: it is compressed with gzip" in muster(
        "level", *before, tmp_path / name, status=2).stderr
