#include "lib/dispatch/ledger.h"

#include "lib/core/files.h"
#include "lib/dispatch/recipe.h"
#include "lib/driver/stage.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

Path output_path(const Campaign *campaign, const FileJob *job) {
    return path_of("%s/%s", campaign->folder, job->name);
}

static Path ledger_path(const Campaign *campaign, const char *part, const FileJob *job) {
    return path_of("%s/" LEDGER "/%s/%s", campaign->folder, part, job->name);
}

Path log_path(const Campaign *campaign, const FileJob *job) {
    return ledger_path(campaign, "logs", job);
}

static Path record_path(const Campaign *campaign, const FileJob *job) {
    return ledger_path(campaign, "records", job);
}

static Path aside_path(const Campaign *campaign, const FileJob *job) {
    return ledger_path(campaign, "old", job);
}

Status ledger_claim(const char *folder) {
    static const char *const parts[] = {"logs", "records", "old"};
    for (int i = 0; i < COUNT_OF(parts); i++)
        TRY(make_folders(path_of("%s/" LEDGER "/%s", folder, parts[i]).text));
    Path path = path_of("%s/" LEDGER "/lock", folder);
    int lock = open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, DEFFILEMODE);
    if (lock < 0)
        return cannot("write", path.text);
    /* Some cluster file systems have no locks. There the later run displaces the earlier. */
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(STATUS_SYSTEM, "another dispatch is at work in %s; wait for it, or stop it",
                    folder);
    return STATUS_OK;
}

Status ledger_start_run(const char *folder, Path *run) {
    Path runs = path_of("%s/" LEDGER "/runs", folder);
    remove_tree(runs.text);
    uint64_t random;
    if (getentropy(&random, sizeof random) != 0)
        return cannot("name a folder in", runs.text);
    *run = path_of("%s/%016" PRIx64, runs.text, random);
    return make_folders(run->text);
}

static bool records(const json_t *record, const char *key, const char *text) {
    json_t *value = json_text(text);
    bool same = json_equal(json_object_get(record, key), value);
    json_decref(value);
    return same;
}

/* A file that has moved is still the same input. */
static bool is_of_this_input(const json_t *record, const char *owner, const char *input) {
    return records(record, "input", real_path(input).text) ||
           (!file_exists(owner) && records(record, "input_stamp", file_stamp(input).text));
}

static OutputState state_of(const Campaign *campaign, const FileJob *job, const json_t *record,
                            json_t *seen) {
    Path output = output_path(campaign, job), aside = aside_path(campaign, job);
    bool in_place = file_exists(output.text);
    if (!records(record, "output_stamp", file_stamp(in_place ? output.text : aside.text).text))
        return in_place ? OUTPUT_ALTERED : OUTPUT_MISSING;
    if (!records(record, "input_stamp", file_stamp(job->input).text))
        return OUTPUT_OTHER_INPUT;
    if (conditions_have_changed(json_object_get(record, "conditions"), seen))
        return OUTPUT_OTHER_CONDITIONS;
    if (!records(record, "recipe", campaign->recipe))
        return OUTPUT_OTHER_RECIPE;
    return in_place ? OUTPUT_CURRENT : OUTPUT_CURRENT_ASIDE;
}

Status ledger_examine(const Campaign *campaign, FileJob *job, json_t *seen) {
    Path output = output_path(campaign, job), path = record_path(campaign, job);
    if (file_exists(output.text) && !file_exists(path.text))
        return fail(STATUS_USAGE, "%s was not made by dispatch; move it, or give -o another folder",
                    output.text);
    json_t *record = json_load_file(path.text, 0, NULL);
    const char *owner = json_string_value(json_object_get(record, "input"));
    bool is_own = !owner || is_of_this_input(record, owner, job->input);
    Status status = STATUS_OK;
    if (!is_own && file_exists(output.text))
        status = fail(STATUS_USAGE, "%s was made from %s, not %s; remove it, or give --parents",
                      output.text, owner, job->input);
    job->state = is_own ? state_of(campaign, job, record, seen) : OUTPUT_MISSING;
    json_decref(record);
    return status;
}

Status ledger_prepare(const Campaign *campaign, const FileJob *job) {
    Path output = output_path(campaign, job), aside = aside_path(campaign, job);
    if (!is_due(job))
        return job->state == OUTPUT_CURRENT ? STATUS_OK : move_file(aside.text, output.text);
    unlink(log_path(campaign, job).text);
    return file_exists(output.text) ? move_file(output.text, aside.text) : STATUS_OK;
}

Status ledger_deliver(const Campaign *campaign, const FileJob *job, const char *part,
                      json_t *conditions) {
    json_t *record =
        json_pack("{s:o, s:s, s:o, s:s, s:s, s:O*}", "pipeline", json_text(campaign->pipeline),
                  "recipe", campaign->recipe, "input", json_text(real_path(job->input).text),
                  "input_stamp", file_stamp(job->input).text, "output_stamp", file_stamp(part).text,
                  "conditions", conditions);
    Path draft = path_of("%s.json", part);
    int failed = json_dump_file(record, draft.text, JSON_INDENT(2));
    json_decref(record);
    if (failed)
        return cannot("write", draft.text);
    TRY(move_file(draft.text, record_path(campaign, job).text));
    TRY(move_file(part, output_path(campaign, job).text));
    unlink(aside_path(campaign, job).text);
    return STATUS_OK;
}
