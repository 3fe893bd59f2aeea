/* Asks why, for every unit and target of seeded random worlds, and holds each answer against what
 * the engine itself decided on that tick. */
#include "engine/assign/capacity.h"
#include "engine/assign/evaluation.h"
#include "engine/assign/pair_table.h"
#include "engine/assign/session.h"
#include "history/why/why.h"
#include "random_world.h"

/* What one evaluation has of a unit and a target. With no target asked for, any counts. */
typedef struct {
    bool in_pool, target_in_pool, selected;
    uint32_t position;
    const batch_facts *batch; /* the one that the answer names; the rest is about it */
    bool claimed, unit_dropped, target_passed, has_room;
    unsigned verdicts;
    const unit_row *row;
} truth;

static bool listed(const position_list *list, uint32_t position) {
    EACH (item, *list)
        if (*item == position)
            return true;
    return false;
}

static bool is_asked(const why_question *asked, const name *target) {
    return !asked->target || text_equal(name_text(target), asked->target);
}

static void look_at_batch(truth *found, const why_question *asked) {
    const pair_table *table = &found->batch->pairs;
    found->claimed = listed(&found->batch->claimed, found->position);
    EACH (filter, found->batch->filters)
        found->unit_dropped |=
            filter->side == SIDE_UNIT && listed(&filter->dropped, found->position);
    for (uint32_t column = 1; column < table->targets.count; column++)
        found->target_passed |= is_asked(asked, table->targets.items[column].actor);
    EACH (row, table->units)
        found->row = row->position == found->position ? row : found->row;
    for (uint32_t i = 0; found->row && i < found->row->count; i++) {
        uint32_t pair = found->row->first + i;
        const target_column *column = &table->targets.items[table->column[pair]];
        verdict given = table->rulings.items[table->ruling[pair]].verdict;
        if (!is_asked(asked, column->actor))
            continue;
        found->verdicts |= 1U << given;
        found->has_room |=
            given == VERDICT_OK && (!table->column[pair] || pair_table_has_room(table, column));
    }
}

static truth truth_of(const evaluation *facts, const why_question *asked, const char *batch_name) {
    truth found = {0};
    const pool *units = &facts->pools[SIDE_UNIT];
    while (found.position < units->members.count &&
           !text_equal(units->members.items[found.position].actor->id->text, asked->unit))
        found.position++;
    found.in_pool = found.position < units->members.count;
    EACH (member, facts->pools[SIDE_TARGET].members)
        found.target_in_pool |= is_asked(asked, member->target.actor);
    EACH (made, facts->commits)
        found.selected |= made->outcome != OUTCOME_STALE &&
                          text_equal(name_text(made->request.unit), asked->unit) &&
                          is_asked(asked, made->request.target);
    EACH (batch, facts->batches)
        found.batch = text_equal(batch->name->text, batch_name) ? batch : found.batch;
    if (found.batch && found.in_pool)
        look_at_batch(&found, asked);
    return found;
}

/* The holders that it names are as many as the limit, or its need is met, so it really was full. */
static bool is_full(const json_t *answer) {
    const json_t *budget = json_object_get(answer, "budget");
    return json_array_size(json_object_get(answer, "holders")) ==
               (size_t)json_integer_at(answer, "limit") ||
           (budget && json_number_value(json_object_get(budget, "given")) >=
                          json_number_value(json_object_get(budget, "need")));
}

/* What the evaluation said, whatever has happened since. */
static const char *evaluated_code(const json_t *answer) {
    const json_t *evaluated = json_object_get(answer, "evaluated");
    return json_text_at(evaluated ? evaluated : answer, "code");
}

/* An answer tells of a manual order just when there is one, and of a queued one likewise. */
static bool tells_of_orders(const json_t *answer, const actor *unit, const why_question *asked) {
    bool manual = unit->current.number && !unit->current.session_number && !unit->assignment.number,
         at_it =
             unit->current.number && asked->target && is_asked(asked, unit->current.request.target),
         queued = false;
    EACH (waiting, unit->queue)
        queued |= !at_it && is_asked(asked, waiting->request.target);
    return manual == json_is_object(json_object_get(answer, "manual")) &&
           queued == json_is_object(json_object_get(answer, "queued"));
}

