/* Tags form a tree. An actor is listed under each of its tags alone, so a question about a tag also
 * visits its descendants, of which only those in use are linked. */
#include "engine/state/state.h"

enum {
    PART_WORK = 2,
    SCANNED_SHARE = 4, /* with one in so many actors to list, looking at them all is as quick */
};

typedef struct {
    actor *actor;
    uint32_t position; /* of the tag among its own */
} bearer;

typedef struct tag_entry {
    ARRAY(bearer) bearers; /* in no order */
    int64_t total;         /* of those, and of its descendants' */
    struct tag_entry *parent;
    item_chain children; /* that have any total */
    chain_link sibling;
} tag_entry;

static tag_entry *find_entry(const tag_index *index, const name *tag) {
    uint32_t number = tag->folded->number;
    return number < index->entries.count ? index->entries.items[number] : NULL;
}

static tag_entry *make_entry(tag_index *index, const name *folded) {
    tag_entry *entry = find_entry(index, folded);
    if (entry)
        return entry;
    entry = NEW(tag_entry);
    entry->parent = folded->parent ? make_entry(index, folded->parent) : NULL;
    if (folded->number >= index->entries.count)
        array_resize(index->entries, folded->number + 1);
    index->bytes += sizeof *entry;
    return index->entries.items[folded->number] = entry;
}

static uint64_t marks_of(const name *tag) {
    uint64_t hash = tag->folded->hash;
    return UINT64_C(1) << hash % 64 | UINT64_C(1) << hash / 64 % 64 |
           UINT64_C(1) << hash / 4096 % 64;
}

void tag_index_append(world *world, actor *actor, const name *tag) {
    tag_entry *entry = make_entry(&world->tag_index, tag->folded);
    array_push(actor->filed.tag_places, entry->bearers.count);
    world->tag_index.bytes -= array_bytes(entry->bearers);
    array_push(entry->bearers, (bearer){actor, actor->tags.count});
    world->tag_index.bytes += array_bytes(entry->bearers);
    array_push(actor->tags, tag);
    for (const name *part = tag->folded; part; part = part->parent, entry = entry->parent) {
        budget_charge(world->budget, PART_WORK);
        actor->filed.tag_marks |= marks_of(part);
        actor->dead |= part == world->dead_tag->folded;
        if (!entry->total++ && entry->parent)
            chain_append(&entry->parent->children, &entry->sibling);
    }
}

void tag_index_remove(world *world, const actor *actor) {
    for (uint32_t i = 0; i < actor->tags.count; i++) {
        tag_entry *entry = world->tag_index.entries.items[actor->tags.items[i]->folded->number];
        uint32_t place = actor->filed.tag_places.items[i];
        bearer last = entry->bearers.items[place] = entry->bearers.items[--entry->bearers.count];
        last.actor->filed.tag_places.items[last.position] = place;
        for (; entry; entry = entry->parent) {
            budget_charge(world->budget, PART_WORK);
            if (!--entry->total && entry->parent)
                chain_remove(&entry->parent->children, &entry->sibling);
        }
    }
}

void tag_index_clear(world *world, actor *actor) {
    tag_index_remove(world, actor);
    actor->tags.count = actor->filed.tag_places.count = 0;
    actor->filed.tag_marks = 0;
    actor->dead = false;
}

void tag_index_free(tag_index *index) {
    EACH (entry, index->entries) {
        if (*entry)
            array_free((*entry)->bearers);
        memory_free(*entry);
    }
    array_free(index->entries);
}

static int64_t total_of(const world *world, name_list tags) {
    int64_t total = 0;
    budget_charge(world->budget, tags.count);
    EACH (tag, tags) {
        const tag_entry *entry = find_entry(&world->tag_index, *tag);
        total += entry ? entry->total : 0;
    }
    return total;
}

static void add_bearers(world *world, const tag_entry *entry) {
    budget_charge(world->budget, PART_WORK + entry->bearers.count);
    EACH (each, entry->bearers)
        sorter_add(&world->sorter, each->actor->number, each->actor);
    EACH_CHAINED (child, entry->children, tag_entry, sibling)
        add_bearers(world, child);
}

actor_list tag_index_candidates(world *world, const match *match) {
    if (!match)
        return world_actors(world);
    name_list rarest = match->any;
    int64_t fewest = rarest.count ? total_of(world, rarest) : INT64_MAX;
    EACH (tag, match->all) {
        int64_t total = total_of(world, (name_list){tag, 1});
        if (total < fewest) {
            rarest = (name_list){tag, 1};
            fewest = total;
        }
    }
    if (fewest > world->actors.count / SCANNED_SHARE)
        return world_actors(world);
    EACH (tag, rarest) {
        const tag_entry *entry = find_entry(&world->tag_index, *tag);
        if (entry && entry->total)
            add_bearers(world, entry);
    }
    return actors_sorted(world);
}

bool tag_marks_may_match(budget *budget, uint64_t marks, const match *match) {
    if (!match)
        return true;
    budget_charge(budget, match->all.count + match->any.count);
    EACH (tag, match->all)
        if (marks_of(*tag) & ~marks)
            return false;
    EACH (tag, match->any)
        if (!(marks_of(*tag) & ~marks))
            return true;
    return !match->any.count;
}
