/* Properties of the tactical layer, over seeded random fights. Each is worked out here from the
 * scenario's own boxes and from the events, not by the engine's indexes or its world_check. */
#include "base/random.h"
#include "engine/tactics/angle.h"
#include "engine/tactics/claim.h"
#include "engine/tactics/query_run.h"
#include "engine/tactics/squad.h"
#include "engine/tick/world.h"
#include "random_battle.h"

enum {
    EYES = 1550,
    CROUCHED = 600,
    CLAIMS_MAX = 4096
};

/* Whether a segment meets a box that has been grown by `margin`. */
static bool crosses(const level_box *box, point from, point to, double margin) {
    const double start[] = {from.x, from.y, from.z}, end[] = {to.x, to.y, to.z},
                 low[] = {box->min.x, box->min.y, box->min.z},
                 high[] = {box->max.x, box->max.y, box->max.z};
    double enters = 0, leaves = 1;
    for (int axis = 0; axis < 3; axis++) {
        double way = end[axis] - start[axis] + 1e-9;
        double one = (low[axis] - margin - start[axis]) / way,
               other = (high[axis] + margin - start[axis]) / way;
        enters = fmax(enters, fmin(one, other));
        leaves = fmin(leaves, fmax(one, other));
    }
    return enters <= leaves;
}

/* Obstacles that come or go later in a tick are baked as it begins, so these are the tick's. */
static bool blocked(const world *world, point from, point to, double margin) {
    bool any = false;
    EACH (box, world->tactics.level_spec->boxes)
        any |= crosses(box, from, to, margin);
    EACH (standing, world->tactics.obstacles)
        any |= crosses(&standing->obstacle.box, from, to, margin);
    return any;
}

typedef struct {
    int hidden, seeing, lost_to_sight, lost_to_claims, stale, full_squads, assigned_spots, uses;
    unsigned claim_ends;
    spot held[CLAIMS_MAX]; /* by claim */
    int64_t tokens[2];     /* by squad */
} tally;

static void check_sight(const world *world, const query_run *run, tally *seen) {
    const char *query = name_text(run->query);
    bool hides = text_equal(query, "take_cover") || text_equal(query, "hide");
    if (!hides && !text_equal(query, "flank"))
        return;
    point threat = point_raised(run->threat_position, EYES);
    EACH (candidate, run->points) {
        point eyes = point_raised(candidate->position, hides ? CROUCHED : EYES);
        const char *test = candidate->outcome == POINT_REMOVED
                               ? run->tests.items[candidate->removed_by].type
                               : NULL;
        bool passed = candidate->outcome <= POINT_OUTSCORED,
             lost = text_equal(test, "line_of_sight");
        if ((passed || lost) && hides == passed)
            assert_true(blocked(world, threat, eyes, 1));
        else if (passed || lost)
            assert_false(blocked(world, threat, eyes, -1));
        *(hides ? &seen->hidden : &seen->seeing) += candidate->outcome == POINT_RESULT;
        seen->lost_to_sight += lost;
        seen->lost_to_claims += text_equal(test, "unclaimed");
    }
}

static void follow_event(const world *world, const choice *told, tally *seen) {
    const event *fact = told->settings;
    assert_true(fact->claim < CLAIMS_MAX);
    if (told->shape == event_shapes[EVENT_CLAIM_STARTED]) {
        for (int64_t earlier = 1; earlier < fact->claim; earlier++)
            assert_false(spot_equal(&seen->held[earlier], &fact->spot));
        seen->held[fact->claim] = fact->spot;
    } else if (told->shape == event_shapes[EVENT_CLAIM_ENDED]) {
        assert_true(spot_given(&seen->held[fact->claim]));
        seen->held[fact->claim] = (spot){0};
    } else if (told->shape == event_shapes[EVENT_TOKEN_GRANTED]) {
        assert_true(++seen->tokens[fact->squad->text[1] - '0'] <=
                    squad_settings_of(world, fact->squad).attack_tokens);
    } else if (told->shape == event_shapes[EVENT_TOKEN_LOST]) {
        assert_true(seen->tokens[fact->squad->text[1] - '0']-- > 0);
    }
    seen->uses += told->shape == event_shapes[EVENT_USE_STARTED];
}

static void assert_fresh(const world *world, const spot *spot) {
    if (spot->has_cover)
        assert_int_equal(
            level_group(world->tactics.level, (uint32_t)(spot->cover / GROUP_POINTS_MAX))
                ->generation,
            spot->generation);
}

static void check_holders(world *world, tally *seen) {
    int64_t tokens[2] = {0};
    EACH (one, world->actors) {
        spot own[] = {(*one)->agent.claim.spot, spot_of_bucket(&(*one)->assignment.bucket)};
        for (size_t i = 0; i < COUNT_OF(own); i++) {
            assert_fresh(world, &own[i]);
            EACH (other, world->actors) {
                spot reserved = spot_of_bucket(&(*other)->assignment.bucket);
                assert_false(other != one && spot_given(&own[i]) &&
                             (spot_equal(&own[i], &(*other)->agent.claim.spot) ||
                              spot_equal(&own[i], &reserved)));
            }
        }
        seen->assigned_spots += spot_given(&own[1]);
        tokens[(*one)->squad->text[1] - '0'] += (*one)->agent.member.token;
        assert_int_equal(actor_attribute(*one, world_word(world, "on")) != 0,
                         (*one)->agent.use.status == USE_USING);
    }
    int64_t limit = squad_settings_of(world, world_word(world, "s0")).attack_tokens;
    for (int squad = 0; squad < 2; squad++) {
        assert_int_equal(tokens[squad], seen->tokens[squad]);
        assert_true(tokens[squad] <= limit);
        seen->full_squads += limit && tokens[squad] == limit;
    }
}