static bool agrees(const json_t *answer, const evaluation *facts, const why_question *asked) {
    const char *code = evaluated_code(answer);
    truth is = truth_of(facts, asked, json_text_at(answer, "batch"));
    bool candidate = is.verdicts & 1U << VERDICT_OK;
    if (facts->result == UPDATE_DEFERRED || text_equal(code, "deferred"))
        return facts->result == UPDATE_DEFERRED && text_equal(code, "deferred");
    if (!is.in_pool || text_equal(code, "not_in_pool"))
        return !is.in_pool && text_equal(code, "not_in_pool");
    if (is.selected || text_equal(code, "assigned"))
        return is.selected && text_equal(code, "assigned");
    if (text_equal(code, "target_not_in_pool"))
        return asked->target && !is.target_in_pool;
    if (text_equal(code, "claimed"))
        return is.claimed && json_text_at(json_object_get(answer, "claimed_by"), "session");
    if (text_equal(code, "unit_filtered"))
        return is.unit_dropped && json_is_object(json_object_get(answer, "filter"));
    if (text_equal(code, "target_filtered") || text_equal(code, "no_targets"))
        return is.row && !is.target_passed && !asked->target == text_equal(code, "no_targets");
    if (text_equal(code, "no_capacity"))
        return candidate && is_full(answer);
    if (text_equal(code, "outscored")) /* its trial gave the engine's own picks, or this is null */
        return is.has_room && json_is_array(json_object_get(answer, "deciding"));
    int given = shape_find_word(&(shape){WORD_OF(verdict_words)}, code);
    bool unpaired = is.row && !is.verdicts && given == VERDICT_WRONG_TARGET_TYPE;
    return given > VERDICT_OK && !candidate && (is.verdicts & 1U << given || unpaired);
}

static void check(database *db, const world *world, const actor *unit, why_question asked,
                  json_t *seen) {
    json_t *answer;
    ASSERT_FINE(history_why(db, asked, &answer, &cause));
    const char *code = evaluated_code(answer), *session = json_text_at(answer, "session");
    bool fine = json_text_at(answer, "summary") && json_text_at(answer, "setting");
    fine &= tells_of_orders(answer, unit, &asked);
    json_put(seen, json_text_at(answer, "code"), json_true());
    fine &= session || text_equal(code, world->sessions.count ? "not_in_pool" : "no_session");
    EACH (facts, world->facts.evaluations) {
        const struct session *named =
            session_find(world, session ? world_word((struct world *)world, session) : NULL);
        truth is = truth_of(facts, &asked, NULL);
        if (named && named->number == facts->session_number) {
            fine &= agrees(answer, facts, &asked);
            json_put(seen, code, json_true());
        }
        fine &= (!is.in_pool || (session && !text_equal(code, "not_in_pool"))) &&
                (!is.selected || text_equal(code, "assigned"));
    }
    if (!fine)
        fail_msg("%s", json_dumps(answer, 0));
    json_decref(answer);
}

static void ask_everything(host *host, int64_t id, const world *world, json_t *seen) {
    database *db;
    host_settle(host, id);
    ASSERT_FINE(store_borrow_reader(host_store(host), &db, &cause));
    EACH (unit, world->actors) {
        check(db, world, *unit, (why_question){id, world->tick, (*unit)->id->text, NULL}, seen);
        EACH (target, world->actors)
            check(db, world, *unit,
                  (why_question){id, world->tick, (*unit)->id->text, (*target)->id->text}, seen);
    }
    store_return_reader(host_store(host), db);
}

static void every_answer_agrees_with_the_evaluation(void **state) {
    (void)state;
    static const char *const codes[] = {
        "assigned",        "not_in_pool",  "claimed",         "unit_filtered", "target_not_in_pool",
        "target_filtered", "no_command",   "cannot_obey",     "uncancelable",  "wrong_target_type",
        "invalid_target",  "cooling_down", "below_min_score", "no_capacity",   "outscored",
        "deferred",        "manual_order", "order_queued",    "order_dropped"};
    scratch_store store = scratch_store_create();
    json_t *seen = json_object();
    host *hosting;
    ASSERT_FINE(host_open((host_options){store.path}, &hosting, &cause));
    for (uint64_t seed = 301; seed <= 310; seed++) {
        game game = game_start(seed);
        int64_t id;
        ASSERT_FINE(host_create_world(hosting, game.scenario, &id, &cause));
        for (int tick = 1; tick <= 100; tick++) {
            post_tick(hosting, id, game_step(&game));
            if (tick % 7 == 0)
                ask_everything(hosting, id, game.world, seen);
        }
        game_end(&game);
    }
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (!json_object_get(seen, codes[i]))
            fail_msg("no world gave %s", codes[i]);
    json_decref(seen);
    ASSERT_FINE(host_close(hosting, &cause));
    scratch_store_remove(&store);
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_answer_agrees_with_the_evaluation)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
