/* Lines on standard error. */
#pragma once

#include <stdarg.h>
#include <stddef.h>

/* Writes "muster: " and one line. Control characters in it, which can only be a user's, become '?'.
 */
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);

/* Replaces control characters, so that a user's text can't move a terminal's cursor. */
void log_make_printable(char *text);
/* vsnprintf, with the result made printable. */
__attribute__((format(printf, 3, 0))) void log_format(char *line, size_t size, const char *format,
                                                      va_list arguments);
