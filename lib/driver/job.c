#include "lib/driver/job.h"

#include <string.h>

static void pass_table(const Table *source, Table *target) {
    target->offsets = source->offsets;
    target->computed = source->computed;
    for (int i = 0; i < target->schema->column_count; i++) {
        const Column *column = table_column(source, target->schema->columns[i].name);
        if (column)
            target->columns[i] = *column;
    }
}

Status job_start(Job *job, const Schema *schema, const bool remade[MAX_TABLES]) {
    const Batch *in = job->in;
    Batch *out = job->out;
    TRY(batch_start(out, schema, in ? in->events : job->raw->events, job->queue->host));
    if (!in)
        return STATUS_OK;
    out->run = in->run;
    out->lumi = in->lumi;
    out->event = in->event;
    memcpy(out->status, in->status, (size_t)in->events);
    for (int i = 0; i < schema->table_count; i++)
        if (!remade[i])
            pass_table(batch_table(in, schema->tables[i].name), &out->tables[i]);
    return STATUS_OK;
}

Status job_finish(Job *job, const char *source) {
    Batch *out = job->out;
    uint8_t *computed = queue_allocate_host(job->queue, (size_t)out->events);
    TRY(job->queue->status);
    const uint8_t *had_input = source ? batch_table(job->in, source)->computed : NULL;
    for (int event = 0; event < out->events; event++)
        computed[event] =
            out->status[event] == EVENT_RECONSTRUCTED && (!had_input || had_input[event]);
    TRY(add_error_rows(out, job->errors, job->error_count, job->queue->host));
    for (int i = 0; i < out->schema->table_count; i++)
        if (!out->tables[i].computed)
            out->tables[i].computed = computed;
    return STATUS_OK;
}

const void *job_column(Job *job, const Batch *batch, const char *table, const char *column) {
    const Array *array = &table_column(batch_table(batch, table), column)->values;
    return array->device ? array->device : queue_upload(job->queue, array->host, array->bytes);
}

const int32_t *job_upload_offsets(Job *job, const int32_t *offsets) {
    return queue_upload(job->queue, offsets, ((size_t)job->out->events + 1) * sizeof *offsets);
}

const int32_t *job_table_offsets(Job *job, const Batch *batch, const char *table) {
    return job_upload_offsets(job, batch_table(batch, table)->offsets);
}

int32_t *job_offsets_from_counts(Job *job, const int32_t *counts) {
    int events = job->out->events;
    int32_t *offsets = queue_allocate_host(job->queue, ((size_t)events + 1) * sizeof *offsets);
    for (int event = 0; offsets && event < events; event++) {
        int32_t count = job->out->status[event] == EVENT_RECONSTRUCTED ? counts[event] : 0;
        if (__builtin_add_overflow(offsets[event], count, &offsets[event + 1])) {
            job->queue->status =
                fail(STATUS_SYSTEM, "a batch is too large; give a smaller --batch");
            return NULL;
        }
    }
    return offsets;
}

const int32_t *job_size_table(Job *job, const char *table, const int32_t *counts) {
    int32_t *offsets = job_offsets_from_counts(job, counts);
    batch_table(job->out, table)->offsets = offsets;
    return job_upload_offsets(job, offsets);
}

static void *allocate_array(Job *job, Array *array, size_t bytes) {
    *array = (Array){.device = queue_allocate_result(job->queue, bytes), .bytes = bytes};
    return array->device;
}

static void *allocate_column(Job *job, const char *table_name, const char *name, size_t list_values,
                             int32_t **list_offsets) {
    Table *table = batch_table(job->out, table_name);
    int position = table ? schema_column(table->schema, name) : -1;
    if (position < 0 || job->queue->status != STATUS_OK)
        return NULL;
    const ColumnSchema *schema = &table->schema->columns[position];
    Column *column = &table->columns[position];
    size_t rows = (size_t)table->offsets[job->out->events];
    if (list_offsets)
        *list_offsets = allocate_array(job, &column->offsets, (rows + 1) * sizeof(int32_t));
    size_t values = list_offsets ? list_values : rows * (size_t)schema->length;
    return allocate_array(job, &column->values, values * type_bytes(schema->type));
}

void *job_output(Job *job, const char *table, const char *column) {
    return allocate_column(job, table, column, 0, NULL);
}

void *job_list_output(Job *job, const char *table, const char *column, int values,
                      int32_t **offsets) {
    return allocate_column(job, table, column, (size_t)values, offsets);
}

void job_report(Job *job, ErrorRow error) {
    if (job->error_count == job->error_room) {
        int room = 2 * job->error_room + 64;
        ErrorRow *larger = queue_allocate_host(job->queue, (size_t)room * sizeof *larger);
        if (!larger)
            return;
        if (job->errors)
            memcpy(larger, job->errors, (size_t)job->error_count * sizeof *larger);
        job->errors = larger;
        job->error_room = room;
    }
    job->errors[job->error_count++] = error;
}

void job_abandon(Job *job, int event, EventStatus status, ErrorKind kind) {
    if (job->out->status[event] != EVENT_RECONSTRUCTED)
        return;
    job->out->status[event] = status;
    job_report(job, (ErrorRow){.event = event, .kind = kind});
}

void job_skip_flagged(Job *job, const int32_t *flags, ErrorKind kind) {
    for (int event = 0; event < job->out->events; event++)
        if (flags[event])
            job_abandon(job, event, EVENT_SKIPPED, kind);
}

int32_t *job_download_counts(Job *job, const int32_t *device) {
    return queue_download(job->queue, device, (size_t)job->out->events * sizeof *device);
}

static void array_to_host(Array *array, Queue *queue) {
    if (array->device)
        array->host = queue_download(queue, array->device, array->bytes);
    array->device = NULL;
}

Status batch_to_host(Batch *batch, Queue *queue) {
    for (Table *table = batch->tables; table < batch->tables + batch->schema->table_count; table++)
        for (int i = 0; i < table->schema->column_count; i++) {
            array_to_host(&table->columns[i].values, queue);
            array_to_host(&table->columns[i].offsets, queue);
        }
    return queue_wait(queue);
}
