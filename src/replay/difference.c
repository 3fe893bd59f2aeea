#include "replay/difference.h"

bool comparison_is_first(const comparison *so_far, int64_t tick, int rank) {
    return !so_far->first || tick < so_far->first_tick ||
           (tick == so_far->first_tick && rank < so_far->first_rank);
}

void comparison_note(comparison *so_far, difference found) {
    json_t *described = json_pack(
        "{sI sn sn ss so? so? so? so so? so?}", "tick", (json_int_t)found.tick, "session",
        "session_id", "stage", found.stage, "batch", found.batch, "unit", found.unit, "target",
        found.target, "field",
        json_sprintf("%s%s%s", found.field, found.part ? "." : "", found.part ? found.part : ""),
        "recorded", found.recorded, "replayed", found.replayed);
    if (!comparison_is_first(so_far, found.tick, found.rank)) {
        json_decref(described);
        return;
    }
    json_decref(so_far->first);
    so_far->first = described;
    so_far->first_tick = found.tick;
    so_far->first_rank = found.rank;
    so_far->first_session = found.session;
}
