/* Why a query's point won or lost, in one sentence. */
#include "history/common/tactics.h"

#include <stdarg.h>
#include <stdio.h>

/* A test that removed a point. */
typedef struct {
    const query_point *point;
    const char *context; /* in words */
    int64_t raw;
    double value, bound;
    bool under;       /* the bound, or else over it */
    const char *side; /* the same, as a word */
} removal;

__attribute__((format(printf, 1, 2))) static json_t *sentence(const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return json_text(text);
}

static double amount(int64_t value) {
    return (double)value / AMOUNT_SCALE;
}

static json_t *explain_distance(const removal *it) {
    return sentence("It is too %s %s: %.10g, %s %.10g.", it->under ? "near" : "far from",
                    it->context, it->value, it->side, it->bound);
}

static json_t *explain_farther(const removal *it) {
    if (it->under && it->raw <= 0 && it->bound > 0)
        return sentence("It is no farther from %s than the querier is.", it->context);
    return sentence("It is too %s farther from %s than the querier is: %.10g, %s %.10g.",
                    it->under ? "little" : "much", it->context, it->value, it->side, it->bound);
}

static json_t *explain_direction(const removal *it) {
    return sentence("Its angle round %s is too %s: %.10g degrees, %s %.10g.", it->context,
                    it->under ? "small" : "large", it->value, it->side, it->bound);
}

static json_t *explain_quality(const removal *it) {
    if (it->point->quality == COVER_NONE)
        return sentence("It isn't cover.");
    return sentence("It is %s cover: %.10g, %s %.10g.", cover_quality_words[it->point->quality],
                    it->value, it->side, it->bound);
}

static json_t *explain_facing(const removal *it) {
    if (!it->point->facing.x && !it->point->facing.y)
        return sentence("It has no wall to face %s.", it->context);
    const char *how = !it->under ? "faces" : it->raw < 0 ? "faces away from" : "is side-on to";
    return sentence("%s %s %s: %.10g, %s %.10g.", it->point->spot.object ? "It" : "Its wall", how,
                    it->context, it->value, it->side, it->bound);
}

static json_t *explain_claim(const removal *it) {
    if (!it->under)
        return sentence("Nobody else has claimed it.");
    return it->point->holder ? sentence("Claimed by %s.", it->point->holder->text)
                             : sentence("Reserved by another unit's assignment.");
}

static json_t *explain_sight(const removal *it) {
    return sentence("T%s %s see it.", it->context + 1, it->under ? "can't" : "can");
}

static json_t *explain_reach(const removal *it) {
    return sentence("There is %s path to it from %s.", it->under ? "no" : "a", it->context);
}

static json_t *explain_path(const removal *it) {
    if (it->raw == NO_PATH)
        return sentence("There is no path to it from %s.", it->context);
    return sentence("The path to it from %s is too %s: %.10g, %s %.10g.", it->context,
                    it->under ? "short" : "long", it->value, it->side, it->bound);
}

static json_t *explain_removal(const test_fact *test, const query_point *point) {
    static const char *const contexts[] = {"the querier", "the threat", "the query's point"};
    static const struct {
        const char *type;
        json_t *(*explain)(const removal *it);
    } tests[] = {
        {"distance", explain_distance},   {"farther", explain_farther},
        {"direction", explain_direction}, {"cover_quality", explain_quality},
        {"cover_facing", explain_facing}, {"unclaimed", explain_claim},
        {"line_of_sight", explain_sight}, {"reachable", explain_reach},
        {"path_length", explain_path},
    };
    int64_t raw = point->raw[point->removed_by];
    bool under = raw < test->low;
    removal it = {
        point, contexts[test->context], raw, amount(raw), amount(under ? test->low : test->high),
        under, under ? "under" : "over"};
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (text_equal(tests[i].type, test->type))
            return tests[i].explain(&it);
    return sentence("Its %s is %.10g, %s %.10g.", test->type, it.value, it.side, it.bound);
}

/* The score of the best result, or of the last. */
static int32_t result_score(const query_run *run, bool best) {
    int32_t score = best ? INT32_MIN : INT32_MAX;
    EACH (it, run->points)
        if (it->outcome == POINT_RESULT)
            score = best ? MAX(score, it->score) : MIN(score, it->score);
    return score;
}

json_t *tactics_explain_point(const query_run *run, const query_point *point) {
    if (point->outcome == POINT_OFF_NAVMESH)
        return sentence("It is off the navmesh.");
    if (point->outcome == POINT_REMOVED)
        return explain_removal(&run->tests.items[point->removed_by], point);
    if (!point->rank)
        return sentence("Scored %g, the best.", amount(point->score));
    bool is_result = point->outcome == POINT_RESULT;
    const char *rival = is_result ? "the best" : "the last result";
    int32_t other = result_score(run, is_result);
    return other == point->score
               ? sentence("Scored %g, as did %s, which came earlier.", amount(other), rival)
               : sentence("Scored %g; %s scored %g.", amount(point->score), rival, amount(other));
}
