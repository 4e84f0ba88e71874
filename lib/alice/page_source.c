/* Reads files of pages. Workers take turns to read until some orbits are whole, assemble their
 * frames at the same time, and take turns again to number them. */
#include "lib/alice/frames.h"
#include "lib/alice/its.h"
#include "lib/driver/source.h"
#include "lib/driver/turnstile.h"

#include <inttypes.h>
#include <stdlib.h>

enum { BUFFER_BYTES = 256 << 10 }; /* several of the longest page */

typedef struct {
    Source source;
    char *const *paths;
    int path_count;

    Turnstile reading;
    int files_opened;
    Input input;
    bool file_ended;
    char fault[MESSAGE_SIZE]; /* to report once the orbits before it are out */
    Status fault_status;
    uint8_t buffer[BUFFER_BYTES];
    size_t buffered;
    uint64_t offset; /* of the buffer in the file */
    OrbitSorter sorter;

    Turnstile numbering;
    int numbered_file;
    uint64_t frames_of_file, frames_of_all;

    pthread_mutex_t lock; /* over `used` */
    OrbitSorter used;
    Orbit *lent; /* the last portion's, if whole pages are kept */
} PageSource;

static Status check_page_header(const uint8_t *bytes, uint64_t offset) {
    PageHeader header = page_header_at(bytes);
    bool known = header.version == PAGE_VERSION && header.header_bytes == sizeof header;
    if (offset == 0 && !(known && header.detector == ITS_DETECTOR))
        return fail(STATUS_BAD_INPUT,
                    "this is not a file of the ALICE ITS, which starts with a page of version %d "
                    "from detector %d; check the file and -c",
                    PAGE_VERSION, ITS_DETECTOR);
    if (!known || header.used_bytes < sizeof header || header.used_bytes > header.distance_to_next)
        return fail(STATUS_BAD_INPUT,
                    "byte %" PRIu64 ": no page starts here (version %d, header of %d bytes, %d of "
                    "%d bytes used), so the rest cannot be read; the file is damaged",
                    offset, header.version, header.header_bytes, header.used_bytes,
                    header.distance_to_next);
    return STATUS_OK;
}

static Status sort_buffered_pages(PageSource *pages) {
    size_t used = 0;
    while (used + sizeof(PageHeader) <= pages->buffered) {
        const uint8_t *page = pages->buffer + used;
        TRY(check_page_header(page, pages->offset + used));
        size_t length = page_header_at(page).distance_to_next;
        if (used + length > pages->buffered)
            break;
        TRY(sort_page(&pages->sorter, page, pages->offset + used));
        used += length;
    }
    pages->buffered -= used;
    pages->offset += used;
    memmove(pages->buffer, pages->buffer + used, pages->buffered);
    return STATUS_OK;
}

static Status use_new_bytes(PageSource *pages) {
    const char *foreign = pages->offset ? NULL : foreign_format(pages->buffer, pages->buffered);
    if (foreign)
        return fail(STATUS_BAD_INPUT, "this is %s", foreign);
    if (pages->offset == 0 && pages->buffered == 0)
        return fail(STATUS_BAD_INPUT, "the input is empty");
    TRY(sort_buffered_pages(pages));
    if (pages->file_ended && pages->buffered > 0)
        return fail(STATUS_BAD_INPUT,
                    "the file ends %zu bytes into the page at byte %" PRIu64 "; it was cut short",
                    pages->buffered, pages->offset);
    return STATUS_OK;
}

static Status read_more(PageSource *pages) {
    size_t got, wanted = BUFFER_BYTES - pages->buffered;
    TRY(input_read(&pages->input, pages->buffer + pages->buffered, wanted, &got));
    pages->buffered += got;
    pages->file_ended = got < wanted;
    return in_context(use_new_bytes(pages), "%s", pages->input.name);
}

/* The orbits of one file all go out before the next is opened. */
static Status read_orbits(PageSource *pages) {
    if (pages->file_ended && !pages->sorter.closed && pages->files_opened < pages->path_count) {
        input_close(&pages->input);
        pages->offset = pages->buffered = 0;
        pages->file_ended = false;
        TRY(input_open(&pages->input, pages->paths[pages->files_opened++]));
    }
    while (!pages->file_ended && pages->sorter.closed_bytes < pages->source.size.bytes)
        TRY(read_more(pages));
    return STATUS_OK;
}

