/* Ranks what each batch of each session did with a unit, and keeps the furthest that it got.
 *
 * It reads only what it must: batch spans first, the unit's own pairs if it had any, and other
 * units' only where room has to be counted. */
#include "history/why/why_parts.h"

#include "engine/assign/capacity.h"
#include "history/common/columns.h"
#include "store/facts/dictionary_reader.h"
#include "store/worlds/journal.h"

typedef struct {
    bool claimed, filtered, manual; /* how the unit was dropped, if it was */
    bool paired, has_targets, capped;
} admission;

typedef struct {
    cause_reader *reader;
    const why_question *question;
    cause *best;
    admission batches[BATCHES_MAX];
    uint32_t batch_count;
    pair_tables tables; /* empty unless they are needed */
    json_t *targets;    /* the pool, likewise */
    bool *asked;        /* whether each of those is the question's target */
    bool any_asked;
    uint32_t *buckets; /* by position in it, if every unit's pairs were read */
} cause_ranker;

static rows rows_of(const cause_reader *reader, const char *query, evaluation_key from, cell last) {
    return database_rows(reader->pairs->db, query,
                         CELLS(int_cell(reader->pairs->world), int_cell(from.session_number),
                               int_cell(from.tick), int_cell(from.cut_tick),
                               text_cell(side_words[SIDE_UNIT]), last));
}

status why_read_actor(const cause_reader *reader, const char *id, int64_t tick, json_t **out,
                      error *error) {
    const pair_reader *record = reader->pairs;
    int64_t checkpoint;
    TRY(journal_checkpoint_before(record->db, record->world, tick, &checkpoint, error));
    return columns_first(
        record->db, "why_actor",
        CELLS(int_cell(record->world), int_cell(tick), int_cell(checkpoint), text_cell(id)),
        &actor_reply, out, error);
}

static bool beats(progress progress, int64_t order, const cause *best) {
    return progress > best->progress || (progress == best->progress && order > best->order);
}

static void offer(const cause_ranker *ranker, progress progress, int64_t order, cause_pair pair,
                  bool busy) {
    cause *best = ranker->best;
    if (!beats(progress, order, best))
        return;
    best->progress = progress;
    best->order = order;
    best->pair = pair;
    best->busy = busy;
}

static void mark_asked(cause_ranker *ranker) {
    ranker->asked = TAKE(&ranker->reader->arena, bool, json_array_size(ranker->targets));
    if (why_has_target(ranker->question))
        JSON_EACH_ROW (target, ranker->targets)
            ranker->any_asked |= ranker->asked[target_index] =
                why_is_asked(ranker->question, target);
}

static bool is_asked(const cause_ranker *ranker, const target_column *column) {
    return ranker->asked && column->position < json_array_size(ranker->targets) &&
           ranker->asked[column->position];
}

/* Whether the batch's filters let through the target that was asked about, or else any. */
static bool has_wanted_target(const cause_ranker *ranker, uint32_t batch) {
    if (!why_has_target(ranker->question))
        return ranker->batches[batch].has_targets;
    const pair_table *table = &ranker->tables.items[batch];
    for (uint32_t i = 1; i < table->targets.count; i++)
        if (is_asked(ranker, &table->targets.items[i]))
            return true;
    return false;
}

static cause_pair name_pair(pairing it, uint32_t batch) {
    const target_column *aimed = pairing_column(it);
    uint32_t column = it.table->column[it.pair];
    need_state need = pairing_need(it);
    return (cause_pair){batch,
                        column,
                        pairing_ruling(it)->verdict,
                        it.table->batch,
                        aimed->actor,
                        column && (aimed->limit == LIMIT_BLOCKED || need == MET_FOR_NO_NEED),
                        need != UNMET,
                        aimed->held > 0,
                        need == MET_BY_OTHERS ||
                            (aimed->limit != LIMIT_UNLIMITED && aimed->held >= aimed->limit)};
}

static void offer_verdict(const cause_ranker *ranker, pairing it, cause_pair pair) {
    int64_t order = 2 * (int64_t)pair.verdict + !pair.blocked; /* later ones passed more checks */
    if (pair.verdict == VERDICT_NO_COMMAND)
        offer(ranker, GOT_NO_COMMAND, order, pair, false);
    else if (pair.verdict == VERDICT_WRONG_TARGET_TYPE ||
             text_equal(pairing_ruling(it)->reason, "requires.attitude"))
        offer(ranker, GOT_WRONG_BATCH, order, pair, false);
    else if (pair.verdict == VERDICT_COOLING_DOWN)
        offer(ranker, GOT_SCORED, INT64_MAX, pair, false);
    else if (pair.verdict == VERDICT_BELOW_MIN_SCORE && !pair.blocked)
        offer(ranker, GOT_SCORED, pairing_score(it), pair, false);
    else
        offer(ranker, GOT_VERDICT, order, pair, pair.verdict == VERDICT_UNCANCELABLE);
}

