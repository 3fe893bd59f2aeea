/* Generators: where a query's candidates come from. To add one, write its shape and table here. */
#include "base/random.h"
#include "engine/command/executor.h"
#include "engine/state/state.h"
#include "engine/tactics/angle.h"
#include "engine/tactics/query_parts.h"
#include "engine/tactics/smart_object.h"
#include "engine/tactics/tactics.h"

enum {
    SNAP_REACH = 1000, /* in thousandths of a metre */
    RANDOM_TRIES = 8,
    GRID_HALF_MAX = 64,
    GRID_SIDE = 2 * GRID_HALF_MAX + 1,
};

typedef struct {
    int64_t rings, spacing;
    const name *object_type;
    const match *match;
    attitude_list attitude;
    presence has_attitude;
} generator;

/* A free place, moved onto the navmesh if there is a level. */
static query_point on_ground(const query_evaluator *evaluator, point place) {
    level *level = evaluator->world->tactics.level;
    query_point made = {place};
    if (level &&
        (evaluator->navmesh == NO_INDEX ||
         !level_nearest(level, evaluator->navmesh, place,
                        settings_metres(&evaluator->world->settings, SNAP_REACH), &made.position)))
        made = (query_point){place, .outcome = POINT_OFF_NAVMESH};
    return made;
}

static void make_room(query_evaluator *evaluator, uint32_t generated, uint32_t kept) {
    evaluator->run->generated = generated;
    budget_charge_bytes(evaluator->world->budget,
                        kept * (100 + INT64_C(20) * evaluator->query.tests.count));
    evaluator->run->points.items = TAKE(&evaluator->world->scratch, query_point, kept);
}

static void add(query_evaluator *evaluator, query_point point) {
    evaluator->run->points.items[evaluator->run->points.count++] = point;
}

static void generate_ring(query_evaluator *evaluator, const void *settings) {
    const query *query = &evaluator->query;
    int64_t count = query->candidates, rings = MIN(((const generator *)settings)->rings, count);
    make_room(evaluator, (uint32_t)count, (uint32_t)count);
    for (int64_t ring = 0; ring < rings; ring++) {
        int64_t size = (count + ring) / rings, width = query->max_radius - query->min_radius;
        int64_t radius = query->min_radius + (rings > 1 ? width * ring / (rings - 1) : width);
        /* Each ring is turned a little further, so that no two points share a direction. */
        for (int64_t i = 0; i < size; i++)
            add(evaluator,
                on_ground(evaluator, angle_step(evaluator->centre,
                                                FULL_TURN * (i * rings + ring) / (size * rings),
                                                (double)radius)));
    }
}

/* Evenly between the two radii. */
static point random_place(query_evaluator *evaluator) {
    uint64_t *random = &evaluator->world->random;
    double inner = (double)evaluator->query.min_radius, outer = (double)evaluator->query.max_radius;
    double share = (double)random_between(random, 0, AMOUNT_SCALE) / AMOUNT_SCALE;
    return angle_step(evaluator->centre, random_between(random, 0, FULL_TURN - 1),
                      sqrt(inner * inner + share * (outer * outer - inner * inner)));
}

static void generate_random(query_evaluator *evaluator, const void *settings) {
    (void)settings;
    uint32_t count = (uint32_t)evaluator->query.candidates;
    make_room(evaluator, count, count);
    while (count--) {
        query_point made = on_ground(evaluator, random_place(evaluator));
        for (int tries = 1; made.outcome && tries < RANDOM_TRIES; tries++)
            made = on_ground(evaluator, random_place(evaluator));
        add(evaluator, made);
    }
}

/* The other generators may find any number, so each offers keys, and the nearest are made. */

static void offer(query_evaluator *evaluator, point place, int64_t key) {
    budget_charge(evaluator->world->budget, 4);
    double distance = point_distance(evaluator->centre, place);
    if (distance <= (double)evaluator->query.max_radius)
        array_push(evaluator->world->tactics.offers, (query_offer){distance, key});
}

static bool nearer(query_offer a, query_offer b) {
    return a.distance < b.distance || (a.distance == b.distance && a.key < b.key);
}

