/* Interned text. Within one table, equal texts are one `name`, so they compare as pointers. A name
 * lives as long as its table, which starts as {0}. */
#pragma once

#include "base/arena.h"
#include "base/index.h"

#include <stdbool.h>

enum {
    NAME_MAX_BYTES = 128 /* of an id or a tag; other text may be longer */
};

typedef struct name {
    uint64_t hash;
    const struct name *folded; /* for a tag: itself in lower case */
    const struct name *parent; /* for a folded tag: the tag without its last part, or NULL */
    uint32_t number;           /* its position in the table: an index, never an order */
    uint32_t length;
    char text[];
} name;

typedef struct {
    arena arena;
    ARRAY(name *) all;
    hash_index index;
} names;

const name *names_add(names *names, const char *text, size_t length);
const name *names_add_text(names *names, const char *text);
/* As names_add, and the name can be used as a tag. */
const name *names_add_tag(names *names, const char *text, size_t length);
/* This table's name with the text of another table's, or NULL. */
const name *names_find(const names *names, const name *other);
const name *names_find_text(const names *names, const char *text);
void names_free(names *names);

/* Of items that each begin with a name, the first whose name an earlier one has; or NO_INDEX. */
uint32_t names_first_repeat(const void *items, uint32_t count, size_t size);

static inline const char *name_text(const name *name) {
    return name ? name->text : NULL;
}

static inline const char *name_text_or(const name *name, const char *otherwise) {
    return name ? name->text : otherwise;
}

static inline uint64_t name_hash(const name *name) {
    return name ? name->hash : 0;
}

/* Whether two texts are equal, or both NULL. */
static inline bool text_equal(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

/* Whether a word is one of those in a text, between spaces. */
bool text_lists(const char *words, const char *word);

/* Whether two tags are the same but for ASCII case, or both NULL. */
static inline bool tag_equal(const name *a, const name *b) {
    return a == b || (a && b && a->folded == b->folded);
}

/* Whether having one tag (or NULL) answers a question about another (N4). */
static inline bool tag_satisfies(const name *had, const name *asked) {
    for (had = had ? had->folded : NULL; had; had = had->parent)
        if (had == asked->folded)
            return true;
    return false;
}
