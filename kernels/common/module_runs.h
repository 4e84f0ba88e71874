/* Gives compact digis their module column back; see lib/core/runs.h. */
#pragma once

#include "kernels/dialect/dialect.h"

/* `end` is the digi after the last run's. */
FUNCTION void expand_module_runs(GLOBAL const uint16_t *run_module, GLOBAL const int32_t *run_first,
                                 int runs, int end, GLOBAL uint16_t *digi_module) {
    FOR_EACH_TEAM (run, runs) {
        int run_end = run + 1 < runs ? run_first[run + 1] : end, module = run_module[run];
        FOR_TEAM_LANES (i, run_first[run], run_end)
            store_int(digi_module + i, module, lanes_below(i, run_end));
    }
}
