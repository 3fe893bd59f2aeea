/* What each page shows. Each function fills the page's model for the template of the same name in
 * www/pages/, from the record alone. Call it inside one read transaction. */
#pragma once

#include "history/why/why.h"
#include "report/page.h"

/* Unlike the rest, call this outside a transaction: ranking reads every world. */
#define WORLDS_PARAMETERS "search sort worlds label.*"
status model_worlds(const page *page);
/* Adds to a world's row its `size`, `length`, `last_replay` and `duplicate_of`. */
status model_add_world_notes(const page *page, json_t *world);

/* These two show the `digest` that the model must already have. If it has a true `offline` too, the
 * morning page's parts leave out whatever needs the daemon. */
#define MORNING_PARAMETERS "sessions bookmarks"
status model_world(const page *page);

#define FINDINGS_PARAMETERS "kind severity unit problem at findings"
status model_findings(const page *page);

#define STATE_PARAMETERS "tick at follow unit actors assignments reservations squads claims events"
status model_state(const page *page);

#define SESSION_PARAMETERS "unit tick at evaluations assignments"
status model_session(const page *page);

#define EVALUATION_PARAMETERS                                                                      \
    WHY_SUBJECTS " verdict selected batch pairs commits names grid row column pair"
status model_evaluation(const page *page);

#define TIMELINE_PARAMETERS "unit tick at from to spans actors"
status model_timeline(const page *page);

/* A unit or a target that the world didn't have is no failure: the model then has `unknown`. */
#define WHY_PARAMETERS WHY_SUBJECTS " tick at pairs"
status model_why(const page *page);

#define QUERY_RUNS_PARAMETERS "unit query origin result session_id tick to at runs"
status model_query_runs(const page *page);
/* The page's `tick` is the run's number. */
status model_query_run(const page *page);
