/* The fork page: a world's definitions as they stood on a tick, as a form.
 *
 * The model comes with its `world_id`. Its `edit` is what the page carries from one request to the
 * next: `{tick, setting, session, problem, from, draft}`. Without one, the address gives it. */
#pragma once

#include "report/page.h"

status model_setup(const page *page);
/* Makes `edit` from `typed`, a posted form. If it is to be tried and can be, it has a `patch`. */
status model_setup_edit(const page *page);
/* The page for a trial's `job`, whose request is the edit. */
status model_trial(const page *page);
