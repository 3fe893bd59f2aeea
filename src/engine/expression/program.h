/* An expression, compiled: a tree of nodes over its inputs (rule F1). It names nothing in a world,
 * so history can compile one to learn what it reads. */
#pragma once

#include "engine/expression/input.h"

enum {
    EXPRESSION_MAX_BYTES = 1024,
    EXPRESSION_MAX_DEPTH = 32, /* of brackets, calls, signs and `not` */
    EXPRESSION_MAX_INPUTS = 32,
};

typedef enum {
    NODE_NUMBER,
    NODE_INPUT,
    NODE_IF,
    NODE_CURVE, /* what it maps, and then each point's x and y */
    /* The rest have two operands or more, and fold them from the left. */
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_LESS,
    NODE_AT_MOST,
    NODE_MORE,
    NODE_AT_LEAST,
    NODE_EQUAL,
    NODE_UNEQUAL,
    NODE_AND,
    NODE_OR,
    NODE_MIN,
    NODE_MAX,
    NODE_GAP, /* how far apart they are */
} node_kind;

typedef struct node {
    node_kind kind;
    value_scope scope;
    input_cost cost; /* of the dearest input under it */
    uint16_t index;  /* among the program's nodes */
    uint16_t input;
    struct node *operands, *next; /* the first of its own; and its parent's next */
    double number;
} node;

typedef struct {
    const node *root;
    uint32_t nodes;
    LIST(input_spec) inputs; /* each once, in the order written */
} program;

/* An error gives the column. */
status program_compile(const char *text, arena *home, program *out, error *error);
/* Refuses the text at an offset, in the words of program_compile. */
__attribute__((format(printf, 4, 5))) status program_refuse(error *error, const char *text,
                                                            size_t offset, const char *format, ...);

bool program_reads(const program *program, input_id id);
