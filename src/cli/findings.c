#include "cli/cli.h"

const subcommand findings_command = {.name = "findings", .summary = ""};
