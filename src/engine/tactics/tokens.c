/* Attack tokens limit how many of a squad's members attack at once. Members are ranked by
 * confidence in their target, cover, exposure and distance, and free tokens go to the best. So that
 * tokens don't flit about, a step swaps at most one: its holder must have had it for `token_hold`,
 * and be outranked by `token_margin`. */
#include "engine/state/state.h"
#include "engine/tactics/claim.h"
#include "engine/tactics/squad_parts.h"

enum {
    COVER_RANK = AMOUNT_SCALE / 2, /* for high cover, and half of it for low */
    UNEXPOSED_RANK = AMOUNT_SCALE / 4,
    METRE_RANK = AMOUNT_SCALE / 50,
};

static int64_t rank_of(const world *world, const actor *member) {
    budget_charge(world->budget, 4);
    const membership *part = &member->agent.member;
    const actor *target = world_actor(world, part->target);
    const cover_point *cover = claim_cover(world, member);
    double metres = target ? point_distance(member->position, target->position) /
                                 (double)settings_metres(&world->settings, LENGTH_SCALE)
                           : 0;
    int64_t sheltered = cover ? (int64_t)cover->quality * COVER_RANK / COVER_HIGH : 0;
    return clamp_within(part->confidence + sheltered + (part->exposed ? 0 : UNEXPOSED_RANK) -
                            round_whole(metres * METRE_RANK),
                        SCORE_MAX);
}

static void hand_over(world *world, squad *squad, actor *member, const char *lost_as) {
    membership *part = &member->agent.member;
    part->token = !lost_as;
    part->token_us = lost_as ? 0 : world->time_us;
    squad_announce(world, squad, member, lost_as ? EVENT_TOKEN_LOST : EVENT_TOKEN_GRANTED,
                   (event){.reason = world_word(world, lost_as),
                           .confidence = part->confidence,
                           .rank = rank_of(world, member),
                           .has_confidence = GIVEN,
                           .has_rank = GIVEN});
}

void token_take(world *world, squad *squad, actor *member, const char *reason) {
    if (member->agent.member.token)
        hand_over(world, squad, member, reason);
}

static int64_t count_holders(const squad *squad) {
    int64_t count = 0;
    EACH (member, squad->members)
        count += (*member)->agent.member.token;
    return count;
}

typedef struct {
    actor *member; /* NULL if there is none */
    int64_t rank;
} ranked;

/* Of those that have held theirs so long. Of equal ranks, the earlier member keeps it. */
static ranked worst_holder(const squad_step *step, int64_t held_us) {
    ranked worst = {NULL, INT64_MAX};
    budget_charge(step->world->budget, step->squad->members.count);
    EACH (member, step->squad->members) {
        const membership *part = &(*member)->agent.member;
        if (!part->token || step->world->time_us - part->token_us < held_us)
            continue;
        int64_t rank = rank_of(step->world, *member);
        if (rank <= worst.rank)
            worst = (ranked){*member, rank};
    }
    return worst;
}

static ranked best_challenger(const squad_step *step) {
    ranked best = {NULL, INT64_MIN};
    budget_charge(step->world->budget, step->squad->members.count);
    EACH (member, step->squad->members) {
        const membership *part = &(*member)->agent.member;
        if (part->token || part->confidence < step->settings.token_confidence ||
            part->confidence <= step->settings.token_loss_confidence)
            continue;
        int64_t rank = rank_of(step->world, *member);
        if (rank > best.rank)
            best = (ranked){*member, rank};
    }
    return best;
}

void tokens_limit(const squad_step *step) {
    for (int64_t held = count_holders(step->squad); held > step->settings.attack_tokens; held--) {
        actor *worst = worst_holder(step, 0).member;
        if (worst)
            hand_over(step->world, step->squad, worst, "over_limit");
    }
}

void tokens_step(const squad_step *step) {
    world *world = step->world;
    squad *squad = step->squad;
    EACH (member, squad->members)
        if ((*member)->agent.member.confidence <= step->settings.token_loss_confidence)
            token_take(world, squad, *member, "unconfident");
    ranked best = best_challenger(step);
    for (int64_t held = count_holders(squad); best.member && held < step->settings.attack_tokens;
         held++) {
        hand_over(world, squad, best.member, NULL);
        best = best_challenger(step);
    }
    ranked worst = worst_holder(step, step->settings.token_hold);
    if (best.member && worst.member && best.rank > worst.rank &&
        best.rank >= worst.rank + step->settings.token_margin) {
        hand_over(world, squad, worst.member, "outranked");
        hand_over(world, squad, best.member, NULL);
    }
}
