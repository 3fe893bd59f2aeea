"""A question about a world, a moment or an actor that the record doesn't have is refused."""
from datetime import datetime, timedelta, timezone
from urllib.parse import urlencode

import pytest

import playtest
from arena import op
from harness import Daemon, fixture, muster

FINISHED, LIVE = 1, 3
LAST = 30
LISTS = [*playtest.LISTS, "claims", "query_runs", "refusals", "findings"]
BY_SESSION = [name for name in LISTS if name not in ("sessions", "refusals")]
BY_UNIT = [name for name in BY_SESSION if name != "evaluations"]
FORMS = [{}, {"format": "csv"}, {"group_by": "world_id"}]
MOMENTS = ["/api/v1/worlds/1/state?", "/api/v1/worlds/1/level?", "/api/v1/worlds/1/scenery?",
           "/api/v1/worlds/1/why?unit=knight&", "/worlds/1/state?", "/worlds/1/map?",
           "/worlds/1/why?unit=knight&", "/worlds/1/timeline?unit=knight&",
           "/api/v1/assignments?session_id=1&", *(f"/api/v1/{name}?world_id=1&" for name in LISTS)]


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    """Two worlds in which `bat` comes and goes, and `ghost` is only ever in rejected requests."""
    with Daemon(tmp_path_factory.mktemp("subjects") / "test.db") as daemon:
        for world in (FINISHED, 2, LIVE):
            daemon.create(fixture("minimal"))
            daemon.tick(world, op("spawn", id="bat"))
            daemon.tick(world, op("despawn", id="bat"))
            rejected = {"ops": [op("issue", unit="ghost", command="melee")]}
            playtest.play(daemon, world, [rejected] * 27)
        daemon.post(f"/worlds/{FINISHED}/finish")
        daemon.tick(LIVE)
        daemon.call("DELETE", "/worlds/2", status=204)
        yield daemon


def moment(daemon, key, world=FINISHED, **shift):
    return (datetime.fromisoformat(daemon.get(f"/worlds/{world}")[key])
            + timedelta(**shift)).isoformat()


def refusal(daemon, path, status=404, **parameters):
    reply = daemon.raw("GET", path + urlencode(parameters))
    assert reply.status == status, reply.content
    return reply.content.decode()


def command(daemon, *words, status=2):
    return muster(*words, "--db", daemon.db, status=status).stderr


@pytest.mark.parametrize("name", ["worlds", *LISTS])
@pytest.mark.parametrize("world", [0, 2, 99])
def test_an_unknown_world_is_refused_by_every_list(known, name, world):
    for form in FORMS[:2 if name == "worlds" else 3]:
        problem = known.get(f"/{name}", 404, world_id=world, **form)
        assert (problem["code"], problem["detail"]) == (
            "unknown_world", f"there is no world {world}; the store has worlds 1, 3")


@pytest.mark.parametrize("name, key", [("sessions", "id"),
                                       *((name, "session_id") for name in BY_SESSION)])
def test_an_unknown_session_is_refused_by_every_list(known, name, key):
    for session in (0, 2, 99):
        assert known.get(f"/{name}", 404, **{key: session})["detail"].endswith("sessions 1, 3")
    assert known.get(f"/{name}", 404, world_id=1, **{key: 3})["detail"].endswith("is in world 3")


def test_two_ids_for_one_filter_are_refused(known):
    assert "got 1 and 3" in refusal(known, "/api/v1/worlds?world_id=1&id=3", 400)


def test_a_refusal_names_no_ids_or_the_range_of_many(daemon):
    assert daemon.get("/events", 404, world_id=1)["detail"].endswith("the store has none")
    for _ in range(13):
        daemon.create({"muster": 1})
    assert daemon.get("/events", 404, world_id=14)["detail"].endswith(
        "13 worlds, with ids from 1 to 13")


