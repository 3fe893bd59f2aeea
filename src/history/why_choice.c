/* Why a candidate wasn't selected: its target was full, or the allocator chose otherwise.
 *
 * The terms of a lead are arithmetic. Whether one of them decided is not: the unit may keep its
 * choice without it, or take a third target. So each claim about that comes from a trial. */
#include "engine/assign/capacity.h"
#include "history/why_trial.h"

enum {
    NAMED_HOLDERS = 4 /* in the sentence; the evidence has them all */
};

static const char *allocator_of(const inquiry *at) {
    return json_text_at(
        json_array_get(json_object_get(at->evaluation, "batches"), at->cause.pair.batch),
        "allocator");
}

static const char *name_outcome(inquiry *at, pairing it) {
    return it.pair == NO_INDEX ? "nothing" : why_name_pair(at, it);
}

static json_t *describe_outcome(inquiry *at, pairing it) {
    return it.pair == NO_INDEX ? json_null() : why_describe_pair(at, it);
}

/* A pool may have one target twice, under two source tags. */
static bool same_outcome(pairing a, pairing b) {
    if (a.pair == NO_INDEX || b.pair == NO_INDEX)
        return a.pair == b.pair;
    const target_column *one = pairing_column(a), *other = pairing_column(b);
    return a.pair == b.pair ||
           (one->actor == other->actor && point_equal(one->location, other->location) &&
            !tag_equal(one->source_tag, other->source_tag) &&
            pairing_ruling(a)->command == pairing_ruling(b)->command);
}

/* "a and b of session first and c of session second" */
static const char *name_holders(inquiry *at, const json_t *holders) {
    size_t count = json_array_size(holders), named = MIN(count, NAMED_HOLDERS);
    const char *text = count ? "" : "other sessions";
    for (size_t i = 0; i < named; i++) {
        const json_t *holder = json_array_get(holders, i);
        const char *session = json_text_at(holder, "session");
        text = why_text(at, "%s%s%s", text, i ? " and " : "", json_text_at(holder, "unit"));
        if (i + 1 == named ||
            !text_equal(session, json_text_at(json_array_get(holders, i + 1), "session")))
            text = why_text(at, "%s of session %s", text, session);
    }
    return count > named ? why_text(at, "%s, and more", text) : text;
}

/* Adds the units that this evaluation put in the pair's bucket, through the pair's batch. */
static void add_rivals(const inquiry *at, pairing it, json_t *into) {
    uint32_t bucket = at->buckets[pairing_column(it)->position];
    for (const pair_table *table = at->tables.items; table <= it.table; table++)
        EACH (row, table->units)
            if (row->pick && row->pick != NO_INDEX &&
                at->buckets[table->targets.items[row->pick].position] == bucket)
                json_array_append_new(into, json_pack("{ss ss sI ss}", "unit", row->id->text,
                                                      "session", at->session, "session_id",
                                                      (json_int_t)at->cause.from.session_id,
                                                      "batch", table->batch->text));
}

/* A target may be full and also not what the unit would have got. */
static status add_without_limit(inquiry *at, pairing it, error *error) {
    trial trial;
    status status = trial_open(at, it, &trial, error);
    if (trial.trusted) {
        pairing got = trial_without_limit(&trial, pairing_column(it));
        json_put(at->answer, "without", json_pack("{so}", "limit", describe_outcome(at, got)));
        if (!same_outcome(got, it))
            why_add(at, "Even with no limit on it, the %s allocator would have given %s %s.",
                    allocator_of(at), at->question.unit, name_outcome(at, got));
    }
    trial_close(&trial);
    return status;
}

status why_tell_full(inquiry *at, pairing it, error *error) {
    const target_column *column = pairing_column(it);
    const json_t *pair = json_object_get(at->answer, "pair");
    json_t *holders = json_array();
    json_put(at->answer, "limit", json_integer(column->limit));
    json_put(at->answer, "holders", holders);
    if (column->held)
        TRY(why_find_holders(at, column, holders, error));
    add_rivals(at, it, holders);
    const char *setting = why_is_spot(pair) ? "target_sources" : "capacity";
    if (column->limit == LIMIT_BLOCKED)
        why_say(at, "no_capacity", setting, "%s is blocked.", why_name_pair(at, it));
    else
        why_say(at, "no_capacity", setting, "%s is full: held by %s.", why_name_pair(at, it),
                name_holders(at, holders));
    return add_without_limit(at, it, error);
}

