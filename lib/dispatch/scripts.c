#include "lib/dispatch/scripts.h"

#include "lib/core/files.h"
#include "lib/dispatch/siblings.h"
#include "lib/driver/stage.h"

static void print_words(FILE *script, const char *const *words, int count) {
    for (int i = 0; i < count; i++) {
        print_shell_word(script, words[i]);
        fputc(' ', script);
    }
}

static void print_job(FILE *script, const Campaign *campaign, const FileJob *job) {
    Path self = own_path();
    const char *words[] = {
        self.text,        "-o",          campaign->folder,   "--worker", "--",
        campaign->recipe, campaign->run, campaign->pipeline, job->input, job->name};
    print_words(script, words, COUNT_OF(words));
    fputs("2>", script);
    print_shell_word(script, log_path(campaign, job).text);
    fputs(" || status=$?\n", script);
}

static Status write_task_script(const Tasks *tasks, int task, const char *here) {
    Path path = path_of("%s/%d", tasks->campaign->run, task);
    Output script;
    TRY(output_open(&script, path.text, OUTPUT_TEXT, NULL, 0));
    fputs("cd ", script.file);
    print_shell_word(script.file, here);
    fputs(" || exit\nstatus=0\n", script.file);
    for (size_t i = (size_t)task; i < tasks->jobs.count; i += (size_t)tasks->count)
        print_job(script.file, tasks->campaign, &tasks->jobs.items[i]);
    fputs("exit $status\n", script.file);
    return output_close(&script, STATUS_OK);
}

Status write_task_scripts(const Tasks *tasks) {
    TRY(link_siblings(path_of("%s/bin", tasks->campaign->run).text));
    TRY(make_folders(path_of("%s/bad", tasks->campaign->run).text));
    Path here = real_path(".");
    for (int task = 0; task < tasks->count; task++)
        TRY(write_task_script(tasks, task, here.text));
    return STATUS_OK;
}
