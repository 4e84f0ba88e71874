/* A faster way into a pipe. write() copies while it holds the pipe, so the reader's copy must wait.
 * Here the bytes are copied to fresh pages, which are then lent to the pipe. A lent page is never
 * written again, since nothing tells when its last reader is done; it is only unmapped. */
#pragma once

#include <sys/types.h>
#include <sys/uio.h>

typedef struct {
    char *mapping, *next, *end;
} PipePages;

/* Like writev; `pages` starts zeroed. */
ssize_t pipe_pages_write(PipePages *pages, int pipe, const struct iovec *pieces, int count);

void pipe_pages_close(PipePages *pages);
