/* A worker thread: takes portions, runs the stages on them, and posts the results. */
#pragma once

#include "lib/driver/pipeline.h"

enum { MOST_PARCELS = 3 };

typedef struct Worker {
    Pipeline *pipeline;
    struct Worker *all;
    pthread_t thread;
    Queue queues[MAX_DEVICES]; /* one for each device */
    int queue_count;
    Parcel parcels[MOST_PARCELS];
    int parcel_count;
    unsigned tickets; /* taken so far; the parcels are used in turn */

    Budget host_budget, device_budget;
    bool is_reading, has_borrowed;

    Parcel *parcel; /* in hand */
    Portion portion;
    Batch batches[MAX_STAGES + 1];
    const void *step_tallies[MAX_STAGES];
    Tally tally;
} Worker;

/* Runs the stages on some events of the portion, and adds the result to the parcel. */
MUST_USE Status process_batch(Worker *worker, int first, int events);

/* Gives the worker its share of --memory, once its queues and parcels are open. */
void budget_worker(Worker *worker);

/* As process_batch, but lowers `events` if memory is short. */
MUST_USE Status process_what_fits(Worker *worker, int first, int *events);

/* Ends a portion: what the worker borrowed goes back before the next may need it. */
void return_borrowed_memory(Worker *worker);
