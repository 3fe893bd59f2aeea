#include "run/log.h"

#include <stdarg.h>
#include <stdio.h>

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
