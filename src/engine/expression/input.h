/* Inputs: what an expression can read of a world, such as `target.health` or `sees(unit, target)`
 * (rule F2). Each kind is declared once, in input.c, and is then parsed, recorded and quoted by why
 * under its name. */
#pragma once

#include "engine/state/handles.h"
#include "engine/state/match.h"

/* What something has a value for. The scope of a whole is the bitwise or of its parts'. */
typedef enum {
    OF_BATCH,
    OF_UNIT,
    OF_TARGET,
    OF_PAIR,
    SCOPES
} value_scope;

typedef enum {
    WHO_UNIT,
    WHO_TARGET,
    WHO_CONTEXT,
    WHO_POST, /* the unit's desired location, which is only a place */
} who;
extern const char *const who_words[];

/* A unit, a target, a context or a post. Any of its pointers may be NULL. */
typedef struct {
    subject subject;
    point place;
    uint32_t bucket; /* that a target is in, or that a unit holds; 0 for none */
    int32_t load;    /* a target's, with every holder counted */
    int64_t waited_us;
} party;

/* Conditions are tried from the cheapest up, and the dearer two are read only where needed. */
typedef enum {
    COST_SLIGHT,
    COST_RAY,
    COST_PATH,
    COSTS
} input_cost;

typedef enum {
    INPUT_ATTRIBUTE,
    INPUT_HAS_TAG,
    INPUT_HAS_ROLE,
    INPUT_HAS_SOURCE_TAG,
    INPUT_DISTANCE,
    INPUT_HEIGHT,
    INPUT_SEES,
    INPUT_PATH_LENGTH,
    INPUT_REACHABLE,
    INPUT_AIMS_AT,
    INPUT_WAITED,
    INPUT_LOAD,
    INPUT_KINDS
} input_id;

typedef struct {
    input_id id;
    who first, second;
    const char *text;  /* the attribute or the tag that it asks about, or NULL */
    const char *label; /* the same however it was written */
    value_scope scope;
    uint32_t offset; /* in the expression, of where it first appears */
    /* The two texts as names of the world that holds it. NULL until it is first read. */
    const name *key, *name;
} input_spec;

/* One input being read for one unit and one target. */
typedef struct {
    world *world;
    const input_spec *input;
    const party *first, *second;
    const actor *unit;
} input_call;

typedef struct {
    const char *name;
    /* A letter for each: `a` for an actor, `p` for a place or an actor, `t` for a tag. */
    const char *arguments;
    const char *example;
    double (*read)(const input_call *call); /* NULL if sheet.c reads it only a column at a time */
    bool bare;         /* its name alone means that of the unit and the target */
    value_scope scope; /* beyond its arguments' */
    input_cost cost;
    bool of_session; /* it means nothing outside one */
    bool is_flag;
} input_kind;

extern const input_kind input_kinds[INPUT_KINDS];

/* `path_length` where there is no path. */
#define NO_PATH_LENGTH 1e9

/* The number of the actor that one aims at; or 0, which is nobody's. `aimer` may be NULL. */
int64_t input_aim(const world *world, const actor *aimer);
/* For an attribute that nobody has: the end of a sentence that says what may have been meant. NULL
 * if its name is like nothing else of an actor's. */
const char *input_advice(const char *attribute);
party input_post(const actor *unit);

/* The record holds a value in 32 bits: in ten-thousandths, to eight significant digits. Order is
 * kept, and up to INPUT_EXACT ten-thousandths, the code is their number. */
enum {
    INPUT_EXACT = (1 << 28) - 1,
    INPUT_UNREAD = -1,         /* of a ray or a path that wasn't needed */
    INPUT_MISSING = INT32_MIN, /* of an attribute; it unpacks as 0 */
};
int32_t input_pack_large(int64_t amount);
int64_t input_unpack(int32_t code);

static inline int32_t input_pack(int64_t amount) {
    return amount >= -INPUT_EXACT && amount <= INPUT_EXACT ? (int32_t)amount
                                                           : input_pack_large(amount);
}
