#include "lib/dispatch/siblings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const names[] = {"chain",    "compare", "inspect",       "monitor",
                                    "multifit", "pick",    "pixel-cluster", "simulate",
                                    "track",    "trigger", "unpack",        "vertex"};

Path own_path(void) {
    return real_path("/proc/self/exe");
}

static Path installed_path(const char *name) {
    Path own = own_path();
    const char *file = basename(own.text), *own_name = strstr(file, "dispatch");
    return path_of("%.*s%s", (int)((own_name ? own_name : file) - own.text), own.text, name);
}

Path sibling_path(const char *name) {
    for (int i = 0; i < COUNT_OF(names); i++) {
        Path path = installed_path(names[i]);
        if (strcmp(name, names[i]) == 0 || strcmp(name, basename(path.text)) == 0)
            return path;
    }
    return (Path){""};
}

static Status add_link(const char *folder, const char *name, const char *target) {
    Path link = path_of("%s/%s", folder, name);
    return symlink(target, link.text) == 0 || errno == EEXIST ? STATUS_OK
                                                              : cannot("write", link.text);
}

Status link_siblings(const char *folder) {
    TRY(make_folders(folder));
    for (int i = 0; i < COUNT_OF(names); i++) {
        Path path = installed_path(names[i]);
        TRY(add_link(folder, names[i], path.text));
        TRY(add_link(folder, basename(path.text), path.text));
    }
    return STATUS_OK;
}

/* PATH cannot hold a name with a colon, so such a folder is named by an inherited descriptor. */
Status prefer_siblings(const char *folder) {
    Path entry = strchr(folder, ':') ? path_of("/proc/self/fd/%d", open(folder, O_PATH))
                                     : path_of("%s", folder);
    const char *rest = getenv("PATH");
    char *path;
    if (asprintf(&path, "%s:%s", entry.text, rest ? rest : "/usr/bin:/bin") < 0)
        return fail(STATUS_SYSTEM, "out of memory");
    int failed = setenv("PATH", path, true);
    free(path);
    return failed ? cannot("set", "PATH") : STATUS_OK;
}