/* By bucket, how many other units the batch put there; or NULL if only the unit's pairs were read.
 */
static const int32_t *count_rivals(const cause_ranker *ranker, pairing own) {
    if (!ranker->buckets)
        return NULL;
    int32_t *rivals = TAKE(&ranker->reader->arena, int32_t, json_array_size(ranker->targets) + 1);
    EACH (row, own.table->units)
        if (row != own.row && row->pick && row->pick != NO_INDEX)
            rivals[ranker->buckets[own.table->targets.items[row->pick].position]]++;
    return rivals;
}

/* If the unit got something better, only a trial can say whether what its own batch put there was
 * the reason. That is why_settle_choice's. */
static bool was_full(const cause_ranker *ranker, pairing it, pairing chosen,
                     const int32_t *rivals) {
    const target_column *aimed = pairing_column(it);
    if (!it.table->column[it.pair])
        return false;
    if (chosen.pair != NO_INDEX && pairing_score(chosen) >= pairing_score(it))
        return !pair_table_has_room(it.table, aimed);
    if (pairing_need(it) != UNMET || aimed->limit == LIMIT_UNLIMITED)
        return pairing_need(it) != UNMET;
    int64_t room = (int64_t)aimed->limit - aimed->held - aimed->taken;
    /* An allocator that isn't capped leaves a unit out only when all its targets are full. */
    return !rivals || rivals[ranker->buckets[aimed->position]] >= room;
}

static void offer_pairs(const cause_ranker *ranker, uint32_t batch, const unit_row *row) {
    pairing it = {&ranker->tables.items[batch], row}, chosen = pairing_find(it, row->pick);
    const int32_t *rivals = count_rivals(ranker, it);
    bool targeted = why_has_target(ranker->question);
    /* Where the allocator is capped, more room may not help, so the other batches come first. */
    int64_t sole_cause = ranker->batches[batch].capped ? 0 : INT64_C(1) << 32;
    bool paired = false;
    for (it.pair = row->first; it.pair < row->first + row->count; it.pair++) {
        cause_pair pair = name_pair(it, batch);
        if (targeted && !(pair.column && is_asked(ranker, pairing_column(it))))
            continue;
        paired = true;
        if (it.pair == chosen.pair)
            offer(ranker, GOT_ASSIGNED, ranker->best->from.tick, pair, false);
        else if (pair.verdict != VERDICT_OK)
            offer_verdict(ranker, it, pair);
        else if (pair.blocked && !targeted) /* it was never meant to be taken */
            offer(ranker, GOT_VERDICT, 2 * (int64_t)VERDICTS, pair, false);
        else if (was_full(ranker, it, chosen, rivals))
            offer(ranker, GOT_FULL, sole_cause + pairing_score(it), pair, false);
        else
            offer(ranker, GOT_OUTSCORED, pairing_score(it), pair, chosen.pair != NO_INDEX);
    }
    if (!paired) /* its command takes no target */
        offer(ranker, GOT_WRONG_BATCH, 0, (cause_pair){batch, NO_INDEX, VERDICT_WRONG_TARGET_TYPE},
              false);
}

static void offer_batch(const cause_ranker *ranker, uint32_t batch) {
    admission unit = ranker->batches[batch];
    cause_pair none = {batch, NO_INDEX};
    bool wanted = has_wanted_target(ranker, batch), targeted = why_has_target(ranker->question);
    const unit_row *row = batch < ranker->tables.count
                              ? why_find_row(&ranker->tables.items[batch], ranker->best->position)
                              : NULL;
    if (unit.claimed)
        offer(ranker, wanted ? GOT_CLAIMED : GOT_CLAIMED_ANYWAY, 0, none, true);
    else if (unit.filtered)
        offer(ranker, GOT_UNIT_FILTERED, 2 * wanted + unit.manual, none, unit.manual);
    else if (row && (targeted ? wanted : row->count > 0))
        offer_pairs(ranker, batch, row);
    else
        offer(ranker, targeted ? GOT_TARGET_FILTERED : GOT_NO_TARGETS, 0, none, false);
}

static pairing best_candidate(pairing it) {
    pairing best = {it.table, it.row, NO_INDEX};
    for (it.pair = it.row->first; it.pair < it.row->first + it.row->count; it.pair++)
        if (pairing_ruling(it)->verdict == VERDICT_OK && !name_pair(it, 0).blocked &&
            (best.pair == NO_INDEX || pairing_score(it) > pairing_score(best)))
            best = it;
    return best;
}

