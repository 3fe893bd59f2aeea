/* Level angles, in ten-thousandths of a degree. They come from a fixed table, since libm's differ
 * between machines. */
#pragma once

#include "base/point.h"

enum {
    FULL_TURN = 360 * AMOUNT_SCALE
};

/* A point moved across, and held within the world. */
point point_shifted(point from, double dx, double dy);
/* The same, by a distance at an angle from X toward Y, which mustn't be negative. */
point angle_step(point from, int64_t angle, double distance);
/* The angle at a corner as seen from above, from 0 to a half turn; 0 if a side has no length. */
int64_t angle_between(point corner, point one, point other);
