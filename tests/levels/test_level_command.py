"""`muster level`: the files that it reads, what it refuses, and what it writes."""
import json
from xml.etree import ElementTree

import pytest

from grids import map_text
from harness import muster, muster_json

ROWS = ["......", ".##-..", "......"]
MAP = map_text(ROWS)
FLOOR = "v 0 1 0\nv 0 1 8\nv 6 1 8\nv 6 1 0\n"
OBJ = FLOOR + "f 1 2 3 4\n"
SQUARE = [[0, 0], [4, 0], [4, 4], [0, 4]]


@pytest.fixture
def write(tmp_path):
    def file(name, content):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name
    return file


def refusal(*words):
    return muster(*words, status=2).stderr


def test_a_map_is_reported(write):
    file = write("a.map", MAP)
    report = muster_json("level", file)
    assert report["sectors"] == 1
    assert report["walkable_area"] == pytest.approx(5.6 * 2.6 - 3.4 * 1.4)
    assert report["bounds"] == {"min": [0.2, 0.2, 0], "max": [5.8, 2.8, 0]}
    assert report["cover"]["low"] and report["cover"]["high"]
    assert f"{report['polygons']} polygons" in muster("level", file).stdout


@pytest.mark.parametrize("name, plain, other", [
    ("a.map", MAP, "\ufeff" + MAP.replace("\n", "\r\n")),
    ("a.MAP", MAP, "# mine\n\n" + MAP.replace("\n", " \n\n") + "# the end"),
    ("a.obj", OBJ, "\ufeff# mine\r\n\r\n" + OBJ.replace("\n", " # note\r\n")),
    ("a.obj", OBJ, FLOOR + "f -4 -3 -2 -1"),
    ("a.obj", OBJ, "Units metres\nvx_tag 1\n" + FLOOR + "flags 3\n_id 4\nf 1 2 3 4\nmy-tool.v2 on"),
    ("a.obj", OBJ, "mtllib gone.mtl\no a\n" + FLOOR + "vt 0 0\nvn 0 1 0\nf 1/1/1 2//1 3/1 4\n"),
    ("a.obj", OBJ, "f 1 2 \\\n 3 4\n" + FLOOR.replace("\n", " 1 0.5 0.5\n").replace(" ", "\t")),
])
def test_ordinary_variations_change_nothing(write, name, plain, other):
    assert muster_json("level", write(name, plain)) == muster_json("level", write(name, other))


def test_a_crate_has_no_floor_inside_whether_or_not_its_faces_share_vertices(write):
    corners = [f"v {x} {y} {z}\n" for x in (1, 5) for y in (1, 4) for z in (2, 6)]
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    shared = "".join(corners) + "".join("f %d %d %d %d\n" % tuple(i - 8 for i in f) for f in faces)
    apart = "".join("".join(corners[i] for i in face) + "f -4 -3 -2 -1\n" for face in faces)
    holed = apart.removesuffix("f -4 -3 -2 -1\n")
    areas = [muster_json("level", write("a.obj", OBJ + crate))["walkable_area"]
             for crate in (shared, apart, holed)]
    assert areas[0] == areas[1] < areas[2] - 9


def test_likely_slips_get_a_note(write):
    far = write("a.obj", OBJ + "v 900 0 0\n")
    assert "a.obj is 900 across" in muster("level", far).stderr
    assert not muster("level", far, "--scale", "1").stderr
    done = muster("level", write("a.map", MAP), "--scen", write("a.scen", "0 b 9 9 0 0 1 1 0\n"))
    assert "a.scen: line 1 is for a map of another size" in done.stderr
    assert "on line 1, whose published length is 0" in done.stdout


def test_up_and_scale_place_a_mesh(write):
    y_up = muster_json("level", write("y.obj", FLOOR.replace(" 8", " -8") + "f 4 3 2 1"))
    assert y_up["bounds"]["min"][2] == y_up["bounds"]["max"][2] == 1
    assert y_up["bounds"]["max"][1] > 7 > y_up["bounds"]["max"][0]
    z_up = write("z.obj", "v 0 0 100\nv 0 800 100\nv 600 800 100\nv 600 0 100\nf 4 3 2 1\n")
    assert muster_json("level", z_up, "--up", "z", "--scale", "0.01") == y_up
    assert "--up" in refusal("level", z_up, "--scale", "0.01")