static void the_properties_hold_on_every_tick(void **state) {
    (void)state;
    tally *seen = NEW(tally);
    for (uint64_t seed = 1; seed <= 20; seed++) {
        game game = battle_start(seed);
        memset(seen->held, 0, sizeof seen->held);
        memset(seen->tokens, 0, sizeof seen->tokens);
        for (int tick = 0; tick < 250; tick++) {
            world *world = game.world;
            const char *fault = world_check(world);
            if (fault)
                fail_msg("seed %d, tick %d: %s", (int)seed, tick, fault);
            EACH (run, world->facts.tactics.runs)
                check_sight(world, *run, seen);
            EACH (told, world->facts.events)
                follow_event(world, told, seen);
            EACH (fact, world->facts.tactics.claims) {
                seen->claim_ends |= 1U << fact->end;
                seen->stale += fact->end == CLAIM_STALE;
            }
            check_holders(world, seen);
            json_decref(battle_step(&game));
        }
        game_end(&game);
    }
    /* So that a generator gone tame fails. */
    assert_true(seen->hidden > 1000 && seen->seeing > 1000 && seen->lost_to_sight > 1000);
    assert_true(seen->lost_to_claims > 1000 && seen->assigned_spots > 1000);
    assert_true(seen->stale > 100 && seen->full_squads > 1000 && seen->uses > 20);
    assert_int_equal(seen->claim_ends, (1U << (CLAIM_UNASSIGNED + 1)) - 1);
    free(seen);
}

static void a_snapshot_carries_on_to_the_same_state(void **state) {
    (void)state;
    buffer snapshot = {0}, again = {0};
    for (uint64_t seed = 101; seed <= 108; seed++) {
        game game = battle_start(seed);
        world *copy = NULL;
        for (int tick = 0; tick < 200; tick++) {
            if (tick % 23 == 0) {
                snapshot.count = again.count = 0;
                world_snapshot(game.world, &snapshot);
                world_snapshot(copy ? copy : game.world, &again);
                assert_true(bytes_equal(buffer_bytes(&snapshot), buffer_bytes(&again)));
                world_destroy(copy);
                ASSERT_FINE(world_restore(buffer_bytes(&game.encoded), RULES_VERSION,
                                          buffer_bytes(&snapshot), NULL, &copy, &cause));
            }
            json_decref(battle_step(&game));
            if (play_input(copy, &game.input)->hash != game.world->hash)
                fail_msg("seed %d: a restored world differs on tick %d", (int)seed, tick + 1);
        }
        world_destroy(copy);
        game_end(&game);
    }
    array_free(snapshot);
    array_free(again);
}

/* Whatever is let through must be a world that can go on. */
static void a_damaged_snapshot_is_refused_or_sound(void **state) {
    (void)state;
    game game = battle_start(5);
    for (int tick = 0; tick < 80; tick++)
        json_decref(battle_step(&game));
    buffer snapshot = {0};
    world_snapshot(game.world, &snapshot);
    json_decref(battle_step(&game));
    int refused = 0, tries = 1200;
    for (int try = 0; try < tries; try++) {
        /* The agents come last, and the level has a test of its own. */
        uint8_t *at = array_last(snapshot) - random_between(&game.random, 0, 1500),
                flip = (uint8_t)(1U << random_between(&game.random, 0, 7));
        world *restored = NULL;
        *at ^= flip;
        refused +=
            world_restore(buffer_bytes(&game.encoded), RULES_VERSION, buffer_bytes(&snapshot), NULL,
                          &restored, &(error){0}) != STATUS_OK;
        for (int tick = 0; restored && tick < 3; tick++)
            play_input(restored, &game.input);
        world_destroy(restored);
        *at ^= flip;
    }
    assert_true(refused > tries / 10);
    array_free(snapshot);
    game_end(&game);
}

static void the_angle_table_agrees_with_libm(void **state) {
    (void)state;
    for (int64_t angle = 0; angle < FULL_TURN; angle += 7919) {
        double radians = (double)angle / FULL_TURN * 2 * M_PI;
        point made = angle_step((point){0}, angle, 100000),
              exact = {(int32_t)lround(cos(radians) * 100000),
                       (int32_t)lround(sin(radians) * 100000)};
        assert_true(point_distance(made, exact) < 6);
        assert_true(llabs(angle_between((point){0}, (point){1}, exact) -
                          MIN(angle, FULL_TURN - angle)) < 40);
    }
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_properties_hold_on_every_tick),
        cmocka_unit_test(a_snapshot_carries_on_to_the_same_state),
        cmocka_unit_test(a_damaged_snapshot_is_refused_or_sound),
        cmocka_unit_test(the_angle_table_agrees_with_libm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
