/* How a host and its storage stand. Reading it waits for no world. */
#pragma once

#include "host/host.h"
#include "host/meters.h"

typedef struct {
    store_condition store;
    error scratch;       /* why ticks can't wait in $TMPDIR, if they can't */
    size_t queued_bytes; /* of facts that wait to be written */
    unsigned worlds;     /* in the host's care */
    unsigned behind;     /* of those, how many have facts that can't be written */
    unsigned set_aside;
    int64_t first_aside; /* the id of one of those */
} health;

/* A request with ticks was refused, as its body couldn't be put in a temporary file. */
void health_note_unkept_tick(host *host, size_t bytes, const error *refusal);

void health_read(host *host, health *out);
/* Whether ticks are being refused, or facts not written. */
bool health_is_failing(const health *health);
/* An array of `{code, detail}`, for those things and for what may soon lead to them. */
json_t *health_problems(const health *health);

meters *host_meters(host *host);
