/* A state's rows, and the parts that join several tables. No part is ever a tree as a whole: what
 * rows need of other tables is either merged in order, or looked up in a small index. */
#include "history/state/state_parts.h"

#include <inttypes.h>
#include <stdio.h>

void state_add_row(state_reader *reader, json_t *row) {
    int64_t kept = reader->request.page_rows,
            passed = (int64_t)json_array_size(reader->rows) - kept;
    if (!kept) {
        json_add_row(reader->rows, row);
        return;
    }
    json_array_append_new(reader->rows, row);
    if (passed >= 0 && (passed < reader->page_start || passed - reader->page_start >= kept))
        json_array_set_new(reader->rows, (size_t)passed, json_null());
}

status state_add_query(state_reader *reader, const char *query, const shape *row, error *error) {
    row_layout layout = {row};
    rows found = database_rows(reader->db, query, reader->when);
    while (rows_next(&found))
        state_add_row(reader, row_text_of(&found, &layout));
    row_layout_free(&layout);
    return rows_end(&found, error);
}

void state_begin_part(state_reader *reader, json_t *into, const char *key) {
    json_put(into, key, reader->rows = json_array());
    reader->page_start = json_integer_at(reader->request.page_starts, key);
}

typedef struct {
    char text[NAME_MAX_BYTES + 48];
} spot_name;

static spot_name name_spot(const json_t *spot, const char *object) {
    spot_name made;
    if (object)
        snprintf(made.text, sizeof made.text, "slot %" PRId64 " %s", json_integer_at(spot, "slot"),
                 object);
    else
        snprintf(made.text, sizeof made.text, "cover %" PRId64 " %" PRId64,
                 json_integer_at(spot, "cover"), json_integer_at(spot, "generation"));
    return made;
}

void state_put_holder(const state_reader *reader, json_t *spot, const char *object) {
    if (json_object_size(reader->holders))
        json_object_set(spot, "holder",
                        json_object_get(reader->holders, name_spot(spot, object).text));
}

status state_reader_open(state_reader *reader, error *error) {
    reader->claims = json_object();
    reader->holders = json_object();
    rows found = database_rows(reader->db, "state_claims", reader->when);
    while (rows_next(&found)) {
        json_t *claim = columns_object(&found, &claim_reply);
        const char *object = json_text_at(claim, "object");
        if (object || json_given(claim, "cover"))
            json_object_set(reader->holders, name_spot(claim, object).text,
                            json_object_get(claim, "unit"));
        json_object_set_new(reader->claims, json_text_at(claim, "unit"),
                            json_packed(json_incref(claim)));
        json_decref(claim);
    }
    return rows_end(&found, error);
}

void state_reader_free(state_reader *reader) {
    json_decref(reader->claims);
    json_decref(reader->holders);
    held_spans_keep_only(reader, TABLES);
    dictionary_reader_free(&reader->words);
}

static json_t *describe_member(const held_spans *members, const cell *span) {
    static const char *const columns[] = {"unit",   "token",      "moving",
                                          "target", "confidence", "exposed"};
    buffer text = row_text_begin();
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        held_spans_put(&text, columns[i], members, span, columns[i]);
    return row_text_end(&text);
}

/* Squads and members both come in the order of the squads' numbers, so they are merged. */
status state_read_squads(state_reader *reader, error *error) {
    const held_spans *members;
    status status = held_spans_get(reader, TABLE_MEMBERS, "squad", "actor", &members, error);
    rows squads = database_rows(reader->db, "state_squads", reader->when);
    for (uint32_t next = 0; !status && rows_next(&squads);) {
        json_t *squad = columns_object(&squads, &squad_reply), *tokens = json_array(),
               *parts = json_array();
        for (; !status && next < members->spans.count; next++) {
            cell *span = members->spans.items[next];
            if (held_spans_cell(members, span, "squad").integer >
                rows_integer(&squads, "key_squad"))
                break;
            status = held_spans_spell(reader, members, span, error);
            if (held_spans_cell(members, span, "token").integer)
                json_array_append_new(tokens,
                                      columns_plain(held_spans_cell(members, span, "unit")));
            json_array_append_new(parts, describe_member(members, span));
        }
        json_put(squad, "tokens", tokens);
        json_put(squad, "members", parts);
        state_add_row(reader, squad);
    }
    return rows_end_after(&squads, status, error);
}

status state_read_objects(state_reader *reader, error *error) {
    rows found = database_rows(reader->db, "state_objects", reader->when);
    while (rows_next(&found)) {
        json_t *object = columns_object(&found, &smart_object_reply), *slot;
        size_t i;
        json_array_foreach (json_object_get(object, "slots"), i, slot)
            state_put_holder(reader, slot, json_text_at(object, "id"));
        state_add_row(reader, object);
    }
    return rows_end(&found, error);
}
