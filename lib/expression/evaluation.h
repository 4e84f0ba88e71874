/* Runs a plan on a batch, an instruction at a time over many values. The rows of a table go in
 * chunks that stay in the cache, whatever events they belong to. */
#pragma once

#include "lib/core/batch.h"
#include "lib/expression/plan.h"

enum { CHUNK_ROWS = 512 };

typedef struct Register Register;

typedef struct {
    const Plan *plan;
    const Batch *batch;
    Register *registers; /* one for each instruction */

    uint64_t chunk; /* counts the chunks, so that a register knows whether it is up to date */
    const int32_t *offsets; /* of the chunk's table */
    int32_t first_row, rows;
    uint64_t chunk_of_events;
    int32_t event_of_row[CHUNK_ROWS];
} Evaluation;

/* Computes the values of the events. The columns that the plan reads must be on the host; the batch
 * may have compact tables. */
MUST_USE Status evaluation_start(Evaluation *evaluation, const Plan *plan, const Batch *batch,
                                 Pool *pool);

/* Turns to at most CHUNK_ROWS rows from `first` on and before `end`, and returns their number. */
int32_t evaluation_seek(Evaluation *evaluation, const Table *table, int32_t first, int32_t end);

/* For each event, or for each row of the present chunk, which must be of the instruction's scope.
 */
const double *evaluate(Evaluation *evaluation, int position);

/* Whether the plan reads a column that a batch with this schema has only as runs. */
bool plan_reads_runs(const Plan *plan, const Schema *stored);
