#include "base/names.h"

#include "base/hash.h"

static name *find(const names *names, const char *text, size_t length, uint64_t hash) {
    index_probe probe = index_find(&names->index, hash);
    for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;) {
        name *known = names->all.items[at];
        if (known->length == length && memcmp(known->text, text, length) == 0)
            return known;
    }
    return NULL;
}

const name *names_find(const names *names, const name *other) {
    return find(names, other->text, other->length, other->hash);
}

const name *names_find_text(const names *names, const char *text) {
    size_t length = strlen(text);
    return find(names, text, length, hash_bytes(text, length, 0));
}

static name *intern(names *names, const char *text, size_t length) {
    uint64_t hash = hash_bytes(text, length, 0);
    name *known = find(names, text, length, hash);
    if (known)
        return known;
    name *added = arena_take(&names->arena, 1, sizeof(name) + length + 1);
    added->hash = hash;
    added->number = names->all.count;
    added->length = (uint32_t)length;
    memcpy(added->text, text, length);
    index_add(&names->index, hash, added->number);
    array_push(names->all, added);
    return added;
}

const name *names_add(names *names, const char *text, size_t length) {
    return intern(names, text, length);
}

const name *names_add_text(names *names, const char *text) {
    return text ? intern(names, text, strlen(text)) : NULL;
}

const name *names_add_tag(names *names, const char *text, size_t length) {
    name *tag = intern(names, text, length);
    if (tag->folded)
        return tag;
    char *lower = memory_take(length, 1);
    for (size_t i = 0; i < length; i++)
        lower[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i]);
    name *folded = intern(names, lower, length);
    if (!folded->folded) {
        size_t cut = length;
        while (cut && lower[cut - 1] != '.')
            cut--;
        folded->folded = folded;
        folded->parent = cut > 1 ? names_add_tag(names, lower, cut - 1) : NULL;
    }
    tag->folded = folded;
    memory_free(lower);
    return tag;
}

void names_free(names *names) {
    arena_free(&names->arena);
    array_free(names->all);
    index_free(&names->index);
}

static const name *name_of_item(const void *items, uint32_t index, size_t size) {
    return *(const name *const *)(const void *)((const char *)items + index * size);
}

uint32_t names_first_repeat(const void *items, uint32_t count, size_t size) {
    hash_index seen = {0};
    uint32_t repeat = NO_INDEX;
    for (uint32_t i = 0; i < count && repeat == NO_INDEX; i++) {
        const name *next = name_of_item(items, i, size);
        index_probe probe = index_find(&seen, next->hash);
        for (uint32_t at; (at = index_next(&probe)) != NO_INDEX;)
            if (name_of_item(items, at, size) == next)
                repeat = i;
        index_add(&seen, next->hash, i);
    }
    index_free(&seen);
    return repeat;
}

bool text_lists(const char *words, const char *word) {
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        for (length = 0; words[length] && words[length] != ' ';)
            length++;
        if (length == strlen(word) && memcmp(words, word, length) == 0)
            return true;
    }
    return false;
}
