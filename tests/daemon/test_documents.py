"""States, evaluations and rows of a world small enough to work out from the rules."""
import pytest

from playtest import play

POST = [2.5, -0.5, 0]
SCENARIO = {
    "muster": 1,
    "commands": {
        "strike": {"target": "actor", "requires": {"attitude": ["hostile"]},
                   "acquisition_radius": 10, "execution": {"type": "external"}},
        "guard": {"target": "location", "execution": {"type": "external"}}},
    "capacity": {"rules": [{"match": {"source_tag": ["Post"]}, "limit": "unlimited"}]},
    "archetypes": {"fighter": {"team": "blue", "role": "Melee", "intents": {"Fight": "strike"}}},
    "actors": [
        {"id": "ann", "archetype": "fighter", "squad": "one", "tags": ["Brave"],
         "attributes": {"health": 9.5}},
        {"id": "ben", "archetype": "fighter", "position": [0, 3]},
        {"id": "gus", "position": [2.5, 4.5], "intents": {"Hold": "guard"}},
        {"id": "orc", "team": "red", "position": [4, 0]},
        {"id": "imp", "team": "red", "position": [0, 9]},
        {"id": "pal", "team": "blue"},
        {"id": "ghost", "team": "red", "tags": ["Hidden"]}],
    "sessions": [{
        "name": "raid", "context": "pal",
        "inline_plan": {"batches": [
            {"name": "fight", "intent": "Fight", "score_adjustment": {"bias": 0.5},
             "unit_filters": [{"type": "role", "any": ["Melee"]}],
             "target_filters": [{"type": "has_actor"},
                                {"type": "match", "match": {"none": ["Hidden"]}}]},
            {"name": "hold", "intent": "Hold",
             "target_filters": [{"type": "has_actor", "value": False}]}]},
        "unit_sources": [{"type": "actors", "ids": ["ann", "ben", "nobody"]},
                         {"type": "actors", "ids": ["ann", "gus"]}],
        "target_sources": [
            {"type": "targets", "items": ["orc", "imp", "pal", "ghost"]},
            {"type": "targets", "items": [{"location": POST}], "source_tag": "Post"}]}]}
OPS = {
    1: [{"op": "enqueue", "unit": "gus", "command": "guard", "location": [1, 1]}],
    2: [{"op": "complete", "unit": "ann", "execution": 1, "result": "failed", "reason": "slip"}],
    3: [{"op": "despawn", "id": "ghost"}, {"op": "move", "positions": {"ben": [0, 5, 0]}}],
    5: [{"op": "begin_world_update"}],
    6: [{"op": "end_world_update"}],
    8: [{"op": "stop_session", "session": "raid"}]}


def pick(rows, fields):
    return [tuple(row[field] for field in fields.split()) for row in rows]


@pytest.fixture(scope="module")
def world(shared):
    made = shared.create(SCENARIO)
    play(shared, made, [{"ops": OPS.get(tick, [])} for tick in range(1, 10)])
    return made


@pytest.fixture(scope="module")
def session(shared, world):
    return shared.rows("sessions", world_id=world)[0]["id"]


def test_an_evaluation(shared, session):
    whole = shared.get(f"/sessions/{session}/evaluations/0")
    assert pick([whole], "session_id tick time result units") == [
        (session, 0, 0, "completed", ["ann", "ben", "gus"])]
    assert pick(whole["sources"], "kind number emitted kept") == [
        ("unit", 0, 3, 2), ("unit", 1, 2, 1), ("target", 0, 4, 4), ("target", 1, 1, 1)]
    assert pick(whole["targets"], "target location source_tag") == [
        *[(actor, None, None) for actor in ("orc", "imp", "pal", "ghost")], (None, POST, "Post")]
    assert pick(whole["batches"], "name units_before units_after targets_before targets_after "
                                  "pairs candidates selected result") == [
        ("fight", 3, 2, 5, 3, 6, 4, 2, "assigned"), ("hold", 1, 1, 5, 1, 1, 1, 1, "assigned")]
    assert pick(whole["batches"][0]["filters"], "kind number type before after dropped") == [
        ("unit", 0, "role", 3, 2, [2]), ("target", 0, "has_actor", 5, 4, [4]),
        ("target", 1, "match", 4, 3, [3])]
    assert pick(whole["batches"][1]["capacity"], "location limit held") == [(POST, "unlimited", 0)]
    assert pick(whole["commits"], "batch unit command variant target location outcome reason") == [
        ("fight", "ann", "strike", 0, "orc", None, "started", None),
        ("fight", "ben", "strike", 0, "imp", None, "started", None),
        ("hold", "gus", "guard", 0, None, POST, "started", None)]


def test_a_deferred_evaluation_has_empty_lists(shared, session):
    whole = shared.get(f"/sessions/{session}/evaluations/5")
    assert pick([whole], "time result sources units targets batches commits") == [
        (0.5, "deferred", [], [], [], [], [])]


@pytest.mark.parametrize("tick", [1, 7, 1000])
def test_a_tick_with_no_evaluation(shared, session, tick):
    problem = shared.get(f"/sessions/{session}/evaluations/{tick}", status=404)
    assert problem["code"] == "unknown_evaluation"