static void move_used_orbits(PageSource *pages, OrbitSorter *to, Orbit **orbits) {
    pthread_mutex_lock(&pages->lock);
    give_back_orbits(to, *orbits);
    *orbits = NULL;
    pthread_mutex_unlock(&pages->lock);
}

static Status claim_orbits(PageSource *pages, Orbit **orbits, Portion *portion) {
    move_used_orbits(pages, &pages->sorter, &pages->used.spare);
    if (pages->fault_status == STATUS_OK &&
        (pages->fault_status = read_orbits(pages)) != STATUS_OK) {
        snprintf(pages->fault, sizeof pages->fault, "%s", failure_message());
        pages->file_ended = true;
    }
    if (pages->file_ended)
        end_run(&pages->sorter);
    portion->bytes = pages->sorter.closed_bytes;
    *orbits = take_closed_orbits(&pages->sorter, pages->source.size.bytes);
    portion->bytes -= pages->sorter.closed_bytes;
    portion->file = pages->input.name;
    portion->last = pages->file_ended && !pages->sorter.closed &&
                    (pages->fault_status != STATUS_OK || pages->files_opened == pages->path_count);
    return portion->last && pages->fault_status != STATUS_OK
               ? fail(pages->fault_status, "%s", pages->fault)
               : STATUS_OK;
}

static void number_frames(PageSource *pages, int file, Portion *portion) {
    if (file != pages->numbered_file)
        pages->frames_of_file = 0;
    pages->numbered_file = file;
    portion->events = portion->raw.events;
    portion->first_in_file = pages->frames_of_file;
    portion->raw.first_entry = pages->frames_of_all;
    pages->frames_of_file += (uint64_t)portion->events;
    pages->frames_of_all += (uint64_t)portion->events;
}

static Status take(Source *source, uint64_t ticket, Pool *pool, Portion *portion) {
    PageSource *pages = (PageSource *)source;
    Orbit *orbits;
    turnstile_enter(&pages->reading, ticket);
    Status reading = claim_orbits(pages, &orbits, portion);
    int file = pages->files_opened;
    turnstile_leave(&pages->reading);

    Status assembling = assemble_frames(orbits, pool, &portion->raw);
    if (pages->sorter.keeps_whole_pages) {
        move_used_orbits(pages, &pages->used, &pages->lent);
        pages->lent = orbits;
    } else {
        move_used_orbits(pages, &pages->used, &orbits);
    }

    turnstile_enter(&pages->numbering, ticket);
    number_frames(pages, file, portion);
    turnstile_leave(&pages->numbering);
    return assembling != STATUS_OK ? assembling : reading;
}

static void close_pages(Source *source) {
    PageSource *pages = (PageSource *)source;
    input_close(&pages->input);
    close_orbit_sorter(&pages->sorter);
    give_back_orbits(&pages->used, pages->lent);
    close_orbit_sorter(&pages->used);
    free(pages);
}

static Status open_pages(Source **source, char *const *paths, int count) {
    static char *const standard_input[] = {"-"};
    PageSource *pages = calloc(1, sizeof *pages);
    if (!pages)
        return fail_out_of_memory();
    pages->source = (Source){.take = take, .close = close_pages};
    pages->paths = count ? paths : standard_input;
    pages->path_count = count ? count : 1;
    pages->file_ended = true;
    turnstile_init(&pages->reading);
    turnstile_init(&pages->numbering);
    pthread_mutex_init(&pages->lock, NULL);
    *source = &pages->source;
    return STATUS_OK;
}

static Status open_keeping_pages(Source **source, char *const *paths, int count) {
    TRY(open_pages(source, paths, count));
    ((PageSource *)*source)->sorter.keeps_whole_pages = true;
    return STATUS_OK;
}

const RawFormat its_raw_format = {.open_source = open_pages};
const RawFormat its_paged_format = {.open_source = open_keeping_pages};
