#include "store/codecs/member_ids.h"

enum {
    MEMBER_DEPTH = 3 /* within the list of runs, a run, and its list of members */
};

static bool is_number(uint8_t character) {
    return character == '-' || (character >= '0' && character <= '9');
}

static const uint8_t *pass_token(const uint8_t *at, const uint8_t *end) {
    if (*at++ != '"') {
        while (at < end && is_number(*at))
            at++;
        return at;
    }
    for (; at < end && *at != '"'; at++)
        at += *at == '\\' && at + 1 < end;
    return at + (at < end);
}

bool member_ids_next(member_ids *walk) {
    const uint8_t *start = walk->rest.data, *at = start, *end = start + walk->rest.size;
    while (at < end) {
        const uint8_t *token = at;
        if (*at != '"' && !is_number(*at)) {
            walk->depth += (*at == '[') - (*at == ']');
            at++;
            continue;
        }
        at = pass_token(at, end);
        if (walk->depth == MEMBER_DEPTH ||
            (walk->depth == MEMBER_DEPTH + 1 && token > start && token[-1] == '[')) {
            walk->before = (bytes){start, (size_t)(token - start)};
            walk->id = (bytes){token, (size_t)(at - token)};
            walk->rest = (bytes){at, (size_t)(end - at)};
            return true;
        }
    }
    walk->before = walk->rest;
    return false;
}