/* The pair that was asked about, against the one that the unit got. */
typedef struct {
    pairing asked, chosen;
    bool ahead;                 /* the chosen scored no less */
    int64_t lead;               /* of the chosen */
    int64_t leads[SCORE_TERMS]; /* the same, by term */
    int order[SCORE_TERMS];     /* the terms, by their leads */
    pairing without[SCORE_TERMS];
    int together; /* how many of `order` must all go for the asked to win; 0 if that isn't enough */
} contest;

static contest measure(pairing asked) {
    contest made = {asked, pairing_find(asked, asked.row->pick)};
    int32_t won[SCORE_TERMS] = {0}, lost[SCORE_TERMS] = {0};
    if (made.chosen.pair != NO_INDEX) {
        pair_table_terms(asked.table, asked.row, made.chosen.pair, won);
        pair_table_terms(asked.table, asked.row, asked.pair, lost);
        made.lead = (int64_t)pairing_score(made.chosen) - pairing_score(asked);
        made.ahead = made.lead >= 0;
    }
    for (int term = 0, place; term < SCORE_TERMS; term++) {
        made.leads[term] = (int64_t)won[term] - lost[term];
        made.without[term] = made.chosen;
        for (place = term; place && made.leads[made.order[place - 1]] < made.leads[term]; place--)
            made.order[place] = made.order[place - 1];
        made.order[place] = term;
    }
    return made;
}

static double amount(int64_t value) {
    return (double)value / AMOUNT_SCALE;
}

static json_t *describe_lead(const contest *it) {
    json_t *terms = json_object();
    for (int term = 0; term < SCORE_TERMS; term++)
        json_put(terms, score_term_words[term], json_scaled(it->leads[term], AMOUNT_SCALE));
    return json_pack("{so so}", "score", json_scaled(it->lead, AMOUNT_SCALE), "terms", terms);
}

/* ": keep_current +0.2, distance -0.11", or nothing if every term is level. */
static const char *name_leads(inquiry *at, const contest *it) {
    const char *text = "";
    for (const int *term = it->order; term < it->order + SCORE_TERMS; term++)
        if (it->leads[*term])
            text = why_text(at, "%s%s %s %+.10g", text, *text ? "," : ":", score_term_words[*term],
                            amount(it->leads[*term]));
    return text;
}

static bool changes_choice(const contest *it, int term) {
    return !same_outcome(it->without[term], it->chosen);
}

static bool is_whole_lead(const contest *it, int term) {
    return it->ahead && it->leads[term] > 0 && it->leads[term] >= it->lead;
}

/* The terms without which the unit takes the asked target; and then those without which it takes a
 * third, and the chosen has no lead left. Says how many. */
static int find_deciding(const contest *it, int out[SCORE_TERMS]) {
    int count = 0;
    for (int third = 0; third < 2; third++)
        for (const int *term = it->order; term < it->order + SCORE_TERMS; term++) {
            bool wins = same_outcome(it->without[*term], it->asked);
            if (changes_choice(it, *term) && (third ? !wins && is_whole_lead(it, *term) : wins))
                out[count++] = *term;
        }
    return count;
}

static const char *setting_of_term(inquiry *at, const contest *it, int term) {
    const char *word = score_term_words[term];
    pairing aimed = it->chosen.table->column[it->chosen.pair] ? it->chosen : it->asked;
    if (text_equal(word, "distance"))
        return why_text(at, "commands/%s/acquisition_radius", pairing_ruling(aimed)->command->text);
    if (text_equal(word, "source"))
        return "target_sources";
    return text_equal(word, "pair")
               ? "set_pairs"
               : why_text(at, "plan/batches/%u/score_adjustment/%s", at->cause.pair.batch, word);
}

static void add_without(inquiry *at, const contest *it, int term) {
    why_add(at, "Without %s, %s would have got %s.", score_term_words[term], at->question.unit,
            name_outcome(at, it->without[term]));
}

static void add_together(inquiry *at, const contest *it) {
    json_t *terms = json_array();
    const char *text = "";
    for (int i = 0; i < it->together; i++) {
        const char *word = score_term_words[it->order[i]];
        json_array_append_new(terms, json_string(word));
        text = why_text(at, "%s%s%s", text, i ? " and " : "", word);
    }
    json_put(at->answer, "deciding_together", terms);
    why_add(at, "No one term decided it, but without %s together, %s would have got %s.", text,
            at->question.unit, why_name_pair(at, it->asked));
}

