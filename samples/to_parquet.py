"""to_parquet.py OUTPUT [STREAM]...: writes the events, and their provenance, as Parquet."""

import sys

import pyarrow as pa
import pyarrow.parquet as pq
from events import in_large_tables, open_events, whole_file

if len(sys.argv) < 2:
    sys.exit(__doc__)


def with_free_lists(kind: pa.DataType) -> pa.DataType:
    """Parquet cannot read back a list of fixed length inside a table that is null."""
    if pa.types.is_struct(kind):
        return pa.struct([field.with_type(with_free_lists(field.type)) for field in kind])
    if pa.types.is_list(kind) or pa.types.is_fixed_size_list(kind):
        return pa.list_(with_free_lists(kind.value_type))
    return kind


with whole_file(sys.argv[1]) as path, open_events(sys.argv[2:]) as reader:
    fields = [field.with_type(with_free_lists(field.type)) for field in reader.schema]
    schema = pa.schema(fields, reader.schema.metadata)
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for table in in_large_tables(reader):
            writer.write_table(table.cast(schema))
