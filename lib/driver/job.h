/* One stage's work on one batch: where its columns are on the device, and what went wrong.
 * Failures stick to the queue, so a step need only check queue_wait. */
#pragma once

#include "lib/backend/queue.h"
#include "lib/core/errors.h"
#include "lib/driver/raw.h"

typedef struct {
    Queue *queue;
    const RawBatch *raw; /* for unpack */
    const Batch *in;     /* for the other stages */
    Batch *out;          /* starts with the columns passed on */
    int part;            /* how many steps have run on this job, for other detectors */
    bool strict;
    void *tally; /* the step's own, for its count */
    ErrorRow *errors;
    int error_count, error_room;
} Job;

/* Starts job->out, whose schema is given, with what passes through from job->in. `remade` tables do
 * not pass: the input's are stale. */
MUST_USE Status job_start(Job *job, const Schema *schema, const bool remade[MAX_TABLES]);

/* Adds the reported errors, and marks the new tables as computed where `source` was. */
MUST_USE Status job_finish(Job *job, const char *source);

/* A column of job->in or job->out, or each event's first row, on the device. */
const void *job_column(Job *job, const Batch *batch, const char *table, const char *column);
const int32_t *job_table_offsets(Job *job, const Batch *batch, const char *table);

/* Turns a count for each event into offsets on the host; an event that is not reconstructed
 * counts as empty. */
int32_t *job_offsets_from_counts(Job *job, const int32_t *counts);

const int32_t *job_upload_offsets(Job *job, const int32_t *offsets);

/* Gives a new table its rows, and returns each event's first row on the device. */
const int32_t *job_size_table(Job *job, const char *table, const int32_t *counts);

/* A new column on the device, for the kernels to fill; NULL if the output has no such column. */
void *job_output(Job *job, const char *table, const char *column);

/* The same for a column of lists, with `values` in all. */
void *job_list_output(Job *job, const char *table, const char *column, int values,
                      int32_t **offsets);

void job_report(Job *job, ErrorRow error);

/* Gives up on one event, and says why. */
void job_abandon(Job *job, int event, EventStatus status, ErrorKind kind);

/* The same for each event whose flag is set. */
void job_skip_flagged(Job *job, const int32_t *flags, ErrorKind kind);

/* A number for each event, copied to the host. */
int32_t *job_download_counts(Job *job, const int32_t *device);

/* Brings every column to the host, and forgets the device's copy. */
MUST_USE Status batch_to_host(Batch *batch, Queue *queue);
