#include "os/log.h"

#include "os/clock.h"
#include "schema/shape.h"

#include <stdio.h>

static const char *const level_words[] = {"error", "warning", "info", "verbose", NULL};
static log_level least_urgent = LOG_WARNING;

bool log_set_level(const char *word) {
    int found = shape_find_word(&(shape){WORD_OF(level_words)}, word);
    least_urgent = found < 0 ? least_urgent : (log_level)found;
    return found >= 0;
}

bool log_wants(log_level level) {
    return level <= least_urgent;
}

void log_make_printable(char *text) {
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if (*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) /* U+0080 to U+009F */
            at[0] = at[1] = '?';
        if (*at < ' ' || *at == 0x7f)
            *at = '?';
    }
}

void log_format(char *line, size_t size, const char *format, va_list arguments) {
    vsnprintf(line, size, format, arguments);
    log_make_printable(line);
}

void log_line(const char *format, ...) {
    char line[2048];
    va_list arguments;
    va_start(arguments, format);
    log_format(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "muster: %s\n", line);
}

void log_at(log_level level, const char *format, ...) {
    if (!log_wants(level))
        return;
    char line[2048], time[32];
    va_list arguments;
    va_start(arguments, format);
    log_format(line, sizeof line, format, arguments);
    va_end(arguments);
    int64_t now_ms = clock_wall_ms();
    strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%S",
             gmtime_r(&(time_t){now_ms / 1000}, &(struct tm){0}));
    fprintf(stderr, "%s.%03dZ %s: %s\n", time, (int)(now_ms % 1000), level_words[level], line);
}
