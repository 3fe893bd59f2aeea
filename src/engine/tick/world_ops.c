/* The ops that tell a world what the game knows, and what its rules are. */
#include "engine/sim/director.h"
#include "engine/state/state.h"
#include "engine/state/target.h"

typedef struct {
    int64_t score;
    const name *illegal;
    presence has_score;
} pair_value;

typedef struct {
    const name *target;
    pair_value value;
} pair_entry;

typedef struct {
    const name *unit;
    LIST(pair_entry) targets;
} set_pairs;

static op_result apply_set_pairs(world *world, const void *fields) {
    const set_pairs *change = fields;
    actor *unit = world_actor(world, change->unit);
    if (!unit)
        return op_rejected(world, "unknown_actor");
    op_result result = OP_OK;

    EACH (entry, change->targets) {
        const actor *judged = world_actor(world, entry->target);
        if (judged)
            actor_judge(
                world, unit,
                (judgement){judged->number, entry->value.illegal, (int32_t)entry->value.score});
        else
            op_skip(world, &result, change->targets.count, (skipped_item){.id = entry->target});
    }
    return result;
}

static const field pair_value_fields[] = {
    {NOTED_FIELD(pair_value, score, score_shape), .bare = true},
    {FIELD(pair_value, illegal, text_shape), .bare = true},
    {0},
};
static const shape pair_value_shape = {
    OBJECT("a number, a text or null", pair_value, pair_value_fields), .only_bare = true,
    .nullable = true};
static const shape pair_values_shape = {MAP_OF(name_shape, pair_value_shape), .as_given = true};
static const field set_pairs_fields[] = {
    {FIELD(set_pairs, unit, name_shape), .required = true, .help = "The unit."},
    {FIELD(set_pairs, targets, pair_values_shape), .required = true,
     .help = "By target: a number is a score term, a text makes the pair illegal for that "
             "reason, and null clears it."},
    {0},
};
const op_kind set_pairs_op = {
    {OBJECT("set_pairs", set_pairs, set_pairs_fields),
     .help = "The game's own judgement of pairs, kept until changed. Unknown targets are listed "
             "in `skipped`. Rejected as `unknown_actor`."},
    apply_set_pairs,
    ABOUT_ACTOR};

typedef struct {
    const name *name;
    target_list items;
} set_list;

static op_result apply_set_list(world *world, const void *fields) {
    const set_list *change = fields;
    op_result result = OP_OK;
    target_list kept = {TAKE(&world->scratch, target, change->items.count), 0};
    for (uint32_t i = 0; i < change->items.count; i++) {
        const target *item = &change->items.items[i];
        if (item->has_location == GIVEN ? point_in_range(item->location) : item->actor != NULL)
            kept.items[kept.count++] = *item;
        else
            op_skip(world, &result, change->items.count,
                    (skipped_item){.position = i, .has_position = GIVEN});
    }
    registry_put(&world->lists, change->name, &loose_targets_shape, &kept);
    return result;
}

static const field set_list_fields[] = {
    {FIELD(set_list, name, name_shape), .required = true, .help = "The list."},
    {FIELD(set_list, items, loose_targets_shape), .required = true, .help = "What it holds."},
    {0},
};
const op_kind set_list_op = {
    {OBJECT("set_list", set_list, set_list_fields),
     .help = "Sets what a `list` source emits. The position of an item with neither actor nor "
             "location, or out of range, is listed in `skipped`."},
    apply_set_list,
    ABOUT_NOTHING};

static op_result apply_begin_update(world *world, const void *fields) {
    (void)fields;
    world->updating = true;
    return OP_OK;
}

static op_result apply_end_update(world *world, const void *fields) {
    (void)fields;
    world->updating = false;
    return OP_OK;
}

const op_kind begin_world_update_op = {
    {OBJECT("begin_world_update", char, no_fields),
     .help = "Defers every evaluation until `end_world_update`. It is a flag, not a count."},
    apply_begin_update,
    ABOUT_NOTHING};
const op_kind end_world_update_op = {
    {OBJECT("end_world_update", char, no_fields), .help = "Lets deferred sessions evaluate."},
    apply_end_update,
    ABOUT_NOTHING};

typedef struct {
    const name *name, *text;
} note;

static op_result apply_signal(world *world, const void *fields) {
    directors_signal(world, ((const note *)fields)->name);
    return OP_OK;
}

static op_result apply_bookmark(world *world, const void *fields) {
    facts_event(world, EVENT_BOOKMARK, (event){.text = ((const note *)fields)->text});
    return OP_OK;
}

static const field signal_fields[] = {
    {FIELD(note, name, name_shape), .required = true, .help = "The signal."},
    {0},
};
const op_kind signal_op = {
    {OBJECT("signal", note, signal_fields),
     .help = "Raises a signal, which directors see when they next test their transitions."},
    apply_signal,
    ABOUT_NOTHING};

static const field bookmark_fields[] = {
    {FIELD(note, text, text_shape), .required = true, .prose = true, .help = "What happened."},
    {0},
};
const op_kind bookmark_op = {
    {OBJECT("bookmark", note, bookmark_fields), .help = "Marks this tick for people to find."},
    apply_bookmark,
    ABOUT_NOTHING};
