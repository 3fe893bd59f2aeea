#include "engine/assign/resolve.h"

#include "engine/command/executor.h"
#include "engine/command/order.h"
#include "engine/state/state.h"
#include "schema/extension.h"

enum {
    DEFAULT_RADIUS = 50 * LENGTH_SCALE
}; /* in metres */

static bool names_the_dead(const world *world, const name_list *tags) {
    EACH (tag, *tags)
        if (tag_satisfies_charged(world->budget, *tag, world->dead_tag))
            return true;
    return false;
}

/* A plan gives a dead unit only a command that asks for one. */
static bool is_too_dead(const world *world, const command *command, const actor *unit) {
    const match *asked = command->requires.unit;
    return world->rules > RULES_1 && unit->dead &&
           !(asked && (names_the_dead(world, &asked->all) || names_the_dead(world, &asked->any)));
}

static option make_option(const resolver *resolver, const name *command_name, int64_t variant) {
    world *world = resolver->work->world;
    option made = {.ruling = {command_name, variant, VERDICT_OK, NULL}};
    budget_charge(world->budget, 16);
    const command *defined = definition_value(registry_find(&world->commands, command_name));
    made.command = defined ? command_variant(defined, &made.ruling.variant) : NULL;
    if (!made.command) {
        made.ruling.verdict = VERDICT_NO_COMMAND;
        made.ruling.reason = defined ? "bad_variant" : "unknown_command";
        return made;
    }
    made.ruling.reason = is_too_dead(world, made.command, resolver->unit)
                             ? "unit_dead"
                             : request_obey_fault(world, made.command, resolver->unit);
    if (made.ruling.reason)
        made.ruling.verdict = VERDICT_CANNOT_OBEY;
    int64_t radius = made.command->has_acquisition_radius
                         ? made.command->acquisition_radius
                         : settings_metres(&world->settings, DEFAULT_RADIUS);
    made.ruling.radius = radius;
    made.distance_scale = radius ? (double)AMOUNT_SCALE / (double)radius : 0;
    return made;
}

static const intent *find_intent(const actor *unit, const name *tag) {
    EACH (mapped, *(const intent_list *)unit->intents->value)
        if (tag_equal(mapped->key, tag))
            return mapped;
    return NULL;
}

static void list_entries(resolver *out) {
    const intent *mapped = find_intent(out->unit, out->intent);
    out->count = 0;
    for (uint32_t i = 0; mapped && i < mapped->entries.count; i++) {
        const intent_entry *entry = &mapped->entries.items[i];
        if (!match_holds_for(out->work->world->budget, entry->when.unit, out->unit) ||
            !match_holds_for(out->work->world->budget, entry->when.context,
                             out->work->session->context))
            continue;
        option *added = &out->entries[out->count++];
        *added = make_option(out, entry->command, entry->variant);
        if (!(added->when_target = entry->when.target))
            return;
    }
    out->entries[out->count++] =
        (option){.ruling = {.verdict = VERDICT_NO_COMMAND,
                            .reason = mapped ? "no_entry_applies" : "intent_not_mapped"}};
}

/* With no target, only the last entry applies. */
static uint32_t first_entry(const resolver *resolver, const pool_member *member) {
    uint32_t at = member ? 0 : resolver->count - 1;
    while (at + 1 < resolver->count &&
           !match_holds(resolver->work->world->budget, resolver->entries[at].when_target,
                        member_subject(member)))
        at++;
    return at;
}

static const option *ask_plugin(resolver *resolver, const choice *link, const pool_member *member) {
    world *world = resolver->work->world;
    int64_t variant = 0;
    budget_charge(world->budget, PLUGIN_WORK);
    const char *command =
        ((const muster_resolver *)choice_table(link))
            ->resolve(&(muster_call){world, resolver->work->session->context, link->settings},
                      resolver->unit, resolver->intent->text, member, &variant);
    if (!command)
        return NULL;
    resolver->answer = make_option(resolver, world_word(world, command), variant);
    return &resolver->answer;
}

/* The first resolver that answers wins. The unit's intents come last, unless its list places them.
 */
static const option *ask(resolver *resolver, const pool_member *member, uint32_t *rank) {
    uint32_t entry = first_entry(resolver, member), link = 0;
    const option *answer = NULL;
    for (; resolver->chain && link < resolver->chain->count && !answer; link += !answer) {
        const choice *next = &resolver->chain->items[link];
        if (next->shape == &custom_shape)
            answer = ask_plugin(resolver, next, member);
        else if (resolver->entries[entry].ruling.command)
            answer = &resolver->entries[entry];
    }
    *rank = link * (INTENT_ENTRIES_MAX + 1) + (answer == &resolver->answer ? 0 : entry);
    return answer ? answer : &resolver->entries[entry];
}

void resolver_prepare(resolver *out, const workspace *work, const batch *batch, const actor *unit) {
    out->work = work;
    out->unit = unit;
    out->intent = batch->intent;
    out->chain = definition_value(unit->resolvers);
    budget_charge(work->world->budget, 16 + ((const intent_list *)unit->intents->value)->count);
    list_entries(out);
    out->untargeted = *ask(out, NULL, &out->untargeted_rank);
    out->targetless = out->untargeted.command && command_targetless(out->untargeted.command);
}

const option *resolver_option(resolver *resolver, const pool_member *member) {
    uint32_t rank;
    const option *found = ask(resolver, member, &rank);
    if (!resolver->targetless || rank < resolver->untargeted_rank)
        return found;
    /* A plug-in has no entries, so for it "earlier" means anything but what it gave with no target.
     */
    const ruling *untargeted = &resolver->untargeted.ruling;
    bool differs = found->ruling.command != untargeted->command ||
                   found->ruling.variant != untargeted->variant;
    return rank == resolver->untargeted_rank && differs ? found : NULL;
}
