/* Reading `--max-size` and `--keep`. */
#pragma once

#include "cli/cli.h"

status cli_read_limits(const arguments *arguments, retention_limits *out, error *error);
