#include "lib/core/temporary.h"

#include "lib/core/status.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { MAX_TEMPORARY_FILES = 64 };

/* Whoever takes a path out owns it, so a handler on another thread never reads a freed one. */
static char *_Atomic pending[MAX_TEMPORARY_FILES];

static void remove_pending_and_die(int number) {
    for (int i = 0; i < MAX_TEMPORARY_FILES; i++) {
        char *path = atomic_exchange(&pending[i], NULL);
        if (path)
            unlink(path);
    }
    signal(number, SIG_DFL);
    raise(number);
}

/* A signal that is ignored, as under nohup, stays ignored. */
static void catch_fatal_signals(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};
    struct sigaction action = {.sa_handler = remove_pending_and_die}, present;
    sigfillset(&action.sa_mask);
    for (int i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
}

static bool replace_pending(char *from, char *to) {
    for (int i = 0; i < MAX_TEMPORARY_FILES; i++) {
        char *expected = from;
        if (atomic_compare_exchange_strong(&pending[i], &expected, to))
            return true;
    }
    return false;
}

char *path_beside(const char *neighbour, const char *name) {
    const char *slash = strrchr(neighbour, '/');
    int folder_length = slash && name[0] != '/' ? (int)(slash + 1 - neighbour) : 0;
    char *path;
    return asprintf(&path, "%.*s%s", folder_length, neighbour, name) < 0 ? NULL : path;
}

/* Not mkstemp, which ignores the umask and names the file too late for the handler. */
static char *random_path_beside(const char *neighbour) {
    uint64_t random;
    if (getentropy(&random, sizeof random) != 0)
        return NULL;
    char name[NAME_MAX];
    snprintf(name, sizeof name, ".hitpipe-%016" PRIx64, random);
    return path_beside(neighbour, name);
}

FILE *temporary_open(const char *neighbour, char **path) {
    char *chosen = random_path_beside(neighbour);
    if (!chosen)
        return NULL;
    catch_fatal_signals();
    errno = EMFILE;
    FILE *file = replace_pending(NULL, chosen) ? fopen(chosen, "wxe") : NULL;
    if (file) {
        *path = chosen;
    } else {
        replace_pending(chosen, NULL);
        free(chosen);
    }
    return file;
}

void temporary_remove(char *path) {
    unlink(path);
    if (replace_pending(path, NULL))
        free(path);
}