@pytest.mark.parametrize("name, text, said", [
    ("a.map", "", "line 1: the file ends"),
    ("a.map", MAP.replace(".##-..", ".##"), "line 6: this row has 3 cells"),
    ("a.map", MAP.replace("-", "?"), "line 6: expected one of"),
    ("a.map", MAP.replace("height 3", "height 4"), "line 7: the file ends after 3 rows"),
    ("a.map", MAP.replace("height 3", "height 2"), "line 7: there are more rows"),
    ("a.map", MAP.replace("width 6", "width 99999999999"), "line 3: the limit is 2048"),
    ("a.map", map_text(["@@"]), "nothing in the level is walkable"),
    ("a.obj", "", "line 1: the mesh is empty"),
    ("a.obj", "solid a\nfacet normal 0 0 1\nvertex 0 0 0\n", "line 3: the mesh is empty, or this"),
    ("a.obj", OBJ.replace("v 6 1 8", "v6 1 8"), "line 3: expected an OBJ statement"),
    ("a.obj", OBJ.replace("v 6 1 8", "V 6 1 8"), "line 3: expected an OBJ statement"),
    ("a.obj", OBJ.replace("v 6 1 8", "v\u00a06 1 8"), "line 3: expected an OBJ statement"),
    ("a.obj", OBJ.replace("v 6 1 8", "6 1 8"), "line 3: expected an OBJ statement"),
    ("a.obj", OBJ.replace("6 1 8\n", "6 1 8 "), "line 3: expected only numbers after a vertex"),
    ("a.obj", FLOOR, "line 4: the mesh is empty"),
    ("a.obj", OBJ.replace("6 1 8", "6 nan 8"), "line 3: expected a vertex's three finite"),
    ("a.obj", OBJ.replace("6 1 8", "6,5 1 8"), "line 3: expected a vertex's three finite"),
    ("a.obj", OBJ.replace("6 1 8", "6 1"), "line 3: expected a vertex's three finite"),
    ("a.obj", OBJ.replace("6 1 8", "6 1 1e30"), "line 3: the limit for a coordinate"),
    ("a.obj", OBJ.replace("6 1 8", "6 1 9000"), "line 3: with this vertex the mesh is 9000"),
    ("a.obj", FLOOR + "f 1 2 9\nf 1 2 3", "line 5: there is no vertex 9"),
    ("a.obj", FLOOR + "f 1 2 -5", "line 5: there is no vertex -5"),
    ("a.obj", FLOOR + "f 0 1 2", "line 5: expected a vertex's number"),
    ("a.obj", FLOOR + "f 1 2", "line 5: a face needs 3 corners"),
    pytest.param("a.obj", FLOOR + ("f" + " 1 2 3 4" * 1024 + "\n") * 9,
                 "line 13: the limit is 134217728", id="huge faces"),
    ("a.obj", FLOOR + "f 1 1 1", "nothing in the level is walkable"),
    ("a.obj", FLOOR + "\0", "line 5: it has a NUL"),
    ("a.obj", "<html>", "line 1: expected an OBJ statement"),
    ("a.fbx", OBJ, "expected a name that ends in"),
])
def test_a_broken_file_is_refused_by_name_and_line(write, name, text, said):
    assert f"{name}: {said}" in refusal("level", write(name, text))


