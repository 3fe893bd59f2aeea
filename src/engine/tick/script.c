/* Entries are items of one array, so comparing their addresses gives the order they were written
 * in. */
#include "engine/tick/script.h"

#include "engine/tactics/obstacles.h"

static status check_entry(const void *value, error *error) {
    const script_entry *entry = value;
    if (!entry->every && (entry->has_times || entry->has_until))
        return error_within(
            error, REFUSE(error, "missing_key", "\"times\" and \"until\" need \"every\""), "every");
    if (entry->has_until && entry->until < entry->tick)
        return error_within(
            error,
            REFUSE(error, "out_of_range", "expected a tick that isn't before the entry's first"),
            "until");
    return STATUS_OK;
}

static const shape count_shape = {SHAPE_NUMBER, .scale = 1, .min = 1, .max = WHOLE_MAX};
static const field entry_fields[] = {
    {FIELD(script_entry, tick, whole_shape), .required = true, .help = "When the ops first apply."},
    {FIELD(script_entry, ops, ops_shape), .required = true,
     .help = "Applied in order, before the tick's posted ops."},
    {FIELD(script_entry, every, count_shape),
     .help = "Applies them again after each so many ticks."},
    {NOTED_FIELD(script_entry, times, count_shape),
     .help = "How many times in all. No end, by default."},
    {NOTED_FIELD(script_entry, until, whole_shape),
     .help = "The last tick on which they may apply."},
    {0},
};
static const shape entry_shape = {
    OBJECT("script entry", script_entry, entry_fields), .check = check_entry,
    .help = "Ops that the world applies by itself. One tick's entries go in the order written."};
const shape script_shape = {LIST_OF(entry_shape)};

static int compare_entries(const void *left, const void *right) {
    const script_entry *a = *(const script_entry *const *)left,
                       *b = *(const script_entry *const *)right;
    return a->tick != b->tick ? (a->tick > b->tick) - (a->tick < b->tick) : (a > b) - (a < b);
}

script_cursor script_begin(const script *script, arena *arena) {
    script_cursor cursor = {.once.items = TAKE(arena, const script_entry *, script->count),
                            .repeating.items = TAKE(arena, const script_entry *, script->count)};
    EACH (entry, *script) {
        if (entry->every)
            cursor.repeating.items[cursor.repeating.count++] = entry;
        else
            cursor.once.items[cursor.once.count++] = entry;
    }
    qsort(cursor.once.items, cursor.once.count, sizeof(script_entry *), compare_entries);
    return cursor;
}

static bool repeats_on(const script_entry *entry, int64_t tick) {
    int64_t since = tick - entry->tick;
    return since >= 0 && since % entry->every == 0 &&
           (!entry->has_times || since / entry->every < entry->times) &&
           (!entry->has_until || tick <= entry->until);
}

const script_entry *script_next(script_cursor *at, int64_t tick) {
    if (at->tick != tick)
        at->next_repeating = 0;
    at->tick = tick;
    while (at->next_once < at->once.count && at->once.items[at->next_once]->tick < tick)
        at->next_once++;
    while (at->next_repeating < at->repeating.count &&
           !repeats_on(at->repeating.items[at->next_repeating], tick))
        at->next_repeating++;
    const script_entry *once =
        at->next_once < at->once.count ? at->once.items[at->next_once] : NULL;
    const script_entry *repeat =
        at->next_repeating < at->repeating.count ? at->repeating.items[at->next_repeating] : NULL;
    if (once && once->tick == tick && (!repeat || once < repeat)) {
        at->next_once++;
        return once;
    }
    at->next_repeating += repeat != NULL;
    return repeat;
}

status script_check_unbaked(const script *script, error *error) {
    EACH (entry, *script)
        EACH (op, entry->ops) {
            if (!obstacles_concern(op) ||
                (!entry->tick && !(entry->every && repeats_on(entry, entry->every))))
                continue;
            status status = REFUSE(error, "needs_baker",
                                   "%s after tick 0 needs the baker, which only the daemon has",
                                   op->shape->name);
            error_within_item(error, status, (size_t)(op - entry->ops.items));
            error_within(error, status, "ops");
            error_within_item(error, status, (size_t)(entry - script->items));
            return error_within(error, status, "script");
        }
    return STATUS_OK;
}
