/* What each page shows. Each function fills the page's model for the template of the same name in
 * www/pages/, from the record alone. Call it inside one read transaction. */
#pragma once

#include "report/page.h"

/* Takes `search`, `label.KEY` and the cursor `worlds`, and refuses any other parameter. */
status model_worlds(const page *page);

#define WORLD_PARAMETERS                                                                           \
    "tick follow unit sessions actors assignments reservations squads claims events"

/* These two show the `digest` that the model must already have. If it has a true `offline` too, the
 * morning page's parts leave out whatever needs the daemon. */
#define MORNING_PARAMETERS "sessions bookmarks"
status model_world(const page *page);

#define FINDINGS_PARAMETERS "kind severity unit findings"
status model_findings(const page *page);

#define STATE_PARAMETERS WORLD_PARAMETERS
status model_state(const page *page);

#define SESSION_PARAMETERS "unit evaluations assignments"
status model_session(const page *page);

#define EVALUATION_PARAMETERS "unit target verdict selected batch pairs commits"
status model_evaluation(const page *page);
