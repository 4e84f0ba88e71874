/* Compact tables. A column that is constant over long stretches may be left out of its table and
 * given by a table of runs instead: the value, and the position in the event of the first row that
 * has it. So `digi_runs` (module, first) stands for the `module` of `digis`. */
#pragma once

#include "lib/core/batch.h"

extern const TableSchema digi_runs_table;

/* Checks that the runs of each compact table in a host batch cover exactly this event's rows. */
MUST_USE Status check_runs(const Batch *batch, int event);

/* The schema without runs: each compact table gets its column back, as its first. `plain` borrows
 * the provenance. */
MUST_USE Status expand_schema(const Schema *schema, Schema *plain);

/* Every event must have passed check_runs. `expanded` shares the other arrays with `batch`. */
MUST_USE Status expand_runs(const Batch *batch, const Schema *plain, Pool *pool, Batch *expanded);
