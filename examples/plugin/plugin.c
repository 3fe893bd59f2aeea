#include "example.h"

static const muster_extension *const extensions[] = {
    &nearest_source.about,  &armed_filter.about,
    &weapon_resolver.about, &cover_all_allocator.about,
    &cost_check.about,      &finisher_scorer.about,
    &rifle_executor.about,  &by_size_policy.about,
    &charm_policy.about,    NULL,
};

const muster_plugin muster_plugin_info = {sizeof(muster_plugin), "example", "1.0", extensions};
