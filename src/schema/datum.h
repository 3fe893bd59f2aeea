/* A value as someone wrote it, before a shape gives it a meaning: a piece of JSON, or of an op that
 * a game built by calls. Reading both through this is what gives them the same checks. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum {
    DATUM_NULL,
    DATUM_FLAG,
    DATUM_NUMBER,
    DATUM_TEXT,
    DATUM_LIST,
    DATUM_OBJECT,
} datum_kind;

typedef struct muster_value datum;
typedef status datum_visitor(const datum *member, void *context);

struct muster_value {
    datum_kind kind;
    bool flag;
    bool exact; /* a number that was written as an integer, and is in `integer` too */
    double number;
    int64_t integer;
    const char *text;
    size_t count; /* a text's bytes, or a container's members */

    /* Of a member. No object has a key twice. */
    const char *key; /* NULL in a list */
    size_t index;

    /* Of a container: visits its members in order, until one fails. Each lasts only for its visit,
     * so a long document needn't be in memory. */
    status (*each)(const datum *container, datum_visitor *visit, void *context);
    const void *members; /* for `each` */
};
