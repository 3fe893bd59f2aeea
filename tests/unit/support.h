/* What the unit tests share. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "engine/state/state.h"
#include "format/shape_json.h"

/* Fails the test with the error's own words. The call must use an error named `cause`. */
#define ASSERT_FINE(call)                                                                          \
    do {                                                                                           \
        error cause = {0};                                                                         \
        if (call) {                                                                                \
            fail_msg("%s: %s", cause.pointer, cause.message);                                      \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define TEXT_BYTES(literal) ((bytes){(const uint8_t *)(literal), sizeof(literal) - 1})

/* JSON in which ' stands for ", with printf's conversions. */
__attribute__((format(printf, 1, 2))) json_t *json_of(const char *format, ...);
/* A scenario of fixtures/. */
json_t *fixture_json(const char *name);
/* Reads JSON of a shape, and replaces `out` with its bytes. */
void encode_json(const json_t *json, const shape *shape, buffer *out);

/* The path of a store that doesn't exist yet, in a new folder. */
typedef struct {
    char folder[256], path[280];
} scratch_store;

scratch_store scratch_store_create(void);
void scratch_store_remove(const scratch_store *store);