static void add_undecided(inquiry *at, const contest *it) {
    int first = it->order[0];
    if (it->together)
        add_together(at, it);
    else if (it->lead && it->leads[first] == it->lead && !changes_choice(it, first))
        why_add(at, "Without %s they would tie, and the %s allocator would still pick %s.",
                score_term_words[first], allocator_of(at), why_name_pair(at, it->chosen));
    else if (it->lead > it->leads[first])
        why_add(at, "No one term decided it: %s leads without any one of them.",
                why_name_pair(at, it->chosen));
    else if (it->leads[first])
        why_add(at, "No one term decided it, given what the other units took.");
    else
        why_add(at, "The %s allocator broke the tie.", allocator_of(at));
    for (const int *term = it->order; term < it->order + SCORE_TERMS; term++)
        if (changes_choice(it, *term))
            add_without(at, it, *term);
}

static void say_lead(inquiry *at, const contest *it, const char *setting) {
    const char *asked = why_name_pair(at, it->asked), *chosen = why_name_pair(at, it->chosen);
    if (it->lead)
        why_say(at, "outscored", setting, "%s scored %.10g and %s scored %.10g, a lead of %.10g%s.",
                asked, amount(pairing_score(it->asked)), chosen, amount(pairing_score(it->chosen)),
                amount(it->lead), name_leads(at, it));
    else
        why_say(at, "outscored", setting, "%s and %s both scored %.10g%s.", chosen, asked,
                amount(pairing_score(it->asked)), name_leads(at, it));
}

static void say_passed_over(inquiry *at, const contest *it, const char *setting) {
    const char *allocator = allocator_of(at);
    const char *because =
        text_equal(allocator, "spread")  ? ", as it sends units to the least taken targets first"
        : text_equal(allocator, "quota") ? ", as the quota for its role was used up"
                                         : "";
    why_say(at, "outscored", setting,
            "%s scored %.10g and had room, but the %s allocator gave %s %s%s.",
            why_name_pair(at, it->asked), amount(pairing_score(it->asked)), allocator,
            at->question.unit, name_outcome(at, it->chosen), because);
}

static void put_trials(inquiry *at, const contest *it, const int *deciding, int count) {
    json_t *terms = json_array(), *without = json_object();
    for (int i = 0; i < count; i++) {
        json_array_append_new(terms, json_string(score_term_words[deciding[i]]));
        add_without(at, it, deciding[i]);
    }
    for (int term = 0; term < SCORE_TERMS; term++)
        if (changes_choice(it, term))
            json_put(without, score_term_words[term], describe_outcome(at, it->without[term]));
    json_put(at->answer, "deciding", terms);
    json_put(at->answer, "without", without);
    if (it->ahead && !count)
        add_undecided(at, it);
}

/* Each term alone, and then more and more of those by which the chosen leads. */
static void run_trials(trial *trial, contest *it) {
    for (int term = 0; term < SCORE_TERMS; term++)
        it->without[term] = trial_without_terms(trial, 1U << term);
    unsigned terms = 1U << it->order[0];
    for (int i = 1; !it->together && i < SCORE_TERMS && it->leads[it->order[i]] > 0; i++) {
        terms |= 1U << it->order[i];
        if (same_outcome(trial_without_terms(trial, terms), it->asked))
            it->together = i + 1;
    }
}

status why_tell_outscored(inquiry *at, pairing it, error *error) {
    contest both = measure(it);
    trial trial;
    status status = trial_open(at, it, &trial, error);
    bool tried = trial.trusted;
    if (tried)
        run_trials(&trial, &both);
    trial_close(&trial);
    TRY(status);

    int deciding[SCORE_TERMS], count = find_deciding(&both, deciding);
    const char *setting = both.ahead && count
                              ? setting_of_term(at, &both, deciding[0])
                              : why_text(at, "plan/batches/%u/%s", at->cause.pair.batch,
                                         both.ahead && tried ? "score_adjustment" : "allocator");
    (both.ahead ? say_lead : say_passed_over)(at, &both, setting);
    json_object_update_new(
        at->answer, json_pack("{so so sn sn}", "chosen", describe_outcome(at, both.chosen), "lead",
                              both.chosen.pair == NO_INDEX ? json_null() : describe_lead(&both),
                              "deciding", "without"));
    if (tried)
        put_trials(at, &both, deciding, count);
    else if (both.ahead)
        why_add(at, "The record can't show which term the %s allocator went by.", allocator_of(at));
    return STATUS_OK;
}
