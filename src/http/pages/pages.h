/* The pages. Each reads a model from the record, gives its connection back, and only then fills a
 * template. Each file of pages has its own table of routes, which ends with {0}. */
#pragma once

#include "http/common/route.h"
#include "report/page.h"

extern const route world_pages[], map_pages[], history_pages[], replay_pages[], reference_pages[],
    sql_pages[], cohort_pages[];

/* Answers with www/pages/NAME/page.html, filled from `model`, which it borrows. */
status pages_render(exchange *exchange, unsigned code, const char *name, json_t *model,
                    error *error);

/* Answers with www/pages/NAME/page.html, filled from what `fill` adds to `model`. It takes `model`,
 * and ends the read. */
status pages_show(exchange *exchange, database *db, const char *name, status fill(const page *),
                  json_t *model, error *error);
/* The same from an empty model, for a route whose {id} is a world, or a session. */
status pages_show_world(exchange *exchange, const char *name, status fill(const page *),
                        error *error);
status pages_show_session(exchange *exchange, const char *name, status fill(const page *),
                          error *error);
/* Sends the browser on to a path, with a 303. */
__attribute__((format(printf, 2, 3))) status pages_redirect(exchange *exchange, const char *format,
                                                            ...);
