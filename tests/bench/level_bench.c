/* Times a level's paths on a Moving AI map, over the problems of its .scen file. To add a row,
 * write a function of one problem and list it in `rows`.
 *
 * Detour takes six corners a polygon and one neighbour an edge, so it gets the polygons split to
 * suit. Muster is timed on those too, and that is the ratio to go by. */
#include "bench.h"
#include "detour_peer.h"
#include "map_file.h"

#include "bake/bake.h"
#include "engine/level/level_state.h"
#include "format/moving_ai.h"
#include "format/shape_json.h"
#include "os/clock.h"

#include <stdio.h>

enum {

    PEER_UNIT = 100, /* a grid's corners, and their middles, are multiples of it */
    ROUND_US = 300000,
    ROUNDS = 7,
};

typedef struct {
    document home;
    level_spec spec, split_spec;
    level *level, *split;
    detour_peer *peer;
    path_problems problems;
    path route;

} bench;

static double path_on(bench *job, level *level, const path_problem *problem) {
    return level_path(level, 0, problem->from, problem->to, &job->route)
               ? path_length(&job->route) / MAX(problem->shortest, 1)
               : NAN;
}

static double own_path(bench *job, const path_problem *problem) {
    return path_on(job, job->level, problem);
}

static double split_path(bench *job, const path_problem *problem) {
    return path_on(job, job->split, problem);
}

static double peer_path(bench *job, const path_problem *problem) {
    point from = problem->from, to = problem->to;
    double length = detour_peer_path(job->peer, (int32_t[]){from.x, from.y, from.z},
                                     (int32_t[]){to.x, to.y, to.z});
    return length < 0 ? NAN : length / MAX(problem->shortest, 1);
}

enum {
    ROW_SPLIT = 1,
    ROW_PEER
};

static const struct {
    const char *name, *result;
    double (*run)(bench *job, const path_problem *problem);
} rows[] = {
    {"path", "of the published length", own_path},
    [ROW_SPLIT] = {"path, split polygons", "of the published length", split_path},
    [ROW_PEER] = {"Detour's path, split polygons", "of the published length", peer_path},

};

/* The mean time for a problem, over one round. */
static double time_row(bench *job, size_t row, double *mean) {
    int64_t start_us = clock_steady_us();
    double runs = 0, sum = 0;
    do {
        EACH (problem, job->problems)
            sum += rows[row].run(job, problem);
        runs += job->problems.count;
    } while (clock_steady_us() - start_us < ROUND_US);
    *mean = sum / runs;
    return (double)(clock_steady_us() - start_us) / runs;
}

/* Each row's quickest round. They take turns, so that a slow spell doesn't fall on one alone. */
static void time_rows(bench *job, double *least_us) {
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t row = 0; row < COUNT_OF(rows); row++) {
            double mean, each_us = time_row(job, row, &mean);
            least_us[row] = round ? MIN(least_us[row], each_us) : each_us;
            if (round + 1 == ROUNDS)
                printf("%-34s %9.1f us   %.4f %s\n", rows[row].name, least_us[row], mean,
                       rows[row].result);
        }
    }
}

static status bake(const level_spec *spec, level **out, error *error) {
    arena scratch = {0};
    sector_list sectors;
    *out = level_create(spec, RATIO_ONE);
    status status = bake_sectors(&(bake_request){spec, RATIO_ONE}, &scratch, &sectors, error);
    const char *refusal = status ? NULL : level_set_sectors(*out, &sectors);
    arena_free(&scratch);
    return refusal ? REFUSE(error, "bad_level", "%s", refusal) : status;
}

