#include "library/draft.h"

#include "base/hash.h"

enum {
    DATUM_BYTES = 64, /* what one counts for, on any platform */
    DEPTH_MAX = 64,
    FEW_KEYS = 8,
};

void draft_free(draft *draft) {
    array_free(draft->stack);
    array_free(draft->open);
    arena_free(&draft->arena);
    index_free(&draft->keys);
}

status datum_each_item(const datum *container, datum_visitor *visit, void *context) {
    for (size_t i = 0; i < container->count; i++)
        TRY(visit((const datum *)container->members + i, context));
    return STATUS_OK;
}

void draft_begin(draft *draft) {
    draft->stack.count = draft->open.count = 0;
    draft->bytes = 0;
    draft->mistake.status = STATUS_OK;
    arena_reset(&draft->arena);
    array_push(draft->open, 0);
    array_push(draft->stack, (datum){DATUM_OBJECT});
}

/* Points at a member of the innermost container, or without `key` at that. */
static void note_mistake(draft *draft, const char *code, const char *message, const char *key) {
    status status = REFUSE(&draft->mistake, code, "%s", message);
    if (key)
        error_within(&draft->mistake, status, key);
    for (uint32_t depth = draft->open.count; depth-- > 1;) {
        const datum *within = &draft->stack.items[draft->open.items[depth]];
        if (within->key)
            error_within(&draft->mistake, status, within->key);
        else
            error_within_item(&draft->mistake, status, within->index);
    }
}

/* A text's length, or SIZE_MAX if it isn't UTF-8 (RFC 3629). */
static size_t measure_text(const char *text) {
    const uint8_t *at = (const uint8_t *)text;
    while (*at) {
        uint8_t lead = *at++;
        if (lead < 0x80)
            continue;
        uint8_t low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
        uint8_t high = lead == 0xed ? 0x9f : lead == 0xf4 ? 0x8f : 0xbf;
        if (lead < 0xc2 || lead > 0xf4 || *at < low || *at > high)
            return SIZE_MAX;
        for (int left = 1 + (lead >= 0xe0) + (lead >= 0xf0); left; left--)
            if ((*at++ & 0xc0) != 0x80)
                return SIZE_MAX;
    }
    return (size_t)(at - (const uint8_t *)text);
}

static bool is_open(draft *draft) {
    if (!draft->mistake.status && !draft->open.count)
        note_mistake(draft, "no_op", "no op has been begun", NULL);
    return !draft->mistake.status;
}

static bool admits(draft *draft, const char *key, size_t key_length, size_t text_length) {
    bool in_object = draft->stack.items[*array_last(draft->open)].kind == DATUM_OBJECT;
    if (in_object != (key != NULL))
        note_mistake(draft, "wrong_type",
                     key ? "an item of a list takes no key" : "a member of an object needs a key",
                     NULL);
    else if (key_length == SIZE_MAX)
        note_mistake(draft, "bad_text", "a key isn't UTF-8", NULL);
    else if (text_length == SIZE_MAX)
        note_mistake(draft, "bad_text", "the text isn't UTF-8", key);
    else if (draft->open.count > DEPTH_MAX)
        note_mistake(draft, "too_deep", "it is nested too deeply", NULL);
    else if ((draft->bytes += DATUM_BYTES + key_length + text_length) > DRAFT_MAX_BYTES)
        note_mistake(draft, "too_large", "the limit is 64 MiB of ops a tick", NULL);
    return !draft->mistake.status;
}

void draft_add(draft *draft, const char *key, datum member) {
    size_t key_length = key ? measure_text(key) : 0;
    member.count = member.text ? measure_text(member.text) : 0;
    if (!is_open(draft) || !admits(draft, key, key_length, member.count))
        return;
    member.key = key ? arena_text(&draft->arena, key, key_length) : NULL;
    member.text = member.text ? arena_text(&draft->arena, member.text, member.count) : NULL;
    member.index = draft->stack.count - *array_last(draft->open) - 1;
    if (member.kind >= DATUM_LIST)
        array_push(draft->open, draft->stack.count);
    array_push(draft->stack, member);
}

static const char *find_repeat(hash_index *keys, const datum *members, uint32_t count) {
    index_clear(keys);
    for (uint32_t i = 0; i < count; i++) {
        const char *key = members[i].key;
        uint64_t hash = count > FEW_KEYS ? hash_bytes(key, strlen(key), 0) : (uint8_t)key[0];
        index_probe probe = index_find(keys, hash);
        for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
            if (strcmp(members[at].key, key) == 0)
                return key;
        index_add(keys, hash, i);
    }
    return NULL;
}

static void close_innermost(draft *draft) {
    uint32_t at = *array_last(draft->open), count = draft->stack.count - at - 1;
    datum *closed = &draft->stack.items[at];
    const char *repeated =
        closed->kind == DATUM_OBJECT ? find_repeat(&draft->keys, closed + 1, count) : NULL;
    if (repeated)
        note_mistake(draft, "repeated_key", "this key is given twice", repeated);
    closed->members = arena_copy(&draft->arena, closed + 1, count, sizeof *closed);
    closed->count = count;
    closed->each = datum_each_item;
    draft->stack.count = at + 1;
    draft->open.count--;
}

void draft_close(draft *draft) {
    if (is_open(draft) && draft->open.count == 1)
        note_mistake(draft, "unbalanced", "there is no list or object to close", NULL);
    if (!draft->mistake.status)
        close_innermost(draft);
}

status draft_finish(draft *draft, const datum **out, error *error) {
    if (is_open(draft) && draft->open.count > 1)
        note_mistake(draft, "unbalanced", "this list or object isn't closed", NULL);
    if (!draft->mistake.status)
        close_innermost(draft);
    *out = draft->stack.items;
    draft->open.count = 0;
    if (!draft->mistake.status)
        return STATUS_OK;
    *error = draft->mistake;
    draft->mistake.status = STATUS_OK;
    return error->status;
}
