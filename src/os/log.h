/* Lines on standard error. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum {
    LOG_ERROR,   /* something failed */
    LOG_WARNING, /* something needs looking at */
    LOG_INFO,    /* worlds come and go */
    LOG_VERBOSE, /* sessions start, replan, commit and stop */
} log_level;

/* Call before any thread starts. False if the word names no level. */
bool log_set_level(const char *word);
bool log_wants(log_level level);
/* One line of the running log, with the time and the level, if that level is wanted. */
__attribute__((format(printf, 2, 3))) void log_at(log_level level, const char *format, ...);

/* A command's own word to its user: "muster: " and one line, whatever the level. Here and in the
 * log, control characters, which can only be a user's, become '?'. */
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);

/* Replaces control characters, so that a user's text can't move a terminal's cursor. */
void log_make_printable(char *text);
/* vsnprintf, with the result made printable. */
__attribute__((format(printf, 3, 0))) void log_format(char *line, size_t size, const char *format,
                                                      va_list arguments);
