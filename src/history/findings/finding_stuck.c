/* stuck_command: long executions are suspects, and the tracks say whether anything came of them. */
#include "base/hash.h"
#include "engine/command/command.h"
#include "engine/command/executor.h"
#include "engine/state/settings.h"
#include "engine/tick/scenario.h"
#include "format/shape_json.h"
#include "history/common/history.h"
#include "history/findings/finding_watch.h"
#include "store/facts/definition_rows.h"
#include "store/worlds/journal.h"

typedef struct {
    finding_suspect execution; /* its stretch is one in which nothing has changed */
    int64_t heard_tick;        /* the first on which whatever runs it knew of it */
    bool seen, may_hold;
    point location; /* if it may hold: where, */
    double range;   /* and how near will do */
    uint64_t fingerprint;
} suspect;

typedef struct {
    finding_watch watch;
    document home;
    scenario *scenario;
    finding_table commands;
} hunt;

static status ever_succeeds(hunt *hunter, const name *command, bool *out, error *error) {
    struct outcome {
        bool known;
        int64_t succeeded;
    } *outcome = RECORD_OF(&hunter->commands, struct outcome, name_key(command));
    if (!outcome->known)
        TRY(database_integer(hunter->watch.search->db, "finding_any_success",
                             CELLS(int_cell(hunter->watch.search->world), name_cell(command),
                                   int_cell(hunter->watch.search->first_tick)),
                             &outcome->succeeded, error));
    outcome->known = true;
    *out = outcome->succeeded;
    return STATUS_OK;
}

static status read_scenario(hunt *hunter, error *error) {
    const finding_search *search = hunter->watch.search;
    buffer encoded = {0};
    hunter->scenario = TAKE(&hunter->home.arena, scenario, 1);
    status status = journal_scenario(search->db, search->world, &encoded, error);
    if (!status)
        status = shape_decode_all(buffer_bytes(&encoded), document_home(&hunter->home),
                                  &scenario_shape, hunter->scenario, error);
    array_free(encoded);
    return status;
}

/* The command that it runs under. Where that isn't recorded, it is taken for the scenario's. */
static status read_command(hunt *hunter, const suspect *about, int64_t start_tick, document *home,
                           const command **out, error *error) {
    const finding_search *search = hunter->watch.search;
    const name *wanted = about->execution.stretch.command;
    if (!hunter->scenario)
        TRY(read_scenario(hunter, error));
    definition_row row = {0};
    rows found =
        database_rows(search->db, "finding_command",
                      CELLS(int_cell(search->world), name_cell(wanted), int_cell(start_tick),
                            int_cell(about->execution.stretch.start_tick)));
    status status = rows_next(&found)
                        ? definition_row_read(&found, document_home(home), &row, error)
                        : STATUS_OK;
    *out = row.value;
    EACH (given, hunter->scenario->defined.commands)
        if (!*out && text_equal(given->key->text, wanted->text))
            *out = &given->value;
    return rows_end_after(&found, status, error);
}

/* Once a fork has diverged, the recorded game runs its commands only where it was running the same.
 * Narrows the suspect to those ticks, which may be none. */
static status narrow_to_heard(const finding_search *search, const rows *execution, suspect *about,
                              error *error) {
    const episode *still = &about->execution.stretch;
    if (about->execution.end_tick <= search->diverged_tick)
        return STATUS_OK;
    rows found = database_rows(search->db, "finding_same_request",
                               CELLS(int_cell(search->recording), name_cell(still->unit),
                                     int_cell(still->start_tick),
                                     int_cell(about->execution.end_tick), name_cell(still->command),
                                     name_cell(still->target), rows_cell(execution, "x"),
                                     rows_cell(execution, "y"), rows_cell(execution, "z")));
    if (rows_next(&found)) {
        about->heard_tick = rows_integer(&found, "first");
        about->execution.end_tick = rows_integer(&found, "last");
    } else if (rows_integer(execution, "tick") >= search->diverged_tick) {
        about->heard_tick = INT64_MAX;
    }
    return rows_end(&found, error);
}

