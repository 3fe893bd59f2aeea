#include "cli/cli.h"

const subcommand import_command = {.name = "import", .summary = ""};
