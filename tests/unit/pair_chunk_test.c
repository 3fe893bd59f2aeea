/* Pair chunks give back any tables at all, even those that defeat every guess. */
#include "base/random.h"
#include "engine/assign/terms.h"
#include "store/codecs/pair_reader.h"
#include "store/codecs/pair_writer.h"
#include "support.h"

enum {
    FRAMES = 12,
    BATCHES = 2,
    POOL = 9
};

typedef struct {
    uint64_t random;
    document home;
    uint32_t more_terms;
} dice;

static int32_t draw(dice *dice, int64_t least, int64_t most) {
    return (int32_t)random_between(&dice->random, least, most);
}

/* Mostly the same, so that there are long runs without a change. */
static int32_t some_value(dice *dice) {
    int32_t kind = draw(dice, 0, 9);
    return kind < 6 ? 0 : kind < 9 ? draw(dice, -2, 2) : draw(dice, INT32_MIN, INT32_MAX);
}

static const name *some_name(dice *dice) {
    return names_add(&dice->home.names, &(char){(char)draw(dice, 'a', 'm')}, 1);
}

static void add_targets(dice *dice, pair_table *table) {
    table->targets.items = TAKE(&dice->home.arena, target_column, POOL + 1);
    table->targets.count = 1;
    for (uint32_t position = 0; position < POOL; position += (uint32_t)draw(dice, 1, 3)) {
        bool located = draw(dice, 0, 2) == 0;
        table->targets.items[table->targets.count++] =
            (target_column){located && draw(dice, 0, 1) ? NULL : some_name(dice),
                            draw(dice, 0, 3) ? NULL : some_name(dice),
                            {located * draw(dice, 0, 1), located * some_value(dice)},
                            located,
                            position,
                            some_value(dice),
                            some_value(dice),
                            some_value(dice)};
    }
}

static void add_pairs(dice *dice, pair_table *table, unit_row *row) {
    int32_t form = draw(dice, 0, 3); /* no target, some targets, or every one */
    for (uint32_t column = form != 0; column < (form ? table->targets.count : 1); column++) {
        if (form == 1 && draw(dice, 0, 1))
            continue;
        uint32_t pair = row->first + row->count++;
        table->column[pair] = column;
        table->ruling[pair] = (uint32_t)draw(dice, 0, table->rulings.count - 1);
        bool scored = verdict_scored(table->rulings.items[table->ruling[pair]].verdict);
        table->scores[pair] = scored ? some_value(dice) : 0;
        row->pick = draw(dice, 0, 4) ? row->pick : column;
    }
}

static void add_term(dice *dice, pair_table *table, const char *name, value_scope scope) {
    const uint32_t counts[] = {1, table->units.count, table->targets.count, table->count};
    int32_t *values = pair_table_add_term(table, &dice->home.arena, name, scope);
    for (uint32_t i = scope == OF_TARGET; i < counts[scope]; i++)
        values[i] =
            scope != OF_PAIR || verdict_scored(table->rulings.items[table->ruling[i]].verdict)
                ? some_value(dice)
                : 0;
}

static void add_input(dice *dice, pair_table *table, const char *name, value_scope scope) {
    const uint32_t counts[] = {1, table->units.count, table->targets.count, table->count};
    int32_t *values = pair_table_add_input(table, &dice->home.arena, name, scope);
    for (uint32_t i = scope == OF_TARGET; i < counts[scope]; i++)
        values[i] = some_value(dice) / 2 & INT32_MAX >> 1;
}

static void add_terms(dice *dice, pair_table *table) {
    static const char *const names[] = {"luck", "mood", "threat", "grudge", "wind", "pace"};
    pair_table_reserve_terms(table, &dice->home.arena, TERMS_MAX);
    for (int i = 0; i < USUAL_TERMS; i++)
        add_term(dice, table, term_kinds[i].name, term_kinds[i].scope);
    pair_table_reserve_inputs(table, &dice->home.arena, COUNT_OF(names));
    /* They come and go from frame to frame, and change places. */
    for (uint32_t i = 0, turn = (uint32_t)draw(dice, 0, 1);
         i < (text_equal(table->batch->text, "b") ? dice->more_terms : 0); i++) {
        uint32_t which = (i + turn) % dice->more_terms;
        if (draw(dice, 0, 4))
            add_term(dice, table, names[which], (which + 3) % SCOPES);
        if (draw(dice, 0, 4))
            add_input(dice, table, which ? names[which] : "distance", (which + 3) % SCOPES);
    }
    pair_table_total(table);
}

