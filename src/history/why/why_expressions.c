#include "history/why/why_expressions.h"

#include "history/state/definitions.h"

enum {
    QUOTES_MAX = TERMS_MAX + 2
};

json_t *why_written_batch(const inquiry *at) {
    return json_array_get(json_object_get(json_object_get(at->evaluation, "plan"), "batches"),
                          at->cause.pair.batch);
}

static json_t *in_section(const json_t *owner, const char *section, const char *name) {
    return json_object_get(json_object_get(owner, section), name);
}

/* Under rules 1 that may need plug-ins, and then there are none to quote. */
static status read_definitions(inquiry *at, int64_t tick, json_t **out, error *error) {
    status status = history_shared_definitions(at->db, at->question.world, tick, out, error);
    why_keep(at, *out);
    return status == STATUS_UNAVAILABLE ? STATUS_OK : status;
}

status why_read_commands(inquiry *at, error *error) {
    const pair_table *table = &at->tables.items[at->cause.pair.batch];
    const json_t *batch = why_written_batch(at);
    bool wanted =
        table->terms.count > USUAL_TERMS + json_object_size(json_object_get(batch, "terms"));
    EACH (ruled, table->rulings)
        wanted |= ruled->verdict == VERDICT_RULED_OUT && ruled->reason &&
                  !in_section(batch, "where", ruled->reason);
    return wanted ? read_definitions(at, at->cause.from.tick, &at->definitions, error) : STATUS_OK;
}

/* A command's variant as written, or NULL; and its setting. */
static const json_t *find_command(inquiry *at, const json_t *definitions, const char *name,
                                  int64_t variant, const char **setting) {
    const json_t *command = json_object_get(definitions, why_text(at, "commands %s", name)),
                 *variants = json_object_get(command, "variants");
    *setting = variants ? why_text(at, "commands/%s/variants/%d", name, (int)variant)
                        : why_text(at, "commands/%s", name);
    return variants ? json_array_get(variants, (size_t)variant) : command;
}

status why_find_failed_condition(inquiry *at, const json_t *order, const char **setting,
                                 error *error) {
    const char *reason = json_text_at(order, "reason"), *command = json_text_at(order, "command"),
               *place;
    json_t *definitions = NULL;
    if (!reason || !command || !text_lists("rejected dropped", json_text_at(order, "result")))
        return STATUS_OK;
    TRY(read_definitions(at, json_integer_at(order, "tick"), &definitions, error));
    if (in_section(
            find_command(at, definitions, command, json_integer_at(order, "variant"), &place),
            "where", reason))
        *setting = why_text(at, "%s/where/%s", place, reason);
    return STATUS_OK;
}

static void find_in_command(inquiry *at, const ruling *ruled, const char *section, quote *out) {
    const char *name = out->name, *place;
    if (strncmp(name, COMMAND_PREFIX, strlen(COMMAND_PREFIX)) == 0)
        name += strlen(COMMAND_PREFIX);
    else if (in_section(why_written_batch(at), section, name))
        return;
    const json_t *command =
        find_command(at, at->definitions, ruled->command->text, ruled->variant, &place);
    out->written = in_section(command, section, name);
    out->setting = why_text(at, "%s/%s/%s", place, section, name);
    out->of_command = true;
}

quote why_quote(inquiry *at, pairing it, const char *section, const char *name) {
    quote made = {in_section(why_written_batch(at), section, name), name,
                  why_text(at, "plan/batches/%u/%s/%s", at->cause.pair.batch, section, name)};
    if (it.pair != NO_INDEX && pairing_ruling(it)->command)
        find_in_command(at, pairing_ruling(it), section, &made);
    if (json_is_string(made.written) &&
        program_compile(json_string_value(made.written), &at->reader.arena, &made.program,
                        &(error){0}))
        made.written = NULL;
    bool reads_target = made.program.root && made.program.root->scope & OF_TARGET;
    if (it.pair == NO_INDEX || (reads_target && !it.table->column[it.pair]))
        made = (quote){NULL, name, made.setting};
    return made;
}

const char *why_name_quote(inquiry *at, const quote *quoted) {
    if (json_is_string(quoted->written))
        return json_string_value(quoted->written);
    return json_is_number(quoted->written)
               ? why_text(at, "%.15g", json_number_value(quoted->written))
           : json_is_true(quoted->written) ? "true"
                                           : "false";
}

/* False for a ray or a path that the pair didn't need. */
static bool find_code(pairing it, const input_spec *read, int32_t *out) {
    EACH (plane, it.table->inputs) {
        if (!text_equal(plane->name, read->label))
            continue;
        *out = pair_table_value(it.table, it.row, it.pair, plane);
        return *out != INPUT_UNREAD || input_kinds[read->id].cost == COST_SLIGHT;
    }
    return false;
}

/* Whether one attribute is `max_` and the other, of the same actor. */
static bool is_ceiling(const input_spec *most, const input_spec *of) {
    return most->id == INPUT_ATTRIBUTE && of->id == INPUT_ATTRIBUTE && most->first == of->first &&
           strncmp(most->text, "max_", 4) == 0 && text_equal(most->text + 4, of->text) &&
           strncmp(of->text, "max_", 4) != 0;
}

