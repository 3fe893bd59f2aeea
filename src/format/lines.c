#include "format/lines.h"

#include "format/compressed.h"

#include <math.h>

static const char SPACES[] = " \t\v\f";

status lines_open(buffer *text, line_reader *out, error *error) {
    TRY(compressed_refuse(buffer_bytes(text), error));
    array_push(*text, '\0');
    *out = (line_reader){(char *)text->items, 0, error};
    size_t length = strlen(out->rest);
    if (length + 1 < text->count) {
        out->number = 1;
        for (size_t i = 0; i < length; i++)
            out->number += out->rest[i] == '\n';
        return REFUSE_LINE(out, "%s", "it has a NUL byte; expected text, saved as UTF-8");
    }
    if (strncmp(out->rest, "\xef\xbb\xbf", 3) == 0)
        out->rest += 3;
    return STATUS_OK;
}

char *lines_next(line_reader *lines) {
    while (*lines->rest) {
        char *start = lines->rest + strspn(lines->rest, SPACES);
        char *end = start + strcspn(start, "\r\n");
        lines->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        lines->number++;
        while (end > start && strchr(SPACES, end[-1]))
            end--;
        *end = '\0';
        if (*start)
            return start;
    }
    return NULL;
}

char *line_take_word(char **line) {
    char *start = *line + strspn(*line, SPACES), *end = start + strcspn(start, SPACES);
    *line = end + (*end != '\0');
    *end = '\0';
    return *start ? start : NULL;
}

bool word_is_number(const char *word, double *out) {
    char *end = NULL;
    *out = word ? strtod(word, &end) : 0;
    return word && end != word && !*end && isfinite(*out);
}

bool word_is_whole(const char *word, int64_t *out) {
    char *end = NULL;
    *out = word ? strtoll(word, &end, 10) : 0;
    return word && end != word && !*end;
}
