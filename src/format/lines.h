/* Reading a text file by lines and words. Any line ending will do, and so will a BOM. */
#pragma once

#include "base/codec.h"
#include "base/error.h"

typedef struct {
    char *rest;
    int number; /* of the latest line, from 1 */
    error *error;
} line_reader;

/* `text` is cut up in place, and must outlive the reader. It refuses a file that isn't text. */
status lines_open(buffer *text, line_reader *out, error *error);
/* The next line that isn't blank, without the spaces at its ends; or NULL. */
char *lines_next(line_reader *lines);
/* Takes the first word off a line; or gives NULL. */
char *line_take_word(char **line);

/* Whether a word, which may be NULL, is all one finite number, or one whole number. */
bool word_is_number(const char *word, double *out);
bool word_is_whole(const char *word, int64_t *out);

/* Refuses the file at its latest line. */
#define REFUSE_LINE(lines, format, ...)                                                            \
    REFUSE((lines)->error, "bad_level_file", "line %d: " format, MAX((lines)->number, 1),          \
           __VA_ARGS__)
