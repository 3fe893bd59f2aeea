#include "cli/level_problems.h"

#include "cli/cli.h"
#include "format/shape_json.h"

#include <stdio.h>

enum {
    UNSOLVED_SHOWN = 10,
    PRINT_FLAGS = JSON_REAL_PRECISION(15),
};

typedef struct {
    uint32_t solved, compared; /* a problem of no length has no ratio */
    uint32_t in_wall;
    double ratios, worst;
} tally;

/* Why a problem has no path: for programs, and for people. */
typedef struct {
    const char *code, *words;
} cause;

bool problem_solve(level *level, const path_problem *problem, path *out) {
    if (!level_path(level, 0, problem->from, problem->to, out) ||
        !plan_equal(out->items[0], problem->from) || !plan_equal(*array_last(*out), problem->to))
        out->count = 0;
    return out->count;
}

static bool is_walkable(level *level, point at) {
    point nearest;
    return level_nearest(level, 0, at, 1, &nearest) && plan_equal(at, nearest);
}

static cause find_cause(level *level, const path_problem *problem) {
    if (problem->from_in_wall && problem->to_in_wall)
        return (cause){"both_in_wall", "it begins and ends in a wall"};
    if (problem->from_in_wall)
        return (cause){"start_in_wall", "it begins in a wall"};
    if (problem->to_in_wall)
        return (cause){"goal_in_wall", "it ends in a wall"};
    if (!is_walkable(level, problem->from))
        return (cause){"start_off_navmesh", "it begins where the agent doesn't fit"};
    if (!is_walkable(level, problem->to))
        return (cause){"goal_off_navmesh", "it ends where the agent doesn't fit"};
    return (cause){"separate_islands", "its ends are on separate islands"};
}

static void print_result(const path_problem *problem, const path *found, cause unsolved,
                         bool first) {
    json_t *corners = found->count ? json_array() : json_null();
    EACH (corner, *found)
        json_array_append_new(corners, json_point(*corner));
    json_t *result = json_pack(
        "{si so so sf so so ss?}", "line", problem->line, "from", json_point(problem->from), "to",
        json_point(problem->to), "published", problem->shortest / LENGTH_SCALE, "length",
        found->count ? json_scaled(round_whole(path_length(found)), LENGTH_SCALE) : json_null(),
        "path", corners, "reason", unsolved.code);
    fputs(first ? "\n" : ",\n", stdout);
    json_dumpf(result, stdout, PRINT_FLAGS | JSON_COMPACT);
    json_decref(result);
}

static tally solve_all(level *level, const path_problems *problems, bool as_json) {
    tally all = {0};
    path found = {0};
    for (uint32_t i = 0; i < problems->count; i++) {
        const path_problem *problem = &problems->items[i];
        bool solved = problem_solve(level, problem, &found);
        cause unsolved = solved ? (cause){0} : find_cause(level, problem);
        all.solved += solved;
        all.in_wall += !solved && (problem->from_in_wall || problem->to_in_wall);
        if (solved && problem->shortest >= 1) {
            double ratio = path_length(&found) / problem->shortest;
            all.compared++;
            all.ratios += ratio;
            all.worst = MAX(all.worst, ratio);
        }
        if (as_json)
            print_result(problem, &found, unsolved, !i);
        else if (!solved && i - all.solved < UNSOLVED_SHOWN)
            cli_print_line("no path for the problem on line %d%s: %s", problem->line,
                           problem->shortest ? "" : ", whose published length is 0",
                           unsolved.words);
    }
    array_free(found);
    return all;
}

/* A maze's paths have millions of corners in all, so each result is printed as it is found. */
void problems_report(level *level, const path_problems *problems, json_t *summary) {
    if (summary)
        fputs("{\"results\": [", stdout);
    tally all = solve_all(level, problems, summary);
    double mean = all.ratios / MAX(all.compared, 1);
    if (!summary) {
        cli_print_line("paths: %u of %u problems solved", all.solved, problems->count);
        if (all.in_wall)
            cli_print_line("problems with an end in a wall: %u", all.in_wall);
        if (all.compared)
            cli_print_line("length over the published one: mean %.4f, worst %.4f", mean, all.worst);
        return;
    }
    json_put(summary, "problems", json_integer(problems->count));
    json_put(summary, "solved", json_integer(all.solved));
    json_put(summary, "in_wall", json_integer(all.in_wall));
    json_put(summary, "mean_ratio", all.compared ? json_real(mean) : json_null());
    json_put(summary, "worst_ratio", all.compared ? json_real(all.worst) : json_null());
    fputs("\n],", stdout);
    json_dumpf(summary, stdout, PRINT_FLAGS | JSON_INDENT(2) | JSON_EMBED);
    puts("}");
}
