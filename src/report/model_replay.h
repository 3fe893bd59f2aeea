/* What the pages of replays, forks and comparisons show. */
#pragma once

#include "report/page.h"

/* The verdict that was last kept for the page's world. */
status model_last_replay(const page *page);

/* For these, the model comes with its `world_id`, and usually with a `job`. */
status model_of_job(const page *page);
status model_comparison(const page *page);