static int compare_distances(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* A polygon's corners, with one more at each end of each link. */
static polygon with_link_ends(arena *arena, const nav_patch *patch, const nav_polygon *whole) {
    polygon ring = {TAKE(arena, point, whole->corners.count + 2 * whole->link_count), 0};
    double *shares = TAKE(arena, double, 2 * whole->link_count + 1);
    for (uint32_t edge = 0; edge < whole->corners.count; edge++) {
        point from = whole->corners.items[edge];
        point to = whole->corners.items[(edge + 1) % whole->corners.count];
        uint32_t count = 1;
        shares[0] = 0;
        for (uint32_t i = 0; i < whole->link_count; i++) {
            const nav_link *link = &patch->links.items[whole->first_link + i];
            for (int end = 0; end < 2 && link->edge == edge; end++)
                shares[count++] = plan_share(from, to, end ? link->left : link->right);
        }
        qsort(shares, count, sizeof *shares, compare_distances);
        for (uint32_t i = 0; i < count; i++)
            if (shares[i] < 1 && (!i || shares[i] > shares[i - 1]))
                ring.items[ring.count++] = point_between(from, to, shares[i]);
    }
    return ring;
}

typedef ARRAY(polygon) polygon_array;

/* One with too many corners becomes slices round its middle. */
static void add_split(arena *arena, polygon ring, polygon_array *out) {
    if (ring.count <= PEER_CORNERS_MAX) {
        array_push(*out, ring);
        return;
    }
    extent box = extent_of(ring.items, ring.count);
    point middle = point_between(box.min, box.max, 0.5);
    for (uint32_t next = 0; next < ring.count;) {
        polygon slice = {TAKE(arena, point, PEER_CORNERS_MAX), 2};
        slice.items[0] = middle;
        slice.items[1] = ring.items[next];
        while (next < ring.count && slice.count < PEER_CORNERS_MAX &&
               plan_turn(middle, slice.items[1], ring.items[(next + 1) % ring.count]) >= 0)
            slice.items[slice.count++] = ring.items[++next % ring.count];
        array_push(*out, slice);
    }
}

static status make_split(bench *job, error *error) {
    polygon_array pieces = {0};
    for (uint32_t i = 0; i < level_sector_count(job->level); i++) {
        const nav_patch *patch = level_patch(job->level, i, 0);
        EACH (whole, patch->polygons)
            add_split(&job->home.arena, with_link_ends(&job->home.arena, patch, whole), &pieces);
    }
    job->split_spec.polygons = (polygon_list){
        arena_copy(&job->home.arena, pieces.items, pieces.count, sizeof(polygon)), pieces.count};
    array_free(pieces);
    return bake(&job->split_spec, &job->split, error);
}

static status make_peer(bench *job, error *error) {
    uint32_t sectors = level_sector_count(job->split);
    uint32_t *firsts = TAKE(&job->home.arena, uint32_t, sectors + 1);
    for (uint32_t i = 0; i < sectors; i++)
        firsts[i + 1] = firsts[i] + level_patch(job->split, i, 0)->polygons.count;
    peer_polygon *all = TAKE(&job->home.arena, peer_polygon, firsts[sectors]), *next = all;
    for (uint32_t i = 0; i < sectors; i++) {
        const nav_patch *patch = level_patch(job->split, i, 0);
        EACH (each, patch->polygons) {
            EACH (corner, each->corners) {
                memcpy(next->corners[next->count], corner, sizeof *corner);
                next->neighbours[next->count++] = PEER_NO_NEIGHBOUR;
            }
            for (uint32_t j = 0; j < each->link_count; j++) {
                const nav_link *link = &patch->links.items[each->first_link + j];
                next->neighbours[link->edge] = (uint16_t)(firsts[link->to.sector] + link->to.index);
            }
            next++;
        }
    }
    job->peer = detour_peer_create(all, (int)firsts[sectors], PEER_UNIT);
    return job->peer ? STATUS_OK : REFUSE(error, "too_large", "it is too large for a Detour tile");
}

static status load(bench *job, const char *map, buffer *text, error *error) {
    json_t *cells;
    TRY(map_file_read(map, "", text, error));
    TRY(moving_ai_read_map(text, &cells, error));
    json_t *json = json_pack("{s{so}}", "grid", "rows", cells);
    status status = shape_read(json, document_home(&job->home), &level_shape, &job->spec, error);
    json_decref(json);
    TRY(status);
    level_settings settings = level_settings_of(&job->spec, RATIO_ONE);
    TRY(map_file_read(map, ".scen", text, error));
    TRY(moving_ai_read_problems(text, &settings.grid, &job->problems, error));
    int64_t start_us = clock_steady_us();
    TRY(bake(&job->spec, &job->level, error));
    printf("%s: %u problems; %u polygons, baked in %.0f ms\n", map, job->problems.count,
           job->level->polygon_count, (double)(clock_steady_us() - start_us) / 1000);
    TRY(make_split(job, error));
    printf("%u polygons once split for Detour\n\n", job->split->polygon_count);
    return make_peer(job, error);
}

int main(int count, char **words) {
    json_setup();
    bench job = {0};
    buffer text = {0};
    error error = {.message = "usage: level_bench [MAP]"};
    bool loaded = count <= 2 && !load(&job, count > 1 ? words[1] : DEFAULT_MAP, &text, &error);
    double times_us[COUNT_OF(rows)] = {0};
    if (loaded)
        time_rows(&job, times_us);
    if (loaded)
        printf("\npath time over Detour's: %.2f on the same polygons, %.2f on our own\n",
               times_us[ROW_SPLIT] / times_us[ROW_PEER], times_us[0] / times_us[ROW_PEER]);
    else
        fprintf(stderr, "%s\n", error.message);
    detour_peer_destroy(job.peer);
    level_destroy(job.level);
    level_destroy(job.split);
    array_free(job.problems);
    array_free(job.route);

    array_free(text);
    document_free(&job.home);
    return loaded ? EXIT_SUCCESS : EXIT_FAILURE;
}
