/* From the files named to jobs with outputs of distinct names. */
#pragma once

#include "lib/core/options.h"
#include "lib/dispatch/scripts.h"

/* A file that is named twice gets one job. Free the list even after a failure. */
MUST_USE Status list_file_jobs(const Arguments *arguments, const char *folder, FileJobs *jobs);