static void sift(query_offer *heap, uint32_t count, uint32_t at) {
    query_offer moving = heap[at];
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && nearer(heap[child + 1], heap[child]);
        if (!nearer(heap[child], moving))
            break;
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

typedef query_point maker(const query_evaluator *evaluator, const generator *settings, int64_t key);

/* Claimed points are recorded, but mustn't crowd out free ones. */
static void take_nearest(query_evaluator *evaluator, const generator *settings, maker *make) {
    tactics *tactics = &evaluator->world->tactics;
    query_offer *heap = tactics->offers.items;
    uint32_t left = tactics->offers.count, wanted = (uint32_t)evaluator->query.candidates;
    for (uint32_t i = left / 2; i--;)
        sift(heap, left, i);
    tactics->offers.count = tactics->points.count = 0;
    uint32_t generated = left;
    while (left && wanted) {
        budget_charge(evaluator->world->budget, 32);
        query_point made = make(evaluator, settings, heap[0].key);
        wanted -= !evaluator->drops_claimed || query_point_open(evaluator, &made);
        array_push(tactics->points, made);
        heap[0] = heap[--left];
        sift(heap, left, 0);
    }
    make_room(evaluator, generated, tactics->points.count);
    EACH (made, tactics->points)
        add(evaluator, *made);
}

static int64_t grid_spacing(const query_evaluator *evaluator, const generator *settings) {
    const query *query = &evaluator->query;
    double inner = (double)query->min_radius, outer = (double)query->max_radius;
    int64_t even =
        round_whole(sqrt(3.1416 * (outer * outer - inner * inner) / (double)query->candidates));
    return MAX(settings->spacing ? settings->spacing : even, query->max_radius / GRID_HALF_MAX + 1);
}

static point grid_place(const query_evaluator *evaluator, int64_t spacing, int64_t key) {
    int64_t column = key % GRID_SIDE - GRID_HALF_MAX, row = key / GRID_SIDE - GRID_HALF_MAX;
    return point_shifted(evaluator->centre, (double)(column * spacing), (double)(row * spacing));
}

static query_point make_grid(const query_evaluator *evaluator, const generator *settings,
                             int64_t key) {
    return on_ground(evaluator, grid_place(evaluator, grid_spacing(evaluator, settings), key));
}

static void generate_grid(query_evaluator *evaluator, const void *settings) {
    int64_t spacing = grid_spacing(evaluator, settings),
            half = evaluator->query.max_radius / spacing;
    for (int64_t row = GRID_HALF_MAX - half; row <= GRID_HALF_MAX + half; row++) {
        for (int64_t column = GRID_HALF_MAX - half; column <= GRID_HALF_MAX + half; column++) {
            point place = grid_place(evaluator, spacing, row * GRID_SIDE + column);
            if (point_distance(evaluator->centre, place) >= (double)evaluator->query.min_radius)
                offer(evaluator, place, row * GRID_SIDE + column);
        }
    }
    take_nearest(evaluator, settings, make_grid);
}

static query_point make_cover(const query_evaluator *evaluator, const generator *settings,
                              int64_t index) {
    (void)settings;
    const cover_group *group =
        level_group(evaluator->world->tactics.level, (uint32_t)(index / GROUP_POINTS_MAX));
    const cover_point *cover = &group->points.items[index % GROUP_POINTS_MAX];
    return (query_point){cover->position,
                         .spot = spot_of_cover((cover_handle){index, group->generation}),
                         .quality = cover->quality, .facing = cover->facing};
}

static void generate_cover(query_evaluator *evaluator, const void *settings) {
    tactics *tactics = &evaluator->world->tactics;
    if (!tactics->level)
        return;
    level_cover_near(tactics->level, evaluator->centre, evaluator->query.max_radius,
                     &tactics->finds);
    EACH (found, tactics->finds)
        array_push(tactics->offers, (query_offer){found->distance, found->handle.index});
    take_nearest(evaluator, settings, make_cover);
}

static query_point make_slot(const query_evaluator *evaluator, const generator *settings,
                             int64_t key) {
    (void)settings;
    const slot *slot = evaluator->near.items[key].item;
    return (query_point){slot->position, .spot = spot_of_slot(slot->object->id, slot->index),
                         .facing = slot->facing};
}

static void generate_slots(query_evaluator *evaluator, const void *settings) {
    const name *type = ((const generator *)settings)->object_type;
    world *world = evaluator->world;
    point_search search = {world->budget, evaluator->centre, (double)evaluator->query.max_radius};
    point_tree_within(&world->tactics.slots, &search, &world->sorter);
    evaluator->near = sorter_take(&world->sorter);
    budget_charge(world->budget, (int64_t)SORT_WORK * evaluator->near.count);
    for (uint32_t i = 0; i < evaluator->near.count; i++) {
        const slot *slot = evaluator->near.items[i].item;
        if (!type || slot->object->type == type)
            offer(evaluator, slot->position, i);
    }
    take_nearest(evaluator, settings, make_slot);
}

/* A key is a place in the list that vicinity_of gave. */
static query_point make_actor(const query_evaluator *evaluator, const generator *settings,
                              int64_t key) {
    (void)settings;
    const actor *found = evaluator->world->sorted.items[key];
    return (query_point){found->position, found->id};
}

static void generate_actors(query_evaluator *evaluator, const void *given) {
    const generator *settings = given;
    world *world = evaluator->world;
    actor_list near = vicinity_of(world, evaluator->centre, (double)evaluator->query.max_radius);
    EACH (other, near)
        if (*other != evaluator->querier &&
            match_holds_for(world->budget, settings->match, *other) &&
            (!settings->has_attitude ||
             team_attitude_in(world, evaluator->querier, *other, &settings->attitude)))
            offer(evaluator, (*other)->position, other - near.items);
    take_nearest(evaluator, settings, make_actor);
}

static const shape rings_shape = {SHAPE_NUMBER, .scale = 1, .min = 1, .max = QUERY_POINTS_MAX};
static const field ring_fields[] = {
    {FIELD(generator, rings, rings_shape), .fallback = 3,
     .help = "How many share the candidates, from `min_radius` to `max_radius`."},
    {0},
};
const shape ring_generator = {OBJECT("ring", generator, ring_fields),
                              .help = "Points on circles, moved onto the navmesh.",
                              TABLE(generator_table, generate_ring)};

static const field grid_fields[] = {
    {FIELD(generator, spacing, length_shape),
     .help = "At least a 64th of `max_radius`. By default, what gives about `candidates` points."},
    {0},
};
static const shape grid_generator = {OBJECT("grid", generator, grid_fields),
                                     .help = "Points of a square grid, moved onto the navmesh.",
                                     TABLE(generator_table, generate_grid)};

const shape random_generator = {OBJECT("random", generator, no_fields),
                                .help = "Points on the navmesh, by the world's seed.",
                                TABLE(generator_table, generate_random)};

const shape cover_generator = {OBJECT("cover", generator, no_fields),
                               .help = "The nearest cover points, generated or authored.",
                               TABLE(generator_table, generate_cover)};

static const field slots_fields[] = {
    {FIELD(generator, object_type, name_shape), .help = "Only objects of this `type`."},
    {0},
};
static const shape slots_generator = {OBJECT("smart_objects", generator, slots_fields),
                                      .help = "The nearest slots of smart objects.",
                                      TABLE(generator_table, generate_slots)};

static const field actors_fields[] = {
    {FIELD(generator, match, match_box_shape), .help = "Holds for each."},
    {NOTED_FIELD(generator, attitude, attitudes_shape), .help = "The querier's to each is one."},
    {0},
};
static const shape actors_generator = {OBJECT("actors", generator, actors_fields),
                                       .help = "The nearest actors, other than the querier.",
                                       TABLE(generator_table, generate_actors)};

static const shape *const generators[] = {&ring_generator,
                                          &grid_generator,
                                          &random_generator,
                                          &cover_generator,
                                          &slots_generator,
                                          &actors_generator,
                                          NULL};
const shape generator_shape = {SHAPE_CHOICE, "type", "generator", .choices = generators};
