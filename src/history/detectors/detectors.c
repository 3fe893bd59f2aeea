#include "history/detectors/detectors.h"

/* Stalls come first, since others ask what progress a unit has made. */
const detector *const detectors[DETECTORS] = {
    &stall_detector,         &flip_flop_detector,  &restart_detector,  &rejection_detector,
    &override_detector,      &queue_detector,      &idleness_detector, &neglect_detector,
    &starved_batch_detector, &crowd_detector,      &corpse_detector,   &overkill_detector,
    &stack_detector,         &claim_detector,      &deferral_detector, &failure_detector,
    &part_detector,          &misspelling_detector};
