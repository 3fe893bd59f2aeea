/* Queries as they are written, and the five presets. */
#include "base/nearest.h"
#include "engine/state/state.h"
#include "engine/tactics/query_parts.h"

const char *const query_context_words[] = {"self", "threat", "point", NULL};
const char *const query_preset_words[] = {"take_cover", "hide",        "flank",
                                          "retreat",    "random_near", NULL};
typedef enum {
    TAKE_COVER,
    HIDE,
    FLANK,
    RETREAT,
    RANDOM_NEAR,
    NO_PRESET
} preset;

static preset preset_named(const name *name) {
    preset found = 0;
    while (found < NO_PRESET && !text_equal(query_preset_words[found], name_text(name)))
        found++;
    return found;
}

bool query_is_preset(const name *name) {
    return preset_named(name) != NO_PRESET;
}

static const shape context_shape = {WORD_OF(query_context_words)};
static const shape count_shape = {SHAPE_NUMBER, .scale = 1, .min = 1, .max = QUERY_POINTS_MAX};
static const shape tests_shape = {LIST_OF(query_test_shape), .name = "tests",
                                  .max = QUERY_TESTS_MAX};

static const field query_fields[] = {
    {FIELD(query, preset, name_shape), .bare = true,
     .help = "One of `queries`, or `take_cover`, `hide`, `flank`, `retreat` or `random_near`. It "
             "supplies each field that isn't given."},
    {NOTED_FIELD(query, generator, generator_shape), .help = "Where the candidates come from."},
    {NOTED_FIELD(query, around, context_shape),
     .help = "What they are generated round. The querier, by default."},
    {NOTED_FIELD(query, point, point_shape), .help = "Where the context `point` is."},
    {METRES_FIELD(query, min_radius, 2000), .help = "Of a ring, a grid or random points."},
    {METRES_FIELD(query, max_radius, 12000), .help = "Of every generator."},
    {NOTED_FIELD(query, candidates, count_shape), .fallback = 24,
     .help = "The most that are tested. Claimed ones that `unclaimed` removes don't count."},
    {NOTED_FIELD(query, results, count_shape), .fallback = 8, .help = "The most that are given."},
    {NOTED_FIELD(query, eye_height, length_shape),
     .help = "`settings.eye_height`, by default. At cover, eyes are at crouch height."},
    {FIELD(query, tests, tests_shape), .help = "They come after its preset's own."},
    {0},
};

static status check_query(const void *value, error *error) {
    const query *given = value;
    if (!given->preset && !given->has_generator)
        return REFUSE(error, "missing_key", "a query needs \"preset\" or \"generator\"");
    if (given->has_min_radius && given->has_max_radius && given->min_radius > given->max_radius)
        return error_within(error, REFUSE(error, "out_of_range", "expected at most \"max_radius\""),
                            "min_radius");
    bool at_point = given->around == CONTEXT_POINT;
    EACH (test, given->tests)
        at_point |= ((const query_test *)test->settings)->from == CONTEXT_POINT;
    if (at_point && !given->has_point)
        return error_within(
            error, REFUSE(error, "missing_key", "the context \"point\" needs \"point\""), "point");
    return STATUS_OK;
}

static status check_defined_query(const void *value, error *error) {
    const name *base = ((const query *)value)->preset;
    if (!base || query_is_preset(base))
        return check_query(value, error);
    nearest near = {.given = base->text};
    for (const char *const *word = query_preset_words; *word; word++)
        nearest_offer(&near, *word);
    return error_within(error,
                        REFUSE(error, "unknown_reference", "there is no preset \"%s\"%s",
                               base->text, nearest_hint(&near)),
                        "preset");
}

#define QUERY                                                                                      \
    OBJECT("position query", query, query_fields),                                                 \
        .help = "Generates points, then filters and scores them. The score is the weighted mean."

const shape query_shape = {QUERY, .check = check_query};
const shape defined_query_shape = {QUERY, .check = check_defined_query};

static const field threat_fields[] = {
    {FIELD(threat, actor, name_shape), .bare = true, .help = "An actor's id."},
    {NOTED_FIELD(threat, location, point_shape), .help = "A place, in place of the actor's."},
    {0},
};
const shape threat_shape = {OBJECT("threat", threat, threat_fields),
                            .help = "What a query hides from, flanks or flees."};

static choice make(arena *arena, const shape *shape) {
    choice made = {shape, arena_take(arena, 1, shape->size)};
    shape_start(shape, made.settings);
    return made;
}

static query_test *add_test(arena *arena, query *query, const shape *shape, test_use use) {
    choice made = query->tests.items[query->tests.count++] = make(arena, shape);
    ((query_test *)made.settings)->use = use;
    return made.settings;
}

static void add_preset_tests(arena *arena, preset preset, query *out) {
    if (preset == TAKE_COVER || preset == HIDE) {
        add_test(arena, out, &unclaimed_test, TEST_FILTER);
        if (preset == TAKE_COVER)
            add_test(arena, out, &cover_facing_test, TEST_FILTER);
        add_test(arena, out, &line_of_sight_test, TEST_FILTER)->visible = false;
    } else {
        add_test(arena, out, &reachable_test, TEST_FILTER);
    }
    if (preset == FLANK) {
        add_test(arena, out, &line_of_sight_test, TEST_FILTER);
        add_test(arena, out, &direction_test, TEST_SCORE);
    }
    if (preset == RETREAT) {
        add_test(arena, out, &farther_test, TEST_FILTER);
        query_test *band = add_test(arena, out, &farther_test, TEST_SCORE);
        band->min = out->max_radius / 2;
        band->max = out->max_radius * 4;
        band->has_min = band->has_max = GIVEN;
        add_test(arena, out, &line_of_sight_test, TEST_SCORE)->visible = false;
    } else if (preset != RANDOM_NEAR) {
        add_test(arena, out, &distance_test, TEST_SCORE)->prefer = PREFER_NEAR;
    }
}

static void add_tests(query *out, const choice_list *tests) {
    EACH (test, *tests)
        out->tests.items[out->tests.count++] = *test;
}

bool query_resolve(world *world, const query *given, query *out) {
    static const shape *const generators[] = {&cover_generator, &cover_generator, &ring_generator,
                                              &ring_generator, &random_generator};
    enum {
        PRESET_TESTS_MAX = 4
    };
    const query *defined =
        given->preset ? definition_value(registry_find(&world->tactics.queries, given->preset))
                      : NULL;
    preset preset = preset_named((defined ? defined : given)->preset);
    if (given->preset && !defined && preset == NO_PRESET)
        return false;
    *out = *given;
    if (defined)
        shape_overlay(query_fields, out, defined);
    settings_fill(&world->settings, query_fields, out);
    /* A radius that was inherited gives way to one that was asked for. */
    if (given->has_min_radius || !out->has_max_radius)
        out->max_radius = MAX(out->min_radius, out->max_radius);
    out->min_radius = MIN(out->min_radius, out->max_radius);
    if (!out->has_eye_height)
        out->eye_height = world->settings.eye_height;

    arena *scratch = &world->scratch;
    out->tests = (choice_list){TAKE(scratch, choice, PRESET_TESTS_MAX + 2 * QUERY_TESTS_MAX), 0};
    if (preset != NO_PRESET) {
        if (!out->has_generator)
            out->generator = make(scratch, generators[preset]);
        if (!out->has_around && preset == FLANK)
            out->around = CONTEXT_THREAT;
        add_preset_tests(scratch, preset, out);
    }
    if (defined)
        add_tests(out, &defined->tests);
    add_tests(out, &given->tests);
    return true;
}
