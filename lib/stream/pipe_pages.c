#include "lib/stream/pipe_pages.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    MAPPING_BYTES = 4 * HUGE_PAGE_BYTES,
    LOAN_BYTES = 256 << 10, /* a part of the pipe's capacity, so that the reader never runs dry */
};

void pipe_pages_close(PipePages *pages) {
    if (pages->mapping)
        munmap(pages->mapping, MAPPING_BYTES);
    *pages = (PipePages){0};
}

/* Huge pages, where the system has them, spare a fault for every 4 KiB. */
static bool map_fresh_pages(PipePages *pages) {
    pipe_pages_close(pages);
    char *mapping =
        mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    (void)madvise(mapping, MAPPING_BYTES, MADV_HUGEPAGE);
    char *first = mapping + -(uintptr_t)mapping % HUGE_PAGE_BYTES;
    *pages = (PipePages){mapping, first, first + MAPPING_BYTES - HUGE_PAGE_BYTES};
    return true;
}

static size_t copy_pieces(char *target, size_t room, const struct iovec *pieces, int count) {
    size_t copied = 0;
    for (const struct iovec *piece = pieces; piece < pieces + count && copied < room; piece++) {
        size_t bytes = piece->iov_len < room - copied ? piece->iov_len : room - copied;
        if (bytes > 0)
            memcpy(target + copied, piece->iov_base, bytes);
        copied += bytes;
    }
    return copied;
}

ssize_t pipe_pages_write(PipePages *pages, int pipe, const struct iovec *pieces, int count) {
    if (pages->next == pages->end && !map_fresh_pages(pages))
        return -1;
    size_t room = (size_t)(pages->end - pages->next);
    size_t bytes = copy_pieces(pages->next, room < LOAN_BYTES ? room : LOAN_BYTES, pieces, count);
    for (char *end = pages->next + bytes; pages->next < end;) {
        ssize_t lent =
            vmsplice(pipe, &(struct iovec){pages->next, (size_t)(end - pages->next)}, 1, 0);
        if (lent < 0 && errno != EINTR)
            return -1;
        pages->next += lent > 0 ? lent : 0;
    }
    return (ssize_t)bytes;
}
