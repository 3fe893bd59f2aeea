/* `candidates`, `positions` and `deaths`: what is in the chunks, as tables that SQL can read. */
#pragma once

#include "store/sqlite/database.h"

status virtual_tables_add(database *db, error *error);