static status add_if_it_should_move(hunt *hunter, const rows *found, suspect *added,
                                    const command *definition, error *error) {
    static const command unknown = {.target = TARGET_ACTOR, .execution = {&external_executor}};
    const episode *still = &added->execution.stretch;
    definition =
        definition ? command_variant(definition, &(int64_t){rows_integer(found, "variant")}) : NULL;
    definition = definition ? definition : &unknown;
    if (executor_stands(&definition->execution) || definition->target == TARGET_PASSIVE)
        return STATUS_OK;
    if (definition->execution.shape == &external_executor)
        TRY(narrow_to_heard(hunter->watch.search, found, added, error));
    /* The game's own way of holding a place looks like a walk, except that it never succeeds. */
    if (!still->target && rows_cell(found, "x").kind) {
        bool succeeds;
        TRY(ever_succeeds(hunter, still->command, &succeeds, error));
        added->may_hold = !succeeds;
        added->range = (double)(definition->required_range +
                                settings_metres(&hunter->scenario->settings, LENGTH_SCALE));
        added->location = rows_point(found);
    }
    finding_watch_add(&hunter->watch, added, sizeof *added);
    return STATUS_OK;
}

static status add_suspect(hunt *hunter, const rows *found, error *error) {
    finding_search *search = hunter->watch.search;
    suspect added = {
        {{FINDING_STUCK_COMMAND, finding_session_of(search, rows_integer(found, "session")),
          .count = 1, .start_tick = MAX(rows_integer(found, "tick"), search->first_tick)},
         finding_end(search, found, "end_tick")}};
    episode *still = &added.execution.stretch;
    if (finding_time_us(search, still->start_tick, added.execution.end_tick) <
            hunter->watch.shortest_us ||
        !finding_session_wanted(search, still->session))
        return STATUS_OK;
    still->unit = finding_name(search, found, "unit");
    still->target = finding_name(search, found, "target");
    still->command = finding_name(search, found, "command");
    still->variety[0] = name_key(still->command);
    const command *definition;
    document decoded = {0};
    status status =
        read_command(hunter, &added, rows_integer(found, "tick"), &decoded, &definition, error);
    if (!status)
        status = add_if_it_should_move(hunter, found, &added, definition, error);
    document_free(&decoded);
    return status;
}

static void end_stillness(const finding_watch *watch, void *context) {
    const suspect *watched = context;
    episode still = watched->execution.stretch;
    if (!watched->seen ||
        finding_time_us(watch->search, still.start_tick, still.end_tick) < watch->shortest_us)
        return;
    still.harm = finding_seconds(watch->search, still.start_tick, still.end_tick);
    finding_report(watch->search, still, "%s ran %s%s%s for %.1f s with nothing to show for it",
                   still.unit->text, still.command->text, still.target ? " on " : "",
                   still.target ? still.target->text : "", still.harm);
}

static void look_at(const finding_watch *watch, void *context, int64_t tick) {
    suspect *watched = context;
    episode *still = &watched->execution.stretch;
    const track *unit = finding_watch_track(watch, still->unit),
                *target = finding_watch_track(watch, still->target);
    if (!unit || tick < watched->heard_tick)
        return;
    still->start_tick = MAX(still->start_tick, watched->heard_tick);
    point at = unit->position;
    uint64_t fingerprint = hash_integers((const int32_t[]){at.x, at.y, at.z}, 3, 0);
    if (target)
        EACH (attribute, target->attributes)
            fingerprint = hash_add(fingerprint, (uint64_t)attribute->value);
    bool holding = watched->may_hold && point_distance(at, watched->location) <= watched->range;
    if (holding || (watched->seen && fingerprint != watched->fingerprint)) {
        end_stillness(watch, watched);
        still->start_tick = tick;
    }
    watched->seen = !holding;
    watched->fingerprint = fingerprint;
    still->end_tick = tick;
}

status detect_stuck_commands(finding_search *search, error *error) {
    hunt hunter = {{search, finding_threshold_of(search, FINDING_STUCK_COMMAND, "seconds"), look_at,
                    end_stillness}};
    status status = STATUS_OK;
    rows found = finding_pass(search, "finding_long_executions", search->request->unit,
                              hunter.watch.shortest_us / search->longest_step_us);
    while (!status && rows_next(&found))
        status = add_suspect(&hunter, &found, error);
    status = rows_end_after(&found, status, error);
    if (!status)
        status = finding_watch_run(&hunter.watch, error);
    document_free(&hunter.home);
    finding_table_free(&hunter.commands);
    finding_watch_free(&hunter.watch);
    return status;
}
