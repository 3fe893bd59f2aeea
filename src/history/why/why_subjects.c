/* Whether the world has a question's unit and target at all. An answer about something that never
 * existed would be true, and no help with a misspelt name. */
#include "base/nearest.h"
#include "history/common/columns.h"
#include "history/common/tactics.h"
#include "history/lists/subjects.h"
#include "history/why/why_parts.h"
#include "store/worlds/catalogue.h"

#include <inttypes.h>

/* `what` is what the world lacks, and `hint` ends the message. */
static status refuse(inquiry *at, const char *code, const char *what, const char *hint,
                     error *error) {
    world_entry known;
    TRY(catalogue_get(at->db, at->question.world, &known, error));
    const char *range =
        known.first_tick ? why_text(at, " from tick %" PRId64 ", its first", known.first_tick) : "";
    return FAIL(error, STATUS_NOT_FOUND, code, "world %" PRId64 " has no %s%s%s",
                at->question.world, what, range, hint);
}

static status refuse_object(inquiry *at, const char *id, error *error) {
    nearest near = {.given = id};
    rows found = database_rows(at->db, "why_object_names", CELLS(int_cell(at->question.world)));
    while (rows_next(&found)) {
        const char *known = rows_text(&found, "name");
        nearest_offer(&near, known);
        if (near.best == known)
            near.best = why_text(at, "%s", known);
    }
    TRY(rows_end(&found, error));
    return refuse(at, "unknown_object", why_text(at, "smart object named \"%s\"", id),
                  nearest_hint(&near), error);
}

status why_read_absence(inquiry *at, const char *id, json_t **out, error *error) {
    TRY(columns_first(
        at->db, "why_absence",
        CELLS(int_cell(at->question.world), int_cell(at->question.tick), text_cell(id)), NULL, out,
        error));
    why_keep(at, *out);
    return STATUS_OK;
}

const char *why_name_absence(inquiry *at, const json_t *absence) {
    if (json_is_integer(json_object_get(absence, "spawn_tick")))
        return why_text(at, "isn't spawned until tick %" PRId64,
                        json_integer_at(absence, "spawn_tick"));
    return why_text(at, "%swas despawned on tick %" PRId64,
                    json_integer_at(absence, "dead") ? "was dead, and " : "",
                    json_integer_at(absence, "despawn_tick"));
}

static status locate_slot(inquiry *at, error *error) {
    why_question *asked = &at->question;
    cell object = asked->spot[SPOT_OBJECT], slot = asked->spot[SPOT_SLOT];
    rows found = database_rows(at->db, "why_object_slots",
                               CELLS(int_cell(asked->world), int_cell(asked->tick), object, slot));
    int64_t slots = rows_next(&found) ? rows_integer(&found, "count") : -1;
    if (slot.kind && slot.integer < slots) {
        asked->axes = 3;
        asked->location = rows_point(&found);
    }
    TRY(rows_end(&found, error));
    if (slots < 0)
        return refuse_object(at, object.text, error);
    return !slot.kind || asked->axes
               ? STATUS_OK
               : refuse(at, "unknown_slot", why_name_asked(at),
                        why_text(at, "; its slots are 0 to %" PRId64, slots - 1), error);
}

static status locate_cover(inquiry *at, error *error) {
    why_question *asked = &at->question;
    cell generation = asked->spot[SPOT_GENERATION];
    int64_t index = asked->spot[SPOT_COVER].integer, group = index / GROUP_POINTS_MAX;
    status status = STATUS_OK;
    rows found =
        database_rows(at->db, "why_cover_groups",
                      CELLS(int_cell(asked->world), int_cell(asked->tick), int_cell(group)));
    while (!status && !asked->axes && rows_next(&found)) {
        json_t *points = NULL;
        level_row row = {group, rows_text(&found, "codec"), cell_bytes(rows_cell(&found, "data"))};
        status = tactics_describe_level_row(TABLE_COVER, row, &points, error);
        const json_t *cover = why_keep(at, why_find_asked(asked, points));
        asked->location = why_point_of(json_object_get(cover, "location"));
        asked->axes = cover ? 3 : 0;
        json_decref(points);
    }
    TRY(rows_end_after(&found, status, error));
    if (asked->axes)
        return STATUS_OK;
    const char *of =
        generation.kind ? why_text(at, " of generation %" PRId64, generation.integer) : "";
    return refuse(at, "unknown_cover", why_text(at, "cover point %" PRId64 "%s", index, of),
                  "; its level lists those that it has", error);
}

status why_check_subjects(inquiry *at, error *error) {
    TRY(subjects_check_actor(at->db, at->question.world, at->question.unit, error));
    if (at->question.target)
        return subjects_check_actor(at->db, at->question.world, at->question.target, error);
    if (at->question.spot[SPOT_OBJECT].kind)
        return locate_slot(at, error);
    return at->question.spot[SPOT_COVER].kind ? locate_cover(at, error) : STATUS_OK;
}
