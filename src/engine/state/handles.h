/* The rules' versions, and the types that a world points to but whose insides belong to later
 * folders. */
#pragma once

#include "base/codec.h"
#include "base/error.h"

/* What the engine decides. A world keeps the version that it began with, and new ones get the
 * latest. docs/rules.md says how they differ. */
enum {
    RULES_1 = 1,
    RULES_2,
    RULES_VERSION = RULES_2
};

typedef struct world world;
typedef struct tick_facts tick_facts;
typedef struct claim_fact claim_fact;
typedef struct command command;
typedef struct definition_fact definition_fact;
typedef struct director director;
typedef struct evaluation evaluation;
typedef struct probe probe;
typedef struct query_offer query_offer;
typedef struct query_point query_point;
typedef struct query_run query_run;
typedef struct scenario scenario;
typedef struct script_cursor script_cursor;
typedef struct session session;
typedef struct smart_object smart_object;
typedef struct squad squad;
