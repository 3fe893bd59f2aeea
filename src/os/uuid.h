/* The names of worlds among all stores. */
#pragma once

#include "base/names.h"

enum {
    UUID_LENGTH = 36
};

/* A valid UUID in lower case and with its hyphens, or for NULL a random one. */
void uuid_make(const name *given, char out[UUID_LENGTH + 1]);
