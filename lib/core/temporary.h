/* Files that are removed if a signal ends the process. */
#pragma once

#include <stdio.h>

/* `name` taken relative to the folder that holds `neighbour`, to be freed; NULL without memory. */
char *path_beside(const char *neighbour, const char *name);

/* Creates a hidden file beside `neighbour`, with the permissions that the umask leaves.
 * On failure returns NULL and sets errno. */
FILE *temporary_open(const char *neighbour, char **path);

/* Removes the file, unless it has been renamed, and frees `path`. */
void temporary_remove(char *path);
