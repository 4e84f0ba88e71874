/* Spares a step the events that are not to be reconstructed: it sees them without their rows. */
#pragma once

#include "lib/driver/job.h"

bool has_masked_rows(const Batch *batch, const char *table);

/* Replaces job->in by a copy in which those events have no rows but their errors. */
MUST_USE Status hide_masked_rows(Job *job);

/* Gives the tables that job->out passes on their rows back from `whole`. In the columns that the
 * step added, those rows hold -1 if the type is a signed integer, and else 0. */
MUST_USE Status restore_masked_rows(Job *job, const Batch *whole, const bool remade[MAX_TABLES]);
