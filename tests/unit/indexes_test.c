/* Each index of actors answers as a look at every actor does, and charges a restored world the
 * same, through random changes to random crowds. */
#include "base/random.h"
#include "engine/tick/scenario.h"
#include "engine/tick/world.h"
#include "random_world.h"

enum {
    IDS = 400 /* enough that some searches give up the tree */
};

static const char *const tags[] = {"A",    "a.b",      "A.B.C",      "A.D",
                                   "Rare", "rare.One", "Other",      "E.F.G",
                                   "E.H",  "E",        "State.Dead", "state.dead.Long"};

typedef struct {
    game game;
    int64_t side, middle, height, teams;
} crowd;

static int pick(crowd *crowd, int64_t count) {
    return (int)random_between(&crowd->game.random, 0, count - 1);
}

static const char *any_tag(crowd *crowd) {
    return tags[pick(crowd, COUNT_OF(tags))];
}

static int32_t coordinate(crowd *crowd, int64_t side) {
    return (int32_t)clamp_within(crowd->middle + random_between(&crowd->game.random, -side, side),
                                 LENGTH_MAX);
}

static point any_point(crowd *crowd) {
    point at;
    int64_t side = pick(crowd, 40) ? crowd->side : LENGTH_MAX;
    at.x = coordinate(crowd, side);
    at.y = coordinate(crowd, side);
    at.z = coordinate(crowd, crowd->height);
    return at;
}

static json_t *position_json(point at) {
    return json_of("[%.3f, %.3f, %.3f]", at.x / 1e3, at.y / 1e3, at.z / 1e3);
}

static json_t *any_op(crowd *crowd) {
    int id = pick(crowd, IDS), kind = pick(crowd, 14), other = pick(crowd, IDS),
        team = pick(crowd, crowd->teams);
    const char *tag = any_tag(crowd), *second = any_tag(crowd);
    if (kind == 0)
        return json_of("{'op': 'despawn', 'id': 'a%d'}", id);
    if (kind == 1)
        return other % 4
                   ? json_of("{'op': 'set_team', 'id': 'a%d', 'team': 't%d'}", id, team)
                   : json_of("{'op': 'set_team', 'id': 'a%d', 'team': null, 'mirror': true}", id);
    if (kind == 2)
        return other % 3 || other == id
                   ? json_of("{'op': 'possess', 'controller': 'a%d', 'pawn': null}", id)
                   : json_of("{'op': 'possess', 'controller': 'a%d', 'pawn': 'a%d'}", id, other);
    if (kind == 3)
        return json_of("{'op': 'update', 'id': 'a%d', 'add_tags': ['%s'], 'remove_tags': ['%s']}",
                       id, tag, second);
    if (kind == 4)
        return other % 2
                   ? json_of("{'op': 'update', 'id': 'a%d', 'squad': 's%d'}", id, other % 3)
                   : json_of("{'op': 'update', 'id': 'a%d', 'squad': null, 'role': '%s'}", id, tag);
    if (kind == 5 && other < 20)
        return json_of("{'op': 'clear_dead'}");
    json_t *op = kind < 10 ? json_of("{'op': 'update', 'id': 'a%d'}", id)
                           : json_of("{'op': 'spawn', 'id': 'a%d', 'team': 't%d', 'tags': ['%s'], "
                                     "'commandable': %s}",
                                     id, team, tag, other % 5 ? "true" : "false");
    json_object_set_new(op, "position", position_json(any_point(crowd)));
    return op;
}

static void play_random_tick(crowd *crowd) {
    json_t *tick = json_of("{'dt': 1, 'ops': []}");
    for (int left = 1 << pick(crowd, 9); left; left--)
        json_array_append_new(json_object_get(tick, "ops"), any_op(crowd));
    encode_json(tick, &tick_input_shape, &crowd->game.input);
    play_input(crowd->game.world, &crowd->game.input);
    json_decref(tick);
}

static const name *tag_name(world *world, const char *text) {
    return names_add_tag(&world->names, text, strlen(text));
}

static void check_radius(world *world, point centre, double radius) {
    actor_list near = vicinity_of(world, centre, radius);
    uint32_t count = 0;
    EACH (each, world->actors)
        if (point_distance(centre, (*each)->position) <= radius)
            assert_true(count < near.count && near.items[count++] == *each);
    assert_int_equal(count, near.count);
}

static bool has_fallen(const world *world, const actor *actor) {
    EACH (tag, actor->tags)
        if (tag_satisfies(*tag, world->dead_tag))
            return true;
    return false;
}

static void check_nearest(world *world, const actor_search *wanted) {
    const actor *best = NULL;
    double nearest = wanted->radius;
    EACH (each, world->actors) {
        const actor *other = *each;
        double distance = point_distance(wanted->seeker->position, other->position);
        if ((best ? distance < nearest : distance <= nearest) && !other->pawn &&
            !has_fallen(world, other) &&
            (!wanted->recruit || (other->commandable && !other->squad)) &&
            match_holds_for(world->budget, wanted->match, other) &&
            team_attitude_in(world, wanted->seeker, other, &wanted->attitudes)) {
            best = other;
            nearest = distance;
        }
    }
    assert_ptr_equal(vicinity_nearest(world, wanted), best);
}

