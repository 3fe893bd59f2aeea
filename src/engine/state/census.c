#include "engine/state/census.h"

static uint64_t key_hash(census_key key) {
    return hash_add(hash_add(hash_mix(name_hash(key.team)), name_hash(key.squad)),
                    key.role ? key.role->folded->hash : 0);
}

static bool key_equal(census_key a, census_key b) {
    return a.team == b.team && a.squad == b.squad && tag_equal(a.role, b.role);
}

static uint32_t find_entry(const census *census, census_key key) {
    index_probe probe = index_find(&census->index, key_hash(key));
    uint32_t at;
    while ((at = index_next(&probe)) != NO_INDEX && !key_equal(census->entries.items[at].key, key))
        continue;
    return at;
}

static uint32_t count_in(census *census, census_key key) {
    uint32_t at = find_entry(census, key);
    if (at == NO_INDEX) {
        at = census->unused.count ? census->unused.items[--census->unused.count]
                                  : census->entries.count;
        array_resize(census->entries, MAX(census->entries.count, at + 1));
        census->entries.items[at].key = key;
        index_add(&census->index, key_hash(key), at);
    }
    census->entries.items[at].count++;
    return at;
}

static void count_out(census *census, uint32_t at) {
    if (--census->entries.items[at].count)
        return;
    index_remove(&census->index, key_hash(census->entries.items[at].key), at);
    array_push(census->unused, at);
}

void census_update(census *census, actor *actor) {
    uint32_t before = actor->filed.census;
    census_key key = {actor->own_team, actor->squad, actor->role};
    actor->filed.census = actor->gone || actor->dead ? 0 : count_in(census, key) + 1;
    if (before)
        count_out(census, before - 1);
}

uint32_t census_count(const census *census, census_key key) {
    uint32_t at = find_entry(census, key);
    return at == NO_INDEX ? 0 : census->entries.items[at].count;
}

void census_free(census *census) {
    array_free(census->entries);
    array_free(census->unused);
    index_free(&census->index);
}
