/* Between a Schema and the header of an Arrow schema message. */
#pragma once

#include "lib/core/schema.h"
#include "lib/stream/message.h"

enum { IDENTITY_COLUMNS = 4 };

/* run, lumi, event and status, which precede the tables. */
extern const ColumnSchema identity_columns[IDENTITY_COLUMNS];

MUST_USE Status schema_encode(const Schema *schema, FlatSlot header);

/* On success the caller owns `schema->provenance`. */
MUST_USE Status schema_decode(FlatTable header, Schema *schema);
