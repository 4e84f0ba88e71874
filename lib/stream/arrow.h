/* The part of Apache Arrow's IPC format that hitpipe uses: field numbers and enumerations of its
 * FlatBuffer tables. */
#pragma once

#include <stdint.h>

enum {
    MESSAGE_VERSION,
    MESSAGE_HEADER_TYPE,
    MESSAGE_HEADER,
    MESSAGE_BODY_LENGTH,
    MESSAGE_METADATA,
    MESSAGE_FIELD_COUNT,
};

enum { SCHEMA_ENDIANNESS, SCHEMA_FIELDS, SCHEMA_METADATA, SCHEMA_FIELD_COUNT };

enum {
    FIELD_NAME,
    FIELD_NULLABLE,
    FIELD_TYPE_TYPE,
    FIELD_TYPE,
    FIELD_DICTIONARY,
    FIELD_CHILDREN,
    FIELD_FIELD_COUNT,
};

enum { BATCH_LENGTH, BATCH_NODES, BATCH_BUFFERS, BATCH_COMPRESSION, BATCH_FIELD_COUNT };

enum { PAIR_KEY, PAIR_VALUE, PAIR_FIELD_COUNT };

/* The size is an integer's bit width, a float's precision, or a fixed list's length. */
enum { TYPE_SIZE, TYPE_IS_SIGNED, TYPE_FIELD_COUNT };

enum { ARROW_VERSION_5 = 4, ARROW_SINGLE_PRECISION = 1 };

typedef enum { HEADER_SCHEMA = 1, HEADER_BATCH = 3 } HeaderType;

typedef enum {
    ARROW_INTEGER = 2,
    ARROW_FLOAT = 3,
    ARROW_LIST = 12,
    ARROW_STRUCT = 13,
    ARROW_FIXED_LIST = 16,
} ArrowKind;

typedef struct {
    uint64_t length, null_count;
} ArrowNode;

typedef struct {
    uint64_t offset, bytes;
} ArrowBuffer;

#define ARROW_CONTINUATION UINT32_MAX

/* Starts every message. With no metadata it is the end marker. */
typedef struct {
    uint32_t continuation, metadata_bytes;
} ArrowPrefix;
