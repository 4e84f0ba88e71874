/* What dispatch tells its user. */
#pragma once

#include "lib/dispatch/scripts.h"

/* Each input that is due, and why, on standard output. */
void print_due_jobs(const FileJobs *jobs);

/* Prints the jobs' messages and the totals. Fails if any job did, or if the scheduler did, as
 * `scheduling` tells. */
MUST_USE Status summarise(const Tasks *tasks, size_t files, bool quiet, Status scheduling);
