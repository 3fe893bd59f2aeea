/* The subcommands and their flags. The same tables serve parsing, help, the manual page and shell
 * completion. */
#pragma once

#include "cli/cli.h"

#include <stdio.h>

#define PURPOSE "runs tactical-assignment sessions, records every tick, and replays them"

typedef struct {
    const char *name, *value, *help;
    const char *words; /* that its value is one of, between spaces; or NULL */
} flag_usage;

extern const subcommand *const subcommands[]; /* and then NULL */
extern const flag_usage flags[FLAGS];

extern const subcommand serve_command, demo_command, run_command, check_command, compile_command,
    replay_command, sql_command, clip_command, tape_command, import_command, findings_command,
    problems_command, cohorts_command, why_command, fork_command, compare_command, report_command,
    level_command, prune_command, backup_command, export_command, schema_command, manual_command,
    completion_command;

static inline bool command_takes(const subcommand *command, flag_id flag) {
    return command->flags >> flag & 1;
}

void help_print_overview(FILE *out);
void help_print(const subcommand *command);
