/* A tick's reply as JSON text. */
#pragma once

#include "engine/state/facts.h"
#include "format/shape_json.h"

/* Appends `{tick, time, hash, results, events}`. */
void reply_print(buffer *out, int64_t tick, int64_t time_us, uint64_t hash,
                 const tick_reply *reply);
/* The same as a value, whose lists are packed. */
json_t *reply_write(int64_t tick, int64_t time_us, uint64_t hash, const tick_reply *reply);
