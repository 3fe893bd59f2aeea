/* A game says much the same on each tick, so everything is guessed and only the miss is written:
 *
 * - a name is the one that followed the name before it last time;
 * - a point carries on at the pace that it had, under the name just before it;
 * - a number is what its place in the shape last held.
 *
 * A miss is written as its length in bits, against the length that it had last time, and then its
 * bits. One walk over the shape serves both directions, so they can't disagree. Guesses use
 * unsigned arithmetic, which wraps alike everywhere. */
#include "tape/input_coder.h"

#include "engine/tick/ops.h"
#include "schema/extension.h"

enum {
    SITES = 256,
    DEPTH_MAX = 64,
    SPARE_NAMES = 4096,
    AXES = 3,
};

/* A place in the shape. Places that share a site only guess worse. */
typedef struct {
    uint64_t last;
    uint8_t length;
} site;

typedef struct {
    uint64_t at[AXES], step[AXES];
    uint32_t successor; /* a memory's position, or 0 */
    uint8_t lengths[AXES];
    bool placed; /* it has had a point */
} name_memory;

struct input_coder {
    site sites[SITES];
    names names;
    ARRAY(name_memory) memories; /* for no name, and then by a name's number plus 1 */
    uint32_t latest;             /* the last name's memory */
    uint32_t most_names;         /* that one tick has held */
};

typedef struct {
    input_coder *coder;
    bool packs;
    decoder in;
    buffer *out;
    uint64_t bits; /* on their way out or in, the earliest lowest */
    unsigned held;
    uint32_t names;
    int depth;
    size_t decoded_bytes;
    bool too_large;
} pass;

input_coder *input_coder_create(void) {
    input_coder *coder = NEW(input_coder);
    input_coder_reset(coder);
    return coder;
}

void input_coder_destroy(input_coder *coder) {
    if (!coder)
        return;
    names_free(&coder->names);
    array_free(coder->memories);
    memory_free(coder);
}

void input_coder_reset(input_coder *coder) {
    memset(coder->sites, 0, sizeof coder->sites);
    names_free(&coder->names);
    coder->memories.count = coder->latest = coder->most_names = 0;
    array_resize(coder->memories, 1);
}

