/* The shell scripts through which a scheduler starts the jobs. */
#pragma once

#include "lib/core/list.h"
#include "lib/dispatch/ledger.h"

typedef LIST_OF(FileJob) FileJobs;

/* The jobs that are due. Task t does jobs t, t + count, and so on. */
typedef struct {
    const Campaign *campaign;
    FileJobs jobs;
    int count;
} Tasks;

/* Writes the scripts 0, 1 and so on into the run's folder, and all else that they need. */
MUST_USE Status write_task_scripts(const Tasks *tasks);
