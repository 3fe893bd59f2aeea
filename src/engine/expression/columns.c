#include "engine/expression/columns.h"

#include "base/vector.h"

enum {
    LANES = COLUMN_PADDING
};

typedef double lanes __attribute__((vector_size(LANES * sizeof(double)), aligned(8), may_alias));
typedef int64_t lane_bits __attribute__((vector_size(sizeof(lanes))));
typedef int32_t lane_wholes
    __attribute__((vector_size(LANES * sizeof(int32_t)), aligned(4), may_alias));

/* Lanes pass only through macros, since how a function takes them depends on the processor. */
#define ALL(value) ((lanes){(value), (value), (value), (value)})
#define CHOOSE(mask, then, otherwise)                                                              \
    ((lanes)(((lane_bits)(mask) & (lane_bits)(then)) |                                             \
             (~(lane_bits)(mask) & (lane_bits)(otherwise))))
#define TRUTH(mask) ((lanes)((lane_bits)(mask) & (lane_bits)ALL(1)))
#define SIGN_OF(value) ((lane_bits)(value) & (lane_bits)ALL(-0.0))

/* Declares a reader of a column. One that is single is read from a copy, and never moves on. */
#define READER(name, from)                                                                         \
    const lanes name##_copies = ALL(*(from).values);                                               \
    const lanes *name##_lanes = (from).is_single ? &name##_copies : (const lanes *)(from).values;  \
    const size_t name##_stride = !(from).is_single
#define READ(name) name##_lanes[block * name##_stride]
#define EACH_BLOCK for (size_t block = 0; block * LANES < count; block++)

#define COMBINE(kind, result)                                                                      \
    case kind:                                                                                     \
        EACH_BLOCK {                                                                               \
            const lanes x = READ(a), y = READ(b);                                                  \
            ((lanes *)out)[block] = (result);                                                      \
        }                                                                                          \
        break

VECTORISED void columns_combine(node_kind kind, number_column a, number_column b, size_t count,
                                double *out) {
    const lanes zero = ALL(0);
    READER(a, a);
    READER(b, b);
    switch (kind) {
        COMBINE(NODE_ADD, x + y);
        COMBINE(NODE_SUBTRACT, x - y);
        COMBINE(NODE_MULTIPLY, x * y);
        COMBINE(NODE_DIVIDE, CHOOSE(y == zero, zero, x / y));
        COMBINE(NODE_LESS, TRUTH(x < y));
        COMBINE(NODE_AT_MOST, TRUTH(x <= y));
        COMBINE(NODE_MORE, TRUTH(x > y));
        COMBINE(NODE_AT_LEAST, TRUTH(x >= y));
        COMBINE(NODE_EQUAL, TRUTH(x == y));
        COMBINE(NODE_UNEQUAL, TRUTH(x != y));
        COMBINE(NODE_AND, TRUTH((x != zero) & (y != zero)));
        COMBINE(NODE_OR, TRUTH((x != zero) | (y != zero)));
        COMBINE(NODE_MIN, CHOOSE(y < x, y, x));
        COMBINE(NODE_MAX, CHOOSE(y > x, y, x));
        COMBINE(NODE_GAP, CHOOSE(x < y, y - x, x - y));
    default:
        break;
    }
}

VECTORISED void columns_choose(number_column condition, number_column then, number_column otherwise,
                               size_t count, double *out) {
    READER(condition, condition);
    READER(then, then);
    READER(otherwise, otherwise);
    EACH_BLOCK((lanes *)out)
    [block] = CHOOSE(READ(condition) != ALL(0), READ(then), READ(otherwise));
}

VECTORISED void columns_slope(number_column x, curve_point from, curve_point to,
                              number_column before, size_t count, double *out) {
    READER(x, x);
    READER(x0, from.x);
    READER(y0, from.y);
    READER(x1, to.x);
    READER(y1, to.y);
    READER(before, before);
    EACH_BLOCK {
        const lanes at = READ(x), between = READ(y0) + (at - READ(x0)) * (READ(y1) - READ(y0)) /
                                                           (READ(x1) - READ(x0));
        ((lanes *)out)[block] =
            CHOOSE(at > READ(x0), CHOOSE(at >= READ(x1), READ(y1), between), READ(before));
    }
}

VECTORISED void columns_measure(point from, const double *const places[3], size_t count,
                                double *restrict out) {
    const double *x = places[0], *y = places[1], *z = places[2];
    for (size_t i = 0, end = (count + LANES - 1) / LANES * LANES; i < end; i++) {
        double dx = from.x - x[i], dy = from.y - y[i], dz = from.z - z[i];
        out[i] = sqrt(dx * dx + dy * dy + dz * dz) / LENGTH_SCALE;
    }
}

/* For at least LANES values. False unless all are within the limit, as they nearly always are. The
 * last block may overlap the one before. */
static inline __attribute__((always_inline)) bool round_all(const double *values, int32_t limit,
                                                            const uint32_t *rulings, uint32_t open,
                                                            size_t count, int32_t *out) {
    const lanes most = ALL(limit);
    lane_bits all_fit = {-1, -1, -1, -1};
    for (size_t at = 0;; at = MIN(at + LANES, count - LANES)) {
        const lanes scaled = *(const lanes *)(values + at) * ALL(AMOUNT_SCALE);
        const lane_bits sign = SIGN_OF(scaled),
                        fits = (lane_bits)((lanes)((lane_bits)scaled ^ sign) < most);
        const lanes away = scaled + (lanes)(sign | (lane_bits)ALL(0.5));
        lane_wholes whole = __builtin_convertvector((lanes)((lane_bits)away & fits), lane_wholes);
        if (rulings)
            whole &= *(const lane_wholes *)(rulings + at) == (int32_t)open;
        all_fit &= fits;
        *(lane_wholes *)(out + at) = whole;
        if (at == count - LANES)
            return all_fit[0] & all_fit[1] & all_fit[2] & all_fit[3];
    }
}

int64_t amount_round(double value) {
    double scaled = value * AMOUNT_SCALE, size = scaled < 0 ? -scaled : scaled;
    int64_t whole = size < AMOUNT_MAX ? (int64_t)(size + 0.5) : size >= AMOUNT_MAX ? AMOUNT_MAX : 0;
    return scaled < 0 ? -whole : whole;
}

VECTORISED void columns_score(number_column from, const uint32_t *rulings, uint32_t open,
                              size_t count, int32_t *out) {
    if (count >= LANES && !from.is_single &&
        (rulings ? round_all(from.values, SCORE_MAX, rulings, open, count, out)
                 : round_all(from.values, SCORE_MAX, NULL, 0, count, out)))
        return;
    for (size_t i = 0; i < count; i++)
        out[i] = rulings && rulings[i] != open
                     ? 0
                     : (int32_t)clamp_within(amount_round(column_at(from, i)), SCORE_MAX);
}

VECTORISED void columns_pack(const double *values, size_t count, int32_t *out) {
    if (count < LANES || !round_all(values, INPUT_EXACT, NULL, 0, count, out))
        for (size_t i = 0; i < count; i++)
            out[i] = input_pack(amount_round(values[i]));
}
