/* The world's policies: capacity, and teams. */
#include "example.h"

static int32_t limit_by_size(const muster_call *call, const muster_target *target,
                             int32_t proposed) {
    const muster_actor *actor = muster_target_actor(target);
    if (muster_target_has_tag(target, "State.Locked"))
        return MUSTER_BLOCKED;
    if (muster_target_has_tag(target, "Place.Rally"))
        return MUSTER_UNLIMITED;
    int64_t size = actor ? muster_actor_attribute(actor, muster_setting_text(call, "attribute")) /
                               MUSTER_AMOUNT_SCALE
                         : 0;
    return size > INT32_MAX ? MUSTER_UNLIMITED : size > 0 ? (int32_t)size : proposed;
}

static const muster_setting by_size_settings[] = {
    MUSTER_SETTING("attribute", MUSTER_NAME, "How many units fit round an actor.",
                   .required = true),
    {0},
};
const muster_capacity_policy by_size_policy = {
    .about = MUSTER_ABOUT(
        muster_capacity_policy, MUSTER_CAPACITY_POLICY, "by_size",
        "Limits from an attribute. `State.Locked` is blocked, and `Place.Rally` unlimited.",
        by_size_settings),
    .limit = limit_by_size,
};

static const char *team_if_charmed(const muster_call *call, const muster_actor *actor,
                                   const char *proposed) {
    return muster_actor_has_tag(actor, "State.Charmed") ? muster_setting_text(call, "team")
                                                        : proposed;
}

static muster_attitude spare_the_surrendered(const muster_call *call, const muster_actor *from,
                                             const muster_actor *toward, muster_attitude proposed) {
    (void)call, (void)from;
    return proposed == MUSTER_HOSTILE && muster_actor_has_tag(toward, "State.Surrendered")
               ? MUSTER_NEUTRAL
               : proposed;
}

static const muster_setting charm_settings[] = {
    MUSTER_SETTING("team", MUSTER_NAME, "The team that the charmed fight for.", .required = true),
    {0},
};
const muster_team_policy charm_policy = {
    .about =
        MUSTER_ABOUT(muster_team_policy, MUSTER_TEAM_POLICY, "charm",
                     "`State.Charmed` changes sides, and nobody is hostile to `State.Surrendered`.",
                     charm_settings),
    .team = team_if_charmed,
    .attitude = spare_the_surrendered,
};
