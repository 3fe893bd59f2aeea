#include "cli/cli.h"

const subcommand clip_command = {.name = "clip", .summary = ""};