def test_commands_refuse_unknown_ids(known, tmp_path):
    out = tmp_path / "out"
    for words in (["findings"], ["replay"], ["clip", "-o", out]):
        assert "the store has sessions 1, 3" in command(known, *words, "--session", 2)
    for words in (["findings", "--world"], ["replay", "--world"], ["clip", "-o", out, "--world"],
                  ["export", "-o", out, "--world"], ["report", "-o", out, "--world"],
                  ["why", "--unit", "knight", "--world"], ["compare", 1]):
        assert "the store has worlds 1, 3" in command(known, *words, 2)
    assert "is in world 3" in command(known, "findings", "--world", 1, "--session", 3)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", MOMENTS)
def test_a_moment_outside_a_recording_is_refused_with_its_range(known, path):
    end = known.get("/worlds/1")["last_tick_at"]
    for at in (moment(known, "last_tick_at", seconds=1.001), moment(known, "created_at", hours=-1)):
        said = refusal(known, path, at=at)
        assert f"ticks 0 to {LAST}, played from" in said and end in said
    assert f"its first is 0, and its last is {LAST}" in refusal(known, path, tick=LAST + 2)


@pytest.mark.parametrize("path", [
    "/api/v1/worlds/1/ticks/32", "/api/v1/sessions/1/evaluations/32", "/sessions/1?tick=32",
    "/sessions/1/evaluations/32", "/worlds/1/query_runs?tick=32", "/worlds/1/fork?tick=32",
    *(f"/api/v1/worlds/1/{route}from=32"
      for route in ("frames?", "trends?", "stream?", "timeline?unit=orc&"))])
def test_other_routes_refuse_a_later_tick(known, path):
    assert f"its last is {LAST}" in refusal(known, path)


def test_the_morning_page_does_not_ignore_a_time(known):
    reply = known.raw("GET", "/worlds/1?at=2999-01-01T00:00:00Z")
    assert "after the recording" in refusal(known, reply.getheader("Location"))


def test_the_last_tick_stands_for_a_second_or_until_now(known):
    assert known.get("/worlds/1/state", at=moment(known, "last_tick_at", seconds=1))["tick"] == LAST
    now = datetime.now(timezone.utc)
    assert known.get("/worlds/3/state", at=now.isoformat())["tick"] == LAST
    later = (now + timedelta(hours=1)).isoformat()
    assert "still to come" in known.get("/worlds/3/state", 404, at=later)["detail"]
    assert "last so far is 30" in known.get("/events", 404, world_id=LIVE, tick=LAST + 1)["detail"]


def test_a_range_that_misses_one_world_is_refused(known):
    for bound in ({"from": LAST + 2}, {"since": moment(known, "last_tick_at", hours=1)},
                  {"until": moment(known, "created_at", hours=-1)}):
        for name, world in (("events", FINISHED), ("findings", FINISHED), ("findings", LIVE)):
            assert known.get(f"/{name}", 404, world_id=world, **bound)["code"] == "unknown_tick"
    assert known.rows("events", world_id=1, to=9999, until="2999-01-01T00:00:00Z") == known.rows(
        "events", world_id=1)


def test_a_client_can_follow_a_list_to_its_end(known):
    assert known.rows("events", world_id=FINISHED, **{"from": LAST + 1}) == []
    assert known.rows("events", world_id=LIVE, **{"from": LAST + 99}) == []
    assert known.rows("events", world_id=LIVE, since="2999-01-01T00:00:00Z") == []


@pytest.mark.parametrize("name", ["sessions", "assignments", "executions", "findings"])
def test_among_many_worlds_one_that_lacks_the_moment_has_no_rows(known, name):
    assert {row["world_id"] for row in known.rows(name, tick=20)} == {FINISHED, LIVE}
    for bound in ({"tick": LAST + 1}, {"from": LAST + 2}, {"at": "2999-01-01T00:00:00Z"}):
        assert known.rows(name, **bound) == []


