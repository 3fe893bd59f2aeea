#include "engine/expression/input.h"

#include "engine/state/state.h"
#include "engine/state/target.h"
#include "engine/state/upcalls.h"

const char *const who_words[] = {"unit", "target", "context", "post", NULL};

static double read_tag(const input_call *call) {
    const name *tag = call->input->key;
    return match_holds(call->world->budget, &(match){.all = {&tag, 1}}, call->first->subject);
}

static double read_role(const input_call *call) {
    const actor *owner = call->first->subject.actor;
    return owner && tag_satisfies_charged(call->world->budget, owner->role, call->input->key);
}

static double read_source_tag(const input_call *call) {
    const target *own = call->first->subject.target;
    return own && tag_satisfies_charged(call->world->budget, own->source_tag, call->input->key);
}

static double read_distance(const input_call *call) {
    return point_distance(call->first->place, call->second->place) / LENGTH_SCALE;
}

static double read_height(const input_call *call) {
    return (double)call->first->place.z / LENGTH_SCALE;
}

/* Someone at cover crouches. */
static double read_sight(const input_call *call) {
    const world *world = call->world;
    const party *seen = call->second;
    const spot *spot = seen->subject.target ? seen->subject.target->spot : NULL;
    if (!world->tactics.level)
        return true;
    point eyes = point_raised(call->first->place, world->settings.eye_height),
          other = seen->subject.actor ? agent_exposed_eyes(world, seen->subject.actor)
                  : spot && spot->has_cover
                      ? point_raised(seen->place, level_crouch_height(world->tactics.level))
                      : point_raised(seen->place, world->settings.eye_height);
    return point_equal(eyes, other) || level_sees(world->tactics.level, eyes, other);
}

/* That of whoever would set out, or else the level's first. */
static uint32_t navmesh_of(const input_call *call) {
    const actor *walker = call->input->first == WHO_POST ? call->unit : call->first->subject.actor;
    return level_find_navmesh(call->world->tactics.level, walker ? walker->agent.navmesh : NULL);
}

static double read_path_length(const input_call *call) {
    tactics *tactics = &call->world->tactics;
    if (!tactics->level)
        return read_distance(call);
    uint32_t navmesh = navmesh_of(call);
    return navmesh != NO_INDEX && level_path(tactics->level, navmesh, call->first->place,
                                             call->second->place, &tactics->path)
               ? path_length(&tactics->path) / LENGTH_SCALE
               : NO_PATH_LENGTH;
}

static double read_reach(const input_call *call) {
    level *level = call->world->tactics.level;
    uint32_t navmesh = level ? navmesh_of(call) : NO_INDEX;
    return !level || (navmesh != NO_INDEX &&
                      level_connects(level, navmesh, call->first->place, call->second->place));
}

int64_t input_aim(const world *world, const actor *aimer) {
    if (!aimer)
        return 0;
    const actor *aimed =
        aimer->current.target ? aimer->current.target : world_actor(world, aimer->aims_at);
    return aimed && !aimer->dead ? aimed->number : 0;
}

static double read_aim(const input_call *call) {
    const actor *aimed = call->second->subject.actor;
    return aimed && input_aim(call->world, call->first->subject.actor) == aimed->number;
}

static double read_wait(const input_call *call) {
    return (double)call->second->waited_us / TIME_SCALE;
}

const input_kind input_kinds[INPUT_KINDS] = {
    [INPUT_HAS_TAG] = {"has_tag", "at", "has_tag(target, 'Armor.Heavy')", read_tag,
                       .is_flag = true},
    [INPUT_HAS_ROLE] = {"has_role", "at", "has_role(unit, 'Medic')", read_role, .is_flag = true},
    [INPUT_HAS_SOURCE_TAG] = {"has_source_tag", "at", "has_source_tag(target, 'Seen')",
                              read_source_tag, .is_flag = true},
    [INPUT_DISTANCE] = {"distance", "pp", "distance(post, target)", read_distance, .bare = true},
    [INPUT_HEIGHT] = {"height", "p", "height(unit)", read_height},
    [INPUT_SEES] = {"sees", "pp", "sees(unit, target)", read_sight, .cost = COST_RAY,
                    .is_flag = true},
    [INPUT_PATH_LENGTH] = {"path_length", "pp", "path_length(post, target)", read_path_length,
                           .bare = true, .cost = COST_PATH},
    [INPUT_REACHABLE] = {"reachable", "pp", "reachable(post, target)", read_reach, .bare = true,
                         .cost = COST_RAY, .is_flag = true},
    [INPUT_AIMS_AT] = {"aims_at", "aa", "aims_at(target, unit)", read_aim, .is_flag = true},
    [INPUT_WAITED] = {"waited", "", "waited", read_wait, true, OF_TARGET, .of_session = true},
    [INPUT_LOAD] = {"load", "", "load", NULL, true, OF_PAIR, .of_session = true},
};

const char *input_advice(const char *attribute) {
    static const struct {
        const char *names, *advice;
    } others[] = {
        {"team squad",
         "; a team or a squad isn't an attribute, so use an attitude filter or a source"},
        {"role", "; for a role, write has_role(unit, 'Medic')"},
        {"tag tags", "; for a tag, write has_tag(target, 'Armor')"},
        {"distance waited load path_length reachable",
         "; that input is written alone, with no dot"},
        {"z height position.z", "; for a height, write height(unit)"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_lists(others[i].names, attribute))
            return others[i].advice;
    return NULL;
}

party input_post(const actor *unit) {
    return (party){.place = unit->has_desired_location ? unit->desired_location : unit->position};
}

enum {
    DIGIT_BITS = 28,
    POWER_MAX = 7
};

int32_t input_pack_large(int64_t amount) {
    int64_t size = amount < 0 ? -amount : amount, unit = 1;
    int32_t power = 0;
    for (; (size + unit / 2) / unit > INPUT_EXACT && power < POWER_MAX; power++)
        unit *= 10;
    int32_t code = power << DIGIT_BITS | (int32_t)MIN((size + unit / 2) / unit, INPUT_EXACT);
    return amount < 0 ? -code : code;
}

int64_t input_unpack(int32_t code) {
    int64_t size = code < 0 ? -(int64_t)code : code, amount = size & INPUT_EXACT;
    for (int64_t power = size >> DIGIT_BITS; power; power--)
        amount *= 10;
    return code < 0 ? -amount : amount;
}
