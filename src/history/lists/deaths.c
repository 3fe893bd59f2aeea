#include "history/lists/deaths.h"

#include "engine/tick/scenario.h"
#include "format/shape_json.h"
#include "store/codecs/track_reader.h"
#include "store/facts/definition_rows.h"
#include "store/worlds/journal.h"

typedef struct {
    const name *team;
    bool dead;
} allegiance;

typedef struct {
    database *db;
    int64_t world;
    arena *home;
    document read;
    ARRAY(allegiance) actors; /* by the number of the id's name */
    const relation_list *relations;
    int64_t relations_tick; /* of their row, or -1 for the scenario's */
    track_reader tracks;
} coroner;

static allegiance *allegiance_of(coroner *own, const char *id) {
    uint32_t number = names_add_text(&own->read.names, id ? id : "")->number;
    if (number >= own->actors.count)
        array_resize(own->actors, number + 1);
    return &own->actors.items[number];
}

static status read_relations(coroner *own, int64_t tick, error *error) {
    static const relation_list none;
    status status = STATUS_OK;
    definition_row row = {0};
    rows found =
        database_rows(own->db, "find_relations", CELLS(int_cell(own->world), int_cell(tick)));
    if (rows_next(&found) &&
        (!own->relations || rows_integer(&found, "tick") != own->relations_tick)) {
        status = definition_row_read(&found, document_home(&own->read), &row, error);
        own->relations = row.value ? row.value : &none;
        own->relations_tick = rows_integer(&found, "tick");
    }
    TRY(rows_end_after(&found, status, error));
    if (own->relations)
        return STATUS_OK;
    scenario *given = TAKE(&own->read.arena, scenario, 1);
    status = journal_decode_scenario(own->db, own->world, document_home(&own->read), given, error);
    own->relations = &given->defined.relations;
    own->relations_tick = -1;
    return status;
}

static cell kept(const coroner *own, const char *text) {
    return text_cell(text ? arena_text(own->home, text, strlen(text)) : NULL);
}

static const track *find_track(track_list all, const char *id) {
    EACH (each, all)
        if (text_equal(each->id->text, id))
            return each;
    return NULL;
}

static const track *nearest_enemy(coroner *own, track_list all, const track *unit,
                                  const name *team) {
    const track *nearest = NULL;
    double least = INFINITY;
    EACH (other, all) {
        double distance = point_distance(unit->position, other->position);
        if (!team || distance >= least)
            continue;
        const allegiance *its = allegiance_of(own, other->id->text);
        if (!its->dead && its->team && its->team != team &&
            team_relation(own->relations, team, its->team) == MUSTER_HOSTILE) {
            nearest = other;
            least = distance;
        }
    }
    return nearest;
}

static cell length_cell(double length) {
    return real_cell(length / LENGTH_SCALE);
}

static cell distance_cell(const track *one, const track *other) {
    return other ? length_cell(round(point_distance(one->position, other->position))) : NULL_CELL;
}

static status add_death(coroner *own, int64_t tick, const char *id, death_array *out,
                        error *error) {
    track_list all;
    TRY(read_relations(own, tick - 1, error));
    TRY(track_reader_get(&own->tracks, tick - 1, &all, error));
    const track *unit = find_track(all, id);
    if (!unit)
        return STATUS_OK;
    const name *team = allegiance_of(own, id)->team;
    const track *enemy = nearest_enemy(own, all, unit, team);
    rows found = database_rows(own->db, "find_last_command",
                               CELLS(int_cell(own->world), text_cell(id), int_cell(tick - 1)));
    bool busy = rows_next(&found);
    const char *target = busy ? rows_text(&found, "target") : NULL;
    array_push(*out,
               (death){{int_cell(own->world), int_cell(tick), kept(own, id),
                        kept(own, name_text(team)), length_cell(unit->position.x),
                        length_cell(unit->position.y), length_cell(unit->position.z),
                        kept(own, busy ? rows_text(&found, "command") : NULL), kept(own, target),
                        distance_cell(unit, find_track(all, target)),
                        kept(own, enemy ? enemy->id->text : NULL), distance_cell(unit, enemy)}});
    return rows_end(&found, error);
}

status deaths_read(database *db, int64_t world, int64_t from, int64_t to, arena *home,
                   death_array *out, error *error) {
    int64_t checkpoint;
    TRY(journal_checkpoint_before(db, world, from - 1, &checkpoint, error));
    coroner own = {db, world, home, .tracks = {db, world}};
    status status = STATUS_OK;
    rows found =
        database_rows(db, "find_deaths",
                      CELLS(int_cell(world), int_cell(from), int_cell(to), int_cell(checkpoint)));
    while (!status && rows_next(&found)) {
        const char *id = rows_text(&found, "unit"), *team = rows_text(&found, "team");
        if (rows_integer(&found, "is_span")) {
            allegiance now = {team ? names_add_text(&own.read.names, team) : NULL,
                              rows_integer(&found, "dead")};
            *allegiance_of(&own, id) = now;
        } else {
            status = add_death(&own, rows_integer(&found, "tick"), id, out, error);
        }
    }
    document_free(&own.read);
    array_free(own.actors);
    track_reader_free(&own.tracks);
    return rows_end_after(&found, status, error);
}
