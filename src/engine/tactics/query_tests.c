/* A query's tests. To add one, write its shape and table here. */
#include "engine/state/state.h"
#include "engine/tactics/angle.h"
#include "engine/tactics/query_parts.h"
#include "engine/tactics/tactics.h"

enum {
    RAW_PER_LENGTH = AMOUNT_SCALE / LENGTH_SCALE,
    FALLOFF_MIN = 500, /* in thousandths of a metre */
    HALF_TURN = FULL_TURN / 2,
    CURVE_POINTS_MAX = 16,
};

const char *const test_use_words[] = {"both", "filter", "score", NULL};
static const shape use_shape = {WORD_OF(test_use_words)};
static const shape context_shape = {WORD_OF(query_context_words)};
static const shape weight_shape = {SHAPE_NUMBER, "number", .scale = AMOUNT_SCALE, .max = SCORE_MAX};

static status check_curve(const void *value, error *error) {
    const LIST(point) *curve = value;
    for (uint32_t i = 0; i < curve->count; i++) {
        point at = curve->items[i];
        if (MIN(at.x, at.y) < 0 || MAX(at.x, at.y) > LENGTH_SCALE || at.z ||
            (i && at.x <= curve->items[i - 1].x))
            return error_within_item(
                error,
                REFUSE(error, "out_of_range",
                       "expected [x, y], both from 0 to 1, with x more than the one before"),
                i);
    }
    return STATUS_OK;
}

static const shape curve_shape = {LIST_OF(point_shape), .name = "control points",
                                  .max = CURVE_POINTS_MAX, .check = check_curve};

// clang-format off
#define COMMON_FIELDS                                                                              \
    {FIELD(query_test, use, use_shape), .help = "Whether it removes points, scores them, or both."}, \
    {FIELD(query_test, weight, weight_shape), .fallback = AMOUNT_SCALE, .help = "In the mean."},   \
    {FIELD(query_test, curve, curve_shape),                                                        \
     .help = "Maps its score through these `[x, y]`, joined by straight lines."}
#define FROM(context)                                                                              \
    {FIELD(query_test, from, context_shape), .fallback = (context), .help = "What it measures from."}
#define LENGTH_FIELDS                                                                              \
    {NOTED_FIELD(query_test, min, signed_length_shape), .help = "The least that passes."},         \
    {NOTED_FIELD(query_test, max, signed_length_shape), .help = "The most that passes."},          \
    {FIELD(query_test, prefer, preference_shape),                                                  \
     .help = "`band` scores 1 within the bounds, and falls to 0 over a quarter of their width, "   \
             "at least 0.5 m. The others slope between the bounds."}
// clang-format on

/* Lengths. */

static const char *const preference_words[] = {"band", "near", "far", NULL};
static const shape preference_shape = {WORD_OF(preference_words)};
static const shape signed_length_shape = {SHAPE_NUMBER, "length", .scale = LENGTH_SCALE,
                                          .min = -LENGTH_MAX, .max = LENGTH_MAX};

static status check_bounds(const void *value, error *error) {
    const query_test *test = value;
    if (!test->has_min || !test->has_max || test->min <= test->max)
        return STATUS_OK;
    return error_within(error, REFUSE(error, "out_of_range", "expected at most \"max\""), "min");
}

static int64_t raw_length(double length) {
    return round_whole(length * RAW_PER_LENGTH);
}

static void bound_length(const query_test *test, test_fact *fact) {
    if (test->has_min)
        fact->low = test->min * RAW_PER_LENGTH;
    if (test->has_max)
        fact->high = test->max * RAW_PER_LENGTH;
}

static double score_band(const query_evaluator *evaluator, const query_test *test,
                         const test_fact *fact, double raw) {
    double low = (double)fact->low, high = (double)fact->high;
    double least = (double)settings_metres(&evaluator->world->settings, FALLOFF_MIN);
    double quarter = test->has_max ? (double)(test->max - test->min) / 4 : 0;
    double outside = MAX(MAX(low - raw, raw - high), 0);
    return 1 - outside / (MAX(MAX(quarter, least), 1) * RAW_PER_LENGTH);
}

/* With no `max`, a slope ends as far away as any candidate can be, times `stretch`. */
static double score_length(const query_evaluator *evaluator, const query_test *test,
                           const test_fact *fact, int64_t raw, double stretch) {
    if (test->prefer == PREFER_BAND)
        return score_band(evaluator, test, fact, (double)raw);
    double farthest =
        point_distance(query_context_place(evaluator, test->from), evaluator->centre) +
        (double)evaluator->query.max_radius;
    double width = (test->has_max ? (double)test->max : farthest * stretch) - (double)test->min;
    double share = ((double)raw / RAW_PER_LENGTH - (double)test->min) / MAX(width, 1);
    return test->prefer == PREFER_FAR ? share : 1 - share;
}

static int64_t measure_distance(const query_evaluator *evaluator, const query_test *test,
                                const query_point *point) {
    return raw_length(point_distance(query_context_place(evaluator, test->from), point->position));
}