def test_candidates(shared, session):
    rows = shared.rows("candidates", session_id=session, tick=0)
    assert pick(rows, "unit target verdict score selected") == [
        ("ann", "orc", "ok", 1.1, True), ("ann", "imp", "ok", 0.6, False),
        ("ann", "pal", "invalid_target", None, False), ("ben", "orc", "ok", 1.0, False),
        ("ben", "imp", "ok", 0.9, True), ("ben", "pal", "invalid_target", None, False),
        ("gus", None, "ok", 0.9, True)]
    assert rows[2]["terms"] is None and "attitude" in rows[2]["reason"]
    later = shared.rows("candidates", session_id=session, tick=6)
    assert later[0]["verdict"] == "cooling_down"
    assert later[4]["terms"] == {"distance": 0.6, "source": 0, "pair": 0, "bias": 0.5,
                                 "keep_current": 0.2, "unit": 0, "target": 0}


def test_actors_in_a_state(shared, world):
    state = shared.get(f"/worlds/{world}/state", tick=2)
    assert (state["tick"], state["time"]) == (2, 0.2)
    ann, ben, gus = state["actors"][:3]
    assert ann.items() >= {
        "id": "ann", "position": [0, 0, 0], "team": "blue", "team_source": "self",
        "tags": ["Brave"], "attributes": {"health": 9.5}, "squad": "one", "role": "Melee",
        "current": None, "queue": [],
        "last": {"execution": 1, "command": "strike", "result": "failed", "reason": "slip"}}.items()
    assert ben["current"] == {
        "execution": 2, "command": "strike", "variant": 0, "target": "imp", "location": None}
    assert pick([gus], "team team_source last") == [(None, "none", None)]
    assert pick(gus["queue"], "command variant target location") == [("guard", 0, None, [1, 1, 0])]
    after = shared.get(f"/worlds/{world}/state", tick=3)["actors"]
    armed = {"token": True}  # her squad has taken its first step
    assert after == [ann | armed, ben | {"position": [0, 5, 0]}, *state["actors"][2:-1]]


@pytest.mark.parametrize("tick, session_then, units", [
    (1, ("running", None, "completed", 1, 3), ["ann", "ben", "gus"]),
    (2, ("running", None, "completed", 1, 2), ["ben", "gus"]),
    (5, ("running", None, "deferred", 1, 2), ["ben", "gus"]),
    (7, ("running", None, "completed", 2, 2), ["ben", "gus"]),
    (8, ("stopped", 8, "completed", 2, 0), [])])
def test_sessions_and_assignments_are_as_they_stood(shared, world, tick, session_then, units):
    state = shared.get(f"/worlds/{world}/state", tick=tick)
    assert pick(state["sessions"], "status end_tick last_update replan_count assignment_count") == [
        session_then]
    assert pick(state["assignments"], "unit end_tick end_reason") == [
        (unit, None, None) for unit in units]


def test_reservations(shared, world):
    held = shared.get(f"/worlds/{world}/state", tick=0)["reservations"]
    assert pick(held, "target cell limit units") == [
        ("orc", None, 1, ["ann"]), ("imp", None, 1, ["ben"]),
        (None, [2, -1, 0], "unlimited", ["gus"])]


def test_a_state_is_the_latest_unless_a_tick_is_given(shared, world):
    assert shared.get(f"/worlds/{world}/state") == shared.get(f"/worlds/{world}/state", tick=9)
    assert shared.get(f"/worlds/{world}/state", tick=10, status=404)["code"] == "unknown_tick"


def test_assignments_and_executions(shared, world, session):
    assert pick(shared.rows("assignments", world_id=world),
                "session unit execution score start_tick end_tick end_reason") == [
        ("raid", "ann", 1, 1.1, 0, 2, "failed"), ("raid", "ben", 2, 0.9, 0, 8, "session_ended"),
        ("raid", "gus", 3, 0.9, 0, 8, "session_ended")]
    assert pick(shared.rows("executions", world_id=world),
                "execution session_id start_tick end_tick result reason") == [
        (1, session, 0, 2, "failed", "slip"), (2, session, 0, 8, "canceled", "session_ended"),
        (3, session, 0, 8, "canceled", "session_ended"), (4, None, 8, None, None, None)]


def test_a_session_has_its_row_plan_and_sources(shared, world, session):
    whole = shared.get(f"/sessions/{session}")
    assert whole.items() >= shared.rows("sessions", world_id=world)[0].items()
    assert whole["unit_sources"][1]["ids"] == ["ann", "gus"]
    assert [batch["name"] for batch in whole["plan"]["batches"]] == ["fight", "hold"]


def test_states_agree_with_the_lists(reference):
    told = reference.history
    for state in (told[key] for key in told if key.startswith("state")):
        def open_then(rows):
            return [row for row in rows if row["start_tick"] <= state["tick"]
                    and (row["end_tick"] is None or row["end_tick"] > state["tick"])]

        assert state["assignments"] == [
            row | {"end_tick": None, "end_reason": None} for row in open_then(told["assignments"])]
        assert {(actor["id"], actor["current"]["execution"])
                for actor in state["actors"] if actor["current"]} == set(
            pick(open_then(told["executions"]), "unit execution"))
        assert sorted(unit for held in state["reservations"] for unit in held["units"]) == sorted(
            row["unit"] for row in state["assignments"])


def test_evaluations_agree_with_the_lists(reference):
    told = reference.history
    for whole in (told[key] for key in told if key.startswith("/sessions")):
        commits, pairs = (
            [row for row in told[name]
             if (row["session_id"], row["tick"]) == (whole["session_id"], whole["tick"])]
            for name in ("commits", "candidates"))
        assert whole["commits"] == commits
        for batch in whole["batches"]:
            own = [row for row in pairs if row["batch"] == batch["name"]]
            assert pick([batch], "pairs candidates selected") == [
                (len(own), sum(row["verdict"] == "ok" for row in own),
                 sum(row["selected"] for row in own))]