@pytest.mark.parametrize("level, said", [
    ({"grid": {"rows": ["..", "."]}}, "/grid/rows/1: expected 2 cells"),
    ({"boxes": [{"min": [0, 0], "max": [0, 1, 1]}]}, "/boxes/0/max: expected more"),
    ({"mesh": {"vertices": SQUARE, "faces": [[0, 1, 4]]}}, "/mesh/faces/0: there is no vertex 4"),
    ({"polygons": [[[0, 0], [4, 0], [1, 1], [0, 4]]]}, "/polygons/0: expected a polygon"),
    ({"mesh": {"vertices": SQUARE, "faces": [[0, 1, 2, 3] * 1024] * 9}}, "/mesh/faces/8: the"),
    ({"polygons": [SQUARE * 2]}, "/polygons/0: expected a polygon"),
    ({"cover": {"navmesh": "x"}}, "/cover/navmesh: "),
    ({"up": "z"}, "/up: it only goes with"),
    ({"left_handed": True}, "/left_handed: it only goes with"),
    ({"file": None, "as_navmesh": True}, "/as_navmesh: it only goes with"),
    ({"file": "a.obj", "left_handed": "yes"}, "/left_handed: expected true or false"),
    ({"muster": 1, "level": None}, 'no "level"'),
    ({"file": "gone.map"}, "gone.map: No such file"),
    ({"file": "a.obj", "up": "x"}, "/up: expected one of"),
    ({"boxes": [{"min": [0, 0], "max": [1e6, 1e6, 1]}]}, "the limit is 16384 sectors"),
    ({"boxes": [{"min": [0, 0], "max": [9, 9, 5000]}]}, "from bottom to top"),
    ({"mesh": {"vertices": [[0, 0], [4e3, 0], [0, 4e3]], "faces": [[0, 1, 2]]}}, "for a mesh"),
    ({"grid": {"rows": ["."]}, "navmeshes": [{"name": "a", "cell": 0.001}]}, "at most 1024 times"),
    ({"muster": 1}, 'no "level"'),
])
def test_a_bad_level_is_refused_with_its_place(write, level, said):
    assert said in refusal("level", write("a.json", level))


def test_bad_problems_are_refused_by_name_and_line(write):
    file = write("a.map", MAP)
    for line, said in [("0 a 6 3 0 0 6 0 6", "(6, 0) isn't a cell"), ("0 a 6 3", "expected 9"),
                       ("", "the file ends with no problems")]:
        problems = write("a.scen", f"version 1\n{line}\n")
        assert f"a.scen: line 2: {said}" in refusal("level", file, "--scen", problems)


def test_a_scenarios_file_is_found_beside_it_and_inlined(write, tmp_path):
    write("a.map", MAP)
    scenario = write("a.json", {"muster": 1, "settings": {"units_per_metre": 100},
                                "level": {"file": "a.map", "grid": {"origin": [0, 0, 7]}}})
    report = muster_json("level", scenario, "-o", tmp_path / "out.json", cwd="/")
    assert report["bounds"] == {"min": [20, 20, 7], "max": [580, 280, 7]}
    assert json.loads((tmp_path / "out.json").read_text()) == {
        "grid": {"rows": ROWS, "origin": [0, 0, 7]}}


@pytest.mark.parametrize("command", ["check", "run"])
def test_other_commands_read_a_scenarios_file(write, tmp_path, command):
    write("a.map", MAP.replace(".##-..", "."))
    scenario = write("a.json", {"muster": 1, "ticks": 1, "level": {"file": "a.map"}})
    assert f"/level/file: {tmp_path}/a.map: line 6: " in refusal(command, scenario)


def test_an_inlined_mesh_bakes_alike(write, tmp_path):
    report = muster_json("level", write("a.obj", OBJ), "-o", tmp_path / "out.json")
    assert muster_json("level", tmp_path / "out.json") == report


def test_an_empty_level_has_no_sectors(write, tmp_path):
    report = muster_json("level", write("a.json", {}), "-o", tmp_path / "a.svg")
    assert (report["sectors"], report["bounds"]) == (0, None)


def test_the_picture_has_every_polygon_tick_and_path(write, tmp_path):
    problems = write("a.scen", "version 1\n0 a 6 3 0 1 4 1 6\n")
    report = muster_json("level", write("<a&b>.map", MAP), "--scen", problems,
                         "-o", tmp_path / "a.svg")
    picture = ElementTree.parse(tmp_path / "a.svg").getroot()
    plan = picture[-1]

    def shapes(kind):
        return sum(each.get("d").count("M") for each in plan.iterfind(f".//*[@class='{kind}']"))

    assert picture.findtext("{*}title") == "<a&b>.map"
    assert [shapes(kind) for kind in ("polygons", "low", "high", "walls", "low-walls")] == [
        report["polygons"], report["cover"]["low"], report["cover"]["high"], 1, 1]
    assert len(plan.findall("{*}polyline")) == 1
    assert ".svg or .json" in refusal("level", problems, "-o", tmp_path / "a.png")