static unsigned bit_length(uint64_t value) {
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

static uint64_t zigzag(uint64_t value) {
    return value << 1 ^ (0 - (value >> 63));
}

static uint64_t unzigzag(uint64_t value) {
    return value >> 1 ^ (0 - (value & 1));
}

static inline void put_bits(pass *pass, uint64_t value, unsigned count) {
    pass->bits |= value << pass->held;
    if ((pass->held += count) < 32)
        return;
    uint32_t word = (uint32_t)pass->bits; /* little-endian, as hash.c asserts */
    put_raw(pass->out, &word, sizeof word);
    pass->bits >>= 32;
    pass->held -= 32;
}

static uint64_t get_bits(pass *pass, unsigned count) {
    for (; pass->held < count; pass->held += 8)
        pass->bits |= (uint64_t)*get_raw(&pass->in, 1).data << pass->held;
    uint64_t value = pass->bits & ((UINT64_C(1) << count) - 1);
    pass->bits >>= count;
    pass->held -= count;
    return value;
}

/* The low `count` bits of a value, up to 32. Like all that pass, it gives what was written or read.
 */
static inline uint64_t pass_bits(pass *pass, uint64_t value, unsigned count) {
    if (!pass->packs)
        return get_bits(pass, count);
    value &= (UINT64_C(1) << count) - 1;
    put_bits(pass, value, count);
    return value;
}

/* Elias's gamma code, for a number from 1 to 255. */
static inline uint64_t pass_gamma(pass *pass, uint64_t value) {
    unsigned rest = 0;
    if (pass->packs) {
        rest = bit_length(value | 1) - 1;
        put_bits(pass, ((value ^ UINT64_C(1) << rest) << 1 | 1) << rest, 2 * rest + 1);
        return value;
    }
    while (rest < 8 && !get_bits(pass, 1))
        rest++;
    return UINT64_C(1) << rest | get_bits(pass, rest);
}

static inline uint64_t pass_sized(pass *pass, uint8_t *last_length, uint64_t value) {
    uint64_t change = pass_gamma(pass, zigzag((uint64_t)bit_length(value) - *last_length) + 1);
    uint64_t length = *last_length + unzigzag(change - 1);
    if (length > 64)
        decoder_fail(&pass->in);
    *last_length = pass->in.failed ? 0 : (uint8_t)length;
    if (!*last_length)
        return 0;
    unsigned rest = *last_length - 1U;
    uint64_t low = pass_bits(pass, value, MIN(rest, 32));
    uint64_t high = rest > 32 ? pass_bits(pass, value >> 32, rest - 32) : 0;
    return UINT64_C(1) << rest | high << 32 | low;
}

static inline uint64_t pass_miss(pass *pass, uint8_t *length, uint64_t guess, uint64_t value) {
    return guess + unzigzag(pass_sized(pass, length, zigzag(value - guess)));
}

static site *site_at(const pass *pass, uint32_t place) {
    return &pass->coder->sites[place % SITES];
}

static uint32_t place_within(uint32_t place, uint64_t part) {
    return (uint32_t)hash_add(place, part);
}

/* One of the plain bytes' numbers. */
static uint64_t pass_number(pass *pass, uint32_t place) {
    site *site = site_at(pass, place);
    site->last =
        pass_miss(pass, &site->length, site->last, pass->packs ? get_unsigned(&pass->in) : 0);
    if (!pass->packs)
        put_unsigned(pass->out, site->last);
    return site->last;
}

static void pass_point(pass *pass) {
    name_memory *of = &pass->coder->memories.items[pass->coder->latest];
    for (int axis = 0; axis < AXES; axis++) {
        uint64_t at = pass_miss(pass, &of->lengths[axis], of->at[axis] + of->step[axis],
                                pass->packs ? unzigzag(get_unsigned(&pass->in)) : 0);
        of->step[axis] = of->placed ? at - of->at[axis] : 0;
        of->at[axis] = at;
        if (!pass->packs)
            put_unsigned(pass->out, zigzag(at));
    }
    of->placed = true;
}

static bytes text_of(const input_coder *coder, uint32_t memory) {
    const name *known = coder->names.all.items[memory - 1];
    return (bytes){(const uint8_t *)known->text, known->length};
}

/* A text's memory, which is made if need be. A long text has none, so that one bit can't stand for
 * thousands of bytes. */
static uint32_t learn(input_coder *coder, bytes text) {
    if (text.size > NAME_MAX_BYTES)
        return 0;
    uint32_t memory = names_add(&coder->names, (const char *)text.data, text.size)->number + 1;
    array_resize(coder->memories, coder->names.all.count + 1);
    return memory;
}

static void pack_name(pass *pass, uint8_t *length, uint32_t *memory) {
    input_coder *coder = pass->coder;
    bytes text = get_raw(&pass->in, get_below(&pass->in, TAPE_RECORD_MAX_BYTES) - (size_t)1);
    if (pass_bits(pass, *memory && bytes_equal(text, text_of(coder, *memory)), 1))
        return;
    uint32_t known = coder->memories.count;
    *memory = learn(coder, text);
    if (pass_sized(pass, length, *memory < known ? *memory : 0))
        return;
    pass_sized(pass, &(uint8_t){4}, text.size);
    for (size_t i = 0; i < text.size; i++)
        put_bits(pass, text.data[i], 8);
}

static void unpack_name(pass *pass, uint8_t *length, uint32_t *memory) {
    input_coder *coder = pass->coder;
    bool guessed = get_bits(pass, 1);
    uint64_t named = guessed ? *memory : pass_sized(pass, length, 0);
    if (named >= coder->memories.count || (guessed && !named)) {
        decoder_fail(&pass->in);
    } else if (named) {
        put_name(pass->out, coder->names.all.items[named - 1]);
        *memory = (uint32_t)named;
    } else {
        uint64_t size = pass_sized(pass, &(uint8_t){4}, 0);
        put_unsigned(pass->out, size + 1);
        uint32_t start = pass->out->count;
        for (; size && !pass->in.failed; size--)
            array_push(*pass->out, (uint8_t)get_bits(pass, 8));
        *memory = learn(coder, (bytes){pass->out->items + start, pass->out->count - start});
    }
}

static void pass_name(pass *pass, uint32_t place) {
    input_coder *coder = pass->coder;
    uint32_t memory = coder->memories.items[coder->latest].successor;
    (pass->packs ? pack_name : unpack_name)(pass, &site_at(pass, place)->length, &memory);
    coder->latest = coder->memories.items[coder->latest].successor = memory;
    pass->names++;
}

/* A few bits can stand for a large struct, so those that decoding will make are counted. */
static void count_decoded(pass *pass, uint64_t count, size_t size) {
    if (pass->packs || pass->in.failed || !size)
        return;
    if ((pass->too_large = count > (TAPE_DECODED_MAX_BYTES - pass->decoded_bytes) / size))
        decoder_fail(&pass->in);
    else
        pass->decoded_bytes += (size_t)count * size;
}

static void pass_value(pass *pass, const shape *shape, uint32_t place);

static void pass_object(pass *pass, const shape *shape, uint32_t place) {
    const field *field = shape->fields;
    for (uint64_t key = 0; (key = pass_number(pass, place_within(place, key))) && !pass->in.failed;
         field++) {
        while (field->name && (uint64_t)(field - shape->fields + 1) != key / 2)
            field++;
        if (!field->name)
            decoder_fail(&pass->in);
        else if (key % 2 == 0)
            pass_value(pass, field->shape, place_within(place, ~key));
        if (pass->in.failed)
            return;
    }
}

static void pass_choice(pass *pass, const shape *shape, uint32_t place) {
    pass_name(pass, place);
    const name *kind = pass->coder->latest && !pass->in.failed
                           ? pass->coder->names.all.items[pass->coder->latest - 1]
                           : NULL;
    const struct shape *chosen = !kind ? NULL
                                 : shape->extension && text_equal(kind->text, custom_shape.name)
                                     ? &custom_shape
                                     : shape_find_choice(shape, kind->text);
    if (!chosen) {
        decoder_fail(&pass->in);
        return;
    }
    count_decoded(pass, 1, chosen->size);
    pass_object(pass, chosen, place_within(place, kind->hash));
}

static void pass_box(pass *pass, const shape *shape, uint32_t place) {
    count_decoded(pass, 1, shape_size(shape->item));
    pass_value(pass, shape->item, place);
}

static void pass_items(pass *pass, const shape *shape, uint32_t place) {
    uint32_t of_key = place_within(place, 0), of_item = place_within(place, 1);
    uint64_t left = pass_number(pass, place);
    count_decoded(pass, left, shape_item_size(shape));
    for (; left && !pass->in.failed; left--) {
        if (shape->kind == SHAPE_MAP)
            pass_name(pass, of_key);
        pass_value(pass, shape->item, of_item);
    }
}

static void pass_value(pass *pass, const shape *shape, uint32_t place) {
    if (pass->depth > DEPTH_MAX || pass->out->count > 2 * TAPE_RECORD_MAX_BYTES) {
        decoder_fail(&pass->in);
        return;
    }
    pass->depth++;
    if (shape->kind == SHAPE_POINT)
        pass_point(pass);
    else if (shape->kind <= SHAPE_WORD)
        pass_number(pass, place);
    else if (shape->kind <= SHAPE_TEXT)
        pass_name(pass, place);
    else if (shape->kind == SHAPE_OBJECT)
        pass_object(pass, shape, place);
    else if (shape->kind == SHAPE_BOX)
        pass_box(pass, shape, place);
    else if (shape->kind == SHAPE_CHOICE)
        pass_choice(pass, shape, place);
    else
        pass_items(pass, shape, place);
    pass->depth--;
}

/* Names that a game has stopped using would otherwise pile up. */
static bool pass_tick(pass *pass) {
    input_coder *coder = pass->coder;
    if (coder->names.all.count > 2 * (uint64_t)coder->most_names + SPARE_NAMES)
        input_coder_reset(coder);
    coder->latest = 0;
    pass_value(pass, &tick_input_shape, 0);
    coder->most_names = MAX(coder->most_names, pass->names);
    return !pass->in.failed && !pass->in.rest.size;
}

bool input_coder_pack(input_coder *coder, bytes plain, buffer *out) {
    pass packing = {coder, true, {plain}, out};
    bool sound = plain.size <= TAPE_RECORD_MAX_BYTES && pass_tick(&packing);
    put_raw(out, &packing.bits, (packing.held + 7) / 8);
    return sound;
}

bool input_coder_unpack(input_coder *coder, bytes packed, buffer *out, bool *too_large) {
    pass unpacking = {coder, false, {packed}, out};
    bool sound = pass_tick(&unpacking) && out->count <= TAPE_RECORD_MAX_BYTES;
    *too_large = unpacking.too_large;
    return sound;
}

void input_coder_save(const input_coder *coder, buffer *out) {
    for (const site *site = coder->sites; site < coder->sites + SITES; site++) {
        put_unsigned(out, site->last);
        put_unsigned(out, site->length);
    }
    put_unsigned(out, coder->most_names);
    put_unsigned(out, coder->names.all.count);
    EACH (known, coder->names.all)
        put_name(out, *known);
    EACH (memory, coder->memories) {
        put_unsigned(out, memory->successor);
        put_unsigned(out, memory->placed);
        for (int axis = 0; axis < AXES && memory->placed; axis++) {
            put_unsigned(out, zigzag(memory->at[axis]));
            put_unsigned(out, zigzag(memory->step[axis]));
            put_unsigned(out, memory->lengths[axis]);
        }
    }
}

void input_coder_load(input_coder *coder, decoder *in) {
    input_coder_reset(coder);
    for (site *site = coder->sites; site < coder->sites + SITES; site++) {
        site->last = get_unsigned(in);
        site->length = (uint8_t)get_below(in, 65);
    }
    coder->most_names = get_below(in, UINT32_MAX);
    in->names = &coder->names;
    for (uint32_t left = get_count(in); left; left--)
        get_name(in);
    array_resize(coder->memories, coder->names.all.count + 1);
    EACH (memory, coder->memories) {
        memory->successor = get_below(in, coder->memories.count);
        memory->placed = get_below(in, 2);
        for (int axis = 0; axis < AXES && memory->placed; axis++) {
            memory->at[axis] = unzigzag(get_unsigned(in));
            memory->step[axis] = unzigzag(get_unsigned(in));
            memory->lengths[axis] = (uint8_t)get_below(in, 65);
        }
    }
}
