/* An edit of a world's definitions (history/state/definitions.h), from a form to a fork's patch. */
#pragma once

#include "format/shape_form.h"
#include "report/page.h"

/* One definition, as the root of a form's rows. Its pointer is as `muster fork --set` takes it. */
typedef struct {
    const char *key;
    const char *kind,
        *name; /* "plans" and "raid"; "sessions" and "alpha"; or "capacity" and NULL */
    const char *pointer;
    field field;
    json_t *value; /* as it has been edited; or NULL */
} setup_part;

typedef struct {
    const page *page;
    int64_t world, tick;
    json_t *standing; /* the definitions on that tick */
    json_t *draft;    /* those that have been edited; borrowed */
    LIST(setup_part) parts;
    json_t *places; /* of those, by key */
    shape_form form;
} setup_edit;

/* Reads what stood on the tick. Close it whatever the outcome. */
status setup_edit_open(setup_edit *edit, const page *page, int64_t tick, json_t *draft);
void setup_edit_close(setup_edit *edit);

/* Puts in the draft what a posted form changes. */
void setup_edit_apply(setup_edit *edit, const json_t *typed);
/* Notes each change, and each edited definition's first fault, on its row; and lists them as
 * `{pointer, before, after}` and `{pointer, detail}`. */
void setup_edit_check(setup_edit *edit, json_t *changes, json_t *faults);
/* The definition of a kind that has names, as a key has it; or NULL. */
const setup_part *setup_edit_find(const setup_edit *edit, const char *kind, const char *name);
/* The note of a row, which is made if need be. */
json_t *setup_edit_note(setup_edit *edit, const char *pointer);

/* The patch for a draft that has no faults. A `tick` below 0 is the one since which all that was
 * edited has stood as it is shown. */
status setup_edit_patch(const setup_edit *edit, int64_t tick, json_t **out);
