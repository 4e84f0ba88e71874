"""check_formats.py STREAM TABLE...: JSON Lines and aligned text hold what pyarrow reads."""

import json
import subprocess
import sys

import numpy as np
from tables import read_stream


def printed(path, table, form):
    command = ["inspect", "--table", table, "--format", form, path]
    return subprocess.check_output(command, text=True).splitlines()


path, *tables = sys.argv[1:]
events = read_stream(path)
for table in tables:
    rows = [(entry, row) for entry, event in enumerate(events) for row in event[table]]
    assert rows
    for (entry, row), line in zip(rows, printed(path, table, "jsonl"), strict=True):
        parsed = json.loads(line)
        assert list(parsed) == ["entry", "run", "lumi", "event", *row] and parsed["entry"] == entry
        assert all(np.array_equal(np.float32(parsed[key]), np.float32(row[key])) for key in row)
    text, csv = printed(path, table, "text"), printed(path, table, "csv")
    assert len({len(line) for line in text}) == 1
    assert [line.split() for line in text] == [line.replace(",", " ").split() for line in csv]
