#include "http/api/reply_forms.h"

// clang-format off
const field_type field_types[] = {
    {"integer", "id world_id tick seq number first_tick recorded_tick start_tick rules_version "
                "seed replan_count assignment_count unit_count target_count pairs candidates "
                "selected generated passed result_count count episodes worst_tick from to step "
                "before after units_before units_after targets_before targets_after emitted kept "
                "source held taken size peak intent_tick entered_tick added_tick removed switches "
                "succeeded failed canceled bucket_ticks actor first frames done total "
                "format_version"},
    {"integer?", "session_id end_tick fork_tick variant execution assignment run cover generation "
                 "slot waiting transition claim sectors rank position target_position removed_by "
                 "setup_tick evaluation_tick previous_command_tick next_command_tick"},
    {"number", "time harm use_range use_duration height units_per_metre"},
    {"number?", "score confidence weight min max"},
    {"string", "uuid status hash created_at last_tick_at type kind origin verdict outcome severity "
               "summary code message refused_at played_at allocator team_source version title "
               "detail"},
    {"string?", "name origin_uuid pruned_at pruned_by session context controller squad reason "
                "last_update batch unit target source_tag command end_reason result op object "
                "asked_by query threat generator team text state previous intent hint worst_at "
                "pointer role pawn holder layer authored_id quality plan_name setting set_aside "
                "set_aside_detail"},
    {"boolean", "pinned running commandable authority token moving exposed walkable clipped"},
    {"boolean?", "handled"},
    {"point?", "location threat_position desired_location facing"},
    {"{string}", "labels plugins"},
    {"[string]", "tags tokens units"},
    {"integer|string", "limit"},
    {"[Cut]", "pruned"},
    {0},
};

#define REQUEST "command variant target location "
#define SPOT "cover generation object slot "
#define SETUP "plan_name plan:plan? unit_sources:[source]? target_sources:[source]? setup_tick "

