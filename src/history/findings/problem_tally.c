#include "history/findings/problem_tally.h"

#include "history/common/columns.h"
#include "store/sqlite/cell_bytes.h"

typedef struct {
    word key;
    finding_harm harm;
    int64_t findings, episodes, first_tick, last_tick;
    names units;
    buffer moments;
} running_tally;

static cell column_of(const finding_row *row, const char *name) {
    return row->cells[shape_field(&finding_reply, name) - finding_reply.fields];
}

static void note_units(running_tally *own, const finding_row *row) {
    cell evidence = column_of(row, "evidence");
    names_add_text(&own->units, column_of(row, "unit").text);
    if (!evidence.kind || !strstr(evidence.text, "\"units\""))
        return;
    json_t *parsed = json_loadb(evidence.text, evidence.size, 0, NULL);
    const json_t *others = json_object_get(parsed, "units");
    for (size_t i = 0; i < json_array_size(others); i++)
        names_add_text(&own->units, json_string_value(json_array_get(others, i)));
    json_decref(parsed);
}

static void note_moment(running_tally *own, const finding_row *row) {
    buffer encoded = {0};
    cells_put(&encoded, (cells){row->cells, FINDING_COLUMNS});
    put_signed(&own->moments, finding_harm_tenths(row->harm));
    put_bytes(&own->moments, buffer_bytes(&encoded));
    array_free(encoded);
}

void problem_tallier_add(problem_tallier *tallier, const finding_row *row) {
    if (row->unread)
        return;
    running_tally *own = records_get(tallier, word_of(column_of(row, "problem").text), sizeof *own);
    own->first_tick = own->findings ? MIN(own->first_tick, row->start_tick) : row->start_tick;
    own->last_tick = MAX(own->last_tick, row->end_tick);
    own->episodes += column_of(row, "episodes").integer;
    finding_harm_add(&own->harm, row->harm);
    note_units(own, row);
    if (own->findings++ < PROBLEM_MOMENTS_MAX)
        note_moment(own, row);
}

void problem_tallier_finish(problem_tallier *tallier, buffer *out) {
    buffer units = {0};
    EACH_RECORD (running_tally, own, *tallier) {
        const int64_t numbers[] = {own->harm.all, own->harm.grave, own->findings,
                                   own->episodes, own->first_tick, own->last_tick};
        put_unsigned(out, own->key);
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            put_signed(out, numbers[i]);
        units.count = 0;
        EACH (unit, own->units.all)
            put_bytes(&units, (bytes){(const uint8_t *)(*unit)->text, (*unit)->length});
        put_bytes(out, buffer_bytes(&units));
        put_bytes(out, buffer_bytes(&own->moments));
        names_free(&own->units);
        array_free(own->moments);
    }
    array_free(units);
    records_free(tallier);
}

bool problem_tally_next(decoder *in, problem_tally *out) {
    int64_t *numbers[] = {&out->harm.all, &out->harm.grave, &out->findings,
                          &out->episodes, &out->first_tick, &out->last_tick};
    out->key = get_unsigned(in);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = get_signed(in);
    out->units = (decoder){get_bytes(in)};
    out->moments = (decoder){get_bytes(in)};
    return !in->failed;
}

bool problem_moment_next(decoder *moments, int64_t *harm, bytes *row) {
    *harm = get_signed(moments);
    *row = get_bytes(moments);
    return !moments->failed;
}

json_t *problem_moment_row(bytes row) {
    cell values[FINDING_COLUMNS];
    cells_get(&(decoder){row}, values, FINDING_COLUMNS);
    return columns_of_cells(values, &finding_reply);
}
