/* Position queries as they are written: a generator, and tests that filter and score its points. */
#pragma once

#include "engine/state/team.h"

enum {
    QUERY_POINTS_MAX = 256,
    QUERY_TESTS_MAX = 16
};

/* What a generator or a test measures from. */
typedef enum {
    CONTEXT_SELF,
    CONTEXT_THREAT,
    CONTEXT_POINT
} query_context;
extern const char *const query_context_words[]; /* self, threat, point */

typedef enum {
    TEST_BOTH,
    TEST_FILTER,
    TEST_SCORE
} test_use;
extern const char *const test_use_words[]; /* both, filter, score */

typedef struct {
    const name *preset;
    choice generator;
    query_context around;
    point point;
    int64_t min_radius, max_radius, candidates, results, eye_height;
    choice_list tests;
    presence has_generator, has_around, has_point, has_min_radius, has_max_radius, has_candidates,
        has_results, has_eye_height;
} query;

/* A query where it is used, and one of `queries`, whose preset must be a built-in one. */
extern const shape query_shape, defined_query_shape;

/* What a query is about: an actor, a place, or neither. */
typedef struct {
    const name *actor;
    point location;
    presence has_location;
} threat;
extern const shape threat_shape;

/* take_cover, hide, flank, retreat, random_near */
extern const char *const query_preset_words[];
bool query_is_preset(const name *name);