const reply_form reply_forms[] = {
    {"World", "One recorded game, or one run of a scenario.", "", "worlds"},
    {"RecordedSession", "A plan that is kept running over pools of units and targets.", "",
     "sessions"},
    {"Evaluation", "One run of a session's plan.", "", "evaluations"},
    {"Candidate", "A pair of a unit and a target, with its verdict and score.",
     "selected:boolean terms:{number}?", "candidates"},
    {"Commit", "What came of a selection.", "", "commits"},
    {"Assignment", "A session's hold on a unit.", "", "assignments"},
    {"Execution", "A command that ran.", "", "executions"},
    {"RecordedRequest", "A request of a unit, or an op that was rejected or skipped items.",
     "skipped:[string|integer]?", "requests"},
    {"Claim", "A hold on cover, or on a slot.", "", "claims"},
    {"QueryRun", "One run of a position query.", "position:point?", "query_runs"},
    {"EventRow", "An event, with null for the fields of other types.", "rank:number?", "events"},
    {"Refusal", "A tick that was refused.", "", "refusals"},
    {"Finding", "Trouble found in the record.", "", "findings"},
    {"Group", "A count by the fields of `group_by`, which it has too.", "count"},
    {"Cut", "A world that lacks ticks that were asked for.",
     "world_id first_tick pruned_at pruned_by"},
    {"Problem", "An error, as RFC 9457 has it.",
     "type title status:integer code detail ?pointer ?next_tick:integer"},

    {"NewWorld", "A world, with the events of its tick 0.", "...World events:[event]"},
    {"TickReply", "What a tick did. It has one result for each op.",
     "tick time hash results:[result] events:[event]"},
    {"RecordedTick", "A tick's input and reply.",
     "...TickReply dt:number ops:[op] ?finish:boolean ?baked:[object] ?defined:[op]"},
    {"Table", "One `part` of a document.", "items:[object] next:string?"},
    {"State", "A world at the end of a tick, less the parts in `omit`.",
     "world_id tick time ?actors:[RecordedActor] ?sessions:[RecordedSession] "
     "?directors:[RecordedDirector] "
     "?assignments:[Assignment] ?reservations:[Reservation] ?claims:[Claim] ?squads:[Squad] "
     "?smart_objects:[RecordedSmartObject] ?obstacles:[Obstacle] ?cover:[CoverPoint]"},
    {"RecordedActor", "An actor, as it stood.",
     "id:string team team_source squad role tags commandable authority controller pawn "
     "desired_location position:point attributes:{number} current:CurrentCommand? "
     "queue:[WaitingCommand] "
     "last:LastResult? claim:Claim? use:Use? token"},
    {"CurrentCommand", "What a unit is doing.", "execution " REQUEST},
    {"WaitingCommand", "A request in a unit's queue.", REQUEST "replacement:boolean"},
    {"LastResult", "How a unit's last command ended.", "execution command result reason"},
    {"Use", "An actor's present or last use of a smart object.",
     "status object slot reason start_time:number"},
    {"RecordedDirector", "A director's state.", "name state entered_tick"},
    {"Reservation", "A bucket of capacity, and who holds it.",
     "target team cell:[integer]? " SPOT "limit units"},
    {"Squad", "A squad, as it stood.",
     "name intent intent_tick size peak target location tokens members:[Member]"},
    {"Member", "One of a squad.", "unit token moving target confidence exposed"},
    {"RecordedSmartObject", "Something that units can use.",
     "id:string type:string? position:point use_range use_duration handled user_entries:{number} "
     "slots:[RecordedSlot] added_tick"},
    {"RecordedSlot", "A place at a smart object.", "slot location facing holder"},
    {"Obstacle", "A box that was added to the level.",
     "id:string min:point max:point layer walkable added_tick"},
    {"CoverPoint", "A place in cover.",
     "cover generation location facing quality height authored_id holder"},
    {"RecordedLevel", "A level, as it stood.",
     "world_id tick sectors:[object] obstacles:[Obstacle] cover:[CoverPoint]"},

    {"Definitions", "What was defined, and how each session was set up, as the ops to give it.",
     "world_id tick ops:[op]"},

    {"SessionDetail", "A session, with its latest plan and sources.",
     "...RecordedSession " SETUP "?pruned"},
    {"EvaluationDetail", "An evaluation, whole. Its pairs are in /candidates.",
     "...Evaluation units unit_source_numbers:[integer] sources:[SourceCount] targets:[PoolTarget] "
     "dropped:[Drop] batches:[RecordedBatch] commits:[Commit] " SETUP},
    {"SourceCount", "What a source gave.", "kind number type emitted kept"},
    {"PoolTarget", "A target in a pool.", "target location source_tag source tags " SPOT},
    {"Drop", "An item that didn't join a pool.",
     "kind source actor:string? location source_tag reason"},
    {"RecordedBatch", "One batch's funnel. `claimed` has positions in `units`.",
     "name intent allocator claimed:[integer] units_before units_after targets_before "
     "targets_after "
     "pairs candidates selected result filters:[FilterCount] capacity:[RecordedCapacity]"},
    {"FilterCount", "What a filter dropped, as positions in its pool.",
     "kind number type before after dropped:[integer]"},
    {"RecordedCapacity", "A target's room, as a batch saw it.",
     "position target location limit held taken holders:[Holder]"},
    {"Holder", "Another session's unit, which holds a share.", "unit session session_id"},
    {"QueryRunDetail", "A query run, with why each point lost.",
     "...QueryRun tests:[RecordedQueryTest] points:[QueryPoint]"},
    {"RecordedQueryTest", "One of a query's tests.",
     "number type use:string context weight min max removed"},
    {"QueryPoint", "A point that a query tested.",
     "location target " SPOT "holder quality facing raw:[number?] scores:[number?] outcome rank "
     "score "
     "removed_by removed_by_type:string? why:string"},
    {"Why", "Why a unit did, or didn't do, something. Its evidence depends on its code.",
     "code summary setting world_id tick unit target session session_id evaluation_tick batch "
     "location:[number]? " SPOT "?reason ?lead:Lead? ?deciding:[string]? ?without:object? "
     "?deciding_together:[string] "
     "?denied:object ?query:object ?nearest:object ?manual:object ?queued:object "
     "?dropped_order:object ?next_evaluation_tick:integer? ?evaluated:{string} "
     "?pair:object? ?chosen:object? ?ended:object? ?ended_session:object? "
     "?last_completed_tick:integer? "
     "?claimed_by:object? ?filter:object? ?limit ?holders:[object]"},
    {"Lead", "By how much the chosen pair beat the one that was asked about, in all and by term.",
     "score terms:{number}"},
    {"Timeline", "A unit's spans.",
     "world_id unit from to next:integer? previous_command_tick next_command_tick items:[Span] "
     "?pruned"},
    {"Span", "An assignment, a command, a claim, or a time idle or dead.",
     "kind start_tick end_tick clipped session_id session batch execution " REQUEST SPOT "run "
     "score result reason"},

    {"Frames", "Ticks for playback. A lane has its first value, and then each change.",
     "world_id from to step next:integer? time_us:[integer] wall_ms:[integer] level_tick:[integer] "
     "tracks:[Track] spans:{FrameTable}"},
    {"Track", "An actor's lanes.",
     "actor id:string first frames x:[integer] y:[integer] z:[integer] ?health:[integer] "
     "?max_health:[integer]"},
    {"FrameTable", "Spans, as rows.", "columns:[string] rows:[[any]]"},
    {"Scenery", "A piece of a level, from above.",
     "world_id tick units_per_metre sectors:[Outlines] cover:[CoverGroup] next:string?"},
    {"Outlines", "A sector's outlines.",
     "number floors:[[integer]] walkable:[[integer]] walls:[[integer]] low_walls:[[integer]]"},
    {"CoverGroup", "Cover points, five numbers each.", "number authored_id points:[integer]"},
    {"Trends", "A world's activity, in buckets of ticks.",
     "from to bucket_ticks items:[Trend] ?pruned"},
    {"Trend", "One bucket.",
     "from to time played_at assignments:number idle_units:number switches succeeded failed "
     "canceled"},
    {"Digest", "A world, summed up. While it is being made, it has only its status and progress.",
     "status ?world_id ?version ?first_tick ?tick ?recording:object ?findings:object "
     "?bookmarks:object "
     "?trends:Trends ?stale:boolean ?done ?total"},

    {"ReplayVerdict", "Whether the record replays.",
     "verdict world_id from to hash:string? divergence:Divergence? ?unavailable:string"},
    {"Divergence", "The first difference.",
     "tick session session_id stage:string batch unit target field:string recorded:any "
     "replayed:any"},
    {"Fork", "A world that was played again with a patch.",
     "...World origin_id:integer game_driven:boolean note:string? completions:object? "
     "first_difference:object? replaced:[ReplacedEdit] scenario:object?"},
    {"ReplacedEdit", "An edit that the recording itself replaced.", "tick what:string"},
    {"Comparison", "How two worlds differ.",
     "from first_difference:object? game_driven:boolean note:string? "
     "a:Outcomes b:Outcomes findings:{[Finding]}"},
    {"Outcomes", "One side of a comparison.",
     "world_id to evaluations:integer deferred:integer outcomes:{integer} end_reasons:{integer} "
     "idle_share:number? switches claims:integer intent_changes:integer"},
    {"Job", "A replay, a fork or a comparison that runs in the background.",
     "id kind world_id session_id request:object? status done total result:object? error:object?"},
    {"Health", "Whether the store can be written. `status` is `ok`, `degraded` or `failing`.",
     "status version format_version rules_version problems:[Trouble] store_bytes:integer "
     "free_bytes:integer"},
    {"Trouble", "Something that is wrong with storage.", "code detail"},
    {0},
};
// clang-format on