static double score_distance(const query_evaluator *evaluator, const query_test *test,
                             const test_fact *fact, int64_t raw) {
    return score_length(evaluator, test, fact, raw, 1);
}

static const field distance_fields[] = {COMMON_FIELDS, FROM(CONTEXT_SELF), LENGTH_FIELDS, {0}};
const shape distance_test = {
    OBJECT("distance", query_test, distance_fields), .check = check_bounds,
    .help = "The straight distance.",
    TABLE(test_table, 1, true, measure_distance, bound_length, score_distance)};

static int64_t measure_farther(const query_evaluator *evaluator, const query_test *test,
                               const query_point *point) {
    muster_point from = query_context_place(evaluator, test->from);
    return raw_length(point_distance(from, point->position) -
                      point_distance(from, evaluator->querier->position));
}

static void bound_farther(const query_test *test, test_fact *fact) {
    fact->low = test->has_max ? INT64_MIN : 1;
    bound_length(test, fact);
}

static double score_farther(const query_evaluator *evaluator, const query_test *test,
                            const test_fact *fact, int64_t raw) {
    query_test from_self = *test;
    from_self.from = CONTEXT_SELF; /* no point is farther by more than it is from the querier */
    return score_length(evaluator, &from_self, fact, raw, 1);
}

static const field farther_fields[] = {COMMON_FIELDS, FROM(CONTEXT_THREAT), LENGTH_FIELDS, {0}};
const shape farther_test = {
    OBJECT("farther", query_test, farther_fields), .check = check_bounds,
    .help = "How much farther away the point is than the querier is. With no bounds, any amount "
            "over 0 passes.",
    TABLE(test_table, 1, true, measure_farther, bound_farther, score_farther)};

static int64_t measure_path(const query_evaluator *evaluator, const query_test *test,
                            const query_point *point) {
    tactics *tactics = &evaluator->world->tactics;
    if (!tactics->level)
        return measure_distance(evaluator, test, point);
    bool found =
        evaluator->navmesh != NO_INDEX &&
        level_path(tactics->level, evaluator->navmesh, query_context_place(evaluator, test->from),
                   point->position, &tactics->path);
    return found ? raw_length(path_length(&tactics->path)) : NO_PATH;
}

static double score_path(const query_evaluator *evaluator, const query_test *test,
                         const test_fact *fact, int64_t raw) {
    return score_length(evaluator, test, fact, raw, 2);
}

const shape path_length_test = {
    OBJECT("path_length", query_test, distance_fields), .check = check_bounds,
    .help = "The length of the walk. A point with no path doesn't pass, and scores 0.",
    TABLE(test_table, 4, true, measure_path, bound_length, score_path)};

/* Directions. */

static int64_t measure_direction(const query_evaluator *evaluator, const query_test *test,
                                 const query_point *point) {
    return angle_between(query_context_place(evaluator, test->from),
                         test->from == CONTEXT_SELF ? evaluator->run->threat_position
                                                    : evaluator->querier->position,
                         point->position);
}

static void bound_direction(const query_test *test, test_fact *fact) {
    fact->low = MAX(test->angle - test->tolerance, 0);
    fact->high = MIN(test->angle + test->tolerance, HALF_TURN);
}

static double score_direction(const query_evaluator *evaluator, const query_test *test,
                              const test_fact *fact, int64_t raw) {
    (void)evaluator, (void)fact;
    return 1 - (double)MAX(raw - test->angle, test->angle - raw) /
                   (double)MAX(test->angle, HALF_TURN - test->angle);
}

static const shape degrees_shape = {SHAPE_NUMBER, "degrees", .scale = AMOUNT_SCALE,
                                    .max = HALF_TURN};
static const field direction_fields[] = {
    COMMON_FIELDS,
    FROM(CONTEXT_THREAT),
    {FIELD(query_test, angle, degrees_shape), .fallback = INT64_C(100) * AMOUNT_SCALE,
     .help = "Scores 1. The angle that is farthest from it scores 0."},
    {FIELD(query_test, tolerance, degrees_shape), .fallback = INT64_C(45) * AMOUNT_SCALE,
     .help = "How far from it passes."},
    {0},
};
const shape direction_test = {
    OBJECT("direction", query_test, direction_fields),
    .help = "The angle, to either side, between the querier and the point as `from` sees them. "
            "From `self`, it is between the threat and the point.",
    TABLE(test_table, 1, true, measure_direction, bound_direction, score_direction)};

static int64_t measure_facing(const query_evaluator *evaluator, const query_test *test,
                              const query_point *point) {
    muster_point toward = query_context_place(evaluator, test->from);
    double dx = (double)toward.x - point->position.x, dy = (double)toward.y - point->position.y;
    double size = sqrt(dx * dx + dy * dy);
    return size == 0
               ? 0
               : clamp_within(round_whole((dx * point->facing.x + dy * point->facing.y) / size),
                              AMOUNT_SCALE);
}

static void bound_facing(const query_test *test, test_fact *fact) {
    fact->low = test->min;
}

