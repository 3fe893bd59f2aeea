"""The parts of the header that the example plug-in doesn't use."""
import pytest

from harness import Daemon
from plugged import library
from arena import World, actor, batch, command, op, order, scenario, session, typed

PROBE = r"""
#include <muster_plugin.h>
#include <string.h>

static bool same(const char *a, const char *b) { return a && b && !strcmp(a, b); }

static void gather_idle_peers(const muster_call *call, muster_pool *pool) {
    const muster_actor *chief = muster_context(call), *each;
    for (size_t i = 0; (each = muster_actor_at(call, i)); i++)
        if (same(muster_actor_team(each), muster_actor_team(chief)) &&
            same(muster_actor_squad(each), muster_actor_squad(chief)) &&
            same(muster_actor_role(each), "Scout") && !muster_actor_command(each))
            muster_emit_actor(pool, each);
}

static bool passes_pinged(const muster_call *call, const muster_target *member) {
    return same(muster_target_source_tag(member), "Ping");
}

static const char *resolve_by_mood(const muster_call *call, const muster_actor *unit,
                                   const char *intent, const muster_target *target,
                                   int64_t *variant) {
    *variant = target && passes_pinged(call, target) &&
               muster_actor_has_tag(muster_context(call), "Angry");
    return "skill";
}

static void allocate_b_to_y(const muster_call *call, muster_allocation *all) {
    for (size_t i = 0; i < muster_candidate_count(all); i++)
        if (same(muster_actor_id(muster_candidate_unit(all, i)), "b") &&
            muster_target_actor(muster_candidate_target(all, i)) == muster_find_actor(call, "y"))
            muster_pick(all, i);
}

static muster_progress advance_blink(const muster_call *call, muster_step *step) {
    const muster_actor *unit = muster_step_unit(step);
    muster_point place;
    if (!muster_step_location(step, &place))
        return muster_step_fail(step, "nowhere");
    muster_step_set_attribute(step, unit, "tick", muster_tick(call) * MUSTER_AMOUNT_SCALE);
    muster_step_set_attribute(step, unit, "time",
                              muster_time(call) * MUSTER_AMOUNT_SCALE / MUSTER_TIME_SCALE);
    muster_step_set_attribute(step, unit, "roll",
                              muster_step_random(step, 1, 3) * MUSTER_AMOUNT_SCALE);
    if (muster_step_move(step, unit, (muster_point){INT32_MAX, 0, 0}) ||
        muster_step_set_tag(step, unit, "Bad..Tag", true) || muster_step_signal(step, ""))
        return muster_step_fail(step, "accepted_nonsense");
    return muster_step_move(step, unit, place) ? MUSTER_SUCCEEDED : MUSTER_FAILED;
}

static const muster_source peers = {
    MUSTER_ABOUT(muster_source, MUSTER_SOURCE, "peers", ""), gather_idle_peers};
static const muster_filter pinged = {
    MUSTER_ABOUT(muster_filter, MUSTER_FILTER, "pinged", ""), passes_pinged, MUSTER_FOR_TARGETS};
static const muster_resolver mood = {
    MUSTER_ABOUT(muster_resolver, MUSTER_RESOLVER, "mood", ""), resolve_by_mood};
static const muster_allocator b_to_y = {
    MUSTER_ABOUT(muster_allocator, MUSTER_ALLOCATOR, "b_to_y", ""), allocate_b_to_y};
static const muster_executor blink = {
    MUSTER_ABOUT(muster_executor, MUSTER_EXECUTOR, "blink", ""), .advance = advance_blink};
static const muster_extension *const all[] = {
    &peers.about, &pinged.about, &mood.about, &b_to_y.about, &blink.about, NULL};
const muster_plugin muster_plugin_info = {sizeof(muster_plugin), "probe", "1", all};
"""
SOURCES = [typed("actors", ids=["x"]), typed("actors", ids=["y"], source_tag="Ping")]


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    with Daemon(folder / "probe.db", "--plugin", library(folder / "probe.so", PROBE)) as daemon:
        yield lambda *parts, **fields: World(daemon, scenario(*parts, **fields))


def test_a_unit_source_reads_teams_squads_roles_and_commands(probe):
    scout = {"team": "blue", "squad": "band", "role": "Scout"}
    changes = [{}, {"team": "red"}, {"squad": None}, {"role": "Cook"}, {}, {}]
    world = probe([actor(id, **scout | each) for id, each in zip("abcdef", changes)],
                  session(["a"], unit_sources=[typed("peers")]),
                  script=[{"tick": 0, "ops": [order("rest", unit="e")]}])
    assert world.evaluation()["units"] == ["a", "f"]


def test_a_target_filter_reads_source_tags_and_is_not_for_units(probe):
    pinged = [typed("pinged")]
    world = probe("axy", session(["a"], [], batch(target_filters=pinged), target_sources=SOURCES))
    assert world.pairs("target") == ["y"]
    wrong = op("start_session", **session(["a"], [], batch(unit_filters=pinged)))
    assert world.refusal(wrong) == "/ops/0/inline_plan/batches/0/unit_filters/0/type"


def test_a_resolver_chooses_a_variant_by_context_and_source_tag(probe):
    world = probe([actor("a", resolvers=[typed("mood")]), actor("chief", tags=["Angry"]), "x", "y"],
                  session(["a"], context="chief", target_sources=SOURCES),
                  commands={"skill": {"variants": [command("actor")] * 2}})
    assert world.pairs("target", "command", "variant") == [("x", "skill", 0), ("y", "skill", 1)]


def test_an_allocator_reads_each_candidates_unit_and_target(probe):
    world = probe("abxy", session(["a", "b"], ["x", "y"], batch(allocator=typed("b_to_y"))))
    assert world.assigned() == {"b": "y"}


def test_an_executor_reads_the_clock_moves_its_unit_and_fails_with_a_reason(probe):
    world = probe("ab", commands={"go": command("location", "blink"),
                                  "rest": command("none", "blink")})
    world.tick()
    world.tick(order("go", location=[1, 2, 3]), order("rest", unit="b"), dt=2)
    assert world.endings() == [("a", "succeeded", None), ("b", "failed", "nowhere")]
    moved = world.actor("a")
    assert (moved["position"], moved["attributes"]["tick"], moved["attributes"]["time"]) == (
        [1, 2, 3], 2, 2.1)


def test_an_executors_random_numbers_include_both_ends_and_follow_the_seed(probe):
    def rolls(seed):
        units = [str(i) for i in range(40)]
        world = probe(units, commands={"go": command("location", "blink")}, seed=seed)
        world.do("dispatch", units=units, command="go", location=[0, 0])
        return [each["roll"] for each in world.state("actors", "attributes")]

    first = rolls(1)
    assert set(first) == {1, 2, 3}
    assert first == rolls(1) != rolls(2)
