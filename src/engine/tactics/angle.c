#include "engine/tactics/angle.h"

enum {
    SINE_SCALE = 1000000,
    QUARTER = 90 * AMOUNT_SCALE
};

/* By whole degrees. */
static const int32_t sines[91] = {
    0,      17452,  34899,  52336,  69756,  87156,  104528, 121869, 139173, 156434, 173648, 190809,
    207912, 224951, 241922, 258819, 275637, 292372, 309017, 325568, 342020, 358368, 374607, 390731,
    406737, 422618, 438371, 453990, 469472, 484810, 500000, 515038, 529919, 544639, 559193, 573576,
    587785, 601815, 615661, 629320, 642788, 656059, 669131, 681998, 694658, 707107, 719340, 731354,
    743145, 754710, 766044, 777146, 788011, 798636, 809017, 819152, 829038, 838671, 848048, 857167,
    866025, 874620, 882948, 891007, 898794, 906308, 913545, 920505, 927184, 933580, 939693, 945519,
    951057, 956305, 961262, 965926, 970296, 974370, 978148, 981627, 984808, 987688, 990268, 992546,
    994522, 996195, 997564, 998630, 999391, 999848, 1000000};

/* Of an angle up to a quarter turn. */
static double sine(int64_t angle) {
    int64_t degrees = MIN(angle / AMOUNT_SCALE, 89), rest = angle - degrees * AMOUNT_SCALE;
    return (sines[degrees] + (sines[degrees + 1] - sines[degrees]) * (double)rest / AMOUNT_SCALE) /
           SINE_SCALE;
}

static int64_t arcsine(double value) {
    double scaled = value * SINE_SCALE;
    int degrees = 0;
    while (degrees < 89 && sines[degrees + 1] <= scaled)
        degrees++;
    return round_whole(
        (degrees + (scaled - sines[degrees]) / (sines[degrees + 1] - sines[degrees])) *
        AMOUNT_SCALE);
}

point point_shifted(point from, double dx, double dy) {
    return (point){(int32_t)clamp_within(from.x + round_whole(dx), LENGTH_MAX),
                   (int32_t)clamp_within(from.y + round_whole(dy), LENGTH_MAX), from.z};
}

point angle_step(point from, int64_t angle, double distance) {
    int64_t quarters = angle / QUARTER % 4, rest = angle % QUARTER;
    double along = sine(QUARTER - rest) * distance, across = sine(rest) * distance;
    if (quarters % 2) {
        double turned = -across;
        across = along;
        along = turned;
    }
    return quarters < 2 ? point_shifted(from, along, across) : point_shifted(from, -along, -across);
}

int64_t angle_between(point corner, point one, point other) {
    double ax = (double)one.x - corner.x, ay = (double)one.y - corner.y;
    double bx = (double)other.x - corner.x, by = (double)other.y - corner.y;
    double size = sqrt((ax * ax + ay * ay) * (bx * bx + by * by));
    if (size == 0)
        return 0;
    double cosine = (ax * bx + ay * by) / size, across = (ax * by - ay * bx) / size;
    double along = MAX(cosine, -cosine);
    across = MAX(across, -across);
    /* The table is read where it is steep. */
    int64_t acute = across <= along ? arcsine(across) : QUARTER - arcsine(along);
    return cosine < 0 ? 2 * (int64_t)QUARTER - acute : acute;
}
