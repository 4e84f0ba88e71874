/* A worker thread: takes portions, runs the stages on them, and writes in turn. */
#include "lib/core/clock.h"
#include "lib/driver/pipeline.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARCELS = 4 };

typedef struct {
    Pipeline *pipeline;
    pthread_t thread;
    Queue queues[MAX_STAGES]; /* one for each device */
    int queue_count;
    Parcel parcels[MOST_PARCELS];
    int parcel_count;

    Parcel *parcel; /* in hand */
    Portion portion;
    Batch batches[MAX_STAGES + 1];
    Tally tally;
} Worker;

static Status fail_in_event(Status status, const Worker *worker, int event_in_portion) {
    return in_context(status, "%s: event %" PRIu64, worker->portion.file,
                      worker->portion.first_in_file + (uint64_t)event_in_portion);
}

static Status check_batch(const Worker *worker, const Stage *stage, const Batch *batch, int first) {
    for (int event = 0; event < batch->events; event++) {
        Status status = stage->parts[0].step->check(stage->parts[0].state, batch, event);
        if (status != STATUS_OK)
            return fail_in_event(status, worker, first + event);
    }
    return STATUS_OK;
}

static Status run_stage(Worker *worker, int index, Job *job) {
    const Stage *stage = &worker->pipeline->stages[index];
    double start = seconds_now();
    TRY(stage_run(stage, job));
    pool_recycle(&job->queue->scratch);
    worker->tally.stage_seconds[index] += seconds_now() - start;
    return STATUS_OK;
}

/* Leaves the result in the last of worker->batches, on the host. */
static Status run_stages(Worker *worker, const RawBatch *raw, const Batch *in, int first) {
    const Pipeline *pipeline = worker->pipeline;
    for (int i = 0; i < pipeline->stage_count; i++) {
        int device = pipeline->device_of_stage[i];
        Job job = {.queue = &worker->queues[device],
                   .raw = raw,
                   .in = in,
                   .out = &worker->batches[i + 1],
                   .strict = option_text(&pipeline->stages[i].arguments, "strict") != NULL};
        if (pipeline->checks_input[i])
            TRY(check_batch(worker, &pipeline->stages[i], in, first));
        TRY(run_stage(worker, i, &job));
        if (i + 1 == pipeline->stage_count || pipeline->device_of_stage[i + 1] != device ||
            pipeline->checks_input[i + 1])
            TRY(batch_to_host(job.out, job.queue));
        in = job.out;
    }
    return STATUS_OK;
}

static int error_count(const Batch *batch, int event) {
    const int32_t *offsets = batch ? batch_table(batch, "errors")->offsets : NULL;
    return offsets ? offsets[event + 1] - offsets[event] : 0;
}

static void tally_batch(Tally *tally, const Batch *in, const Batch *out) {
    for (int event = 0; event < out->events; event++) {
        tally->events_with_errors += error_count(out, event) > error_count(in, event);
        tally->events_abandoned +=
            (out->status[event] == EVENT_DAMAGED || out->status[event] == EVENT_SKIPPED) &&
            (!in || in->status[event] != out->status[event]);
    }
    tally->events += (uint64_t)out->events;
    tally->bytes_written += batch_bytes(out);
    tally->batches++;
}

static bool is_written(EventStatus status) {
    return status != EVENT_DROPPED;
}

static Status encode(Worker *worker, const Batch *batch) {
    Parcel *parcel = worker->parcel;
    Batch written;
    if (memchr(batch->status, EVENT_DROPPED, (size_t)batch->events)) {
        TRY(batch_select(batch, is_written, &parcel->host, &written));
        batch = &written;
    }
    if (batch->events == 0)
        return STATUS_OK;
    TRY(stream_encode(worker->pipeline->writer, batch, &parcel->host,
                      &parcel->messages[parcel->message_count]));
    parcel->message_count++;
    return STATUS_OK;
}

/* Under --strict, only the events before the first damaged one are written. */
static Status encode_until_damage(Worker *worker, const Batch *batch, int first) {
    int event = 0;
    while (event < batch->events && error_count(batch, event) == 0)
        event++;
    if (event == batch->events)
        return encode(worker, batch);
    if (event > 0) {
        TRY(batch_join(&(BatchSlice){batch, 0, event}, 1, &worker->parcel->host,
                       &worker->batches[0]));
        TRY(encode(worker, &worker->batches[0]));
    }
    ErrorRow error = error_row(batch, event, batch_table(batch, "errors")->offsets[event]);
    set_failure_message("%s (kind %d, source %d, byte %" PRIu32
                        "); without --strict it is a row of errors",
                        error_kind_text(error.kind), error.kind, error.source, error.offset);
    return fail_in_event(STATUS_BAD_INPUT, worker, first + event);
}

static Status process_batch(Worker *worker, int first, int events) {
    const Portion *portion = &worker->portion;
    const Batch *in = portion->batch, *out = &worker->batches[worker->pipeline->stage_count];
    RawBatch raw = portion->raw;
    if (!in) {
        raw.starts += first;
        raw.first_entry += (uint64_t)first;
        raw.events = events;
    } else if (events < portion->events) {
        TRY(batch_join(&(BatchSlice){in, first, events}, 1, &worker->parcel->host,
                       &worker->batches[0]));
        in = &worker->batches[0];
    }
    TRY(run_stages(worker, &raw, in, first));
    tally_batch(&worker->tally, in, out);
    return worker->pipeline->strict ? encode_until_damage(worker, out, first) : encode(worker, out);
}