static void check_candidates(world *world, const match *match) {
    actor_list found = tag_index_candidates(world, match);
    uint32_t count = 0;
    EACH (each, world->actors) {
        bool listed = count < found.count && found.items[count] == *each;
        assert_true(listed || !match_holds_for(world->budget, match, *each));
        count += listed;
    }
    assert_int_equal(count, found.count);
}

static void check_census(const world *world, const actor *like) {
    uint32_t count = 0;
    EACH (each, world->actors)
        count += (*each)->own_team == like->own_team && (*each)->squad == like->squad &&
                 tag_equal((*each)->role, like->role) && !has_fallen(world, *each);
    census_key key = {like->own_team, like->squad, like->role};
    assert_int_equal(census_count(&world->census, key), count);
}

/* Gives what the questions cost. The crowd is a copy, so two worlds can be asked the same. */
static int64_t ask(crowd crowd, world *world) {
    int64_t before = world->budget->spent.work;
    for (int round = 0; world->actors.count && round < 12; round++) {
        const actor *seeker = world->actors.items[pick(&crowd, world->actors.count)],
                    *other = world->actors.items[pick(&crowd, world->actors.count)];
        const double radii[] = {0,
                                point_distance(seeker->position, other->position),
                                (double)crowd.side,
                                1,
                                4.0 * LENGTH_MAX,
                                INFINITY};
        double radius = radii[round % COUNT_OF(radii)];
        check_radius(world, seeker->position, radius);
        check_radius(world, any_point(&crowd), radius);
        const name *asked[4];
        for (size_t i = 0; i < COUNT_OF(asked); i++)
            asked[i] = tag_name(world, any_tag(&crowd));
        int form = pick(&crowd, 18);
        match match = {{asked, form % 3}, {asked + 2, form / 3 % 3}, .exact = form >= 9};
        check_candidates(world, &match);
        attitude held = pick(&crowd, 3);
        check_nearest(world, &(actor_search){seeker, radius, {&held, 1}});
        check_nearest(world, &(actor_search){seeker, radius, {&held, 1}, true, &match});
        check_census(world, seeker);
    }
    return world->budget->spent.work - before;
}

/* From everyone on one spot to the whole range, level or not, and of one team to a dozen. */
static crowd crowd_start(uint64_t seed) {
    crowd made = {{.random = seed}};
    made.side = LENGTH_MAX >> seed % 31;
    made.middle = seed % 3 ? random_between(&made.game.random, -LENGTH_MAX, LENGTH_MAX) : 0;
    made.height = pick(&made, 2) * made.side;
    made.teams = 1 + pick(&made, 12);
    made.game.scenario =
        json_of("{'muster': 1, 'relations': [{'teams': ['t0', 't1'], 'attitude': 'friendly'}, "
                "{'teams': ['t0', 't2'], 'attitude': 'neutral'}]}");
    encode_json(made.game.scenario, &scenario_shape, &made.game.encoded);
    ASSERT_FINE(world_create(buffer_bytes(&made.game.encoded), RULES_VERSION, NULL,
                             &made.game.world, &cause));
    return made;
}

static void indexes_equal_scans_and_cost_a_restored_world_the_same(void **state) {
    (void)state;
    buffer snapshot = {0};
    for (uint64_t seed = 0; seed < 62; seed++) {
        crowd crowd = crowd_start(seed);
        for (int tick = 0; tick < 30; tick++) {
            play_random_tick(&crowd);
            if (!pick(&crowd, 3))
                continue; /* so that changes lie unfiled for several ticks */
            world *restored;
            snapshot.count = 0;
            world_snapshot(crowd.game.world, &snapshot);
            ASSERT_FINE(world_restore(buffer_bytes(&crowd.game.encoded), RULES_VERSION,
                                      buffer_bytes(&snapshot), NULL, &restored, &cause));
            assert_int_equal(ask(crowd, crowd.game.world), ask(crowd, restored));
            world_destroy(restored);
        }
        game_end(&crowd.game);
    }
    array_free(snapshot);
}

static void the_sorter_gives_each_number_once_in_order(void **state) {
    (void)state;
    uint64_t random = 1;
    sorter sorter = {0};
    for (int bits = 1; bits < 63; bits++) {
        int64_t numbers[200], count = random_between(&random, 0, COUNT_OF(numbers)), least = -1;
        for (int64_t i = 0; i < count; i++) {
            numbers[i] = random_between(&random, 0, (INT64_C(1) << bits) - 1);
            sorter_add(&sorter, numbers[i], &numbers[i]);
        }
        numbered_list sorted = sorter_take(&sorter);
        EACH (each, sorted) {
            assert_true(each->number > least && each->number == *(int64_t *)each->item);
            least = each->number;
            for (int64_t i = 0; i < count; i++)
                numbers[i] = numbers[i] == least ? -1 : numbers[i];
        }
        for (int64_t i = 0; i < count; i++)
            assert_int_equal(numbers[i], -1);
    }
    sorter_free(&sorter);
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indexes_equal_scans_and_cost_a_restored_world_the_same),
        cmocka_unit_test(the_sorter_gives_each_number_once_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
