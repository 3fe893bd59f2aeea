/* Telling people that a world lacks ticks that they asked for. */
#pragma once

#include "cli/cli.h"

/* Writes a note on standard error for each world that lacks some of what `--world`, `--session`,
 * `--from`, `--since` and `--at` ask for. A value that is wrong is left to the command to refuse.
 */
void cli_note_pruned(const arguments *arguments, database *db);
