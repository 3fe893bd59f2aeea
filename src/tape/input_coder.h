/* Packs a tick's input against those before it, and unpacks it. Each end of a tape has a coder, and
 * the two learn the same things from the same ticks. */
#pragma once

#include "base/codec.h"

enum {
    TAPE_RECORD_MAX_BYTES = 256 << 20,  /* of a scenario, a snapshot, or a tick's input unpacked */
    TAPE_DECODED_MAX_BYTES = 512 << 20, /* of the structs that a tick's input is decoded into */
};

typedef struct input_coder input_coder;

input_coder *input_coder_create(void);
void input_coder_destroy(input_coder *coder);
/* Forgets all that it has learnt. */
void input_coder_reset(input_coder *coder);

/* Appends an encoded `tick_input_shape`, packed; or the reverse. False if it is malformed, after
 * which the coder must be reset. Unpacking also fails past TAPE_DECODED_MAX_BYTES, and then sets
 * `*too_large`. */
bool input_coder_pack(input_coder *coder, bytes plain, buffer *out);
bool input_coder_unpack(input_coder *coder, bytes packed, buffer *out, bool *too_large);

/* What it has learnt, so that another process can carry on. */
void input_coder_save(const input_coder *coder, buffer *out);
void input_coder_load(input_coder *coder, decoder *in);
