"""check_trigger STREAM RATES: works out samples/cms.lines again, event by event."""

import csv
import math
import sys

from tables import read_stream


def is_good(track):
    return len(track["hits"]) >= 4 and track["score"] > 2 and track["chi2"] / track["ndof"] < 5


def expected_lines(event):
    good = [track for track in event["tracks"] if is_good(track)]
    central = [track["pt"] for track in good if abs(track["eta"]) < 2.4]
    displaced = [
        track
        for track in good
        if track["pt"] > 2 and abs(track["tip"]) / math.sqrt(track["covariance"][5]) > 8
    ]
    lines = {
        "single_track": any(pt > 30 for pt in central),
        "double_track": sum(pt > 15 for pt in central) >= 2,
        "track_sum": sum(min(track["pt"], 50) for track in good if track["vertex"] == 0) > 200,
        "dense_vertex": any(vertex["n_tracks"] >= 100 for vertex in event["vertices"]),
        "displaced": len(displaced) >= 3,
        "faulty": len(event["errors"]) > 0,
    }
    hard = lines["single_track"] or lines["double_track"]
    return lines | {"displaced_and_soft": lines["displaced"] and not hard}


def check_interval(row):
    """Each end of Wilson's interval is one standard deviation, its own, from the fraction."""
    events = int(row["events"])
    fraction = int(row["accepted"]) / events
    assert math.isclose(float(row["fraction"]), fraction, rel_tol=1e-5)
    assert float(row["fraction_low"]) < float(row["fraction_high"])
    for end in ("low", "high"):
        bound = float(row[f"fraction_{end}"])
        deviation = math.sqrt(bound * (1 - bound) / events)
        assert math.isclose(abs(bound - fraction), deviation, abs_tol=1e-5), row
        assert math.isclose(float(row[f"rate_{end}_hz"]), 1000 * bound, rel_tol=1e-4)


events = read_stream(sys.argv[1])
decisions = [event["decisions"][0] for event in events]
for event, decided in zip(events, decisions, strict=True):
    for name, fires in expected_lines(event).items():
        assert decided[name] == fires, (event["event"], name)

with open(sys.argv[2]) as file:
    rates = {row["line"]: row for row in csv.DictReader(file)}
assert list(rates) == [*decisions[0], "(any)"]
for name, row in rates.items():
    fired = [line for line in decisions if (any(line.values()) if name == "(any)" else line[name])]
    assert int(row["events"]) == len(events)
    assert int(row["accepted"]) == len(fired), name
    assert int(row["alone"]) == sum(sum(line.values()) == 1 for line in fired), name
    check_interval(row)
assert int(rates["zero_bias"]["passed"]) == len(events)
assert sum(0 < int(row["accepted"]) < len(events) for row in rates.values()) >= 4