static double score_facing(const query_evaluator *evaluator, const query_test *test,
                           const test_fact *fact, int64_t raw) {
    (void)evaluator, (void)test, (void)fact;
    return ((double)raw / AMOUNT_SCALE + 1) / 2;
}

static const shape cosine_shape = {SHAPE_NUMBER, "number", .scale = AMOUNT_SCALE,
                                   .min = -AMOUNT_SCALE, .max = AMOUNT_SCALE};
static const field facing_fields[] = {
    COMMON_FIELDS,
    FROM(CONTEXT_THREAT),
    {FIELD(query_test, min, cosine_shape), .fallback = AMOUNT_SCALE / 5,
     .help = "The least that passes."},
    {0},
};
const shape cover_facing_test = {
    OBJECT("cover_facing", query_test, facing_fields),
    .help = "1 if a cover point's wall, or a slot's facing, is straight toward `from`, and -1 if "
            "it is straight away. It is 0 for any other point.",
    TABLE(test_table, 1, true, measure_facing, bound_facing, score_facing)};

/* Qualities. */

static int64_t raw_quality(cover_quality quality) {
    return (int64_t)quality * AMOUNT_SCALE / COVER_HIGH;
}

static int64_t measure_quality(const query_evaluator *evaluator, const query_test *test,
                               const query_point *point) {
    (void)evaluator, (void)test;
    return raw_quality(point->quality);
}

static void bound_quality(const query_test *test, test_fact *fact) {
    fact->low = raw_quality(test->quality);
}

static double score_quality(const query_evaluator *evaluator, const query_test *test,
                            const test_fact *fact, int64_t raw) {
    (void)evaluator, (void)test, (void)fact;
    return (double)raw / AMOUNT_SCALE;
}

static const shape quality_shape = {WORD_OF(cover_quality_words)};
static const field quality_fields[] = {
    COMMON_FIELDS,
    {"min", &quality_shape, offsetof(query_test, quality), .fallback = COVER_LOW,
     .help = "The least that passes."},
    {0},
};
static const shape cover_quality_test = {
    OBJECT("cover_quality", query_test, quality_fields),
    .help = "1 for high cover, 0.5 for low, and 0 for any other point.",
    TABLE(test_table, 1, false, measure_quality, bound_quality, score_quality)};

/* Yes or no. */

static int64_t raw_flag(bool flag) {
    return flag ? AMOUNT_SCALE : 0;
}

static void bound_yes(const query_test *test, test_fact *fact) {
    (void)test;
    fact->low = fact->high = AMOUNT_SCALE;
}

static int64_t measure_unclaimed(const query_evaluator *evaluator, const query_test *test,
                                 const query_point *point) {
    (void)test;
    return raw_flag(query_point_open(evaluator, point));
}

static const field common_fields[] = {COMMON_FIELDS, {0}};
const shape unclaimed_test = {
    OBJECT("unclaimed", query_test, common_fields),
    .help = "The point is free, or the querier's own. In a session's source, the claims of all "
            "its units count as the querier's.",
    TABLE(test_table, 0, false, measure_unclaimed, bound_yes)};

static int64_t measure_sight(const query_evaluator *evaluator, const query_test *test,
                             const query_point *point) {
    const world *world = evaluator->world;
    int64_t height = point->spot.has_cover ? level_crouch_height(world->tactics.level)
                                           : evaluator->query.eye_height;
    return raw_flag(tactics_sees(
        world,
        point_raised(query_context_place(evaluator, test->from), evaluator->query.eye_height),
        point_raised(point->position, height)));
}

static void bound_sight(const query_test *test, test_fact *fact) {
    fact->low = fact->high = raw_flag(test->visible);
}

static const field sight_fields[] = {
    COMMON_FIELDS,
    FROM(CONTEXT_THREAT),
    {FIELD(query_test, visible, flag_shape), .fallback = true,
     .help = "False passes hidden points."},
    {0},
};
const shape line_of_sight_test = {OBJECT("line_of_sight", query_test, sight_fields),
                                  .help = "Whether `from` and the point see each other's eyes.",
                                  TABLE(test_table, 3, true, measure_sight, bound_sight)};

static int64_t measure_reachable(const query_evaluator *evaluator, const query_test *test,
                                 const query_point *point) {
    level *level = evaluator->world->tactics.level;
    return raw_flag(!level ||
                    (evaluator->navmesh != NO_INDEX &&
                     level_connects(level, evaluator->navmesh,
                                    query_context_place(evaluator, test->from), point->position)));
}

static const field reachable_fields[] = {COMMON_FIELDS, FROM(CONTEXT_SELF), {0}};
const shape reachable_test = {OBJECT("reachable", query_test, reachable_fields),
                              .help = "There is a path to the point.",
                              TABLE(test_table, 2, true, measure_reachable, bound_yes)};

static const shape *const tests[] = {
    &distance_test,  &farther_test,       &direction_test, &cover_quality_test, &cover_facing_test,
    &unclaimed_test, &line_of_sight_test, &reachable_test, &path_length_test,   NULL};
const shape query_test_shape = {SHAPE_CHOICE, "type", "query test", .choices = tests};
