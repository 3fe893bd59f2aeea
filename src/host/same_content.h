/* Whether something that is sent again is what was sent before. */
#pragma once

#include "schema/shape.h"

/* Compares two encoded values. The order of a map's keys and the case of a uuid don't count, since
 * a client that builds its message again may not keep them. */
status same_content(const shape *shape, bytes recorded, bytes sent, bool *same, error *error);
