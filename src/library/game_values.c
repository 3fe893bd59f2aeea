/* What a game reads: shaped values, laid out as the daemon's JSON has them. */
#include "library/game_world.h"

_Static_assert((int)MUSTER_VALUE_OBJECT == (int)DATUM_OBJECT, "the two lists of kinds are one");

static datum show(arena *arena, const shape *shape, const void *value);

static datum container(arena *arena, datum_kind kind, size_t room) {
    return (datum){kind, .members = TAKE_RAW(arena, datum, room)};
}

static void add(datum *into, const char *key, datum member) {
    member.key = key;
    ((datum *)into->members)[into->count++] = member;
}

static datum show_text(const char *text) {
    return (datum){text ? DATUM_TEXT : DATUM_NULL, .text = text};
}

static datum show_number(int64_t value, int64_t scale) {
    return (datum){DATUM_NUMBER, .number = (double)value / (double)scale};
}

static datum show_point(arena *arena, point at) {
    datum out = container(arena, DATUM_LIST, 3);
    add(&out, NULL, show_number(at.x, LENGTH_SCALE));
    add(&out, NULL, show_number(at.y, LENGTH_SCALE));
    add(&out, NULL, show_number(at.z, LENGTH_SCALE));
    return out;
}

/* A choice, which has `chosen_by`, has every field, if only as null. */
static datum show_object(arena *arena, const shape *shape, const void *object,
                         const char *chosen_by) {
    size_t room = 1;
    for (const field *field = shape->fields; field->name; field++)
        room++;
    datum out = container(arena, DATUM_OBJECT, room);
    if (chosen_by)
        add(&out, chosen_by, show_text(shape->name));
    for (const field *field = shape->fields; field->name; field++)
        if (field_presence(field, object) == GIVEN || (chosen_by && field_has_default(field)))
            add(&out, field->name, show(arena, field->shape, (const char *)object + field->offset));
        else if (chosen_by)
            add(&out, field->name, (datum){DATUM_NULL});
    return !shape->only_bare ? out : out.count ? *(const datum *)out.members : (datum){DATUM_NULL};
}

static datum show_items(arena *arena, const shape *shape, const any_list *list) {
    bool map = shape->kind == SHAPE_MAP;
    datum out = container(arena, map ? DATUM_OBJECT : DATUM_LIST, list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        const void *item = list->items + i * shape_item_size(shape);
        add(&out, map ? (*(const name *const *)item)->text : NULL,
            show(arena, shape->item, (const char *)item + shape_value_offset(shape)));
    }
    return out;
}

static datum show(arena *arena, const shape *shape, const void *value) {
    const choice *chosen = value;
    switch (shape->kind) {
    case SHAPE_FLAG:
        return (datum){DATUM_FLAG, .flag = *(const bool *)value};
    case SHAPE_NUMBER:
        return show_number(*(const int64_t *)value, shape->scale);
    case SHAPE_WORD:
        return show_text(shape->words[*(const int *)value]);
    case SHAPE_POINT:
        return show_point(arena, *(const point *)value);
    case SHAPE_OBJECT:
        return show_object(arena, shape, value, NULL);
    case SHAPE_BOX:
        return show(arena, shape->item, *(void *const *)value);
    case SHAPE_LIST:
    case SHAPE_MAP:
        return show_items(arena, shape, value);
    case SHAPE_CHOICE:
        return show_object(arena, chosen->shape, chosen->settings, shape->name);
    default:
        return show_text(name_text(*(const name *const *)value));
    }
}

static const datum *keep(arena *arena, datum value) {
    return arena_copy(arena, &value, 1, sizeof value);
}

static const datum *show_reply(muster_world *game, const char *part, const datum **shown) {
    static const tick_reply none = {0};
    const field *field = shape_field(&tick_reply_shape, part);
    const char *reply = (const char *)(game->has_reply ? &game->engine->facts.reply : &none);
    if (!*shown)
        *shown =
            keep(&game->reply_arena, show(&game->reply_arena, field->shape, reply + field->offset));
    return *shown;
}

