#include "engine/expression/lexemes.h"

#include "engine/expression/program.h"

enum {
    DIGITS_MAX = 18,   /* that are kept: more than a double holds */
    EXPONENT_MAX = 22, /* the last power of ten that a double holds exactly */
};

/* What people bring from other languages and from word processors. */
static const struct {
    const char *written, *advice;
} foreign_signs[] = {
    {"&", "write \"and\""},
    {"|", "write \"or\""},
    {"!", "write \"not\", or \"!=\""},
    {"~=", "write \"!=\""},
    {"=", "to compare, write \"==\""},
    {"?", "write if(condition, then, otherwise)"},
    {"^", "there are no powers, so multiply or use curve"},
    {"%", "there are no remainders or percentages"},
    {"\u2018", "write a straight quote"},
    {"\u2019", "write a straight quote"},
    {"\u201c", "write a straight quote"},
    {"\u201d", "write a straight quote"},
    {"\u00a0", "it is a no-break space, so write a plain one"},
    {"\u2013", "write a plain \"-\""},
    {"\u2212", "write a plain \"-\""},
    {"\u00d7", "write \"*\""},
    {"\u2264", "write \"<=\""},
    {"\u2265", "write \">=\""},
    {"", "an attribute with it in its name is written as unit['the name']"},
};

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool is_letter(char c) {
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool is_wordy(char c) {
    return is_letter(c) || is_digit(c);
}

static const char *end_of_word(const char *at) {
    while (is_wordy(*at) || (*at == '.' && is_wordy(at[1])))
        at++;
    return at;
}

bool lexeme_spells_word(const char *text) {
    return is_wordy(*text) && !*end_of_word(text);
}

static const char *read_exponent(const char *at, int *exponent) {
    if (*at != 'e' && *at != 'E')
        return at;
    const char *digit = at + 1 + (at[1] == '-' || at[1] == '+');
    if (!is_digit(*digit))
        return at;
    int size = 0;
    for (; is_digit(*digit); digit++)
        size = MIN(10 * size + (*digit - '0'), 2 * EXPRESSION_MAX_BYTES);
    *exponent += at[1] == '-' ? -size : size;
    return digit;
}

/* Not strtod, which follows the locale. One division of two exact numbers rounds as it would. */
static status read_number(const char *text, lexeme *made, error *error) {
    const char *at = made->start;
    int64_t digits = 0;
    int kept = 0, exponent = 0;
    for (bool fraction = false; is_digit(*at) || (*at == '.' && !fraction); at++) {
        if (*at == '.') {
            fraction = true;
        } else if (kept < DIGITS_MAX) {
            digits = 10 * digits + (*at - '0');
            kept += digits != 0;
            exponent -= fraction;
        } else {
            exponent += !fraction;
        }
    }
    at = read_exponent(at, &exponent);
    made->length = (int)(end_of_word(at) - made->start);
    if (at != made->start + made->length)
        return program_refuse(error, text, made->start - text,
                              "\"%.*s\" isn't a number, which has no unit or suffix",
                              MIN(made->length, NAME_MAX_BYTES), made->start);
    if (digits && (kept + exponent > EXPONENT_MAX || kept + exponent < -EXPONENT_MAX))
        return program_refuse(error, text, made->start - text,
                              "a number's size must be 0, or from 1e-%d to under 1e%d",
                              EXPONENT_MAX, EXPONENT_MAX);
    double power = 1;
    for (int i = 0; digits && i < MAX(exponent, -exponent); i++)
        power *= 10;
    made->number = exponent < 0 ? (double)digits / power : (double)digits * power;
    return STATUS_OK;
}

static status refuse_sign(const char *text, const char *at, error *error) {
    size_t known = 0, left = strlen(at);
    while (strlen(foreign_signs[known].written) > left ||
           memcmp(at, foreign_signs[known].written, strlen(foreign_signs[known].written)) != 0)
        known++;
    int length = 1;
    while (length < 4 && (at[length] & 0xc0) == 0x80)
        length++;
    if ((unsigned char)*at < ' ' || *at == 0x7f)
        return program_refuse(error, text, at - text, "unexpected control character %d", *at);
    return program_refuse(error, text, at - text, "unexpected \"%.*s\"; %s", length, at,
                          foreign_signs[known].advice);
}

status lexeme_next(const char *text, lexeme *at, error *error) {
    const char *start = at->start + at->length;
    while (*start && strchr(" \t\r\n", *start))
        start++;
    *at = (lexeme){LEXEME_END, start};
    if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        at->kind = LEXEME_NUMBER;
        return read_number(text, at, error);
    }
    if (is_letter(*start)) {
        *at = (lexeme){LEXEME_WORD, start, (int)(end_of_word(start) - start)};
    } else if (*start == '\'' || *start == '"') {
        const char *end = strchr(start + 1, *start);
        if (!end)
            return program_refuse(error, text, start - text, "this quote is never closed");
        *at = (lexeme){LEXEME_TEXT, start, (int)(end + 1 - start)};
    } else if (*start && strchr("<>=!", *start) && start[1] == '=') {
        *at = (lexeme){LEXEME_SIGN, start, 2};
    } else if (*start && strchr("+-*/<>()[],.", *start)) {
        *at = (lexeme){LEXEME_SIGN, start, 1};
    } else if (*start) {
        return refuse_sign(text, start, error);
    }
    return STATUS_OK;
}

bool lexeme_is(const lexeme *lexeme, const char *spelling) {
    return strlen(spelling) == (size_t)lexeme->length &&
           memcmp(lexeme->start, spelling, (size_t)lexeme->length) == 0;
}
