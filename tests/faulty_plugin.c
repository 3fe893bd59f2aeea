/* A plug-in that does what the core must refuse or put off, and shows what it is told. */
#include <muster_plugin.h>

/* Picks every candidate, whatever is open, and then one that doesn't exist. */
static void allocate_everything(const muster_call *call, muster_allocation *allocation) {
    for (size_t i = 0;
         muster_setting_number(call, "picks") && i <= muster_candidate_count(allocation); i++)
        muster_pick(allocation, i);
}

static const muster_setting grab_settings[] = {
    MUSTER_SETTING("picks", MUSTER_FLAG, "False picks nothing.", .fallback = true),
    {0},
};
static const muster_allocator grab = {
    MUSTER_ABOUT(muster_allocator, MUSTER_ALLOCATOR, "grab", "", grab_settings),
    allocate_everything};

/* The answer is left in the unit's attribute `replan`. */
static bool start_and_replan(const muster_call *call, muster_step *step) {
    muster_replan_result result = muster_replan(call, muster_setting_text(call, "session"));
    return muster_step_set_attribute(step, muster_step_unit(step), "replan",
                                     (int64_t)result * MUSTER_AMOUNT_SCALE);
}

static void note_cancel(const muster_call *call, muster_step *step) {
    (void)call;
    muster_step_set_attribute(step, muster_step_unit(step), "canceled",
                              muster_step_execution(step) * MUSTER_AMOUNT_SCALE);
}

static const muster_setting restless_settings[] = {
    MUSTER_SETTING("session", MUSTER_NAME, "Which to replan.", .required = true),
    {0},
};
static const muster_executor restless = {
    MUSTER_ABOUT(muster_executor, MUSTER_EXECUTOR, "restless", "", restless_settings),
    .start = start_and_replan, .cancel = note_cancel};

static void gather_junk(const muster_call *call, muster_pool *pool) {
    muster_point good = muster_setting_point(call, "at"), far = {INT32_MAX, 0, 0};
    const muster_item items[] = {
        {sizeof(muster_item), .location = &good, .tags = (const char *const[]){"Place.Rally", NULL},
         .score = 2500},
        {sizeof(muster_item), .location = &good},
        {sizeof(muster_item), .actor = "nobody"},
        {sizeof(muster_item), .location = &far},
        {sizeof(muster_item), .location = &good, .source_tag = "Bad..Tag"},
        {sizeof(muster_item)},
    };
    for (size_t i = 0; i < sizeof items / sizeof items[0]; i++)
        muster_emit(pool, &items[i]);
}

static const muster_setting junk_settings[] = {
    MUSTER_SETTING("at", MUSTER_POINT, "The one good item.", .required = true),
    {0},
};
static const muster_source junk = {
    MUSTER_ABOUT(muster_source, MUSTER_SOURCE, "junk", "", junk_settings), gather_junk};

static const muster_extension *const extensions[] = {&grab.about, &restless.about, &junk.about,
                                                     NULL};
const muster_plugin muster_plugin_info = {sizeof(muster_plugin), "faulty", "2", extensions};
