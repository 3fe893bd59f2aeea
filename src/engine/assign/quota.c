/* The quota allocator: greedy, under a cap or a ratio for each role. */
#include "engine/assign/allocator.h"
#include "engine/state/actor.h"

enum {
    ROLES_MAX = 64,
    STEPWISE_TRIES = 8
};

typedef struct {
    const name *role;
    int64_t max, ratio;
    presence has_max, has_ratio;
} role_quota;

typedef struct {
    LIST(role_quota) roles;
} quota;

static uint32_t *group_units(const quota *settings, const allocation *problem) {
    uint32_t *group = TAKE(problem->scratch, uint32_t, problem->units);
    for (uint32_t unit = 0; unit < problem->units; unit++) {
        group[unit] = NO_INDEX;
        allocation_charge(problem, INT64_C(4) * settings->roles.count);
        for (uint32_t i = 0; i < settings->roles.count && group[unit] == NO_INDEX; i++)
            if (tag_satisfies(allocation_unit(problem, unit)->role, settings->roles.items[i].role))
                group[unit] = i;
    }
    return group;
}

/* Picks as if the batch were going to select `total` units, and says how many it did. */
static uint32_t take_for_total(const quota *settings, const uint32_t *group, uint32_t total,
                               allocation *problem) {
    int64_t left[ROLES_MAX];
    for (uint32_t i = 0; i < settings->roles.count; i++) {
        const role_quota *limit = &settings->roles.items[i];
        int64_t share =
            limit->has_ratio ? (limit->ratio * total + AMOUNT_SCALE - 1) / AMOUNT_SCALE : INT64_MAX;
        left[i] = limit->has_max ? MIN(limit->max, share) : share;
    }
    greedy_take(problem, &(allowance){group, left});
    uint32_t picked = 0;
    for (uint32_t unit = 0; unit < problem->units; unit++)
        picked += problem->pick[unit] != NO_INDEX;
    return picked;
}

static uint32_t try_total(const quota *settings, const uint32_t *group, uint32_t total,
                          const allocation *problem) {
    arena_mark mark = arena_here(problem->scratch);
    allocation trial = *problem;
    trial.room =
        arena_copy(problem->scratch, problem->room, problem->buckets, sizeof *problem->room);
    trial.load =
        arena_copy(problem->scratch, problem->load, problem->buckets, sizeof *problem->load);
    if (problem->share)
        trial.unmet =
            arena_copy(problem->scratch, problem->unmet, problem->buckets, sizeof *problem->unmet);
    trial.pick = arena_copy(problem->scratch, problem->pick, problem->units, sizeof *problem->pick);
    uint32_t picked = take_for_total(settings, group, total, &trial);
    arena_rewind(problem->scratch, mark);
    return picked;
}

/* A ratio is a share of a total that isn't known until the picking is done. So totals are tried on
 * copies, from every unit down, for the largest that the picks bear out. That is usually the second
 * or third tried; if it isn't soon found, the rest of the way is halved. */
static void allocate_quota(const muster_call *call, allocation *problem) {
    const uint32_t *group = group_units(call->settings, problem);
    uint32_t low = 0, high = problem->units;
    const unit_row *last = &problem->rows[problem->units - 1];
    for (int tries = 0; low < high && allocation_charge(problem, last->first + last->count);
         tries++) {
        uint32_t total = tries < STEPWISE_TRIES ? high : (low + high + 1) / 2;
        uint32_t picked = try_total(call->settings, group, total, problem);
        if (picked >= total)
            low = total;
        else
            high = MAX(picked, low);
    }
    take_for_total(call->settings, group, low, problem);
}

static status check_role_quota(const void *value, error *error) {
    const role_quota *limit = value;
    return limit->has_max || limit->has_ratio
               ? STATUS_OK
               : REFUSE(error, "missing_key", "a role's quota needs \"max\" or \"ratio\"");
}

static const shape ratio_shape = {SHAPE_NUMBER, "number", .scale = AMOUNT_SCALE,
                                  .max = AMOUNT_SCALE};
static const field role_fields[] = {
    {FIELD(role_quota, role, tag_shape), .required = true,
     .help = "A unit counts under the first that its role satisfies."},
    {NOTED_FIELD(role_quota, max, whole_shape),
     .help = "Most units of this role that the batch selects."},
    {NOTED_FIELD(role_quota, ratio, ratio_shape),
     .help = "Their largest share of the batch's selections, from 0 to 1, rounded up."},
    {0},
};
static const shape role_shape = {OBJECT("role quota", role_quota, role_fields),
                                 .check = check_role_quota,
                                 .help = "A limit on one role: `max`, `ratio`, or both."};
static const shape roles_shape = {LIST_OF(role_shape), .name = "roles", .max = ROLES_MAX};

static const field quota_fields[] = {
    {FIELD(quota, roles, roles_shape), .required = true,
     .help = "Roles that aren't listed have no limit."},
    {0},
};
const shape quota_allocator = {OBJECT("quota", quota, quota_fields),
                               TABLE(muster_allocator, .allocate = allocate_quota),
                               .help = "Greedy, under a cap or a ratio for each role."};
