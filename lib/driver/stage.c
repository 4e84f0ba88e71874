/* Readies a stage: which detector, which conditions, and which tables stay, go and come. */
#include "lib/driver/stage.h"

#include "lib/report/missing_table.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const Detector *detector_of_folder(const char *folder) {
    for (int i = 0; i < detector_count; i++)
        if (folder_has_conditions(folder, detectors[i]->files, detectors[i]->file_count))
            return detectors[i];
    return NULL;
}

/* The last -c folder for the stage's detector. With no detector yet, the first folder names it. */
static Status find_given_folder(Stage *stage, const char **found) {
    int position = 0;
    for (const char *folder;
         (folder = next_option_text(&stage->arguments, "conditions", &position));) {
        if (access(folder, R_OK) != 0)
            return fail(STATUS_BAD_INPUT, "cannot read the conditions in %s: %s", folder,
                        strerror(errno));
        const Detector *detector = detector_of_folder(folder);
        if (!detector)
            return fail(STATUS_BAD_INPUT,
                        "%s holds no conditions; -c names the folder that has files such as %s",
                        folder, detectors[0]->files[0]);
        if (!stage->detector)
            stage->detector = detector;
        if (detector == stage->detector)
            *found = folder;
    }
    return STATUS_OK;
}

static Status find_recorded_detector(Stage *stage, json_t *recorded) {
    for (int i = 0; i < detector_count; i++)
        if (detectors[i]->steps[stage->kind] && json_object_get(recorded, detectors[i]->name)) {
            stage->detector = detectors[i];
            return STATUS_OK;
        }
    return fail(STATUS_BAD_INPUT, "the stream holds no detector that %s knows",
                stage_descriptions[stage->kind].name);
}

static Status read_conditions(Library *library, const Detector *detector, const char *folder) {
    if (library->detector == detector && strcmp(library->conditions.path, folder) == 0)
        return STATUS_OK;
    library->detector = detector;
    return conditions_read(&library->conditions, folder, detector->files, detector->file_count,
                           &library->pool);
}

static Status open_conditions(Stage *stage, Library *library) {
    json_t *recorded = json_object_get(stage->output.provenance, "conditions");
    if (stage->kind != STAGE_UNPACK)
        TRY(find_recorded_detector(stage, recorded));
    const char *folder = NULL, *hash = NULL;
    if (stage->detector)
        json_unpack(recorded, "{s:{s:s,s:s}}", stage->detector->name, "path", &folder, "hash",
                    &hash);
    TRY(find_given_folder(stage, &folder));
    if (!folder || !stage->detector)
        return fail(STATUS_USAGE,
                    "give the folder of conditions with -c; see hitpipe-conditions(5)");
    Status status = read_conditions(library, stage->detector, folder);
    if (status == STATUS_BAD_INPUT && hash)
        return fail(status, "%s; if the stream's conditions have moved, say where with -c",
                    failure_message());
    TRY(status);

    const Conditions *conditions = &library->conditions;
    if (hash && strcmp(hash, conditions->hash) != 0)
        return fail(STATUS_BAD_INPUT,
                    "the conditions in %s are not those that the stream was unpacked with; "
                    "give those with -c, or unpack again",
                    conditions->path);
    json_t *entry =
        json_pack("{s:o,s:s}", "path", json_text(conditions->path), "hash", conditions->hash);
    return json_object_set_new(recorded, stage->detector->name, entry) ? fail_out_of_memory()
                                                                       : STATUS_OK;
}

static int maker_of(const char *table) {
    for (int kind = 0; kind < STAGE_KINDS; kind++)
        if (strcmp(stage_descriptions[kind].makes, table) == 0)
            return kind;
    return -1;
}

static Status keep_table(Stage *stage, const char *name) {
    int maker = maker_of(name);
    if (maker < 0 && strcmp(name, "all") != 0 && strcmp(name, errors_table.name) != 0)
        return fail(STATUS_USAGE, "--keep takes all, or tables such as digis and hits, not '%s'",
                    name);
    if (maker >= 0 && maker < (int)stage->kind && !schema_table(&stage->output, name))
        return fail_missing_table(&stage->output, name);
    if (table_is_kept(&stage->output, name))
        return STATUS_OK;
    json_t *keep = json_object_get(stage->output.provenance, "keep");
    return json_array_append_new(keep, json_string(name)) ? fail_out_of_memory() : STATUS_OK;
}

static Status keep_tables(Stage *stage) {
    int position = 0;
    for (const char *list; (list = next_option_text(&stage->arguments, "keep", &position));)
        do {
            int length = (int)strcspn(list, ",");
            char name[NAME_SIZE];
            snprintf(name, sizeof name, "%.*s", length, list);
            TRY(keep_table(stage, name));
            list += length;
        } while (*list++);
    return STATUS_OK;
}

static Status start_output(Stage *stage, const Schema *input) {
    if (input)
        stage->output = *input;
    stage->output.provenance =
        input ? json_deep_copy(input->provenance)
              : json_pack("{s:[],s:[],s:{}}", "commands", "keep", "conditions");
    if (json_array_append(json_object_get(stage->output.provenance, "commands"), stage->command))
        return fail_out_of_memory();
    return keep_tables(stage);
}

/* What this stage and later ones made before points into what it now makes again. */
static void drop_tables(Stage *stage) {
    const StageDescription *description = &stage_descriptions[stage->kind];
    for (int kind = stage->kind; kind < STAGE_KINDS; kind++)
        schema_drop(&stage->output, stage_descriptions[kind].makes);
    if (description->drops[0] && !table_is_kept(&stage->output, description->drops[0]))
        schema_drop(&stage->output, description->drops[0]);
    if (description->drops[1])
        schema_drop(&stage->output, description->drops[1]);
}

static Status open_step(Stage *stage, Setup *setup) {
    const Step *step = stage->step = stage->detector->steps[stage->kind];
    stage->state = queue_allocate_host(setup->queue, step->state_bytes);
    TRY(setup->queue->status);
    for (const Parameter *parameter = step->parameters;
         parameter < step->parameters + step->parameter_count; parameter++) {
        double value = parameter->initial;
        TRY(option_number(&stage->arguments, parameter->name, parameter->least, parameter->most,
                          &value));
        *(float *)((char *)stage->state + parameter->offset) = (float)value;
    }
    TRY(step->open(stage->state, setup));
    return queue_wait(setup->queue);
}

Status stage_check_input(const Stage *stage, const Schema *input) {
    const char *table = stage_descriptions[stage->kind].reads;
    if (!table)
        return input ? fail(STATUS_USAGE, "unpack reads raw data, so it must come first")
                     : STATUS_OK;
    if (!schema_table(input, table))
        return fail_missing_table(input, table);
    if (!is_errors_table(schema_table(input, errors_table.name)))
        return fail(STATUS_BAD_INPUT, "the stream's errors table is not that of hitpipe-stream(5)");
    return STATUS_OK;
}

Status stage_open(Stage *stage, const Schema *input, Library *library, Queue *queue) {
    Setup setup = {input, &stage->output, &library->conditions, queue};
    TRY(start_output(stage, input));
    TRY(open_conditions(stage, library));
    drop_tables(stage);
    for (int i = stage->output.table_count; i < MAX_TABLES; i++)
        stage->remade[i] = true;
    TRY(setup_provide(&setup, &errors_table));
    return open_step(stage, &setup);
}

void stage_close(Stage *stage) {
    json_decref(stage->command);
    json_decref(stage->output.provenance);
}
