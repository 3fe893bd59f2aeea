/* Reading a large document a member at a time, since its whole tree can take 78 times its text.
 *
 * A long list or object is parsed as a *stand-in*: a value of the same type that only points into
 * the text. shape_read and json_print take one for what it stands for. Anything else must open it,
 * or go through its members. */
#pragma once

#include "format/json_text.h"

/* json_parse, with the same refusals, but a long document gives a stand-in. The text and `home`
 * must outlive it. */
status json_parse_in_pieces(arena *home, bytes text, json_t **out, error *error);
/* The text of a stand-in, which has no data for any other value. */
bytes json_stand_in_text(const json_t *value);

/* How many members a list or an object has, whether or not it is a stand-in. */
size_t json_member_count(const json_t *container);

/* The members of a list or an object, whether or not it is a stand-in. */
typedef struct {
    const char *key; /* NULL in a list */
    json_t *value;   /* it lasts until the next, and may be a stand-in */
    size_t index;

    json_t *container, *loaded_key;
    void *iterator;
    const struct json_outline *outline; /* for a stand-in, with the next two */
    size_t value_at, at;
} json_members;

json_members json_members_begin(const json_t *container);
bool json_members_next(json_members *members);
void json_members_end(json_members *members);

/* A new reference to a value that jansson's own calls can look into, one level deep. It is for
 * values with fixed fields, which are wrong if they have thousands. Past that many, a stand-in's
 * items are null, and its members are left out. */
json_t *json_opened(const json_t *value);
