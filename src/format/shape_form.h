/* A document as a form: a row for each setting that its shape declares, and the same document again
 * from what was typed. Both work on JSON as shape_write gives it, or on a draft of that which
 * shape_read would refuse.
 *
 * Each input is named by its setting's JSON pointer. The other fields of a form are:
 *
 *     new:POINTER    a new item for that list, a new entry's value, or the type of either
 *     key:POINTER    the name of a new entry for that map
 *     add            the pointer of a list or an optional object, which gains an empty one
 *     remove         the pointer of something to leave out */
#pragma once

#include "format/json_text.h"
#include "schema/extension.h"

typedef struct {
    arena *arena;
    const extensions *extensions; /* or NULL */
    int64_t metre;                /* as a length, for defaults that the world scales */
    /* Objects by pointer, or NULL. Each is that row's `note`. Where it has `whole`, none of the
     * row's parts is put among the `unset`. */
    json_t *notes;
    json_t *open;      /* an object, for shape_form_open */
    int64_t rows_left; /* below 0, lists and maps give only the items that must be shown */
} shape_form;

/* Gives the row for a value, which is NULL if it isn't set:
 *
 *     name, pointer, help, unit
 *     given, required, open, removable
 *     input          `{text, options, words, expression}`, if it is typed or chosen
 *     rows, unset    its parts that are set or must be seen; and the rest
 *     gist           its parts in a line, if they are to be folded away
 *     adder          `{keyed, input}`, if more can be added to it
 *     left_out       how many of its parts have no row */
json_t *shape_form_rows(shape_form *form, const field *field, json_t *value, const char *pointer);

/* Gives the value as `typed`, an object of texts by input, changes it; or NULL if it is no longer
 * set. A blank input is its default. Nothing is checked: shape_read does that. */
json_t *shape_form_apply(shape_form *form, const field *field, json_t *value, const char *pointer,
                         const json_t *typed);

/* That row is then shown whatever else is left out, and so are those that lead to it. */
void shape_form_open(shape_form *form, const char *pointer);
/* Whether that row was opened, or one within it. */
bool shape_form_must_show(const shape_form *form, const char *pointer);
/* A pointer with one more key, in the arena. */
const char *shape_form_pointer(arena *arena, const char *pointer, const char *key);
/* The deepest row that a pointer, or with `plain` a path whose keys aren't escaped, leads to from a
 * value. `rest` is what follows the value's own pointer. */
const char *shape_form_find(shape_form *form, const field *field, json_t *value,
                            const char *pointer, const char *rest, bool plain);
/* The same for a pointer; but where that is a list or a map with items, its last item. */
const char *shape_form_find_last(shape_form *form, const field *field, json_t *value,
                                 const char *pointer, const char *rest);
