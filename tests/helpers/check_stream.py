"""check_stream.py CHECK STREAM [ARGUMENT]...: what must hold of a stream, as pyarrow reads it."""

import csv
import subprocess
import sys
from collections import defaultdict

import numpy as np
from tables import column, grouped, read_stream

IDENTITY = ("run", "lumi", "event")


def covariances(path):
    triangles = np.concatenate(
        [column(event["tracks"], "covariance") for event in read_stream(path)]
    )
    matrices = np.zeros((len(triangles), 5, 5))
    rows, columns = np.triu_indices(5)
    matrices[:, rows, columns] = matrices[:, columns, rows] = triangles
    assert np.isfinite(matrices).all()
    np.linalg.cholesky(matrices)  # raises unless all are positive definite


def track_hits(path):
    for event in read_stream(path):
        assert event["tracks"]
        for track in event["tracks"]:
            assert len(set(track["hits"])) == len(track["hits"]) >= 3, track
            assert min(track["hits"]) >= 0 and max(track["hits"]) < len(event["hits"]), track
            assert track["charge"] in (-1, 1) and track["chi2"] >= 0 and track["ndof"] > 0, track


def candidates(path):
    """Each track comes from one candidate, and those that lost hits lost them to better ones."""
    for event in read_stream(path):
        fates, best = grouped(event["candidates"], "fate"), defaultdict(lambda: -np.inf)
        for candidate in event["candidates"]:
            for hit in set(candidate["hits"]) - {-1}:
                best[hit] = max(best[hit], candidate["score"])
        kept = [event["candidates"][row] for row in fates[0]]
        assert sorted(column(kept, "track")) == list(range(len(event["tracks"])))
        for candidate in kept:
            assert set(candidate["hits"]) - {-1} <= set(event["tracks"][candidate["track"]]["hits"])
        assert fates[1] and fates[2] and fates[5] and set(fates) <= set(range(6))
        assert all(event["candidates"][row]["score"] <= -2.5 for row in fates[1])
        for candidate in (event["candidates"][row] for row in fates[2]):
            assert any(best[hit] > candidate["score"] for hit in candidate["hits"]), candidate


def vertex_order(path):
    for event in read_stream(path):
        sums = column(event["vertices"], "sum_pt2")
        assert len(sums) > 1 and (np.diff(sums) <= 0).all(), sums


def vertex_members(path):
    for event in read_stream(path):
        members = grouped(event["tracks"], "vertex")
        assert event["vertices"] and set(members) - {-1} == set(range(len(event["vertices"])))
        for number, vertex in enumerate(event["vertices"]):
            assert vertex["n_tracks"] == len(members[number]), vertex
            assert min(vertex["var_x"], vertex["var_y"], vertex["var_z"]) > 0, vertex


def same_value(text, value):
    values = value if isinstance(value, list) else [value]
    parse = np.float32 if isinstance(values[0], float) else int
    return [parse(word) for word in text.split()] == values


def equals_inspect(path, *tables):
    events = read_stream(path)
    for table in tables:
        text = subprocess.check_output(["inspect", "--table", table, path], text=True)
        rows = [
            {"entry": entry} | {name: event[name] for name in IDENTITY} | row
            for entry, event in enumerate(events)
            for row in event[table]
        ]
        assert rows, f"{table} is empty"
        for printed, row in zip(csv.DictReader(text.splitlines()), rows, strict=True):
            assert printed.keys() == row.keys(), (printed, row)
            assert all(same_value(printed[name], row[name]) for name in row), (printed, row)


def state_of(event):
    tables = [event[name] for name in ("digis", "hits", "tracks", "vertices")]
    if event["status"] == 1 and all(table is None for table in tables):
        return "damaged"
    if event["status"] == 3 and event["vertices"] is None:
        return "skipped"
    if event["status"] == 0 and all(table == [] for table in tables):
        return "empty"
    return "full" if event["status"] == 0 and all(tables) else "inconsistent"


def states(path, *expected):
    got = tuple(map(state_of, read_stream(path)))
    assert got == expected, got


CHECKS = (covariances, track_hits, candidates, vertex_order, vertex_members, equals_inspect, states)

if __name__ == "__main__":
    {check.__name__: check for check in CHECKS}[sys.argv[1]](*sys.argv[2:])
