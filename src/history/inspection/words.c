/* The texts behind an inspection's words. */
#include "history/inspection/inspector_parts.h"

#include <stdarg.h>
#include <stdio.h>

typedef struct {
    word key;
    bool held;
    char text[];
} spelling;

static word add(inspector *inspector, word key, const void *text, size_t length) {
    if (!records_find(&inspector->texts, key)) {
        spelling *added = records_add(&inspector->texts, key, sizeof *added + length + 1);
        memcpy(added->text, text, length);
    }
    return key;
}

word inspector_word(inspector *inspector, const char *text) {
    return text ? add(inspector, word_of(text), text, strlen(text)) : 0;
}

word inspector_name(inspector *inspector, const name *name) {
    return name ? add(inspector, name->hash, name->text, name->length) : 0;
}

const char *text_of(const inspector *inspector, word word) {
    const spelling *found = records_find(&inspector->texts, word);
    return found ? found->text : NULL;
}

const char *text_or(const inspector *inspector, word word, const char *otherwise) {
    const char *text = text_of(inspector, word);
    return text ? text : otherwise;
}

const char *inspector_format(inspector *inspector, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = TAKE_RAW(&inspector->scratch, char, size);
    vsnprintf(text, size, format, again);
    va_end(again);
    va_end(arguments);
    return text;
}

static bool is_loose(void *unused, void *record) {
    (void)unused;
    spelling *each = record;
    bool held = each->held;
    each->held = false;
    return !held;
}

/* Any eight bytes of a record may be a word. So no detector has to say where it keeps its own, and
 * at worst a text is kept for nothing. */
void words_tidy(inspector *inspector) {
    if (inspector->texts.all.count <= 2 * inspector->state.texts_kept)
        return;
    for (int table = 0; table < INSPECTION_TABLES; table++) {
        size_t size = inspector_record_size(table);
        EACH_RECORD (const char, record, inspector->tables[table]) {
            for (size_t at = 0; at < size; at += sizeof(word)) {
                word key;
                memcpy(&key, record + at, sizeof key);
                spelling *found = key ? records_find(&inspector->texts, key) : NULL;
                if (found)
                    found->held = true;
            }
        }
    }
    records_sweep(&inspector->texts, is_loose, NULL);
    inspector->state.texts_kept = inspector->texts.all.count;
}

void words_put(const inspector *inspector, buffer *out) {
    put_unsigned(out, inspector->texts.all.count);
    EACH_RECORD (const spelling, each, inspector->texts)
        put_bytes(out, (bytes){(const uint8_t *)each->text, strlen(each->text)});
}

void words_get(inspector *inspector, decoder *in) {
    for (uint32_t left = get_count(in); left; left--) {
        bytes text = get_bytes(in);
        if (text.data)
            add(inspector, hash_bytes(text.data, text.size, 0), text.data, text.size);
    }
}
