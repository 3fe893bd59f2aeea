/* Shapes: each kind of document is declared once, as a table, and the JSON reader and writer, the
 * binary codec, the error messages and the reference are all driven by it.
 *
 * Stored bytes name a field by its position in its table and a word by its position in its list,
 * so both only ever grow at the end. A field that is left at its default is not stored, so adding
 * one changes no stored bytes and no hash. */
#pragma once

#include "base/error.h"
#include "base/point.h"

typedef enum {
    SHAPE_FLAG,   /* bool */
    SHAPE_NUMBER, /* int64_t, times `scale` */
    SHAPE_WORD,   /* an enum: the position of one of `words` */
    SHAPE_NAME,   /* const name *; an integer means its decimal text */
    SHAPE_TAG,    /* const name *, usable as a tag */
    SHAPE_TEXT,   /* const name * */
    SHAPE_POINT,  /* point */
    SHAPE_OBJECT, /* a struct of `fields` */
    SHAPE_BOX,    /* a pointer to an `item`, or NULL */
    SHAPE_LIST,   /* LIST(item) */
    SHAPE_MAP,    /* LIST(struct { const name *key; item value; }), by key unless `as_given` */
    SHAPE_CHOICE, /* a `choice` among the object shapes `choices`, named under the key `name` */
} shape_kind;

/* Whether a field was there, for fields whose absence can't be told from their value. */
enum {
    ABSENT,
    GIVEN,
    CLEARED /* given as null */
};
typedef uint8_t presence;

typedef struct shape shape;

typedef struct field {
    const char *name;
    const shape *shape;
    size_t offset;
    size_t presence;  /* the offset of its `presence` plus 1, or 0 if it has none */
    int64_t fallback; /* the default of a flag, number or word */
    bool metres;      /* its default is in thousandths of a metre, which the world scales (N1) */
    bool required;
    bool nullable; /* null is CLEARED, where for another optional field it is ABSENT */
    bool prose;    /* for people only, so outside the hash */
    bool bare;     /* the object may be written as this field's value alone */
    const char *help;
} field;

struct shape {
    shape_kind kind;
    const char *name; /* of an object; the key that names a choice; a number's unit */
    const char *help;
    size_t size, align;  /* of an object; 0 for a reply (reply.h) */
    const field *fields; /* ends with {0} */
    const shape *item, *key;
    const shape *const *choices; /* ends with NULL */
    const char *const *words;    /* ends with NULL. For a number, word i is the value -i */
    muster_kind extension;       /* of a choice: what plug-ins may add to it, or 0 */
    const void *table;           /* of one of those choices: its muster_source and so on */
    int64_t scale;
    int64_t min, max; /* a number's value, a text's bytes, or a list's items (max 0: any) */
    bool loose;       /* a point that may be out of range; a list that may be one bare item */
    bool as_given;    /* a map whose order matters */
    bool only_bare;   /* an object that is always one of its bare fields */
    bool nullable;    /* or else null, which is then a value even in a map */
    /* What a table can't say. It runs after the parts were read, whatever they were read from. */
    status (*check)(const void *value, error *error);
    /* Works out what a copy of an object holds beyond its fields. */
    void (*derive)(void *copy, arena *home);
};

typedef struct {
    const shape *shape;
    void *settings;
} choice;

typedef LIST(choice) choice_list;
typedef LIST(char) any_list;
typedef LIST(const name *) name_list;

#define FIELD(type, member, its_shape)                                                             \
    .name = #member, .shape = &(its_shape), .offset = offsetof(type, member)
/* A field whose presence is kept in `has_<member>`. */
#define NOTED_FIELD(type, member, its_shape)                                                       \
    FIELD(type, member, its_shape), .presence = offsetof(type, has_##member) + 1
#define METRES_FIELD(type, member, its_default)                                                    \
    NOTED_FIELD(type, member, length_shape), .fallback = (its_default), .metres = true
#define OBJECT(its_name, type, its_fields)                                                         \
    .kind = SHAPE_OBJECT, .name = (its_name), .size = sizeof(type), .align = _Alignof(type),       \
    .fields = (its_fields)
#define TABLE(type, ...) .table = (&(const type){__VA_ARGS__})
#define LIST_OF(its_item) .kind = SHAPE_LIST, .item = &(its_item)
#define MAP_OF(its_key, its_item) .kind = SHAPE_MAP, .key = &(its_key), .item = &(its_item)
#define BOX_OF(its_item) .kind = SHAPE_BOX, .item = &(its_item)
#define WORD_OF(its_words) .kind = SHAPE_WORD, .words = (its_words)

#define WHOLE_MAX INT64_C(9007199254740991) /* the largest that every JSON reader keeps exact */

extern const field no_fields[];
extern const shape flag_shape, whole_shape, length_shape, time_shape, amount_shape, score_shape,
    name_shape, tag_shape, text_shape, point_shape, loose_point_shape, names_shape, tags_shape;
/* A time of a millisecond or more. */
extern const shape interval_shape;
/* These only describe: a number of any precision, and any JSON. */
extern const shape real_shape, any_shape;

/* An object's field of that name, or NULL. `shape` may be NULL. */
const field *shape_field(const shape *shape, const char *name);
/* How many bytes a value of this shape takes, and an item of this list or map. */
size_t shape_size(const shape *shape);
size_t shape_item_size(const shape *shape);
/* Where an item's value is: after its key in a map, and at 0 in a list. */
size_t shape_value_offset(const shape *shape);
/* Zeroes an object and gives its fields their defaults. */
void shape_start(const shape *shape, void *object);
/* Whether a text is a lower-case word, in any ASCII case. */
bool shape_word_equal(const char *lower, const char *given);
/* The choice of that name, in any ASCII case, or NULL. */
const shape *shape_find_choice(const shape *shape, const char *name);
/* The position of that word, in any ASCII case, or -1. */
int shape_find_word(const shape *shape, const char *word);

/* Whether the field holds a value even when it isn't given. */
bool field_has_default(const field *field);

/* ABSENT also covers a field without a presence that holds its default. */
presence field_presence(const field *field, const void *object);
void field_note(const field *field, void *object, presence presence);
/* Gives an object each field that it lacks, from another. It borrows what they point to. */
void shape_overlay(const field *fields, void *object, const void *under);

/* Checks one value's range, size or keys, but not its parts, then runs the shape's own check. */
status shape_check(const shape *shape, const void *value, error *error);
/* Refuses a list or map of that many items, before they are read. */
status shape_check_count(const shape *shape, size_t count, error *error);
/* For qsort: a map's entries, by key. */
int shape_compare_keys(const void *a, const void *b);
/* Refuses a list of structs, each beginning with its name, in which two have the same one. */
status shape_check_names(const void *items, uint32_t count, size_t size, const char *noun,
                         error *error);

/* Calls `visit` with a value, and then with every part of it. */
void shape_visit(const shape *shape, const void *value,
                 void visit(const struct shape *, const void *, void *), void *context);
