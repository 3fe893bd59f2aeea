/* The SQL that reads and writes a fact table, made from its entry. */
#include "store/facts/fact_tables.h"

static const fact_queries usual[LIVES] = {
    [LIFE_MOMENT] = {"put_fact", "get_facts", NULL, "prune_facts", "remove_facts"},
    [LIFE_SPAN] = {"put_fact", "get_facts", NULL, "prune_facts", "remove_facts"},
    [LIFE_SESSION_SPAN] = {"put_fact", "get_session_spans", NULL, "prune_session_spans",
                           "remove_session_spans"},
    [LIFE_OWN] = {"put_fact", "get_facts", "get_unended_facts", "prune_ended_facts",
                  "remove_facts"},
    [LIFE_STANDING] = {"put_fact", "get_facts", "get_standing_facts", "prune_replaced_facts",
                       "remove_facts"},
};

fact_queries fact_queries_of(const fact_table *table) {
    fact_queries own = table->own, all = usual[table->life];
    return (fact_queries){own.put ? own.put : all.put, own.get ? own.get : all.get,
                          own.lasting ? own.lasting : all.lasting,
                          own.prune ? own.prune : all.prune, own.remove ? own.remove : all.remove};
}

static bool is_named(bytes blank, const char *name) {
    return bytes_equal(blank, (bytes){(const uint8_t *)name, strlen(name)});
}

static void fill_blank(const void *subject, bytes blank, buffer *out) {
    const fact_table *table = subject;
    if (is_named(blank, "values")) {
        for (uint32_t i = 0; i < KEY_COLUMNS + table->columns.count + (table->pack_ticks > 0); i++)
            put_raw(out, i ? ",?" : "?", i ? 2 : 1);
        return;
    }
    const char *word = table->name;
    if (is_named(blank, "first"))
        word = table->columns.items[0].name;
    else if (is_named(blank, "end"))
        word = table->columns.items[table->columns.count - table->closing].name;
    put_raw(out, word, strlen(word));
}

rows fact_rows(database *db, const fact_table *table, const char *query, cells parameters) {
    return database_rows_about(db, query, (query_subject){table, fill_blank}, parameters);
}

status fact_run(database *db, const fact_table *table, const char *query, cells parameters,
                error *error) {
    if (!query)
        return STATUS_OK;
    if (!table)
        return database_run(db, query, parameters, error);
    rows statement = fact_rows(db, table, query, parameters);
    rows_next(&statement);
    return rows_end(&statement, error);
}
