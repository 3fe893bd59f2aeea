/* unknown_attribute: an expression reads an attribute that no actor has had, and that the scenario
 * gives to none. It is withdrawn as soon as one has it. */
#include "history/detectors/detectors.h"

#include "base/nearest.h"
#include "engine/assign/session.h"
#include "engine/command/command.h"

/* One attribute, in one expression; or with no count, a command that has had such a one. */
typedef struct {
    word key;
    episode found;
    int64_t number;
    word attribute, setting;
    int64_t read_us; /* for which it has stood */
    int64_t version; /* of its session's setup, or of its command */
} mention;

/* Where the expressions that are being looked at are. */
typedef struct {
    inspector *inspector;
    records *mentions;
    episode found;
} source;

static int64_t version_now(const inspector *inspector, const records *mentions,
                           const episode *found) {
    const mention *command = found->command ? records_find(mentions, found->command) : NULL;
    const session_view *session = session_of(inspector, found->from.session_number);
    return command ? command->version : session && session->running ? session->setups : -1;
}

static void note_expression(const source *from, const expression *given, const char *setting) {
    inspector *inspector = from->inspector;
    arena_mark mark = arena_here(&inspector->scratch);
    const program *compiled = expression_compile(given, &inspector->scratch);
    EACH (read, compiled->inputs) {
        if (read->id != INPUT_ATTRIBUTE || is_known_attribute(inspector, word_of(read->text)))
            continue;
        word attribute = inspector_word(inspector, read->text),
             place = inspector_word(inspector, setting),
             key = key_of(key_of(key_of(from->found.from.session, from->found.from.batch), place),
                          attribute);
        if (from->found.command)
            records_get(from->mentions, from->found.command, sizeof(mention));
        mention *own = records_get(from->mentions, key, sizeof *own);
        if (!own->found.count)
            *own = (mention){key, from->found, .attribute = attribute, .setting = place};
        own->found.from = from->found.from;
        own->version = version_now(inspector, from->mentions, &own->found);
    }
    arena_rewind(&inspector->scratch, mark);
}

static void note_named(const source *from, const named_expressions *all, const char *owner,
                       const char *section) {
    EACH (each, *all)
        note_expression(
            from, &each->value,
            inspector_format(from->inspector, "%s/%s/%s", owner, section, each->key->text));
}

static void note_command(const source *from, const command *given, const char *setting) {
    note_named(from, &given->where, setting, "where");
    note_named(from, &given->terms, setting, "terms");
    EACH (variant, given->variants)
        note_command(from, variant,
                     inspector_format(from->inspector, "%s/variants/%td", setting,
                                      variant - given->variants.items));
}

static void note_plan(source from, int64_t session, const plan *given) {
    inspector *inspector = from.inspector;
    EACH (each, given->batches) {
        if (!each->where.count && !each->terms.count && !each->budget)
            continue;
        const origin *batch = &from.found.from;
        from.found.from = origin_of(inspector, session, inspector_name(inspector, each->name));
        note_named(&from, &each->where, batch_setting(inspector, batch, ""), "where");
        note_named(&from, &each->terms, batch_setting(inspector, batch, ""), "terms");
        if (!each->budget)
            continue;
        note_expression(&from, &each->budget->need, batch_setting(inspector, batch, "budget/need"));
        note_expression(&from, &each->budget->share,
                        batch_setting(inspector, batch, "budget/share"));
    }
}

static void note(inspector *inspector, records *mentions, const happening *row) {
    source from = {inspector,
                   mentions,
                   {FINDING_UNKNOWN_ATTRIBUTE, .count = 1, now(inspector), now(inspector)}};
    bool is_command = row->stream == DEFINITIONS && row->result == word_of("commands");
    const plan *planned =
        row->stream == SETUPS ? ((const session_spec *)row->value)->inline_plan : NULL;
    if (planned && session_of(inspector, row->session))
        note_plan(from, row->session, planned);
    mention *command = is_command ? records_find(mentions, row->name) : NULL;
    if (command)
        command->version++;
    from.found.command = row->name;
    if (is_command && row->value)
        note_command(&from, row->value, command_setting(inspector, row->name));
}

static void count_time(inspector *inspector, records *mentions) {
    EACH_RECORD (mention, own, *mentions) {
        bool stands =
            own->found.count && own->version == version_now(inspector, mentions, &own->found);
        if (own->found.count && !stands &&
            !own->read_us) { /* as when a fork's first tick mends it */
            withdraw(inspector, &own->number);
            own->found.count = 0;
        }
        if (!stands)
            continue;
        own->read_us += us_since(inspector, MAX(inspector->state.before.us, own->found.start.us));
        own->found.end = now(inspector);
    }
}

static void tell_mention(inspector *inspector, void *record) {
    mention *own = record;
    if (!own->found.count || is_known_attribute(inspector, own->attribute) ||
        own->read_us < threshold(inspector, FINDING_UNKNOWN_ATTRIBUTE, 0)) {
        withdraw(inspector, &own->number);
        return;
    }
    nearest near = {text_or(inspector, own->attribute, "")};
    EACH_RECORD (const word, known, inspector->tables[TABLE_OF_ATTRIBUTES])
        nearest_offer(&near, text_or(inspector, *known, ""));
    episode found = own->found;
    found.harm = (double)own->read_us / TIME_SCALE;
    const char *setting = text_or(inspector, own->setting, ""), *advice = input_advice(near.given);
    tell(inspector, &own->number, &found,
         (account){near.given, setting, NULL, json_pack("{ss?}", "nearest", near.best),
                   inspector_format(inspector,
                                    "%s reads \"%s\", which no actor in this recording has, so it "
                                    "is always 0%s",
                                    setting, near.given, advice ? advice : nearest_hint(&near))});
}

static bool is_settled(inspector *inspector, void *record) {
    const mention *own = record;
    return own->found.count && (is_known_attribute(inspector, own->attribute) ||
                                us_since(inspector, own->found.end.us) > SECONDS_US(NAMES_LAST_S));
}

const detector misspelling_detector = {
    sizeof(mention),      count_time, NOTES(DEFINITIONS) | NOTES(SETUPS), note,
    .tell = tell_mention, is_settled};
