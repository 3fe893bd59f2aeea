/* The words of the enums that an actor holds. */
#include "engine/state/agent.h"
#include "engine/state/execution.h"

const char *const command_result_words[] = {"succeeded", "failed", "canceled", NULL};
const char *const asker_words[] = {"op", "probe", "executor", "session", "director", "squad", NULL};
const char *const use_status_words[] = {"none", "using", "done", "failed", NULL};
