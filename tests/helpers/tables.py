"""Streams and CSV files as plain Python rows."""

import csv
import lzma
from collections import defaultdict

import numpy as np
import pyarrow.ipc


def read_stream(path):
    """A dictionary for each event, with a list of rows for each table."""
    table = pyarrow.ipc.open_stream(path).read_all()
    table.validate(full=True)
    assert len(table) > 0, f"{path} has no events"
    return table.to_pylist()


def parse_cell(name, text):
    if name == "hits":
        return [int(number) for number in text.split()]
    return int(text) if text.lstrip("-").isdigit() else float(text)


def read_truth(path):
    """The rows of a CSV file, by event."""
    events = defaultdict(list)
    with (lzma.open if path.endswith(".xz") else open)(path, "rt") as file:
        for row in csv.DictReader(file):
            row = {name: parse_cell(name, text) for name, text in row.items()}
            events[row["event"]].append(row)
    return events


def grouped(rows, name):
    """For each value of a column, the positions of the rows that have it."""
    groups = defaultdict(list)
    for position, row in enumerate(rows):
        groups[row[name]].append(position)
    return groups


def column(rows, name):
    return np.array([row[name] for row in rows])


def pixel_of(digi):
    return digi["module"], digi["row"], digi["col"]


def sorted_digis(digis):
    return sorted((*pixel_of(digi), digi["adc"]) for digi in digis)
