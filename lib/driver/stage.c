/* Readies and runs a stage's steps: which tables stay, go and come. */
#include "lib/driver/stage.h"

#include "lib/driver/masking.h"
#include "lib/report/missing_table.h"

#include <string.h>

static bool was_used_up(const Stage *stage, const char *table) {
    const StageDescription *maker = stage_making(table);
    const char *reads = stage->description->reads;
    return maker && reads && table_comes_through(reads, maker) &&
           !schema_table(stage->input, table);
}

static Status keep_table(Stage *stage, const char *name) {
    if (!stage_making(name) && strcmp(name, "all") != 0 && strcmp(name, errors_table.name) != 0)
        return fail(STATUS_USAGE, "--keep takes all, or tables such as digis and hits, not '%s'",
                    name);
    if (table_is_kept(&stage->output, name))
        return STATUS_OK;
    if (was_used_up(stage, name))
        return fail_missing_table(stage->input, name);
    json_t *keep = json_object_get(stage->output.provenance, "keep");
    return json_array_append_new(keep, json_string(name)) ? fail_out_of_memory() : STATUS_OK;
}

static Status keep_tables(Stage *stage) {
    ListReader list = {&stage->arguments, "keep", 0, NULL};
    for (char name[NAME_SIZE]; next_list_item(&list, name, sizeof name);)
        TRY(keep_table(stage, name));
    return STATUS_OK;
}

/* What this stage and later ones made before points into what it now makes again. */
static void drop_tables(Stage *stage) {
    const StageDescription *description = stage->description;
    for (int i = 0; stage->input && i < stage->input->table_count; i++)
        if (table_comes_through(stage->input->tables[i].name, description))
            schema_drop(&stage->output, stage->input->tables[i].name);
    if (description->runs)
        schema_drop(&stage->output, description->runs);
    if (!description->uses_up || table_is_kept(&stage->output, description->reads))
        return;
    schema_drop(&stage->output, description->reads);
    for (int i = 0; i < MOST_SIDE_TABLES && description->side_tables[i]; i++)
        schema_drop(&stage->output, description->side_tables[i]);
}

static Status open_part(const Stage *stage, Part *part, Schema *output, Queue *queue) {
    part->state = queue_allocate_host(queue, part->step->state_bytes);
    TRY(queue->status);
    TRY(stage_set_parameters(stage, part));
    Setup setup = {stage->input,      output, part->conditions, queue, &stage->arguments,
                   stage->raw_variant};
    TRY(part->step->open(part->state, &setup));
    return queue_wait(queue);
}

Status stage_check_input(const Stage *stage, const Schema *input) {
    const char *table = stage->description->reads;
    if (stage->kind == STAGE_UNPACK)
        return input ? fail(STATUS_USAGE, "unpack reads raw data, so it must come first")
                     : STATUS_OK;
    if (table && !schema_table(input, table))
        return fail_missing_table(input, table);
    if (!is_errors_table(schema_table(input, errors_table.name)))
        return fail(STATUS_BAD_INPUT, "the stream's errors table is not that of hitpipe-stream(5)");
    return STATUS_OK;
}

Status stage_open(Stage *stage, Queue *queue) {
    TRY(keep_tables(stage));
    drop_tables(stage);
    for (int i = stage->output.table_count; i < MAX_TABLES; i++)
        stage->remade[i] = true;
    TRY(setup_provide(&(Setup){.output = &stage->output}, &errors_table));
    for (int i = 0; i < stage->part_count; i++)
        TRY(open_part(stage, &stage->parts[i], &stage->output, queue));
    return STATUS_OK;
}

static Status run_parts(const Stage *stage, Job *job) {
    TRY(job_start(job, &stage->output, stage->remade));
    for (job->part = 0; job->part < stage->part_count; job->part++) {
        const Part *part = &stage->parts[job->part];
        TRY(part->step->run(part->state, job));
    }
    return job_finish(job, stage->description->reads);
}

/* The stage that is the first to keep its input completes that table, for every event. */
static bool completes_input(const Stage *stage) {
    const char *table = stage->description->reads;
    return stage->description->uses_up && table_is_kept(&stage->output, table) &&
           !table_is_kept(stage->input, table);
}

Status stage_run(const Stage *stage, Job *job) {
    const Batch *whole = job->in;
    if (!stage->description->reads || !has_masked_rows(whole, stage->description->reads) ||
        completes_input(stage))
        return run_parts(stage, job);
    TRY(hide_masked_rows(job));
    TRY(run_parts(stage, job));
    return restore_masked_rows(job, whole, stage->remade);
}

Status stage_open_again(const Stage *stage, Queue *queue, Part parts[MAX_DETECTORS]) {
    Schema output = stage->output; /* the workers are reading the real one */
    output.provenance = json_deep_copy(output.provenance);
    Status status = output.provenance ? STATUS_OK : fail_out_of_memory();
    for (int i = 0; i < stage->part_count && status == STATUS_OK; i++) {
        parts[i] = stage->parts[i];
        status = open_part(stage, &parts[i], &output, queue);
    }
    json_decref(output.provenance);
    return status;
}

void close_parts(Part *parts, int count) {
    for (Part *part = parts; part < parts + count; part++)
        if (part->state && part->step->close)
            part->step->close(part->state);
}

void stage_close(Stage *stage) {
    json_decref(stage->command);
    json_decref(stage->output.provenance);
}
