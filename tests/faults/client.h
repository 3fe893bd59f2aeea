/* Asks the API's routes of a host in this process, with no server between. */
#pragma once

#include "host/host.h"

/* The last clip that was exported, which is the body of the next import. */
typedef struct {
    size_t size;
    uint8_t data[1 << 16];
} kept_clip;

typedef struct {
    const char *path;
    kept_clip *clip;
    host *host; /* NULL while it is closed */
} client;

typedef struct {
    /* HTTP's, or OPEN or CLOSE for the host itself. */
    const char *method;
    /* From after /api/v1. @ stands for the id of the newest world. */
    const char *path;
    /* JSON in which ' stands for ". */
    const char *body;
} question;

typedef struct {
    unsigned code;
    bool behind;
    json_t *json; /* less whatever depends on the wall clock or on the store's ids */
} answer;

answer client_ask(client *client, question question);