static pair_table some_table(dice *dice, const name *batch) {
    const name *command = some_name(dice);
    const ruling rulings[] = {{command, 0, VERDICT_OK, NULL, 5000},
                              {command, 0, VERDICT_BELOW_MIN_SCORE, MIN_SCORE_REASON, 5000},
                              {command, 1, VERDICT_BELOW_MIN_SCORE, "other"},
                              {NULL, 0, VERDICT_NO_COMMAND, "none"}};
    pair_table table = {
        batch, some_value(dice),
        .rulings = {arena_copy(&dice->home.arena, rulings, 1, sizeof rulings), COUNT_OF(rulings)}};
    add_targets(dice, &table);
    pair_table_reserve(&table, &dice->home.arena, POOL * POOL);
    table.count = 0;
    table.units.items = TAKE(&dice->home.arena, unit_row, POOL);
    for (uint32_t position = (uint32_t)draw(dice, 0, POOL); position < POOL; position++) {
        unit_row *row = &table.units.items[table.units.count++];
        *row = (unit_row){some_name(dice), position, table.count, 0, NO_INDEX};
        add_pairs(dice, &table, row);
        table.count += row->count;
    }
    add_terms(dice, &table);
    return table;
}

static json_t *describe_pairs(const pair_table *table, const unit_row *row) {
    json_t *pairs = json_array();
    for (uint32_t pair = row->first; pair < row->first + row->count; pair++) {
        const ruling *ruling = &table->rulings.items[table->ruling[pair]];
        json_t *terms = json_object();
        for (uint32_t i = 0; verdict_scored(ruling->verdict) && i < table->terms.count; i++)
            json_put(terms, table->terms.items[i].name,
                     json_integer(pair_table_term(table, row, pair, i)));
        EACH (read, table->inputs)
            json_array_append_new(
                pairs, json_pack("[si]", read->name, pair_table_value(table, row, pair, read)));
        json_array_append_new(
            pairs, json_pack("[i s? i i s? o i b]", table->column[pair], name_text(ruling->command),
                             (int)ruling->variant, ruling->verdict, ruling->reason, terms,
                             table->scores[pair], row->pick == table->column[pair]));
    }
    return pairs;
}

static json_t *describe(const pair_table *table, const char *unit) {
    json_t *all = json_pack("[si]", table->batch->text, table->min_score);
    EACH (each, table->targets)
        json_array_append_new(all, json_pack("[s?s? iii b iIiii]", name_text(each->actor),
                                             name_text(each->source_tag), each->location.x,
                                             each->location.y, each->location.z, each->located,
                                             each->position, (json_int_t)each->shared, each->limit,
                                             each->held, each->taken));
    EACH (row, table->units)
        json_array_append_new(
            all, json_pack("[siI o]", row->id->text, row->position, (json_int_t)row->shared,
                           !unit || text_equal(unit, row->id->text) ? describe_pairs(table, row)
                                                                    : json_array()));
    return all;
}

static void read_at_random(dice *dice, pair_chunk *chunk, batch_facts given[FRAMES][BATCHES]) {
    for (int round = 0; round < 20; round++) {
        int32_t frame = draw(dice, 0, FRAMES - 1);
        const char *unit = draw(dice, 0, 1) ? NULL : some_name(dice)->text;
        pair_tables read;
        assert_true(pair_chunk_read(
            chunk, &(pair_request){3 * (int64_t)frame, unit, NULL, &dice->home.arena}, &read));
        for (int batch = 0; batch < BATCHES; batch++) {
            json_t *wanted = describe(&given[frame][batch].pairs, unit),
                   *found = describe(&read.items[batch], NULL);
            if (!json_equal(wanted, found))
                fail_msg("%s\n%s", json_dumps(wanted, 0), json_dumps(found, 0));
            json_decref(wanted);
            json_decref(found);
        }
    }
}

static void any_tables_come_back(void **state) {
    (void)state;
    packer packer = {0};
    for (uint64_t seed = 1; seed <= 150; seed++) {
        dice dice = {seed, .more_terms = seed % 7};
        batch_facts given[FRAMES][BATCHES];
        pair_writer *writer = pair_writer_create();
        for (int64_t frame = 0; frame < FRAMES; frame++) {
            for (int batch = 0; batch < BATCHES; batch++)
                given[frame][batch].pairs =
                    some_table(&dice, names_add_text(&dice.home.names, batch ? "b" : "a"));
            pair_writer_add(writer, 3 * frame, &(evaluation){.batches = {given[frame], BATCHES}});
        }
        buffer stored = {0};
        pair_writer_encode(writer, &packer, &stored);
        pair_chunk *chunk = pair_chunk_open(buffer_bytes(&stored));
        read_at_random(&dice, chunk, given);
        pair_chunk_close(chunk);
        pair_writer_destroy(writer);
        array_free(stored);
        document_free(&dice.home);
    }
    packer_free(&packer);
}

int main(void) {
    json_setup();
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_tables_come_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
