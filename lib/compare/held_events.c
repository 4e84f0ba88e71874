#include "lib/compare/held_events.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Held {
    Identity identity;
    uint64_t entry;
    off_t position;
    uint8_t status;
    struct Held *next, *last; /* with the same identity; only the first knows the last */
} Held;

static int by_identity(const void *a, const void *b) {
    return identity_order(((const Held *)a)->identity, ((const Held *)b)->identity);
}

static const char *temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : P_tmpdir;
}

static Status file_failed(void) {
    return fail(STATUS_SYSTEM,
                "cannot keep events that lack a partner in %s: %s; set TMPDIR to another folder",
                temporary_folder(), strerror(errno));
}

static Status open_file(HeldEvents *held) {
    char *path;
    if (asprintf(&path, "%s/hitpipe-XXXXXX", temporary_folder()) < 0)
        return fail_out_of_memory();
    int descriptor = mkstemp(path);
    if (descriptor >= 0 && unlink(path) == 0)
        held->file = fdopen(descriptor, "w+");
    free(path);
    held->pool = pool_on(heap_memory);
    return held->file ? STATUS_OK : file_failed();
}

typedef Status Mover(HeldEvents *held, Array *array);

static Status save(HeldEvents *held, Array *array) {
    bool saved = fwrite(&array->bytes, sizeof array->bytes, 1, held->file) == 1 &&
                 (array->bytes == 0 || fwrite(array->host, array->bytes, 1, held->file) == 1);
    held->file_bytes += (off_t)(sizeof array->bytes + array->bytes);
    return saved ? STATUS_OK : file_failed();
}

static Status load(HeldEvents *held, Array *array) {
    if (fread(&array->bytes, sizeof array->bytes, 1, held->file) != 1)
        return file_failed();
    array->host = pool_take(&held->pool, array->bytes);
    if (!array->host)
        return fail_out_of_memory();
    return fread(array->host, 1, array->bytes, held->file) == array->bytes ? STATUS_OK
                                                                           : file_failed();
}

/* Saves or loads each array in the tables of the one-event batch. */
static Status move_tables(HeldEvents *held, Mover *move) {
    for (int i = 0; i < held->batch.schema->table_count; i++) {
        Table *table = &held->batch.tables[i];
        Array offsets = {.host = table->offsets, .bytes = 2 * sizeof *table->offsets};
        Array computed = {.host = table->computed, .bytes = sizeof *table->computed};
        TRY(move(held, &offsets));
        TRY(move(held, &computed));
        table->offsets = offsets.host;
        table->computed = computed.host;
        for (int j = 0; j < table->schema->column_count; j++) {
            TRY(move(held, &table->columns[j].values));
            TRY(move(held, &table->columns[j].offsets));
        }
    }
    return STATUS_OK;
}

static Status add_to_index(HeldEvents *held, EventView event) {
    Held *added = malloc(sizeof *added);
    if (!added)
        return fail_out_of_memory();
    *added = (Held){identity_of(event.batch, event.index), event.entry, held->file_bytes,
                    event.batch->status[event.index],      NULL,        added};
    Held **first = tsearch(added, &held->by_identity, by_identity);
    if (!first) {
        free(added);
        return fail_out_of_memory();
    }
    if (*first != added)
        (*first)->last = (*first)->last->next = added;
    return STATUS_OK;
}

Status hold_event(HeldEvents *held, EventView event) {
    if (!held->file)
        TRY(open_file(held));
    if (!held->by_identity)
        held->file_bytes = 0;
    if (fseeko(held->file, held->file_bytes, SEEK_SET) != 0)
        return file_failed();
    TRY(add_to_index(held, event));
    pool_recycle(&held->pool);
    TRY(batch_join(&(BatchSlice){event.batch, event.index, 1}, 1, &held->pool, &held->batch));
    return move_tables(held, save);
}

static Held **find(const HeldEvents *held, Identity identity) {
    return tfind(&(Held){.identity = identity}, &held->by_identity, by_identity);
}

bool holds_identity(const HeldEvents *held, Identity identity) {
    return find(held, identity) != NULL;
}

static Held remove_first(HeldEvents *held, Identity identity) {
    Held **place = find(held, identity), *first = *place, copy = *first;
    if (first->next) {
        first->next->last = first->last;
        *place = first->next;
    } else {
        tdelete(first, &held->by_identity, by_identity);
    }
    free(first);
    return copy;
}

Status release_event(HeldEvents *held, Identity identity, EventView *event) {
    Held first = remove_first(held, identity);
    Batch *batch = &held->batch;
    pool_recycle(&held->pool);
    TRY(batch_start(batch, batch->schema, 1, &held->pool));
    *batch->run = identity.run;
    *batch->lumi = identity.lumi;
    *batch->event = identity.event;
    *batch->status = first.status;
    *event = (EventView){batch, 0, first.entry};
    return fseeko(held->file, first.position, SEEK_SET) == 0 ? move_tables(held, load)
                                                             : file_failed();
}

void held_events_close(HeldEvents *held, HeldEventVisitor *visit, void *context) {
    while (held->by_identity) {
        Held first = remove_first(held, (*(Held **)held->by_identity)->identity);
        visit(context, first.identity, first.entry);
    }
    if (held->file) {
        fclose(held->file);
        pool_close(&held->pool);
    }
}
