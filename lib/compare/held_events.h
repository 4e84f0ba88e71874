/* Events that wait for their partner in the other stream. They lie in a nameless temporary file,
 * so that comparing a long stream with a few events picked from it takes little memory. */
#pragma once

#include "lib/report/values.h"

typedef struct {
    const Batch *batch;
    int index;
    uint64_t entry;
} EventView;

typedef struct {
    void *by_identity; /* a tsearch tree */
    FILE *file;
    off_t file_bytes;
    Pool pool;
    Batch batch; /* the event last held or released */
} HeldEvents;

MUST_USE Status hold_event(HeldEvents *held, EventView event);

bool holds_identity(const HeldEvents *held, Identity identity);

/* Takes out the first event held with this identity. It is valid until the next call. */
MUST_USE Status release_event(HeldEvents *held, Identity identity, EventView *event);

typedef void HeldEventVisitor(void *context, Identity identity, uint64_t entry);

/* Shows each event still held to `visit`, in no particular order, and frees everything. */
void held_events_close(HeldEvents *held, HeldEventVisitor *visit, void *context);
