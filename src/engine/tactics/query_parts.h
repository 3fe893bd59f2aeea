/* What the files of a query share. */
#pragma once

#include "base/sorter.h"
#include "engine/state/handles.h"
#include "engine/tactics/query_run.h"

/* One run, as it goes. */
typedef struct {
    world *world;
    const query_request *request;
    query query; /* with its preset's parts and its defaults filled in */
    const actor *querier;
    uint32_t navmesh;
    point centre;
    query_run *run;
    numbered_list near; /* the slots that their generator has found */
    bool drops_claimed; /* a test will remove claimed points */
} query_evaluator;

/* Where a context is. */
point query_context_place(const query_evaluator *evaluator, query_context context);
/* Whether a point's spot, if it has one, is free or the querier's own. */
bool query_point_open(const query_evaluator *evaluator, const query_point *point);

/* Generators. Their one struct of settings is in query_generators.c. */
typedef struct {
    void (*generate)(query_evaluator *evaluator, const void *settings);
} generator_table;
extern const shape generator_shape, ring_generator, random_generator, cover_generator;

typedef enum {
    PREFER_BAND,
    PREFER_NEAR,
    PREFER_FAR
} preference;

/* One struct serves every test. A test's shape says which members it has. */
typedef struct {
    test_use use;
    int64_t weight;
    LIST(point) curve;
    query_context from;
    int64_t min, max, angle, tolerance;
    preference prefer;
    cover_quality quality;
    bool visible;
    presence has_min, has_max;
} query_test;

/* A test measures a raw value. It passes if that is within its bounds, and is scored on it. */
typedef struct {
    int cost; /* cheaper ones run first */
    bool has_context;
    int64_t (*measure)(const query_evaluator *evaluator, const query_test *test,
                       const query_point *point);
    void (*bound)(const query_test *test, test_fact *fact);
    /* From 0 to 1. If NULL, a raw value scores 1 if it passes, and else 0. */
    double (*score)(const query_evaluator *evaluator, const query_test *test, const test_fact *fact,
                    int64_t raw);
} test_table;
extern const shape query_test_shape, distance_test, farther_test, direction_test, cover_facing_test,
    unclaimed_test, line_of_sight_test, reachable_test, path_length_test;

static inline bool test_passes(const test_fact *test, int64_t raw) {
    return raw != NO_PATH && raw >= test->low && raw <= test->high;
}

/* Fills in a query from the one that it names, and then from its defaults. False if it names none
 * that is known. Its parts may be in the world's scratch memory. */
bool query_resolve(world *world, const query *given, query *out);
