/* What each page shows. Each function fills the page's model for the template of the same name in
 * www/pages/, from the record alone. Call it inside one read transaction. */
#pragma once

#include "report/page.h"

/* Takes `label.KEY` and the cursor `worlds`, and refuses any other parameter. */
status model_worlds(const page *page);

#define WORLD_PARAMETERS                                                                           \
    "tick follow unit sessions actors assignments reservations squads claims events"
status model_world(const page *page);

#define STATE_PARAMETERS WORLD_PARAMETERS
status model_state(const page *page);

#define SESSION_PARAMETERS "unit evaluations assignments"
status model_session(const page *page);

#define EVALUATION_PARAMETERS "unit target verdict selected batch pairs commits"
status model_evaluation(const page *page);
