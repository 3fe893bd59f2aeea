/* Short, plain JSON, read straight into what the shape reader takes. A game waits for this, and it
 * takes a fraction of the time that jansson's tree does.
 *
 * It refuses nothing. It declines what is long, faulty or unusual, such as text with escapes, and
 * jansson then reads that or says what is wrong with it. */
#pragma once

#include "base/arena.h"
#include "base/codec.h"
#include "schema/datum.h"

/* The document, which lives in `home`; or NULL if it is declined. */
const datum *json_scan(arena *home, bytes text);
