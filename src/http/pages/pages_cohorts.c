/* The page that compares cohorts. */
#include "history/cohorts/cohort_query.h"
#include "history/common/columns.h"
#include "http/pages/pages.h"
#include "report/cohort_table.h"

/* Its form sends the inputs that were left blank. */
static void drop_blanks(exchange *exchange) {
    parameter *kept = TAKE(&exchange->arena, parameter, exchange->query.count);
    uint32_t count = 0;
    EACH (given, exchange->query)
        if (*given->value || world_filter_key(given->key))
            kept[count++] = *given;
    exchange->query = (parameter_list){kept, count};
}

static status put_labels(exchange *exchange, json_t *model, error *error) {
    database *db;
    TRY(exchange_read(exchange, ALL_WORLDS, &db, error));
    return exchange_read_end(
        exchange, db,
        columns_put_all(model, "label_keys", db, "label_keys", NO_CELLS, NULL, error));
}

/* What was asked: all of it for the link to the JSON, and for the form, what it has no input for.
 */
static void put_question(const exchange *exchange, json_t *model) {
    json_t *asked = json_object(), *all = json_array(), *others = json_array();
    EACH (given, exchange->query) {
        json_t *pair =
            json_pack("{so so}", "key", json_text(given->key), "value", json_text(given->value));
        json_array_append_new(all, pair);
        if (text_lists("by baseline higher lower", given->key))
            json_put(asked, given->key, json_text(given->value));
        else
            json_array_append(others, pair);
    }
    json_object_update_new(
        model, json_pack("{so so so}", "asked", asked, "question", all, "others", others));
}

static status fill(exchange *exchange, json_t *model, unsigned *code, error *error) {
    json_t *cohorts;
    drop_blanks(exchange);
    put_question(exchange, model);
    TRY(put_labels(exchange, model, error));
    if (!exchange_parameter(exchange, "by"))
        return STATUS_OK;
    status status = api_read_cohorts(exchange, &cohorts, error);
    if (status == STATUS_BAD_INPUT || status == STATUS_NOT_FOUND) {
        json_put(model, "fault", json_text(error->message));
        *code = exchange_code_for(status);
        return STATUS_OK;
    }
    TRY(status);
    json_object_update_new(cohorts, cohort_table(cohorts));
    json_put(model, "cohorts", cohorts);
    return STATUS_OK;
}

static status show_cohorts(exchange *exchange, error *error) {
    unsigned code = 200;
    json_t *model = json_object();
    status status = fill(exchange, model, &code, error);
    if (!status)
        status = pages_render(exchange, code, "cohorts", model, error);
    json_decref(model);
    return status;
}

const route cohort_pages[] = {
    {"GET", "/cohorts", show_cohorts, "Builds or settings, compared", COHORT_PARAMETERS " label.*",
     .work = WORK_LONG},
    {0},
};
