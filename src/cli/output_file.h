/* A file that `-o` names. It is replaced only once it is whole; but a device, a pipe or a link is
 * written through. */
#pragma once

#include "cli/cli.h"
#include "store/clips/clip.h"

#include <stdio.h>

typedef struct {
    const char *path;
    char *partial; /* NULL if it is written through */
    FILE *file;
    int64_t size;
} output_file;

/* Whether the `-o` that was given is that file, by any name. "-" is the standard input. */
bool output_replaces(const arguments *given, const char *path);
/* What is wrong with `-o`, for a command that needs one; or NULL. */
const char *output_misuse(const arguments *given);

/* Close it whatever the outcome. */
status output_open(output_file *out, const char *path, error *error);
status output_write(output_file *output, bytes content, error *error);
/* Keeps the file if `outcome` is STATUS_OK, and passes that on. */
status output_close(output_file *output, status outcome, error *error);

/* Says which ticks were saved there, as a "clip" or a "tape". */
void output_print_saved(const arguments *given, const char *noun, clip_range range, int64_t size);