static void find_denied(const cause_ranker *ranker) {
    cause *found = ranker->best;
    for (uint32_t batch = 0; batch < found->pair.batch; batch++) {
        pairing it = {&ranker->tables.items[batch]};
        if (!(it.row = why_find_row(it.table, found->position)) ||
            (it = best_candidate(it)).pair == NO_INDEX)
            continue;
        cause_pair best = name_pair(it, batch);
        if (best.held_by_others && best.filled_by_others) {
            found->denied = best;
            return;
        }
    }
}

static status read_admissions(cause_ranker *ranker, error *error) {
    rows found = rows_of(ranker->reader, "batch_admissions", ranker->best->from,
                         int_cell(ranker->best->position));
    while (rows_next(&found)) {
        uint32_t batch = (uint32_t)rows_integer(&found, "number") % BATCHES_MAX;
        const char *step = rows_text(&found, "dropped_by");
        bool claimed = text_equal(step, "claimed");
        ranker->batch_count = MAX(ranker->batch_count, batch + 1);
        ranker->batches[batch] = (admission){
            claimed,
            .filtered = step && !claimed,
            .manual = text_equal(step, "not_manual"),
            .paired = !step && rows_integer(&found, "pairs"),
            .has_targets = rows_integer(&found, "targets"),
            .capped = !step && rows_integer(&found, "capped") && rows_integer(&found, "candidates"),
        };
    }
    return rows_end(&found, error);
}

static status read_targets(cause_reader *reader, evaluation_key from, pair_tables tables,
                           json_t **targets, uint32_t **buckets, error *error) {
    json_t *holder = json_object();
    status status = columns_put_rows(holder, "targets", reader->pairs->db, "evaluation_targets",
                                     CELLS(int_cell(from.session_id), int_cell(from.tick)),
                                     &pool_target_reply, error);
    *targets = json_incref(json_object_get(holder, "targets"));
    json_decref(holder);
    return status ? status : why_number_buckets(reader, *targets, tables, buckets, error);
}

static status read_pairs(cause_ranker *ranker, error *error) {
    evaluation_key from = ranker->best->from;
    bool whole = why_has_target(ranker->question), paired = whole;
    for (uint32_t batch = 0; batch < ranker->batch_count; batch++) {
        paired |= ranker->batches[batch].paired;
        whole |= ranker->batches[batch].capped;
    }
    if (!paired)
        return STATUS_OK;
    TRY(pair_reader_get(ranker->reader->pairs, from.session_number, from.tick,
                        whole ? NULL : ranker->question->unit, &ranker->tables, error));
    ranker->batch_count = MIN(ranker->batch_count, ranker->tables.count);
    if (!whole)
        return STATUS_OK;
    TRY(read_targets(ranker->reader, from, ranker->tables, &ranker->targets, &ranker->buckets,
                     error));
    mark_asked(ranker);
    return STATUS_OK;
}

static void rank_batches(const cause_ranker *ranker) {
    ranker->best->progress = GOT_NO_TARGET_IN_POOL;
    if (why_has_target(ranker->question) && !ranker->any_asked)
        return;
    for (uint32_t batch = 0; batch < ranker->batch_count; batch++)
        offer_batch(ranker, batch);
    if (ranker->best->progress == GOT_ASSIGNED && !ranker->best->pair.target)
        find_denied(ranker);
}

static status rank(cause_ranker *ranker, error *error) {
    TRY(read_admissions(ranker, error));
    TRY(read_pairs(ranker, error));
    rank_batches(ranker);
    return STATUS_OK;
}

static cause nothing_from(evaluation_key from) {
    return (cause){from, -1, GOT_NOT_IN_POOL, .pair = {NO_INDEX, NO_INDEX}, .denied = {NO_INDEX}};
}

/* Ranks one completed evaluation, and gives its pool of targets if it read that. */
static status read_cause(cause_reader *reader, const why_question *question, cause *out,
                         json_t **targets, error *error) {
    evaluation_key from = out->from;
    rows found = rows_of(reader, "pool_positions", from, text_cell(question->unit));
    bool pooled = rows_next(&found);
    out->position = pooled ? (uint32_t)rows_integer(&found, "position") : NO_INDEX;
    TRY(rows_end(&found, error));
    if (!pooled) {
        int64_t dropped = 0;
        TRY(database_integer(
            reader->pairs->db, "why_unit_dropped",
            CELLS(int_cell(from.session_id), int_cell(from.tick), text_cell(question->unit)),
            &dropped, error));
        out->progress = dropped ? GOT_DROPPED : GOT_NOT_IN_POOL;
        return STATUS_OK;
    }
    arena_mark mark = arena_here(&reader->arena);
    cause_ranker ranker = {reader, question, out};
    status status = rank(&ranker, error);
    *targets = ranker.targets;
    arena_rewind(&reader->arena, mark);
    return status;
}

