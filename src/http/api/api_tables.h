/* Tables that aren't lists: the parts of a document, and a unit's timeline. */
#pragma once

#include "http/common/exchange.h"

/* The parts that each kind of document has, ended by NULL. */
extern const char *const state_tables[], *const evaluation_tables[], *const query_run_tables[];

/* Answers with the document; or, given `part`, with that table of it, as `{items, next}` or in
 * another `format`. It takes the document. */
status api_answer_document(exchange *exchange, json_t *document, const char *const *tables,
                           error *error);

/* A CSV's first line, for names that a user chose: if any needs quotes, all get them. */
void api_put_csv_header(buffer *out, const json_t *columns);
/* For the header Muster-Pruned: WORLD=FIRST_TICK, between commas; or NULL if there are no cuts. */
const char *api_describe_cuts(arena *home, const json_t *cuts);
