/* Lines on standard error. */
#pragma once

/* Writes "muster: " and one line. Control characters in it, which can only be a user's, become '?'.
 */
__attribute__((format(printf, 1, 2))) void log_line(const char *format, ...);

/* Replaces control characters, so that a user's text can't move a terminal's cursor. */
void log_make_printable(char *text);
