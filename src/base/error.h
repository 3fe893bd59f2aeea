/* Errors that say what went wrong, and where. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum status {
    STATUS_OK,
    STATUS_BAD_INPUT,
    STATUS_UNAUTHORIZED,
    STATUS_FORBIDDEN,
    STATUS_NOT_FOUND,
    STATUS_WRONG_METHOD,
    STATUS_CONFLICT,
    STATUS_UNAVAILABLE, /* a plug-in is missing */
    STATUS_GONE,        /* the tick is before the first that its world has */
    STATUS_ENCODED,     /* a body has a Content-Encoding */
    STATUS_TOO_LARGE,
    STATUS_BUSY,
    STATUS_NO_SPACE,
    STATUS_DAMAGED, /* the record doesn't hold what was written */
    STATUS_FAILED,  /* the disk or the system */
} status;

typedef struct error {
    status status;
    const char *code;  /* stable and static, for programs */
    char message[640]; /* for people */
    char pointer[640]; /* a JSON pointer into the input, or empty */
} error;

__attribute__((format(printf, 4, 5))) void error_set(error *error, status status, const char *code,
                                                     const char *format, ...);

/* Sets the error and gives its status, for `return FAIL(...)`. */
#define FAIL(error, status, ...) (error_set((error), (status), __VA_ARGS__), (status))
#define REFUSE(error, ...) FAIL((error), STATUS_BAD_INPUT, __VA_ARGS__)

/* Returns from the calling function unless the call gave STATUS_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        enum status tried_ = (call);                                                               \
        if (tried_)                                                                                \
            return tried_;                                                                         \
    } while (0)

/* If `status` is a failure, puts a key or an index before the error's pointer. Readers call these
 * as they unwind, so a good document pays nothing for its paths. Both give `status` back. */
status error_within(error *error, status status, const char *key);
status error_within_item(error *error, status status, size_t index);
