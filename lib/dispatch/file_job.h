/* One file's job, as a scheduler starts it. */
#pragma once

#include "lib/dispatch/ledger.h"

/* Runs the pipeline, and delivers its output if that is whole. */
MUST_USE Status run_file_job(const Campaign *campaign, const FileJob *job);

/* STATUS_OK if the job delivered; STATUS_BAD_INPUT if it blamed its input. */
Status file_job_outcome(const Campaign *campaign, const FileJob *job);
