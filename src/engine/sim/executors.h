/* The executors that simulate commands, for worlds that no game drives. */
#pragma once

#include "engine/command/executor.h"

extern const shape move_executor, hold_executor, follow_executor, attack_executor, heal_executor,
    instant_executor, wait_executor, sequence_executor, pick_position_executor,
    pick_smart_object_executor, navigate_executor, use_smart_object_executor,
    release_claim_executor;