const muster_value *muster_world_results(muster_world *world) {
    return show_reply(world, "results", &world->results);
}

const muster_value *muster_world_events(muster_world *world) {
    return show_reply(world, "events", &world->events);
}

static datum show_actor(arena *arena, const actor *actor) {
    const execution *current = &actor->current;
    datum out = container(arena, DATUM_OBJECT, 11);
    add(&out, "id", show_text(actor->id->text));
    add(&out, "position", show_point(arena, actor->position));
    add(&out, "team", show_text(name_text(actor->team)));
    add(&out, "squad", show_text(name_text(actor->squad)));
    add(&out, "role", show_text(name_text(actor->role)));
    add(&out, "tags", show(arena, &tags_shape, &(name_list){actor->tags.items, actor->tags.count}));
    add(&out, "attributes",
        show(arena, &attributes_shape,
             &(attribute_list){actor->attributes.items, actor->attributes.count}));
    request running = current->number ? current->request : (request){0};
    add(&out, "execution", current->number ? show_number(current->number, 1) : (datum){DATUM_NULL});
    add(&out, "command", show_text(name_text(running.command)));
    add(&out, "target", show_text(name_text(running.target)));
    add(&out, "location",
        request_located(&running) ? show_point(arena, running.location) : (datum){DATUM_NULL});
    return out;
}

const muster_value *muster_world_actor(muster_world *world, const char *id) {
    error error;
    if (!game_world_report(world, game_world_check_sound(world, &error), &error))
        return NULL;
    const actor *found =
        id ? world_actor(world->engine, names_find_text(&world->engine->names, id)) : NULL;
    if (!found) {
        game_world_report(world, REFUSE(&error, "unknown_actor", "no actor has that id"), &error);
        return NULL;
    }
    arena_reset(&world->actor_arena);
    return keep(&world->actor_arena, show_actor(&world->actor_arena, found));
}

const muster_value *muster_world_actors(muster_world *world) {
    error error;
    if (!game_world_report(world, game_world_check_sound(world, &error), &error))
        return NULL;
    arena_reset(&world->actor_arena);
    datum all = container(&world->actor_arena, DATUM_LIST, world->engine->actors.count);
    EACH (each, world->engine->actors)
        add(&all, NULL, show_actor(&world->actor_arena, *each));
    return keep(&world->actor_arena, all);
}

muster_value_kind muster_value_kind_of(const muster_value *value) {
    return value ? (muster_value_kind)value->kind : MUSTER_VALUE_NULL;
}

size_t muster_value_count(const muster_value *value) {
    return value ? value->count : 0;
}

const muster_value *muster_value_at(const muster_value *value, size_t index) {
    return index < muster_value_count(value) ? (const datum *)value->members + index : NULL;
}

const muster_value *muster_value_get(const muster_value *value, const char *key) {
    for (size_t i = 0; key && i < muster_value_count(value); i++)
        if (text_equal(muster_value_at(value, i)->key, key))
            return muster_value_at(value, i);
    return key ? NULL : value;
}

const char *muster_value_key(const muster_value *value) {
    return value ? value->key : NULL;
}

const char *muster_value_text(const muster_value *value, const char *key) {
    value = muster_value_get(value, key);
    return value ? value->text : NULL;
}

double muster_value_number(const muster_value *value, const char *key) {
    value = muster_value_get(value, key);
    return value ? value->number : 0;
}

bool muster_value_flag(const muster_value *value, const char *key) {
    value = muster_value_get(value, key);
    return value && value->flag;
}

bool muster_value_vector(const muster_value *value, const char *key, muster_vector *out) {
    value = muster_value_get(value, key);
    if (muster_value_kind_of(value) != MUSTER_VALUE_LIST || value->count != 3)
        return false;
    const datum *parts = value->members;
    if (parts->kind == DATUM_NUMBER && out)
        *out = (muster_vector){parts[0].number, parts[1].number, parts[2].number};
    return parts->kind == DATUM_NUMBER;
}

bool muster_value_is(const muster_value *value, const char *key, const char *text) {
    return text && text_equal(muster_value_text(value, key), text);
}
