/* The open connections, and which to drop. Any thread may call these.
 *
 * The library's timeout counts only silence, which a dripping client never keeps, and at its limit
 * it turns newcomers away without a word. So here a request has a deadline to arrive by, and a
 * newcomer to a full house takes the place of whoever has been waited for the longest.
 *
 * A reply with neither a length nor chunks, such as a stream to HTTP/1.0, ends where its connection
 * does. So the connection of such an unframed reply closes in good order only once the reply is
 * whole. However else it ends, by the death of the process too, it is reset. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum {
    CONNECTIONS_MAX = 512
};

typedef struct client_list client_list;
typedef struct client client;

client_list *client_list_create(int64_t timeout_us);
void client_list_destroy(client_list *list);
/* Drops the clients that are late, and logs any crowding. Call it a few times a second. */
void client_list_sweep(client_list *list);
/* Resets unframed replies from now on. Call it before the library closes every connection. */
void client_list_stop(client_list *list);

/* The socket must stay open until client_leave. */
client *client_join(client_list *list, int socket);
void client_leave(client *client);

/* Its request's headers, or this many bytes of its body, have come. */
void client_note_headers(client *client);
void client_note_body(client *client, size_t size);
/* Its request is whole. Unless this fails, it isn't dropped until client_note_reply. */
status client_begin_work(client *client, error *error);
/* One that has `played` a tick is a game, and is the last to be dropped for room. */
void client_note_reply(client *client, bool played);
/* Call it before any of an unframed reply is sent. */
void client_note_unframed(client *client);
/* Its reply has all been sent; or never will be. */
void client_note_idle(client *client);
void client_note_cut(client *client);
bool client_is_dropped(const client *client);
