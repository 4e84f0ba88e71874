/* Reads raw files of any kind as batches with the tables `fragments` and `errors`. */
#pragma once

#include "lib/core/options.h"
#include "lib/raw/raw_kind.h"

typedef struct RawReader RawReader;

/* Reads the operands. Close the reader even after a failure. */
MUST_USE Status raw_reader_open(RawReader **reader, const Arguments *arguments, RawPurpose purpose);

typedef struct {
    const RawKind *kind;
    void *state;
    int variant; /* of the first file */
    Schema schema;
    const char *file;       /* of the present batch, */
    const RawEvent *events; /* and its events */
} RawView;

const RawView *raw_view(const RawReader *reader);

/* As stream_read. The whole events before a fault come out before the failure does. */
MUST_USE Status raw_read(RawReader *reader, Pool *pool, Batch *batch);

void raw_reader_close(RawReader *reader);
