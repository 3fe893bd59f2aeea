/* Cuts an expression's text into lexemes. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef enum {
    LEXEME_END,
    LEXEME_NUMBER,
    LEXEME_WORD, /* letters, digits and `_`, in parts that are joined by dots */
    LEXEME_TEXT, /* in either kind of quotes, which `start` and `length` include */
    LEXEME_SIGN,
} lexeme_kind;

typedef struct {
    lexeme_kind kind;
    const char *start;
    int length;
    double number;
} lexeme;

/* Replaces a lexeme of `text` with the one after it. The first follows {.start = text}. */
status lexeme_next(const char *text, lexeme *at, error *error);
/* Whether it is that word or sign. */
bool lexeme_is(const lexeme *lexeme, const char *spelling);
/* Whether a whole text would be one word. */
bool lexeme_spells_word(const char *text);
