#include "lib/dispatch/dispatch.h"

#include "lib/dispatch/file_job.h"
#include "lib/dispatch/inputs.h"
#include "lib/dispatch/recipe.h"
#include "lib/dispatch/schedulers.h"
#include "lib/dispatch/summary.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { USUAL_ARRAY_SIZE = 1000, MOST_TASKS = 4000000 }; /* Slurm's default and highest limits */

typedef struct {
    const Arguments *arguments;
    bool on_slurm, dry_run;
    long at_once, array_size;
    Recipe recipe;
    Path run;
    Campaign campaign;
    FileJobs all;
    Tasks due;
} Dispatch;

static Status read_request(Dispatch *dispatch) {
    const Arguments *arguments = dispatch->arguments;
    const char *folder = option_text(arguments, "output");
    if (!folder || !*folder || arguments->operand_count < 2 || !*arguments->operands[0])
        return fail(STATUS_USAGE, "give a folder, a pipeline and files, as in: dispatch -o out "
                                  "'unpack -c conditions {} | pixel-cluster' *.raw");
    const char *pipeline = arguments->operands[0];
    if (file_exists(pipeline) && access(pipeline, X_OK) != 0)
        return fail(STATUS_USAGE, "%s is a file that cannot be run; give the pipeline first",
                    pipeline);
    dispatch->on_slurm = option_text(arguments, "slurm");
    dispatch->dry_run = option_text(arguments, "dry-run");
    if (!dispatch->on_slurm &&
        (option_text(arguments, "sbatch") || option_text(arguments, "array-size")))
        return fail(STATUS_USAGE, "--sbatch and --array-size need --slurm");
    dispatch->array_size = dispatch->on_slurm ? USUAL_ARRAY_SIZE : MOST_TASKS;
    TRY(option_integer(arguments, "array-size", 1, MOST_TASKS, &dispatch->array_size));
    TRY(option_integer(arguments, "jobs", 1, MOST_TASKS, &dispatch->at_once));
    dispatch->campaign = (Campaign){pipeline, dispatch->recipe.hash, folder, dispatch->run.text};
    dispatch->due.campaign = &dispatch->campaign;
    return STATUS_OK;
}

static Status find_due_jobs(Dispatch *dispatch) {
    json_t *seen = json_object();
    Status status = STATUS_OK;
    for (size_t i = 0; status == STATUS_OK && i < dispatch->all.count; i++) {
        FileJob *job = &dispatch->all.items[i];
        status = ledger_examine(&dispatch->campaign, job, seen);
        if (status == STATUS_OK && is_due(job))
            status = APPEND(dispatch->due.jobs, *job);
    }
    json_decref(seen);
    long count = (long)dispatch->due.jobs.count;
    dispatch->due.count = (int)(count < dispatch->array_size ? count : dispatch->array_size);
    return status;
}

static Status schedule(const Dispatch *dispatch) {
    if (dispatch->due.count == 0)
        return STATUS_OK;
    TRY(write_task_scripts(&dispatch->due));
    return dispatch->on_slurm
               ? run_with_slurm(&dispatch->due, dispatch->at_once, dispatch->arguments,
                                dispatch->recipe.names_gpu_backend)
               : run_with_parallel(&dispatch->due, dispatch->at_once);
}

static Status bring_up_to_date(Dispatch *dispatch) {
    Campaign *campaign = &dispatch->campaign;
    TRY(ledger_claim(campaign->folder));
    TRY(ledger_start_run(real_path(campaign->folder).text, &dispatch->run));
    TRY(find_due_jobs(dispatch));
    for (size_t i = 0; i < dispatch->all.count; i++)
        TRY(ledger_prepare(campaign, &dispatch->all.items[i]));
    return summarise(&dispatch->due, dispatch->all.count, option_text(dispatch->arguments, "quiet"),
                     schedule(dispatch));
}

static Status dispatch_files(Dispatch *dispatch) {
    TRY(read_request(dispatch));
    TRY(list_file_jobs(dispatch->arguments, dispatch->campaign.folder, &dispatch->all));
    TRY(read_recipe(dispatch->campaign.pipeline, &dispatch->recipe));
    if (!dispatch->dry_run)
        return bring_up_to_date(dispatch);
    TRY(find_due_jobs(dispatch));
    print_due_jobs(&dispatch->due.jobs);
    return STATUS_OK;
}

/* The operands are those that scripts.c prints. */
static Status run_as_job(const Arguments *arguments) {
    enum { RECIPE, RUN, PIPELINE, INPUT, NAME, OPERANDS };
    char **operands = arguments->operands;
    const char *folder = option_text(arguments, "output");
    if (!folder || arguments->operand_count != OPERANDS)
        return fail(STATUS_USAGE, "--worker is only for the scripts that dispatch writes");
    Campaign campaign = {operands[PIPELINE], operands[RECIPE], folder, operands[RUN]};
    FileJob job = {.input = operands[INPUT]};
    snprintf(job.name, sizeof job.name, "%s", operands[NAME]);
    return run_file_job(&campaign, &job);
}

Status run_dispatch(const Arguments *arguments) {
    if (option_text(arguments, "worker"))
        return run_as_job(arguments);
    Dispatch dispatch = {.arguments = arguments};
    Status status = dispatch_files(&dispatch);
    if (*dispatch.run.text)
        remove_tree(dispatch.run.text);
    free(dispatch.all.items);
    free(dispatch.due.jobs.items);
    return status;
}
