/* An example plug-in with one extension of each kind, for a game of rifles, ammunition and
 * capture points. scenario.json uses them all. */
#pragma once

#include <muster_plugin.h>

extern const muster_source nearest_source;
extern const muster_filter armed_filter;
extern const muster_resolver weapon_resolver;
extern const muster_allocator cover_all_allocator;
extern const muster_check cost_check;
extern const muster_scorer finisher_scorer;
extern const muster_executor rifle_executor;
extern const muster_capacity_policy by_size_policy;
extern const muster_team_policy charm_policy;
