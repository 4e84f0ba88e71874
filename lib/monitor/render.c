#include "lib/monitor/render.h"

#include "lib/core/files.h"
#include "lib/monitor/html.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* gnuplot's standard input, output and error, in that order. As files in memory they cannot fill
 * up and block as pipes would. */
enum { CHANNELS = 3 };

static Status fail_in_system(const char *action) {
    return fail(STATUS_SYSTEM, "cannot %s: %s", action, strerror(errno));
}

/* With a 0 after it. */
static Status read_back(FILE *channel, Pool *pool, char **text, size_t *bytes) {
    Input input = {"gnuplot's output", fileno(channel), lseek(fileno(channel), 0, SEEK_END)};
    *text = pool_take(pool, (size_t)input.size + 1);
    if (!*text)
        return fail_out_of_memory();
    TRY(input_read_at(&input, 0, *text, (size_t)input.size, bytes));
    (*text)[*bytes] = 0;
    return STATUS_OK;
}

static Status run_gnuplot(FILE *const channels[CHANNELS], Pool *pool) {
    /* Unless it is named, gnuplot reads its standard input a byte at a time. */
    char *const arguments[] = {"gnuplot", "--default-settings", "/dev/stdin", NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < CHANNELS; i++)
        posix_spawn_file_actions_adddup2(&actions, fileno(channels[i]), i);
    pid_t child;
    (void)signal(SIGCHLD, SIG_DFL); /* if it is ignored, there is no exit status to wait for */
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ), result;
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return fail(STATUS_SYSTEM, "cannot run gnuplot: %s; install it (gnuplot-nox in Debian)",
                    strerror(error));
    if (TEMP_FAILURE_RETRY(waitpid(child, &result, 0)) < 0)
        return fail_in_system("wait for gnuplot");
    if (result == 0)
        return STATUS_OK;
    char *complaint;
    size_t bytes;
    TRY(read_back(channels[STDERR_FILENO], pool, &complaint, &bytes));
    while (bytes > 0 && complaint[bytes - 1] == '\n')
        complaint[--bytes] = 0;
    const char *last_line = strrchr(complaint, '\n');
    last_line = last_line ? last_line : complaint;
    return fail(STATUS_SYSTEM, "gnuplot failed: %s", last_line + strspn(last_line, "\n "));
}

static Status render_through(FILE *const channels[CHANNELS], const Figure *figure, Format format,
                             FILE *file) {
    FILE *script = channels[STDIN_FILENO];
    print_gnuplot_script(figure, format, script);
    if (fflush(script) != 0 || ferror(script) || lseek(fileno(script), 0, SEEK_SET) != 0)
        return fail_in_system("write gnuplot's script");
    TRY(run_gnuplot(channels, figure->pool));
    char *pictures;
    size_t bytes;
    TRY(read_back(channels[STDOUT_FILENO], figure->pool, &pictures, &bytes));
    if (format == FORMAT_HTML)
        return print_html(figure, pictures, file);
    if (format == FORMAT_TEXT && figure->title)
        fprintf(file, "%s\n", figure->title);
    fwrite(pictures, 1, bytes, file);
    return STATUS_OK;
}

Status render_figure(const Figure *figure, Format format, FILE *file) {
    FILE *channels[CHANNELS];
    int opened = 0;
    while (opened < CHANNELS &&
           (channels[opened] = fdopen(memfd_create("gnuplot", MFD_CLOEXEC), "w")))
        opened++;
    Status status = opened == CHANNELS ? render_through(channels, figure, format, file)
                                       : fail_in_system("make a file in memory");
    while (opened > 0)
        fclose(channels[--opened]);
    return status;
}
