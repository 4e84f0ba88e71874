/* From an Arrow record batch to a Batch that points into its body. */
#pragma once

#include "lib/core/batch.h"
#include "lib/stream/flat_reader.h"

/* Checks every length, offset and status. */
MUST_USE Status batch_decode(FlatTable header, Array body, const Schema *schema, Pool *pool,
                             Batch *batch);
