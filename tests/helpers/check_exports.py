"""check_exports.py STREAM PARQUET ROOT: the two files hold every value of the stream."""

import sys

import pyarrow.parquet
import uproot
from tables import read_stream


def check_branches(events, tree):
    branches = {name: tree[name].array().tolist() for name in tree.iterkeys()}
    for name, first in events[0].items():
        if isinstance(first, int):
            assert branches[name] == [event[name] for event in events], name
            continue
        tables = [event[name] or [] for event in events]
        assert branches[f"n{name}"] == [len(rows) for rows in tables], name
        for column, example in next((rows[0] for rows in tables if rows), {}).items():
            cells = [[row[column] for row in rows] for rows in tables]
            if isinstance(example, list):
                lengths = [[len(cell) for cell in rows] for rows in cells]
                assert branches[f"{name}_{column}_count"] == lengths, column
                cells = [sum(rows, []) for rows in cells]
            assert branches[f"{name}_{column}"] == cells, column


if __name__ == "__main__":
    stream, parquet, root = sys.argv[1:]
    events = read_stream(stream)
    assert pyarrow.parquet.read_table(parquet).to_pylist() == events
    check_branches(events, uproot.open(root)["Events"])
    assert "unpack" in uproot.open(root)["provenance"]