static int events_per_batch(const Pipeline *pipeline, const Portion *portion) {
    size_t parts = pipeline->batch_given ? 1 : portion->bytes / (2 * pipeline->batch_bytes) + 1;
    int events = (int)(((size_t)portion->events + parts - 1) / parts);
    return events < pipeline->batch_events ? events : pipeline->batch_events;
}

/* A portion with too many events becomes several batches. */
static Status process_portion(Worker *worker) {
    Outbox *outbox = &worker->pipeline->outbox;
    int events = worker->portion.events,
        step = events_per_batch(worker->pipeline, &worker->portion);
    for (int first = 0; first < events && outbox->status == STATUS_OK; first += step) {
        if (worker->parcel->message_count == MOST_PARCEL_MESSAGES ||
            (first > 0 && outbox_is_turn_of(outbox, worker->parcel)))
            outbox_write_now(outbox, worker->parcel);
        for (int i = 0; i < worker->queue_count; i++)
            queue_start_batch(&worker->queues[i], &worker->parcel->host);
        TRY(process_batch(worker, first, step < events - first ? step : events - first));
    }
    worker->tally.bytes_read += worker->portion.bytes;
    return STATUS_OK;
}

static void *work(void *argument) {
    Worker *worker = argument;
    Pipeline *pipeline = worker->pipeline;
    Status working = STATUS_OK;
    while (working == STATUS_OK && !worker->portion.last && pipeline->outbox.status == STATUS_OK) {
        Parcel *parcel = worker->parcel =
            outbox_free_parcel(&pipeline->outbox, worker->parcels, worker->parcel_count);
        parcel->ticket = pipeline->next_ticket++;
        worker->portion = (Portion){0};
        /* A fault in the input lies after the portion, so its events go first. */
        Status reading = pipeline->source->take(pipeline->source, parcel->ticket, &parcel->input,
                                                &worker->portion);
        working = process_portion(worker);
        outbox_post(&pipeline->outbox, parcel, working != STATUS_OK ? working : reading);
    }
    return NULL;
}

/* A GPU has workers to spare, and pinned memory is slow to get, so there each has one parcel. */
static Status open_worker(Worker *worker, Pipeline *pipeline) {
    MemorySource memory = heap_memory;
    worker->pipeline = pipeline;
    worker->parcel_count = MOST_PARCELS;
    for (int i = 0; i < pipeline->device_count; i++) {
        Queue *queue = &worker->queues[worker->queue_count++];
        TRY(queue_open(queue, &pipeline->devices[i], NULL));
        queue->timed = pipeline->stats != NULL;
        if (!queue_in_host_memory(queue) && worker->parcel_count > 1) {
            memory = queue_pinned_memory(queue);
            worker->parcel_count = 1;
        }
    }
    for (int i = 0; i < worker->parcel_count; i++)
        worker->parcels[i].input = worker->parcels[i].host = pool_on(memory);
    return STATUS_OK;
}

static void close_worker(Worker *worker, Tally *total) {
    const Tally *tally = &worker->tally;
    total->events += tally->events;
    total->batches += tally->batches;
    total->bytes_read += tally->bytes_read;
    total->bytes_written += tally->bytes_written;
    total->events_with_errors += tally->events_with_errors;
    total->events_abandoned += tally->events_abandoned;
    for (int i = 0; i < MAX_STAGES; i++)
        total->stage_seconds[i] += tally->stage_seconds[i];
    for (Parcel *parcel = worker->parcels; parcel < worker->parcels + worker->parcel_count;
         parcel++) {
        total->allocations += parcel->input.allocations + parcel->host.allocations;
        pool_close(&parcel->input);
        pool_close(&parcel->host);
    }
    for (Queue *queue = worker->queues; queue < worker->queues + worker->queue_count; queue++) {
        total->allocations += queue->scratch.allocations + queue->results.allocations;
        tally_add_kernels(total, queue);
        queue_close(queue);
    }
}

/* The calling thread is the first worker. With fewer threads than asked for, the result is the
 * same. */
static void work_on_threads(Worker *workers, int count) {
    int started = 1;
    while (started < count &&
           pthread_create(&workers[started].thread, NULL, work, &workers[started]) == 0)
        started++;
    work(&workers[0]);
    for (int i = 1; i < started; i++)
        pthread_join(workers[i].thread, NULL);
}

Status run_workers(Pipeline *pipeline) {
    Worker *workers = calloc((size_t)pipeline->workers, sizeof *workers);
    if (!workers)
        return fail_out_of_memory();
    Status status = STATUS_OK;
    for (int i = 0; i < pipeline->workers && status == STATUS_OK; i++)
        status = open_worker(&workers[i], pipeline);
    if (status == STATUS_OK && pipeline->workers > 0) {
        outbox_open(&pipeline->outbox, pipeline->writer);
        work_on_threads(workers, pipeline->workers);
        status = outbox_close(&pipeline->outbox);
    }
    for (int i = 0; i < pipeline->workers; i++)
        close_worker(&workers[i], &pipeline->tally);
    free(workers);
    return status;
}
