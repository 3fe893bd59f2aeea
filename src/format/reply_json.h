/* A tick's reply as JSON. */
#pragma once

#include "engine/world/facts.h"
#include "format/shape_json.h"

/* `{tick, time, hash, results, events}` */
json_t *reply_json(int64_t tick, int64_t time_us, uint64_t hash, const tick_reply *reply);
