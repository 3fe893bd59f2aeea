/* Sending ops. The typed calls only spell out an op by name, so all get its shape's checks. */
#include "engine/tactics/obstacles.h"
#include "library/game_world.h"
#include "schema/shape_read.h"

void muster_op_begin(muster_world *world, const char *op) {
    draft_begin(&world->draft);
    muster_op_text(world, "op", op);
}

void muster_op_text(muster_world *world, const char *key, const char *text) {
    draft_add(&world->draft, key, (datum){text ? DATUM_TEXT : DATUM_NULL, .text = text});
}

void muster_op_number(muster_world *world, const char *key, double number) {
    draft_add(&world->draft, key, (datum){DATUM_NUMBER, .number = number});
}

void muster_op_flag(muster_world *world, const char *key, bool flag) {
    draft_add(&world->draft, key, (datum){DATUM_FLAG, .flag = flag});
}

void muster_op_vector(muster_world *world, const char *key, muster_vector vector) {
    muster_op_list(world, key);
    muster_op_number(world, NULL, vector.x);
    muster_op_number(world, NULL, vector.y);
    muster_op_number(world, NULL, vector.z);
    muster_op_close(world);
}

void muster_op_list(muster_world *world, const char *key) {
    draft_add(&world->draft, key, (datum){DATUM_LIST});
}

void muster_op_object(muster_world *world, const char *key) {
    draft_add(&world->draft, key, (datum){DATUM_OBJECT});
}

void muster_op_close(muster_world *world) {
    draft_close(&world->draft);
}

static status read_op(muster_world *game, choice *op, error *error) {
    const datum *drafted;
    TRY(draft_finish(&game->draft, &drafted, error));
    TRY(game_world_check_open(game, error));
    if (game->op_bytes + game->draft.bytes > DRAFT_MAX_BYTES)
        return REFUSE(error, "too_large", "the limit is 64 MiB of ops a tick");
    shape_home home = {&game->op_arena, &game->op_names, &game->plugins};
    TRY(shape_read_datum(drafted, 2, home, &op_shape, op, error)); /* as deep as in a posted tick */
    if (obstacles_concern(op))
        return REFUSE(error, "needs_baker",
                      "%s needs the baker, which only the daemon has; send set_sectors instead",
                      op->shape->name);
    return STATUS_OK;
}

bool muster_op_send(muster_world *world) {
    arena_mark before = arena_here(&world->op_arena);
    choice op;
    error error;
    status status = read_op(world, &op, &error);
    if (status) {
        arena_rewind(&world->op_arena, before);
    } else {
        array_push(world->ops, op);
        world->op_bytes += world->draft.bytes;
    }
    return game_world_report(world, status, &error);
}

static void begin_about(muster_world *world, const char *op, const char *key, const char *text) {
    muster_op_begin(world, op);
    muster_op_text(world, key, text);
}

bool muster_send_spawn(muster_world *world, const char *id, const char *archetype, const char *team,
                       muster_vector position) {
    begin_about(world, "spawn", "id", id);
    muster_op_text(world, "archetype", archetype);
    if (team) /* null would take the archetype's away */
        muster_op_text(world, "team", team);
    muster_op_vector(world, "position", position);
    return muster_op_send(world);
}

bool muster_send_despawn(muster_world *world, const char *id) {
    begin_about(world, "despawn", "id", id);
    return muster_op_send(world);
}

bool muster_send_move(muster_world *world, size_t count, const char *const *ids,
                      const muster_vector *positions) {
    muster_op_begin(world, "move");
    if (count && (!ids || !positions)) {
        muster_op_text(world, "positions", NULL);
        return muster_op_send(world);
    }
    muster_op_object(world, "positions");
    for (size_t i = 0; i < count && !world->draft.mistake.status; i++)
        muster_op_vector(world, ids[i], positions[i]);
    muster_op_close(world);
    return muster_op_send(world);
}

bool muster_send_attribute(muster_world *world, const char *id, const char *attribute,
                           double value) {
    begin_about(world, "update", "id", id);
    muster_op_object(world, "attributes");
    muster_op_number(world, attribute, value);
    muster_op_close(world);
    return muster_op_send(world);
}

bool muster_send_tag(muster_world *world, const char *id, const char *tag, bool present) {
    begin_about(world, "update", "id", id);
    muster_op_list(world, present ? "add_tags" : "remove_tags");
    muster_op_text(world, NULL, tag);
    muster_op_close(world);
    return muster_op_send(world);
}

bool muster_send_aim(muster_world *world, const char *id, const char *target) {
    begin_about(world, "update", "id", id);
    muster_op_text(world, "aims_at", target);
    return muster_op_send(world);
}

bool muster_send_issue(muster_world *world, const char *unit, const char *command,
                       const char *target, const muster_vector *location) {
    begin_about(world, "issue", "unit", unit);
    muster_op_text(world, "command", command);
    if (target)
        muster_op_text(world, "target", target);
    if (location)
        muster_op_vector(world, "location", *location);
    return muster_op_send(world);
}

bool muster_send_complete(muster_world *world, const char *unit, int64_t execution,
                          const char *failure) {
    begin_about(world, "complete", "unit", unit);
    muster_op_number(world, "execution", (double)execution);
    muster_op_text(world, "result", failure ? "failed" : "succeeded");
    if (failure)
        muster_op_text(world, "reason", failure);
    return muster_op_send(world);
}

bool muster_send_outcome(muster_world *world, const char *name, double value) {
    muster_op_begin(world, "report");
    muster_op_object(world, "outcomes");
    muster_op_number(world, name, value);
    muster_op_close(world);
    return muster_op_send(world);
}

bool muster_send_signal(muster_world *world, const char *name) {
    begin_about(world, "signal", "name", name);
    return muster_op_send(world);
}

bool muster_send_bookmark(muster_world *world, const char *text) {
    begin_about(world, "bookmark", "text", text);
    return muster_op_send(world);
}
