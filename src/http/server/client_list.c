#include "http/server/client_list.h"

#include "base/array.h"
#include "os/clock.h"
#include "os/log.h"

#include <stdatomic.h>
#include <sys/socket.h>

enum {
    SLOWEST_BYTES_A_SECOND = 64 << 10, /* a body that keeps this up is never late */
    LOG_INTERVAL_US = 60000000,
};

typedef enum {
    AWAITED, /* for a request, or the rest of one */
    SERVED,
    ANSWERED, /* the reply is on its way */
} phase;

struct client {
    client_list *list;
    int socket;
    atomic_bool dropped;
    /* Under the list's mutex. */
    phase phase;
    int64_t since_us; /* when the phase began, and later by what its body has earned */
    bool plays, surplus, unframed;
};

struct client_list {
    int64_t timeout_us;
    pthread_mutex_t mutex;
    ARRAY(client *) all; /* but for those that were dropped */
    unsigned displaced;  /* since that was last logged */
    int64_t next_log_us;
    bool stopped;
};

client_list *client_list_create(int64_t timeout_us) {
    client_list *created = NEW(client_list);
    created->timeout_us = timeout_us;
    pthread_mutex_init(&created->mutex, NULL);
    return created;
}

void client_list_destroy(client_list *list) {
    if (!list)
        return;
    pthread_mutex_destroy(&list->mutex);
    array_free(list->all);
    free(list);
}

/* Its thread wakes to a closed socket, and the library cleans up as for any other. */
static void drop(client *client) {
    client->dropped = true;
    if (client->unframed) /* on Linux, this resets it and leaves the descriptor to its owner */
        (void)connect(client->socket, &(struct sockaddr){.sa_family = AF_UNSPEC},
                      sizeof(struct sockaddr));
    shutdown(client->socket, SHUT_RDWR);
    array_remove_value(client->list->all, client);
}

void client_list_sweep(client_list *list) {
    int64_t now_us = clock_steady_us();
    unsigned displaced = 0;
    pthread_mutex_lock(&list->mutex);
    for (uint32_t i = list->all.count; i--;) {
        client *next = list->all.items[i];
        if (next->phase == AWAITED && now_us - next->since_us > list->timeout_us)
            drop(next);
    }
    if (list->displaced && now_us >= list->next_log_us) {
        displaced = list->displaced;
        list->displaced = 0;
        list->next_log_us = now_us + LOG_INTERVAL_US;
    }
    pthread_mutex_unlock(&list->mutex);
    if (displaced)
        log_at(LOG_WARNING, "the limit is %d connections, so %u were closed to make room",
               CONNECTIONS_MAX, displaced);
}

void client_list_stop(client_list *list) {
    pthread_mutex_lock(&list->mutex);
    list->stopped = true;
    for (uint32_t i = list->all.count; i--;)
        if (list->all.items[i]->unframed)
            drop(list->all.items[i]);
    pthread_mutex_unlock(&list->mutex);
}

static client *find_least_missed(const client_list *list) {
    client *least = NULL;
    EACH (each, list->all) {
        client *next = *each;
        if (next->phase != SERVED &&
            (!least ||
             (next->plays == least->plays ? next->since_us < least->since_us : least->plays)))
            least = next;
    }
    return least;
}

client *client_join(client_list *list, int socket) {
    client *joined = NEW(client);
    *joined = (client){list, socket, .since_us = clock_steady_us()};
    pthread_mutex_lock(&list->mutex);
    if (list->all.count >= CONNECTIONS_MAX) {
        client *least = find_least_missed(list);
        list->displaced++;
        joined->surplus = !least;
        if (least)
            drop(least);
    }
    array_push(list->all, joined);
    pthread_mutex_unlock(&list->mutex);
    return joined;
}

void client_leave(client *client) {
    client_list *list = client->list;
    pthread_mutex_lock(&list->mutex);
    array_remove_value(list->all, client);
    pthread_mutex_unlock(&list->mutex);
    free(client);
}

static void enter_phase(client *client, phase phase, bool played) {
    pthread_mutex_lock(&client->list->mutex);
    client->phase = phase;
    client->since_us = clock_steady_us();
    client->plays |= played;
    pthread_mutex_unlock(&client->list->mutex);
}

void client_note_headers(client *client) {
    enter_phase(client, AWAITED, false);
}

void client_note_body(client *client, size_t size) {
    int64_t now_us = clock_steady_us(),
            earned_us = (int64_t)size * 1000000 / SLOWEST_BYTES_A_SECOND;
    pthread_mutex_lock(&client->list->mutex);
    client->since_us = MIN(now_us, client->since_us + earned_us);
    pthread_mutex_unlock(&client->list->mutex);
}

status client_begin_work(client *client, error *error) {
    client_list *list = client->list;
    pthread_mutex_lock(&list->mutex);
    client->surplus &= list->all.count > CONNECTIONS_MAX;
    bool welcome = !client->surplus && !client->dropped;
    if (welcome)
        client->phase = SERVED;
    pthread_mutex_unlock(&list->mutex);
    return welcome ? STATUS_OK
                   : FAIL(error, STATUS_BUSY, "too_many_connections",
                          "the limit is %d connections, and all are at work", CONNECTIONS_MAX);
}

void client_note_reply(client *client, bool played) {
    enter_phase(client, ANSWERED, played);
}

/* With no time to linger, the kernel resets the socket if the process dies. */
static void set_unframed(client *client, bool unframed) {
    pthread_mutex_lock(&client->list->mutex);
    if (client->unframed != unframed)
        setsockopt(client->socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = unframed},
                   sizeof(struct linger));
    client->unframed = unframed;
    if (unframed && client->list->stopped)
        drop(client);
    pthread_mutex_unlock(&client->list->mutex);
}

void client_note_unframed(client *client) {
    set_unframed(client, true);
}

void client_note_idle(client *client) {
    set_unframed(client, false);
    enter_phase(client, AWAITED, false);
}

void client_note_cut(client *client) {
    pthread_mutex_lock(&client->list->mutex);
    if (client->unframed)
        drop(client);
    pthread_mutex_unlock(&client->list->mutex);
}

bool client_is_dropped(const client *client) {
    return client->dropped;
}
