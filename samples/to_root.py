"""to_root.py OUTPUT [STREAM]...: writes the events as the TTree `Events`, with uproot.

Branches are named as in NanoAOD: ntracks, tracks_pt. A TTree holds no lists of lists, so a column
such as tracks.hits becomes the lengths tracks_hits_count and all the values, tracks_hits. A table
that is null becomes empty; `status` tells why.
"""

import sys

import awkward as ak
import pyarrow as pa
import uproot
from events import in_large_tables, open_events, whole_file

if len(sys.argv) < 2:
    sys.exit(__doc__)


def branches_of(table: pa.Table) -> dict[str, ak.Array]:
    branches = {}
    for name in table.column_names:
        values = ak.from_arrow(table[name].combine_chunks())
        if not values.fields:
            branches[name] = ak.drop_none(values)
            continue
        rows, columns = ak.drop_none(ak.fill_none(values, [], axis=0)), {}
        for column in rows.fields:
            if rows[column].ndim == 2:
                columns[column] = rows[column]
            else:
                columns[f"{column}_count"] = ak.num(rows[column], axis=2)
                branches[f"{name}_{column}"] = ak.flatten(rows[column], axis=2)
        branches[name] = ak.zip(columns)
    return branches


with (
    whole_file(sys.argv[1]) as path,
    open_events(sys.argv[2:]) as reader,
    uproot.recreate(path) as file,
):
    file["provenance"] = reader.schema.metadata[b"hitpipe.provenance"].decode()
    empty = branches_of(reader.schema.empty_table())
    tree = file.mktree("Events", {name: each.type.content for name, each in empty.items()})
    for table in in_large_tables(reader):
        tree.extend(branches_of(table))
