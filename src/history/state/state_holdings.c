/* The parts of a state that come of what units held: sessions, assignments and reservations. */
#include "base/json_tokens.h"
#include "engine/assign/capacity.h"
#include "history/state/state_parts.h"

status state_read_sessions(state_reader *reader, error *error) {
    const held_spans *holdings;
    status status = held_spans_get(reader, TABLE_HOLDINGS, "session", NULL, &holdings, error);
    rows found = database_rows(reader->db, "state_sessions", reader->when);
    for (uint32_t next = 0; !status && rows_next(&found);) { /* both by the sessions' numbers */
        int64_t count = 0, number = rows_integer(&found, "number"), own;
        for (; next < holdings->spans.count &&
               (own = held_spans_cell(holdings, holdings->spans.items[next], "session").integer) <=
                   number;
             next++)
            count += own == number;
        json_t *session = columns_object(&found, &session_reply);
        json_put(session, "assignment_count", json_integer(count));
        state_add_row(reader, session);
    }
    return rows_end_after(&found, status, error);
}

status state_read_assignments(state_reader *reader, error *error) {
    const held_spans *holdings;
    row_layout layout = {&assignment_reply};
    status status = held_spans_get(reader, TABLE_HOLDINGS, "assignment", NULL, &holdings, error);
    for (uint32_t i = 0; !status && i < holdings->spans.count; i++) {
        const cell *span = holdings->spans.items[i];
        rows found = database_rows(reader->db, "state_assignment",
                                   CELLS(reader->when.items[0],
                                         held_spans_cell(holdings, span, "start_tick"),
                                         held_spans_cell(holdings, span, "assignment")));
        if (rows_next(&found))
            state_add_row(reader, row_text_of(&found, &layout));
        status = rows_end(&found, error);
    }
    row_layout_free(&layout);
    return status;
}

static void put_bucket(buffer *text, const held_spans *holdings, const cell *span) {
    static const char *const axes[] = {"cell_x", "cell_y", "cell_z"};
    static const char *const spot[] = {"cover", "generation", "object", "slot"};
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
    const held_spans *holdings;
    names buckets = {0};
    ARRAY(buffer) texts = {0};
    status status = held_spans_get(reader, TABLE_HOLDINGS, "assignment", NULL, &holdings, error);
    EACH (span, holdings->spans) {
        cell capacity = held_spans_cell(holdings, *span, "capacity");
        if (status || !capacity.kind || (status = held_spans_spell(reader, holdings, *span, error)))
            continue;
        buffer text = row_text_begin();
        put_bucket(&text, holdings, *span);
        uint32_t at = names_add(&buckets, (const char *)text.items, text.count)->number;
        if (at >= texts.count) {
            row_text_member(&text, "limit", NULL, limit_cell(capacity));
            ROW_TEXT_PUT(&text, ",\"units\":[");
            array_push(texts, (buffer){0}); /* a copy, as `text` has much room to spare */
            put_raw(array_last(texts), text.items, text.count);
        } else {
            array_push(texts.items[at], ',');
        }
        array_free(text);
        row_text_value(&texts.items[at], NULL, held_spans_cell(holdings, *span, "unit"));
    }
    EACH (text, texts) {
        array_push(*text, ']');
        state_add_row(reader, row_text_end(text));
    }
    array_free(texts);
    names_free(&buckets);
    return status;
}
