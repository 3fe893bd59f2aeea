#include "format/reply_json.h"

json_t *reply_json(int64_t tick, int64_t time_us, uint64_t hash, const tick_reply *reply) {
    json_t *results = json_array(), *events = json_array();
    EACH (result, reply->results)
        json_array_append_new(results, shape_write(&op_result_shape, result));
    EACH (told, reply->events)
        json_array_append_new(events, shape_write_whole(&event_shape, told));
    return json_pack("{sI so so so so}", "tick", (json_int_t)tick, "time",
                     json_scaled(time_us, TIME_SCALE), "hash", json_hash(hash), "results", results,
                     "events", events);
}
