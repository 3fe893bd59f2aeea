#include "engine/level/cover.h"

const char *const cover_quality_words[] = {"none", "low", "high", NULL};
static const shape quality_shape = {WORD_OF(cover_quality_words)};

static status check_facing(const void *value, error *error) {
    const point *facing = value;
    if (facing->x || facing->y)
        return STATUS_OK;
    return REFUSE(error, "bad_facing", "expected a direction such as [1, 0], but this has none");
}

static const shape facing_shape = {.kind = SHAPE_POINT, .check = check_facing};

const field cover_fields[] = {
    {FIELD(cover_spec, id, name_shape), .required = true, .help = "For removing it."},
    {FIELD(cover_spec, position, point_shape), .required = true,
     .help = "Where an agent stands; a strip's middle."},
    {FIELD(cover_spec, facing, facing_shape), .required = true,
     .help = "A vector [x, y] toward the wall."},
    {FIELD(cover_spec, quality, quality_shape), .fallback = COVER_LOW,
     .help = "How much it hides."},
    {NOTED_FIELD(cover_spec, height, length_shape),
     .help = "The wall's. By default, the crouch or stand height that goes with its quality."},
    {FIELD(cover_spec, auto_probe, flag_shape),
     .help = "Snaps each point to the ground, and measures its quality and height, once."},
    {FIELD(cover_spec, width, length_shape),
     .help = "Makes a strip along the wall, of at most 64 points."},
    {0},
};
const shape cover_shape = {OBJECT("cover", cover_spec, cover_fields),
                           .help = "Cover that is placed by hand."};

heading heading_of(double x, double y) {
    double length = sqrt(x * x + y * y);
    return (heading){(int32_t)round_whole(x / length * AMOUNT_SCALE),
                     (int32_t)round_whole(y / length * AMOUNT_SCALE)};
}
