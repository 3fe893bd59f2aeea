/* A squad's settings as they are written. */
#include "engine/state/state.h"
#include "engine/tactics/squad.h"

enum {
    SIZE_MAX_MEMBERS = 1024
};

const char *const squad_intent_words[] = {"hold", "engage", "advance", "retreat", NULL};
static const shape intent_shape = {WORD_OF(squad_intent_words)};
const shape squad_intents_shape = {LIST_OF(intent_shape), .name = "intents", .max = 64,
                                   .loose = true};

const shape share_shape = {SHAPE_NUMBER, "number", .scale = AMOUNT_SCALE, .max = AMOUNT_SCALE};
static const shape rate_shape = {SHAPE_NUMBER, "number", .scale = AMOUNT_SCALE,
                                 .max = INT64_C(1000) * AMOUNT_SCALE};
static const shape members_shape = {SHAPE_NUMBER, .scale = 1, .max = SIZE_MAX_MEMBERS};

static const field recruitment_fields[] = {
    {FIELD(recruitment, size, members_shape), .required = true,
     .help = "It recruits until it has so many living members."},
    {FIELD(recruitment, match, match_box_shape), .help = "Holds for each recruit."},
    {FIELD(recruitment, attitude, attitudes_shape),
     .help = "Its first living member's to each is one of these. `friendly`, by default."},
    {NOTED_FIELD(recruitment, radius, length_shape),
     .help = "From that member. Anywhere, by default."},
    {0},
};
static const shape recruitment_shape = {
    OBJECT("recruitment", recruitment, recruitment_fields),
    .help = "Which living, commandable actors without a squad it takes in, nearest first."};
static const shape recruitment_box_shape = {BOX_OF(recruitment_shape)};

#define SHARE(member, tenths)                                                                      \
    NOTED_FIELD(squad_settings, member, share_shape), .fallback = (tenths)*AMOUNT_SCALE / 10
#define TIME(member, its_shape, milliseconds)                                                      \
    NOTED_FIELD(squad_settings, member, its_shape), .fallback = INT64_C(1000) * (milliseconds)

static const field squad_fields[] = {
    {TIME(interval, interval_shape, 250), .help = "Between its steps."},
    {METRES_FIELD(squad_settings, sight_range, 40000),
     .help = "How far members see, and are seen. 0 leaves sight to `set_confidence`."},
    {NOTED_FIELD(squad_settings, confidence_gain, rate_shape),
     .fallback = INT64_C(4) * AMOUNT_SCALE, .help = "Each second that a hostile is in sight."},
    {NOTED_FIELD(squad_settings, confidence_loss, rate_shape), .fallback = AMOUNT_SCALE / 2,
     .help = "Each second that it isn't."},
    {SHARE(share_confidence, 6), .help = "What a member needs to share its target."},
    {SHARE(share_strength, 6), .help = "What the others' confidence in it rises to."},
    {TIME(share_interval, time_shape, 250), .help = "The least time between shares."},
    {NOTED_FIELD(squad_settings, mute_sharing, flag_shape), .help = "Nothing is shared."},
    {NOTED_FIELD(squad_settings, attack_tokens, members_shape), .fallback = 2,
     .help = "How many members may hold one."},
    {SHARE(token_confidence, 6),
     .help = "What a member needs to get a token, or a squad to advance."},
    {SHARE(token_loss_confidence, 3), .help = "At this or less, a token is lost."},
    {TIME(token_hold, time_shape, 2000), .help = "How long a token is safe from a better rank."},
    {NOTED_FIELD(squad_settings, token_margin, rate_shape), .fallback = AMOUNT_SCALE / 4,
     .help = "How much better that rank must be."},
    {SHARE(engage_confidence, 1), .help = "Over this, it engages."},
    {METRES_FIELD(squad_settings, advance_distance, 18000),
     .help = "It advances only on a target that is farther than this."},
    {TIME(intent_time, time_shape, 3000), .help = "The least time that an intent lasts."},
    {SHARE(retreat_losses, 5), .help = "The share of its peak size whose loss makes it retreat."},
    {TIME(retreat_time, time_shape, 10000), .help = "How long it retreats."},
    {TIME(bound_time, interval_shape, 3000), .help = "Each half's turn, in an advance."},
    {METRES_FIELD(squad_settings, bound_distance, 6000),
     .help = "How far a half goes in its turn."},
    {NOTED_FIELD(squad_settings, recruit, recruitment_box_shape), .nullable = true,
     .help = "Whom it takes in. Nobody, by default."},
    {0},
};
const shape squad_settings_shape = {OBJECT("squad settings", squad_settings, squad_fields),
                                    .help = "How a squad shares, attacks, advances and retreats."};

squad_settings squad_settings_of(const world *world, const name *squad) {
    const squad_settings *own =
                             definition_value(registry_find(&world->tactics.squad_settings, squad)),
                         *common = definition_value(world->tactics.squad_defaults);
    squad_settings whole;
    if (own)
        whole = *own;
    else
        shape_start(&squad_settings_shape, &whole);
    if (common)
        shape_overlay(squad_fields, &whole, common);
    settings_fill(&world->settings, squad_fields, &whole);
    return whole;
}
