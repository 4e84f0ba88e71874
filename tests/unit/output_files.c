/* A named output appears whole or not at all, and leaves nothing behind. */
#include "lib/core/files.h"
#include "tests/unit/check.h"

#include <glob.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static Status write_text(const char *path, const char *text, Status outcome) {
    Output output;
    TRY(output_open(&output, path, OUTPUT_TEXT, (char *[]){"input"}, 1));
    fputs(text, output.file);
    return output_close(&output, outcome);
}

static bool holds(const char *path, const char *text) {
    Input input;
    char contents[MESSAGE_SIZE];
    size_t got;
    REQUIRE(input_open(&input, path) == STATUS_OK);
    REQUIRE(input_read(&input, contents, sizeof contents, &got) == STATUS_OK);
    input_close(&input);
    return input.size == (off_t)got && got == strlen(text) && memcmp(contents, text, got) == 0;
}

static size_t temporary_files(void) {
    glob_t found;
    size_t count = glob(".hitpipe-*", 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static void test_replacing(void) {
    struct stat file;
    umask(S_IWGRP | S_IRWXO);
    CHECK(write_text("out", "half", STATUS_BAD_INPUT) == STATUS_BAD_INPUT &&
          stat("out", &file) != 0);
    CHECK(write_text("out", "old", STATUS_OK) == STATUS_OK && holds("out", "old"));
    CHECK(stat("out", &file) == 0 && (file.st_mode & ALLPERMS) == (S_IRUSR | S_IWUSR | S_IRGRP));
    CHECK(write_text("out", "half", STATUS_SYSTEM) == STATUS_SYSTEM && holds("out", "old"));
    CHECK(write_text("out", "new", STATUS_DIFFERENT) == STATUS_DIFFERENT && holds("out", "new"));
    CHECK(temporary_files() == 0);
}

static void test_signal(int number) {
    pid_t child = fork();
    if (child == 0) {
        Output output;
        signal(number, SIG_DFL);
        if (output_open(&output, "out", OUTPUT_BINARY, NULL, 0) == STATUS_OK && temporary_files())
            raise(number);
        _exit(EXIT_FAILURE);
    }
    int result;
    CHECK(waitpid(child, &result, 0) == child && WIFSIGNALED(result) && WTERMSIG(result) == number);
    CHECK(holds("out", "new") && temporary_files() == 0);
}

static void test_links_and_devices(void) {
    struct stat link;
    REQUIRE(symlink("input", "link") == 0);
    CHECK(write_text("link", "through", STATUS_OK) == STATUS_OK && holds("input", "through"));
    CHECK(lstat("link", &link) == 0 && S_ISLNK(link.st_mode));
    CHECK_FAILS(write_text("link", "again", STATUS_OK), STATUS_USAGE, "also an input");
    CHECK_FAILS(write_text("/dev/full", "text", STATUS_OK), STATUS_SYSTEM, "No space left");
    CHECK_FAILS(write_text("absent/out", "text", STATUS_OK), STATUS_SYSTEM, "absent/out");
    Input input;
    CHECK_FAILS(input_open(&input, "."), STATUS_BAD_INPUT, "folder");
    CHECK_FAILS(input_open(&input, "absent"), STATUS_BAD_INPUT, "cannot read absent");
}

int main(void) {
    char folder[] = P_tmpdir "/hitpipe-test-XXXXXX";
    REQUIRE(mkdtemp(folder) && chdir(folder) == 0);
    test_replacing();
    test_signal(SIGINT);
    test_signal(SIGTERM);
    test_signal(SIGHUP);
    test_links_and_devices();
    CHECK(unlink("out") == 0 && unlink("link") == 0 && unlink("input") == 0 && rmdir(folder) == 0);
    return checks_result();
}
