/* Why a candidate wasn't selected: its target was full, or the allocator chose otherwise.
 *
 * The terms of a lead are arithmetic. Whether one of them decided is not: the unit may keep its
 * choice without it, or take a third target. So each claim about that comes from a trial. */
#include "engine/assign/capacity.h"
#include "history/why/why_expressions.h"
#include "history/why/why_trial.h"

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

/* The pair that was asked about, against the one that the unit got. */
typedef struct {
    pairing asked, chosen;
    bool ahead;               /* the chosen scored no less */
    int64_t lead;             /* of the chosen */
    int count;                /* of terms */
    int64_t leads[TERMS_MAX]; /* the same, by term */
    int order[TERMS_MAX];     /* the terms, by their leads */
    pairing without[TERMS_MAX];
    int together; /* how many of `order` must all go for the asked to win; 0 if that isn't enough */
} contest;

static const char *term_name(const contest *it, int term) {
    return it->asked.table->terms.items[term].name;
}

static contest measure(pairing asked) {
    contest made = {asked, pairing_find(asked, asked.row->pick)};
    made.count = (int)asked.table->terms.count;
    if (made.chosen.pair != NO_INDEX) {
        made.lead = (int64_t)pairing_score(made.chosen) - pairing_score(asked);
        made.ahead = made.lead >= 0;
    }
    for (int term = 0, place; term < made.count; term++) {
        if (made.chosen.pair != NO_INDEX)
            made.leads[term] =
                (int64_t)pair_table_term(asked.table, asked.row, made.chosen.pair, term) -
                pair_table_term(asked.table, asked.row, asked.pair, term);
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
    for (int term = 0; term < it->count; term++)
        json_put(terms, term_name(it, term), json_scaled(it->leads[term], AMOUNT_SCALE));
    return json_pack("{so so}", "score", json_scaled(it->lead, AMOUNT_SCALE), "terms", terms);
}

/* ": keep_current +0.2, distance -0.11", or nothing if every term is level. */
static const char *name_leads(inquiry *at, const contest *it) {
    const char *text = "";
    for (const int *term = it->order; term < it->order + it->count; term++)
        if (it->leads[*term])
            text = why_text(at, "%s%s %s %+.10g", text, *text ? "," : ":", term_name(it, *term),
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
static int find_deciding(const contest *it, int out[TERMS_MAX]) {
    int count = 0;
    for (int third = 0; third < 2; third++)
        for (const int *term = it->order; term < it->order + it->count; term++) {
            bool wins = same_outcome(it->without[*term], it->asked);
            if (changes_choice(it, *term) && (third ? !wins && is_whole_lead(it, *term) : wins))
                out[count++] = *term;
        }
    return count;
}

static const char *setting_of_term(inquiry *at, const contest *it, int term) {
    pairing aimed = it->chosen.table->column[it->chosen.pair] ? it->chosen : it->asked;
    if (term >= USUAL_TERMS) {
        quote own = why_quote(at, it->chosen, "terms", term_name(it, term));
        return own.written ? own.setting
                           : why_quote(at, it->asked, "terms", term_name(it, term)).setting;
    }
    if (term == TERM_DISTANCE)
        return why_text(at, "commands/%s/acquisition_radius", pairing_ruling(aimed)->command->text);
    if (term == TERM_SOURCE)
        return "target_sources";
    return term == TERM_PAIR ? "set_pairs"
                             : why_text(at, "plan/batches/%u/score_adjustment/%s",
                                        at->cause.pair.batch, term_name(it, term));
}

/* The first named term of those that decided together, or that leads by most. */
static const char *setting_of_undecided(inquiry *at, const contest *it) {
    for (const int *term = it->order; term < it->order + MAX(it->together, 1); term++)
        if (*term >= USUAL_TERMS && it->leads[*term] > 0)
            return setting_of_term(at, it, *term);
    return why_text(at, "plan/batches/%u/score_adjustment", at->cause.pair.batch);
}

/* Two scores that stop at the end of their range tie, whatever their terms come to. */
static bool add_saturation(inquiry *at, const contest *it) {
    int32_t score = pairing_score(it->asked);
    if (it->lead || MAX(score, -score) != SCORE_MAX)
        return false;
    why_add(
        at,
        "Terms and scores stop at %+d, so the %s allocator broke the tie; scale the terms down.",
        score / AMOUNT_SCALE, allocator_of(at));
    return true;
}

static void add_without(inquiry *at, const contest *it, int term) {
    why_add(at, "Without %s, %s would have got %s.", term_name(it, term), at->question.unit,
            name_outcome(at, it->without[term]));
}

static void add_together(inquiry *at, const contest *it) {
    json_t *terms = json_array();
    const char *text = "";
    for (int i = 0; i < it->together; i++) {
        const char *word = term_name(it, it->order[i]);
        json_array_append_new(terms, json_string(word));
        text = why_text(at, "%s%s%s", text, i ? " and " : "", word);
    }
    json_put(at->answer, "deciding_together", terms);
    why_add(at, "No one term decided it, but without %s together, %s would have got %s.", text,
            at->question.unit, why_name_pair(at, it->asked));
}

static void add_undecided(inquiry *at, const contest *it) {
    int first = it->order[0];
    if (add_saturation(at, it))
        return;
    if (it->together)
        add_together(at, it);
    else if (it->lead && it->leads[first] == it->lead && !changes_choice(it, first))
        why_add(at, "Without %s they would tie, and the %s allocator would still pick %s.",
                term_name(it, first), allocator_of(at), why_name_pair(at, it->chosen));
    else if (it->lead > it->leads[first])
        why_add(at, "No one term decided it: %s leads without any one of them.",
                why_name_pair(at, it->chosen));
    else if (it->leads[first])
        why_add(at, "No one term decided it, given what the other units took.");
    else
        why_add(at, "The %s allocator broke the tie.", allocator_of(at));
    for (const int *term = it->order; term < it->order + it->count; term++)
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

static void add_quote(inquiry *at, const contest *it, int term) {
    const char *name = term_name(it, term);
    quote won = why_quote(at, it->chosen, "terms", name),
          lost = why_quote(at, it->asked, "terms", name);
    const char *text = won.written ? why_name_quote(at, &won) : NULL,
               *other = lost.written ? why_name_quote(at, &lost) : NULL;
    why_add(at, "%s led by %.10g on %s%s over %s%s.", why_name_pair(at, it->chosen),
            amount(it->leads[term]), name, why_name_inputs(at, it->chosen, &won, OF_BATCH),
            why_name_pair(at, it->asked),
            why_name_inputs(at, it->asked, &lost, text_equal(text, other) ? OF_TARGET : OF_BATCH));
    if (text && other && !text_equal(text, other))
        why_add(at, "The term is %s for the first, and %s for the second.", text, other);
    else if (text || other)
        why_add(at, "The term is %s.", text ? text : other);
}

/* Of the named terms in which the chosen leads: those that decided, or else the largest. */
static void add_quotes(inquiry *at, const contest *it, const int *deciding, int count) {
    const int *terms = count ? deciding : it->order;
    for (int i = 0; i < (count ? count : MAX(it->together, 1)); i++)
        if (terms[i] >= USUAL_TERMS && it->leads[terms[i]] > 0)
            add_quote(at, it, terms[i]);
}

static void put_trials(inquiry *at, const contest *it, const int *deciding, int count) {
    json_t *terms = json_array(), *without = json_object();
    for (int i = 0; i < count; i++) {
        json_array_append_new(terms, json_string(term_name(it, deciding[i])));
        add_without(at, it, deciding[i]);
    }
    for (int term = 0; term < it->count; term++)
        if (changes_choice(it, term))
            json_put(without, term_name(it, term), describe_outcome(at, it->without[term]));
    json_put(at->answer, "deciding", terms);
    json_put(at->answer, "without", without);
    if (it->ahead && !count)
        add_undecided(at, it);
}

/* Each term alone, and then more and more of those by which the chosen leads. */
static void run_trials(trial *trial, contest *it) {
    for (int term = 0; term < it->count; term++)
        it->without[term] = trial_without_terms(trial, UINT64_C(1) << term);
    uint64_t terms = UINT64_C(1) << it->order[0];
    for (int i = 1; !it->together && i < it->count && it->leads[it->order[i]] > 0; i++) {
        terms |= UINT64_C(1) << it->order[i];
        if (same_outcome(trial_without_terms(trial, terms), it->asked))
            it->together = i + 1;
    }
}

/* The bucket's holders when the batch was done, if they left no room; or NULL. */
static status find_fillers(inquiry *at, pairing it, json_t **out, error *error) {
    int32_t limit = pairing_column(it)->limit;
    *out = NULL;
    bool is_met = pairing_need(it) != UNMET;
    if (!it.table->column[it.pair] || (limit == LIMIT_UNLIMITED && !is_met) ||
        same_outcome(it, pairing_find(it, it.row->pick)))
        return STATUS_OK;
    TRY(why_list_holders(at, it, out, error));
    if (json_array_size(*out) < (size_t)limit && !is_met)
        *out = NULL;
    return STATUS_OK;
}

/* Whether the scores kept the unit from a target that others filled: it would have been among them
 * had the target scored as its choice did, or had some terms been 0. */
static bool lost_by_score(trial *trial, pairing it) {
    contest both = measure(it);
    if (trial_wins_alone(trial, pairing_score(both.ahead ? both.chosen : it)))
        return true;
    run_trials(trial, &both);
    for (int term = 0; term < both.count; term++)
        if (same_outcome(both.without[term], it))
            return true;
    return both.together > 0;
}

status why_settle_choice(inquiry *at, error *error) {
    pairing it = why_pair_of_cause(at);
    if (at->cause.progress != GOT_OUTSCORED || it.pair == NO_INDEX)
        return STATUS_OK;
    json_t *fillers;
    TRY(find_fillers(at, it, &fillers, error));
    if (!fillers)
        return STATUS_OK;
    trial trial;
    status status = trial_open(at, it, &trial, error);
    if (!trial.trusted || !lost_by_score(&trial, it))
        at->cause.progress = GOT_FULL;
    trial_close(&trial);
    return status;
}

/* A target may be full and also not what the unit would have got. */
static void add_without_limit(inquiry *at, trial *trial, pairing it) {
    pairing got = trial_without_limit(trial, pairing_column(it), 0);
    json_put(at->answer, "without", json_pack("{so}", "limit", describe_outcome(at, got)));
    if (same_outcome(got, it))
        return;
    why_add(at, "Even with no limit on it, the %s allocator would have given %s %s.",
            allocator_of(at), at->question.unit, name_outcome(at, got));
    contest both = measure(it);
    for (const int *term = both.order; term < both.order + both.count; term++)
        if (both.leads[*term] > 0 &&
            same_outcome(trial_without_limit(trial, pairing_column(it), UINT64_C(1) << *term), it))
            why_add(at, "With no limit and no %s, it would have got %s.", term_name(&both, *term),
                    why_name_pair(at, it));
}

static int64_t need_of(pairing it) {
    return input_unpack(it.table->inputs.items[BUDGET_NEED].values[it.table->column[it.pair]]);
}

/* The shares in a pair's bucket when its batch was done. */
static int64_t shares_given(const inquiry *at, pairing it) {
    const value_plane *inputs = it.table->inputs.items;
    int64_t sum = input_unpack(inputs[BUDGET_GIVEN].values[it.table->column[it.pair]]);
    EACH (row, it.table->units) {
        pairing picked = pairing_find((pairing){it.table, row}, row->pick);
        if (row->pick && picked.pair != NO_INDEX &&
            at->buckets[pairing_column(picked)->position] ==
                at->buckets[pairing_column(it)->position])
            sum = clamp_within(sum + input_unpack(inputs[BUDGET_SHARE].values[picked.pair]),
                               4 * AMOUNT_MAX);
    }
    return sum;
}

static void put_holders(inquiry *at, pairing it, json_t *holders) {
    int32_t limit = pairing_column(it)->limit;
    json_put(at->answer, "limit",
             limit < 0 ? json_string(limit_shape.words[-LIMIT_UNLIMITED]) : json_integer(limit));
    json_object_set(at->answer, "holders", holders);
    if (pair_table_has_budget(it.table))
        json_put(at->answer, "budget",
                 json_pack("{so so}", "need", json_scaled(need_of(it), AMOUNT_SCALE), "given",
                           json_scaled(shares_given(at, it), AMOUNT_SCALE)));
}

static const char *sentence_of_need(inquiry *at, pairing it, const json_t *holders) {
    quote need = why_quote(at, it, "budget", "need");
    const char *target = why_name_pair(at, it), *inputs = why_name_inputs(at, it, &need, OF_BATCH);
    if (pairing_need(it) == MET_FOR_NO_NEED)
        return why_text(at, "%s %s nothing%s.", target, at->stale ? "needed" : "needs", inputs);
    return why_text(at, "%s's need of %.15g%s %s met by shares of %.15g, from %s.", target,
                    amount(need_of(it)), inputs, at->stale ? "was" : "is",
                    amount(shares_given(at, it)), why_name_holders(at, holders));
}

static const char *setting_of_limit(inquiry *at, pairing it) {
    const json_t *own = json_object_get(why_written_batch(at), "limit");
    if (why_is_spot(json_object_get(at->answer, "pair")))
        return "target_sources";
    bool is_own = pairing_column(it)->limit == LIMIT_BLOCKED
                      ? text_equal(json_string_value(own), limit_shape.words[LIMIT_BLOCKED])
                      : own != NULL;
    return is_own ? why_text(at, "plan/batches/%u/limit", at->cause.pair.batch) : "capacity";
}

status why_tell_full(inquiry *at, pairing it, error *error) {
    json_t *holders;
    TRY(why_list_holders(at, it, &holders, error));
    put_holders(at, it, holders);
    json_put(at->answer, "chosen", describe_outcome(at, pairing_find(it, it.row->pick)));
    const char *setting = setting_of_limit(at, it), *tense = at->stale ? "was" : "is";
    int32_t limit = pairing_column(it)->limit;
    bool is_met = pairing_need(it) != UNMET,
         by_heads = !is_met || json_array_size(holders) >= (size_t)limit;
    if (limit == LIMIT_BLOCKED)
        why_say(at, "no_capacity", setting, "%s %s blocked.", why_name_pair(at, it), tense);
    else if (by_heads)
        why_say(at, "no_capacity", setting, "%s %s full: held by %s.", why_name_pair(at, it), tense,
                why_name_holders(at, holders));
    else
        why_say(at, "no_capacity", why_text(at, "plan/batches/%u/budget", at->cause.pair.batch),
                "%s", sentence_of_need(at, it, holders));
    if (by_heads && is_met)
        why_add(at, "Besides, %s", sentence_of_need(at, it, holders));
    else if (!is_met && limit != LIMIT_BLOCKED && pair_table_has_budget(it.table))
        why_add(at, "Its need of %.15g had shares of only %.15g, but its limit by heads is %d.",
                amount(need_of(it)), amount(shares_given(at, it)), limit);
    trial trial;
    status status = trial_open(at, it, &trial, error);
    if (trial.trusted)
        add_without_limit(at, &trial, it);
    trial_close(&trial);
    return status;
}

static status add_filled(inquiry *at, pairing it, error *error) {
    json_t *fillers;
    TRY(find_fillers(at, it, &fillers, error));
    if (fillers) {
        put_holders(at, it, fillers);
        why_add(at, "%s filled up in that batch, and went to %s.", why_name_pair(at, it),
                why_name_holders(at, fillers));
    }
    return STATUS_OK;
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

    int deciding[TERMS_MAX], count = find_deciding(&both, deciding);
    const char *setting = !(both.ahead && tried)
                              ? why_text(at, "plan/batches/%u/allocator", at->cause.pair.batch)
                          : count ? setting_of_term(at, &both, deciding[0])
                                  : setting_of_undecided(at, &both);
    (both.ahead ? say_lead : say_passed_over)(at, &both, setting);
    json_object_update_new(
        at->answer, json_pack("{so so sn sn}", "chosen", describe_outcome(at, both.chosen), "lead",
                              both.chosen.pair == NO_INDEX ? json_null() : describe_lead(&both),
                              "deciding", "without"));
    if (tried)
        put_trials(at, &both, deciding, count);
    else if (both.ahead)
        why_add(at, "The record can't show which term the %s allocator went by.", allocator_of(at));
    if (both.ahead)
        add_quotes(at, &both, deciding, count);
    return add_filled(at, it, error);
}
