#include "http/common/token.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum {
    RANDOM_BYTES = 32
};

static bytes trim(bytes text) {
    while (text.size && isspace(text.data[0]))
        text = (bytes){text.data + 1, text.size - 1};
    while (text.size && isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

static status check_characters(bytes text, error *error) {
    if (memchr(text.data, '\0', text.size))
        return REFUSE(error, "bad_token", "it is UTF-16 or binary; save the token as UTF-8 text");
    if (memchr(text.data, '\n', text.size))
        return REFUSE(error, "bad_token", "it has several lines, and should hold only the token");
    for (size_t i = 0; i < text.size; i++)
        if (text.data[i] <= ' ' || text.data[i] > '~')
            return REFUSE(error, "bad_token", "a token is printable ASCII, with no spaces");
    return STATUS_OK;
}

status token_parse(bytes file, token *out, error *error) {
    if (file.size >= 3 && memcmp(file.data, "\xef\xbb\xbf", 3) == 0)
        file = (bytes){file.data + 3, file.size - 3};
    bytes text = trim(file);
    if (!text.size)
        return REFUSE(error, "bad_token", "it is empty; `openssl rand -hex 32` makes a token");
    TRY(check_characters(text, error));
    if (text.size < TOKEN_MIN_LENGTH || text.size > TOKEN_MAX_LENGTH)
        return REFUSE(error, "bad_token", "the token is too %s: it must have %d to %d characters",
                      text.size < TOKEN_MIN_LENGTH ? "short" : "long", TOKEN_MIN_LENGTH,
                      TOKEN_MAX_LENGTH);
    *out = (token){0};
    memcpy(out->text, text.data, text.size);
    return STATUS_OK;
}

status token_generate(token *out, error *error) {
    uint8_t random[RANDOM_BYTES];
    if (getentropy(random, sizeof random))
        return FAIL(error, STATUS_FAILED, "no_entropy", "can't get random bytes: %s",
                    strerror(errno));
    *out = (token){0};
    for (size_t i = 0; i < sizeof random; i++)
        snprintf(out->text + 2 * i, 3, "%02x", random[i]);
    return STATUS_OK;
}

bool token_matches(const token *token, const char *given) {
    bytes text = given ? trim((bytes){(const uint8_t *)given, strlen(given)}) : (bytes){0};
    volatile unsigned differences = !text.size; /* volatile, so that the loop can't end early */
    for (size_t i = 0; i < sizeof token->text; i++)
        differences |= (uint8_t)token->text[i] ^ (i < text.size ? text.data[i] : 0U);
    return !differences;
}