def test_commands_refuse_what_misses_the_recording(known, tmp_path):
    late, early = moment(known, "last_tick_at", hours=1), moment(known, "created_at", hours=-1)
    why, clip = ["why", "--unit", "knight"], ["clip", "-o", tmp_path / "out"]
    for words in ([*why, "--at", late], [*why, "--at", early], ["findings", "--at", late],
                  ["findings", "--since", late], ["findings", "--until", early],
                  [*clip, "--since", late], [*clip, "--until", early]):
        assert f"ticks 0 to {LAST}, played from" in command(known, *words, "--world", 1)
    for words in ([*why, "--tick"], ["findings", "--from"], [*clip, "--from"], ["replay", "--from"],
                  ["report", "-o", tmp_path / "out", "--from"]):
        assert command(known, *words, LAST + 1, "--world", 1).endswith(f" {LAST}\n")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("world", [FINISHED, LIVE])
@pytest.mark.parametrize("name, key", [
    (name, key) for name in BY_UNIT for key in ("unit", "target")
    if (name, key) != ("claims", "target")])
def test_a_misspelt_actor_is_refused_with_the_nearest(known, world, name, key):
    for scope in [{"session_id": world}] + [{"world_id": world} | form for form in FORMS]:
        problem = known.get(f"/{name}", 404, **scope, **{key: "Orc"})
        assert problem["code"] == "unknown_actor"
        assert problem["detail"].endswith('the nearest known is "orc"')
    assert known.rows(name, world_id=world, tick=20, **{key: "bat"}) == []


@pytest.mark.parametrize("path", [
    "/api/v1/worlds/1/timeline?", "/worlds/1/timeline?", "/worlds/1/state?", "/worlds/1/findings?",
    "/worlds/1/query_runs?", "/sessions/1?", "/sessions/1/evaluations/0?"])
def test_a_timeline_and_the_pages_refuse_one_too(known, path):
    assert "knight" in refusal(known, path, unit="knigt")
    assert known.raw("GET", f"{path}unit=bat").status == 200


def test_an_id_that_was_only_rejected_is_found_where_rows_name_it(known):
    assert len(known.rows("requests", world_id=1, unit="ghost")) == 27
    assert known.rows("requests", world_id=1, unit="ghost", tick=1) == []
    assert [row["kind"] for row in known.rows("findings", world_id=1, unit="ghost")] == [
        "repeated_rejection"]
    assert known.raw("GET", "/worlds/1/findings?unit=ghost").status == 200
    known.get("/assignments", 404, world_id=1, unit="ghost")
    known.get("/worlds/1/timeline", 404, unit="ghost")


def test_findings_of_a_misspelt_actor_are_not_a_clean_bill(known):
    for flag in ("--unit", "--target"):
        assert '"knight"' in command(known, "findings", "--world", 1, flag, "knigt")


def test_findings_of_every_world_need_one_that_has_the_moment_and_the_actor(known):
    assert '"knight"' in command(known, "findings", "--unit", "knigt")
    assert "played from" in command(known, "findings", "--at", "2001-01-01T00:00:00Z")
    for words in (["--unit", "bat"], ["--until", "2001-01-01T00:00:00Z"],
                  ["--unit", "bat", "--at", moment(known, "last_tick_at", LIVE)]):
        assert muster("findings", "--db", known.db, *words).stdout == "no findings\n"


def test_an_actor_is_known_from_the_tick_that_spawns_it(daemon):
    world = daemon.create(fixture("minimal"))
    assert "so far" in daemon.get("/events", 404, world_id=world, unit="boss")["detail"]
    assert daemon.rows("events", unit="boss") == []
    playtest.play(daemon, world, [{}] * 610 + [{"ops": [op("spawn", id="boss")]}])
    assert daemon.rows("assignments", world_id=world, unit="boss") == []
    assert daemon.get("/worlds/1/timeline", unit="boss", to=5)["items"] == []
