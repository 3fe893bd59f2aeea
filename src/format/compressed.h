/* Muster reads no compressed text, but says so, where a parser would only find a bad byte. */
#pragma once

#include "base/codec.h"
#include "base/error.h"

/* Refuses a file or a body that begins as a compressed one does. */
status compressed_refuse(bytes start, error *error);
