/* Which actors have each tag, or a child of it. It starts as {0}. */
#pragma once

#include "engine/state/actor.h"
#include "engine/state/handles.h"

typedef struct {
    ARRAY(struct tag_entry *) entries; /* by the number of a folded tag */
    size_t bytes;                      /* that they take */
} tag_index;

/* With the next, the only way that an actor's tags change. Both keep its `dead` true to them. */
void tag_index_append(world *world, actor *actor, const name *tag);
void tag_index_clear(world *world, actor *actor);
/* Takes off an actor that has despawned, which still shows its tags. */
void tag_index_remove(world *world, const actor *actor);
void tag_index_free(tag_index *index);

/* All for whom a match holds, and perhaps others, as actors_sorted gives them. */
actor_list tag_index_candidates(world *world, const match *match);

/* An actor's `tag_marks` have a few bits set for each tag that it satisfies. This is false only if
 * the match holds for no actor whose marks are among these. */
bool tag_marks_may_match(budget *budget, uint64_t marks, const match *match);
