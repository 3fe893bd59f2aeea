/* A page in the making: what was asked for, and the model that its template will be filled from.
 *
 * Every table in a model is bounded, whatever the size of the world. A table is
 * `{items, next, first}`, where the last two are links to other pages of it, or null. A table keeps
 * its place in a query parameter, so paging one leaves the others where they were. */
#pragma once

#include "history/lists/list.h"
#include "history/state/state.h"

typedef struct {
    database *db;
    int64_t id, tick; /* from the path */
    parameter_list parameters;
    arena *arena;
    json_t *model;
    error *error;
    const extensions *extensions; /* the loaded plug-ins, or NULL */
} page;

/* A parameter's value. An empty one, as a blank form field sends, is NULL like a missing one. */
const char *page_parameter(const page *page, const char *key);
/* A parameter that is a whole number. `*out` is left alone if it isn't given. */
status page_number(const page *page, const char *key, int64_t *out);
/* A parameter that is a name, or NULL if it isn't given. */
status page_name(const page *page, const char *key, const char **out);
/* The tick that the parameter `key` names, by its number or its time, or that `at` does. The world
 * must have it. `*out` is left alone if neither is given. */
status page_moment(const page *page, int64_t world, const char *key, int64_t *out);
/* The tick of the page's world that `tick` or `at` names, or its latest. It must have that tick. */
status page_asked_tick(const page *page, int64_t *out);
/* A number as a parameter's value, in the page's arena. */
const char *page_digits(const page *page, int64_t number);

/* Puts in the model that world's row, as `world`. */
status page_put_world(const page *page, int64_t world);
/* Puts in the model the session of the page's id, as `session`, and its world. */
status page_put_session(const page *page);

typedef struct {
    const char *key;        /* the table's name in the model, and its cursor's parameter */
    const char *list;       /* as in list_kinds */
    parameter_list filters; /* those whose value is NULL are left out */
    int64_t limit;
    /* For filters that no index serves: it stops early, with a `next` to search on from. */
    bool hurried;
    bool patient; /* it never stops early, as a saved report has no `next` to follow */
} page_table;

/* Puts one page of a list in `into`. The table also has `api`, the address of the same rows. */
status page_put_list(const page *page, page_table table, json_t *into);
/* Puts in the model one page of an array, whose offset is the parameter `key`. The table also has
 * `total`, the numbers of its rows `from` and `to`, and `cut` if those aren't all. */
status page_put_slice(const page *page, const char *key, const json_t *all, int64_t limit);

/* Reads a state for page_put_slice, with only the rows that the slices of `parts` would show. That
 * list ends with NULL. Each actor also has `dead`. */
status page_read_state(const page *page, state_request request, const char *const *parts,
                       json_t **out);

/* A fork or a clip inherits things that began before its own first tick, which it has no page for.
 * Sets `start_cut` and `end_cut` beside every `start_tick` and `end_tick` in a finished model. */
void page_mark_cut_ticks(const page *page);
