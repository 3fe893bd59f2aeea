/* Secrets: the daemon's token, and the keys of browsers that have signed in. */
#pragma once

#include "base/codec.h"
#include "base/error.h"

enum {
    TOKEN_MIN_LENGTH = 16,
    TOKEN_MAX_LENGTH = 256,
};

typedef struct {
    char text[TOKEN_MAX_LENGTH + 1]; /* zero to the end */
} token;

/* Reads a token file's content, less a BOM and the white space around it. No error quotes it. */
status token_parse(bytes file, token *out, error *error);
/* A new one, of 256 random bits. */
status token_generate(token *out, error *error);
/* Whether `given`, less the white space around it, is the token. The time that it takes doesn't
 * depend on the token. `given` may be NULL. */
bool token_matches(const token *token, const char *given);
