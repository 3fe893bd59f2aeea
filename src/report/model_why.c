/* A why answer, with how far the unit got and the pairs that it had. */
#include "history/common/columns.h"
#include "history/why/why.h"
#include "report/models.h"
#include "report/spots.h"
#include "report/terms.h"

enum {
    PAIR_ROWS = 50,
    STAGE_CODES = 9,
};

/* An evaluation's stages in order, and the answers that stop at each. `assigned` passes all. */
static const struct {
    const char *stage, *codes[STAGE_CODES];
} stages[] = {
    {"session", {"no_session", "deferred"}},
    {"pool", {"not_in_pool", "target_not_in_pool"}},
    {"free", {"claimed"}},
    {"filters", {"unit_filtered", "target_filtered", "no_targets"}},
    {"verdict",
     {"no_command", "cannot_obey", "uncancelable", "wrong_target_type", "invalid_target",
      "cooling_down", "ruled_out", "below_min_score"}},
    {"capacity", {"no_capacity"}},
    {"selection", {"outscored"}},
};

/* Empty for a code that no evaluation gives. */
static json_t *describe_stages(const char *code) {
    json_t *all = json_array();
    bool reached = true;
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        bool stopped = false;
        for (const char *const *known = stages[i].codes; *known; known++)
            stopped |= text_equal(*known, code);
        json_array_append_new(all, json_pack("{ss ss}", "stage", stages[i].stage, "fate",
                                             stopped   ? "stopped"
                                             : reached ? "passed"
                                                       : "unreached"));
        reached &= !stopped;
    }
    if (reached && !text_equal(code, "assigned"))
        json_array_clear(all);
    return all;
}

static status put_pairs(const page *page, const json_t *answer) {
    if (!json_is_integer(json_object_get(answer, "evaluation_tick")))
        return STATUS_OK;
    parameter_list filters = PARAMETERS(
        {"session_id", page_digits(page, json_integer_at(answer, "session_id"))},
        {"tick", page_digits(page, json_integer_at(answer, "evaluation_tick"))},
        {"unit", json_text_at(answer, "unit")}, {"batch", json_text_at(answer, "batch")});
    TRY(page_put_list(page, (page_table){"pairs", "candidates", filters, PAIR_ROWS}, page->model));
    json_t *evaluation;
    TRY(history_evaluation(page->db, json_integer_at(answer, "session_id"),
                           json_integer_at(answer, "evaluation_tick"), &evaluation, page->error));
    spots_name_by_position(json_object_get(json_object_get(page->model, "pairs"), "items"),
                           "target_position", evaluation);
    json_decref(evaluation);
    return STATUS_OK;
}

/* The command that the unit was running, if any, which the answer may say nothing of. */
static status put_running(const page *page, const why_question *question) {
    json_t *command;
    TRY(columns_first(
        page->db, "why_command",
        CELLS(int_cell(page->id), text_cell(question->unit), int_cell(question->tick)),
        &execution_reply, &command, page->error));
    if (command && !json_text_at(command, "result"))
        json_object_set(page->model, "running", command);
    json_decref(command);
    return STATUS_OK;
}

/* The parameters that name the unit and the target, as they were typed. */
static json_t *describe_asked(const page *page) {
    json_t *asked = json_object();
    EACH (given, page->parameters)
        if (given->value[0] && !text_equal(given->key, "tick") && !text_equal(given->key, "at") &&
            !text_equal(given->key, "pairs"))
            json_put(asked, given->key, json_text(given->value));
    return asked;
}

status model_why(const page *page) {
    why_question question = {page->id};
    TRY(why_question_read(page->parameters, page->arena, &question, page->error));
    TRY(page_asked_tick(page, &question.tick));
    TRY(page_put_world(page, page->id));
    json_put(page->model, "view_tick", json_integer(question.tick));
    json_put(page->model, "asked", describe_asked(page));
    if (!question.unit)
        return STATUS_OK;

    json_t *answer;
    status status = history_why(page->db, question, &answer, page->error);
    if (status == STATUS_NOT_FOUND) {
        json_put(page->model, "unknown", json_text(page->error->message));
        return STATUS_OK;
    }
    TRY(status);
    const json_t *evaluated = json_object_get(answer, "evaluated");
    json_put(page->model, "answer", answer);
    json_put(page->model, "targeted", json_boolean(why_has_target(&question)));
    if (!evaluated || json_is_integer(json_object_get(answer, "evaluation_tick")))
        json_put(page->model, "stages",
                 describe_stages(json_text_at(evaluated ? evaluated : answer, "code")));
    TRY(put_running(page, &question));
    json_put(page->model, "comparison",
             terms_compare(json_object_get(answer, "pair"), json_object_get(answer, "chosen"),
                           json_object_get(answer, "deciding")));
    return put_pairs(page, answer);
}
