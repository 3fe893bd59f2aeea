/* A level as bytes: its sectors in order, then its cover groups. Cover is stored and not generated
 * again, since it depends on which neighbours a sector had when it came. */
#include "engine/level/level_state.h"
#include "schema/shape_codec.h"

static void put_group(buffer *out, const group_slot *slot) {
    put_unsigned(out, slot->generated);
    put_unsigned(out, (uint64_t)slot->group.generation);
    put_name(out, slot->group.id);
    put_unsigned(out, slot->group.points.count);
    EACH (cover, slot->group.points) {
        put_point(out, cover->position);
        put_signed(out, cover->facing.x);
        put_signed(out, cover->facing.y);
        put_unsigned(out, cover->quality);
        put_unsigned(out, (uint64_t)cover->height);
    }
}

void level_snapshot(const level *level, buffer *out) {
    put_unsigned(out, level->sectors.count);
    EACH (each, level->sectors)
        shape_encode(out, &sector_shape, each->content.spec);
    put_unsigned(out, level->groups.count);
    EACH (slot, level->groups)
        put_group(out, slot);
}

static void restore_sectors(level *level, decoder *in) {
    arena scratch = {0};
    sector_list sectors;
    error error;
    if (shape_decode(in, &scratch, &sectors_shape, &sectors, &error) ||
        level_place_sectors(level, &sectors))
        decoder_fail(in);
    arena_free(&scratch);
}

static int32_t get_facing_part(decoder *in) {
    int64_t part = get_signed(in);
    if (part != clamp_within(part, AMOUNT_SCALE))
        decoder_fail(in);
    return (int32_t)part;
}

static cover_point get_cover(decoder *in) {
    cover_point cover = {get_point(in)};
    cover.facing.x = get_facing_part(in);
    cover.facing.y = get_facing_part(in);
    cover.quality = get_below(in, COVER_HIGH + 1);
    cover.height = (int32_t)get_below(in, LENGTH_MAX + 1);
    if (!point_in_range(cover.position))
        decoder_fail(in);
    return cover;
}

/* The generated groups are in the order of their sectors. */
static void restore_group(level *level, decoder *in, uint32_t *next_sector) {
    uint32_t number = level_add_group(level, get_below(in, 2));
    group_slot *slot = &level->groups.items[number];
    uint64_t generation = get_unsigned(in);
    slot->group.generation = (int64_t)generation;
    slot->group.id = get_name(in);
    uint32_t most = slot->generated ? GROUP_POINTS_MAX : slot->group.id ? STRIP_POINTS_MAX : 0;
    for (uint32_t left = get_below(in, most + 1); left && !in->failed; left--)
        array_push(slot->group.points, get_cover(in));
    if (!generation || generation > WHOLE_MAX ||
        (slot->generated && (slot->group.id || *next_sector == level->sectors.count)))
        decoder_fail(in);
    if (in->failed)
        return;
    if (slot->generated)
        level->sectors.items[(*next_sector)++].group = number;
    level_file_group(level, number);
}

void level_restore(level *level, decoder *in) {
    restore_sectors(level, in);
    uint32_t next_sector = 0;
    for (uint32_t left = get_below(in, level->sectors.count + STRIPS_MAX + 1); left && !in->failed;
         left--)
        restore_group(level, in, &next_sector);
    if (next_sector != level->sectors.count)
        decoder_fail(in);
}
