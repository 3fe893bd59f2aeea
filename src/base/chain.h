/* A chain is a list whose links lie inside its items, so that any item leaves at once and the rest
 * keep their order. It starts as {0}. The chain may move in memory, but its items may not. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct chain_link {
    struct chain_link *next, *previous;
} chain_link;

typedef struct {
    chain_link *first, *last;
    uint32_t count;
} item_chain;

/* The item whose `member` is that link. NULL stays NULL. */
#define CHAINED(link, type, member) ((type *)chain_item((link), offsetof(type, member)))

/* Points `item` at each item in turn. The chain must not change meanwhile. */
#define EACH_CHAINED(item, chain, type, member)                                                    \
    for (__typeof__(type) *item = CHAINED((chain).first, type, member); item;                      \
         item = CHAINED(item->member.next, type, member))

static inline void *chain_item(chain_link *link, size_t offset) {
    return link ? (char *)link - offset : NULL;
}

/* With no `previous`, it goes first. */
static inline void chain_insert(item_chain *chain, chain_link *previous, chain_link *link) {
    chain_link **forward = previous ? &previous->next : &chain->first;
    *link = (chain_link){*forward, previous};
    *forward = link;
    *(link->next ? &link->next->previous : &chain->last) = link;
    chain->count++;
}

static inline void chain_append(item_chain *chain, chain_link *link) {
    chain_insert(chain, chain->last, link);
}

static inline void chain_remove(item_chain *chain, const chain_link *link) {
    *(link->previous ? &link->previous->next : &chain->first) = link->next;
    *(link->next ? &link->next->previous : &chain->last) = link->previous;
    chain->count--;
}