/* NULL for one that is told with another. */
static const char *name_input(inquiry *at, pairing it, const program *all, const input_spec *read) {
    int32_t code, most;
    if (!find_code(it, read, &code))
        return NULL;
    double value = (double)input_unpack(code) / AMOUNT_SCALE;
    if (input_kinds[read->id].is_flag)
        return why_text(at, "%s %s", read->label, code ? "true" : "false");
    if (read->id == INPUT_PATH_LENGTH && value == NO_PATH_LENGTH)
        return why_text(at, "%s: no path", read->label);
    if (read->id != INPUT_ATTRIBUTE)
        return why_text(at, "%s %.15g%s", read->label, value, read->id == INPUT_WAITED ? " s" : "");
    const char *ceiling = "";
    EACH (other, all->inputs) {
        if (code == INPUT_MISSING || !find_code(it, other, &most) || most == INPUT_MISSING)
            continue;
        if (is_ceiling(read, other))
            return NULL;
        if (is_ceiling(other, read))
            ceiling = why_text(at, " of %.15g", (double)input_unpack(most) / AMOUNT_SCALE);
    }
    const char *owner = read->first == WHO_UNIT      ? why_text(at, "%s's ", it.row->id->text)
                        : read->first == WHO_CONTEXT ? "the context's "
                                                     : "";
    if (code == INPUT_MISSING)
        return why_text(at, "%s%s missing", owner, read->text);
    return why_text(at, "%s%s %.15g%s", owner, read->text, value, ceiling);
}

const char *why_name_inputs(inquiry *at, pairing it, const quote *quoted, value_scope scope) {
    const char *text = NULL;
    EACH (read, quoted->program.inputs) {
        const char *more =
            (read->scope & scope) == scope ? name_input(at, it, &quoted->program, read) : NULL;
        if (more)
            text = text ? why_text(at, "%s, %s", text, more) : more;
    }
    return text ? why_text(at, " (%s)", text) : "";
}

typedef struct {
    quote items[QUOTES_MAX];
    uint32_t count;
} quotes;

static void add_quote(quotes *all, quote quoted) {
    if (quoted.written)
        all->items[all->count++] = quoted;
}

/* The condition that ruled a pair out; or its terms, and its budget. */
static void list_quotes(inquiry *at, pairing it, bool with_terms, quotes *out) {
    const ruling *ruled = pairing_ruling(it);
    out->count = 0;
    if (ruled->verdict == VERDICT_RULED_OUT && ruled->reason)
        add_quote(out, why_quote(at, it, "where", ruled->reason));
    if (!verdict_scored(ruled->verdict))
        return;
    for (uint32_t term = USUAL_TERMS; with_terms && term < it.table->terms.count; term++)
        add_quote(out, why_quote(at, it, "terms", it.table->terms.items[term].name));
    if (pair_table_has_budget(it.table) && it.table->column[it.pair]) {
        add_quote(out, why_quote(at, it, "budget", "need"));
        add_quote(out, why_quote(at, it, "budget", "share"));
    }
}

static json_t *describe_quote(pairing it, const quote *quoted) {
    json_t *inputs = json_object(), *missing = json_array();
    EACH (read, quoted->program.inputs) {
        int32_t code = 0;
        json_put(inputs, read->label,
                 find_code(it, read, &code) ? json_scaled(input_unpack(code), AMOUNT_SCALE)
                                            : json_null());
        if (code == INPUT_MISSING)
            json_array_append_new(missing, json_string(read->label));
    }
    return json_pack("{ss sO ss so so}", "name", quoted->name, "expression", quoted->written,
                     "setting", quoted->setting, "inputs", inputs, "missing", missing);
}

void why_put_expressions(inquiry *at, const char *key, pairing it) {
    json_t *pair = json_object_get(at->answer, key);
    if (!json_is_object(pair) || it.pair == NO_INDEX)
        return;
    quotes all;
    list_quotes(at, it, true, &all);
    if (all.count)
        json_put(pair, "expressions", json_array());
    EACH (each, all)
        json_array_append_new(json_object_get(pair, "expressions"), describe_quote(it, each));
}

static bool is_read(const input_spec *read, who party, const char *attribute) {
    if (attribute)
        return read->id == INPUT_ATTRIBUTE && read->first == party &&
               text_equal(read->text, attribute);
    const char *arguments = read->id == INPUT_ATTRIBUTE ? "" : input_kinds[read->id].arguments;
    return arguments[0] == 'p' && (read->first == party || (arguments[1] && read->second == party));
}

bool why_expressions_read(inquiry *at, side side, const char *attribute) {
    pairing it = why_pair_of_cause(at);
    quotes all = {.count = 0};
    if (it.pair != NO_INDEX)
        list_quotes(at, it, at->cause.progress != GOT_FULL, &all);
    EACH (each, all)
        EACH (read, each->program.inputs)
            if (is_read(read, side == SIDE_UNIT ? WHO_UNIT : WHO_TARGET, attribute))
                return true;
    return false;
}
