/* Turns what a detector tells into a row of episode_rows. */
#include "history/inspection/inspector_parts.h"

#include <inttypes.h>

static episode_row *row_of(inspector *inspector, int64_t number) {
    episode_row *row = records_get(&inspector->episodes, (word)number, sizeof *row);
    free(row->cells);
    row->cells = NULL;
    return row;
}

void episodes_keep(inspector *inspector, const cell *values) {
    size_t size = EPISODE_COLUMNS * sizeof(cell);
    for (int i = 0; i < EPISODE_COLUMNS; i++)
        size += cell_bytes(values[i]).size + 1;
    cell *kept = row_of(inspector, values[EPISODE_NUMBER].integer)->cells = memory_take(1, size);
    char *next = (char *)(kept + EPISODE_COLUMNS);
    for (int i = 0; i < EPISODE_COLUMNS; i++) {
        kept[i] = values[i];
        if (values[i].kind == CELL_TEXT) {
            kept[i].text = memcpy(next, values[i].text, values[i].size);
            next += values[i].size + 1;
        }
    }
}

void episodes_free(inspector *inspector) {
    EACH_RECORD (episode_row, row, inspector->episodes)
        free(row->cells);
    records_free(&inspector->episodes);
}

void withdraw(inspector *inspector, int64_t *number) {
    if (*number)
        row_of(inspector, *number);
    *number = 0;
}

static bool is_muted(const inspector *inspector, const episode *found) {
    EACH_RECORD (const mute, each, inspector->tables[TABLE_OF_MUTES])
        if (each->kind == found->kind && (!each->session || each->session == found->from.session) &&
            (!each->batch || each->batch == found->from.batch) &&
            (!each->command || each->command == found->command))
            return true;
    return false;
}

/* Users keep these, so they are made only of texts. */
static word problem_of(const episode *found, const account *said) {
    const word parts[] = {word_of(said->reason), found->from.session, found->from.batch,
                          found->command, word_of(said->setting)};
    word key = word_of(finding_kinds[found->kind].name);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        key = hash_add(key, parts[i]);
    return key;
}

static void print_evidence(const episode *found, json_t *measured, buffer *out) {
    json_t *whole = json_pack("{sI sI so}", "from", (json_int_t)found->start.tick, "to",
                              (json_int_t)found->end.tick, "seconds",
                              json_scaled((found->end.us - found->start.us + 500) / 1000, 1000));
    json_object_update_missing(whole, measured);
    json_print(out, whole, false);
    json_decref(whole);
}

static void keep(inspector *inspector, int64_t number, const episode *found, const account *said) {
    const finding_kind *kind = &finding_kinds[found->kind];
    word problem = problem_of(found, said);
    buffer evidence = {0};
    print_evidence(found, said->evidence, &evidence);
    const cell values[EPISODE_COLUMNS] = {
        int_cell(number),
        int_cell((int64_t)(key_of(key_of(problem, found->unit), found->variety) >> 8)),
        text_cell(inspector_format(inspector, "%016" PRIx64, problem)),
        text_cell(kind->name),
        number_cell(found->from.session_id),
        text_cell(text_of(inspector, found->from.session)),
        text_cell(text_of(inspector, found->unit)),
        text_cell(text_of(inspector, found->target)),
        text_cell(text_of(inspector, found->from.batch)),
        text_cell(text_of(inspector, found->command)),
        text_cell(said->reason),
        text_cell(said->setting),
        text_cell(said->summary),
        text_cell(said->hint ? said->hint : kind->hint),
        buffer_cell(&evidence),
        int_cell(MAX(found->count, 1)),
        int_cell(found->start.tick),
        int_cell(found->end.tick),
        int_cell(MAX(found->worst_tick, found->start.tick)),
        int_cell(found->end.us - found->start.us),
        int_cell((int64_t)MIN(found->harm * HARM_SCALE + 0.5, (double)HARM_MAX)),
        int_cell(found->mild)};
    episodes_keep(inspector, values);
    array_free(evidence);
}

void tell(inspector *inspector, int64_t *number, const episode *found, account account) {
    if (is_muted(inspector, found))
        withdraw(inspector, number);
    else
        keep(inspector, *number ? *number : (*number = ++inspector->state.episodes), found,
             &account);
    json_decref(account.evidence);
}

const char *batch_setting(inspector *inspector, const origin *from, const char *field) {
    return from->batch ? inspector_format(inspector, "plan/batches/%" PRId64 "%s%s",
                                          from->batch_number, *field ? "/" : "", field)
                       : "plan/batches";
}

const char *command_setting(inspector *inspector, word command) {
    return inspector_format(inspector, "commands/%s", text_or(inspector, command, ""));
}