static bool has_candidate(const pair_table *table) {
    for (uint32_t pair = 0; pair < table->count; pair++)
        if (table->rulings.items[table->ruling[pair]].verdict == VERDICT_OK)
            return true;
    return false;
}

status cause_of_member(cause_source *source, uint32_t position, cause *out, error *error) {
    static const why_question any_target;
    *out = nothing_from(source->from);
    out->position = position;
    cause_ranker ranker = {source->reader, &any_target, out, .batch_count = source->tables.count,
                           source->tables};
    bool taken = false, capped = false;
    for (uint32_t batch = 0; batch < ranker.batch_count; batch++) {
        const pair_table *table = &source->tables.items[batch];
        const unit_row *row = why_find_row(table, position);
        ranker.batches[batch] =
            (admission){taken, !taken && !row, .has_targets = table->targets.count > 1,
                        row && source->capped >> batch & 1 && has_candidate(table)};
        capped |= ranker.batches[batch].capped;
        taken |= row && row->pick != NO_INDEX;
    }
    if (capped && !taken) {
        if (!source->buckets)
            TRY(read_targets(source->reader, source->from, source->tables, &source->targets,
                             &source->buckets, error));
        ranker.targets = source->targets;
        ranker.buckets = source->buckets;
    }
    arena_mark mark = arena_here(&source->reader->arena);
    rank_batches(&ranker);
    arena_rewind(&source->reader->arena, mark);
    return STATUS_OK;
}

/* `session` is a row of why_sessions, for one that has evaluated. */
static status read_session(cause_reader *reader, const why_question *question, const rows *session,
                           cause *out, json_t **targets, error *error) {
    bool completed = rows_cell(session, "completed_tick").kind != CELL_NULL;
    evaluation_key from = {rows_integer(session, "id"), rows_integer(session, "seq"),
                           completed ? rows_integer(session, "completed_tick") : -1,
                           rows_integer(session, "cut_tick")};
    int64_t last = rows_integer(session, "last_tick");
    *out = nothing_from(from);
    if (!completed) /* it might have had the unit */
        out->progress = GOT_DROPPED;
    else if (dictionary_members_lack(rows_cell(session, "key_members"),
                                     rows_integer(session, "key_unit_word")))
        out->position = NO_INDEX;
    else
        TRY(read_cause(reader, question, out, targets, error));
    if (last != from.tick && out->progress != GOT_NOT_IN_POOL) {
        *out = nothing_from(from);
        out->deferred_tick = last;
        out->progress = completed ? GOT_DEFERRED : GOT_DROPPED;
    }
    out->pair.batch_name = out->pair.target = out->denied.batch_name = out->denied.target = NULL;
    return STATUS_OK;
}

static status add_session(cause_reader *reader, const why_question *question, const rows *session,
                          causes *out, error *error) {
    cause own;
    json_t *targets = NULL;
    status status = read_session(reader, question, session, &own, &targets, error);
    array_push(out->sessions, own);
    /* Of two that assigned the unit on one tick, the later had it last. */
    if (beats(own.progress, own.order + (own.progress == GOT_ASSIGNED), &out->best)) {
        out->best = own;
        json_decref(out->targets);
        out->targets = own.deferred_tick < 0 ? json_incref(targets) : NULL;
    }
    json_decref(targets);
    return status;
}

status causes_read(cause_reader *reader, const why_question *question, causes *out, error *error) {
    *out = (causes){.best = nothing_from((evaluation_key){.tick = -1})};
    out->best.progress = GOT_NO_SESSION;
    status status = STATUS_OK;
    rows sessions = database_rows(
        reader->pairs->db, "why_sessions",
        CELLS(int_cell(question->world), int_cell(question->tick), text_cell(question->unit)));
    while (!status && rows_next(&sessions)) {
        if (rows_cell(&sessions, "last_tick").kind == CELL_NULL)
            out->cut_off |= rows_integer(&sessions, "began_earlier") != 0;
        else
            status = add_session(reader, question, &sessions, out, error);
    }
    return rows_end_after(&sessions, status, error);
}

void causes_free(causes *found) {
    array_free(found->sessions);
    json_decref(found->targets);
}
