/* A value that a game builds by calls, for the shape reader. It checks what JSON's syntax would
 * have: that text is UTF-8, that containers close, and that no object has a key twice. After a
 * mistake it takes nothing more, and draft_finish reports that. */
#pragma once

#include "base/names.h"
#include "schema/datum.h"

enum {
    DRAFT_MAX_BYTES = 64 << 20
};

/* It starts as {0}. */
typedef struct {
    ARRAY(datum) stack; /* each open container, followed by its members so far */
    ARRAY(uint32_t) open;
    arena arena;
    hash_index keys;
    size_t bytes;
    error mistake;
} draft;

void draft_free(draft *draft);

/* Forgets everything, and opens the outermost object. */
void draft_begin(draft *draft);
/* Adds a member, whose key and text are copied. A container stays open. */
void draft_add(draft *draft, const char *key, datum member);
void draft_close(draft *draft);
/* `*out` lasts until the next draft_begin. */
status draft_finish(draft *draft, const datum **out, error *error);

/* The `each` of a container whose members are an array. */
status datum_each_item(const datum *container, datum_visitor *visit, void *context);
