/* A state's rows, and the parts that join several tables. No part is ever a tree as a whole: what
 * rows need of other tables is either merged in order, or looked up in a small index. */
#include "base/json_tokens.h"
#include "engine/assign/capacity.h"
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

json_t *state_packed_row(const rows *found, const shape *row) {
    buffer text = row_text_begin();
    row_text_columns(&text, found, row);
    return row_text_end(&text);
}

status state_add_query(state_reader *reader, const char *query, const shape *row, error *error) {
    rows found = database_rows(reader->db, query, reader->when);
    while (rows_next(&found))
        state_add_row(reader, state_packed_row(&found, row));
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
    held_spans members;
    status status = held_spans_read(reader, TABLE_MEMBERS, "squad", "actor", &members, error);
    rows squads = database_rows(reader->db, "state_squads", reader->when);
    for (uint32_t next = 0; !status && rows_next(&squads);) {
        json_t *squad = columns_object(&squads, &squad_reply), *tokens = json_array(),
               *parts = json_array();
        for (; !status && next < members.spans.count; next++) {
            cell *span = members.spans.items[next];
            if (held_spans_cell(&members, span, "squad").integer >
                rows_integer(&squads, "key_squad"))
                break;
            status = held_spans_spell(reader, &members, span, error);
            if (held_spans_cell(&members, span, "token").integer)
                json_array_append_new(tokens,
                                      columns_plain(held_spans_cell(&members, span, "unit")));
            json_array_append_new(parts, describe_member(&members, span));
        }
        json_put(squad, "tokens", tokens);
        json_put(squad, "members", parts);
        state_add_row(reader, squad);
    }
    held_spans_free(&members);
    return rows_end_after(&squads, status, error);
}

static void put_bucket(buffer *text, const held_spans *holdings, const cell *span) {
    static const char *const axes[] = {"cell_x", "cell_y", "cell_z"}, *const spot[] = {
                                                                          "cover", "generation",
                                                                          "object", "slot"};
    held_spans_put(text, "target", holdings, span, "target");
    held_spans_put(text, "team", holdings, span, "team");
    if (held_spans_cell(holdings, span, axes[0]).kind) {
        ROW_TEXT_PUT(text, ",\"cell\":");
        for (int axis = 0; axis < 3; axis++) {
            array_push(*text, axis ? ',' : '[');
            token_integer(text, held_spans_cell(holdings, span, axes[axis]).integer);
        }
        array_push(*text, ']');
    } else {
        row_text_member(text, "cell", NULL, NULL_CELL);
    }
    for (size_t i = 0; i < COUNT_OF(spot); i++)
        held_spans_put(text, spot[i], holdings, span, spot[i]);
}

static cell limit_cell(cell capacity) {
    return capacity.integer == LIMIT_UNLIMITED ? text_cell("unlimited")
           : capacity.integer == LIMIT_BLOCKED ? text_cell("blocked")
                                               : capacity;
}

/* A row for each bucket, in the order of their first assignments. */
status state_read_reservations(state_reader *reader, error *error) {
    held_spans holdings;
    names buckets = {0};
    ARRAY(buffer) texts = {0};
    status status = held_spans_read(reader, TABLE_HOLDINGS, "assignment", NULL, &holdings, error);
    EACH (span, holdings.spans) {
        cell capacity = held_spans_cell(&holdings, *span, "capacity");
        if (status || !capacity.kind ||
            (status = held_spans_spell(reader, &holdings, *span, error)))
            continue;
        buffer text = row_text_begin();
        put_bucket(&text, &holdings, *span);
        uint32_t at = names_add(&buckets, (const char *)text.items, text.count)->number;
        if (at >= texts.count) {
            row_text_member(&text, "limit", NULL, limit_cell(capacity));
            ROW_TEXT_PUT(&text, ",\"units\":[");
            array_push(texts, text);
        } else {
            array_free(text);
            array_push(texts.items[at], ',');
        }
        row_text_value(&texts.items[at], NULL, held_spans_cell(&holdings, *span, "unit"));
    }
    EACH (text, texts) {
        array_push(*text, ']');
        state_add_row(reader, row_text_end(text));
    }
    array_free(texts);
    names_free(&buckets);
    held_spans_free(&holdings);
    return status;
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
