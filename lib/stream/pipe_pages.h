/* A faster way into a pipe. write() copies while it holds the pipe, so the reader's copy must wait.
 * Here any thread copies its bytes to fresh pages, which the writer then lends to the pipe. A lent
 * page is never written again, since nothing tells when its last reader is done; it is only
 * unmapped. */
#pragma once

#include <pthread.h>
#include <sys/uio.h>

typedef struct PageBlock PageBlock;

typedef struct {
    pthread_mutex_t lock;
    PageBlock *present;
} PipePages;

/* Joins the pieces into the first. Returns its block, or NULL and changes nothing without memory.
 */
PageBlock *pipe_pages_copy(PipePages *pages, struct iovec *pieces, int count);

/* Once the copy is in the pipe; or for the present block, when no more will be made. */
void pipe_pages_release(PageBlock *block);
