"""check_truth.py SAMPLE STREAM REPORT: compare --truth's JSON agrees with score.py's figures, and
its curves with its totals."""

import json
import sys
from pathlib import Path

from score import score
from tables import read_stream

sample, stream, path = sys.argv[1:]
report, expected = json.loads(Path(path).read_text()), score(sample, read_stream(stream))
figures, curves = report["figures"], {curve["name"]: curve for curve in report["curves"]}
for ours, theirs in (
    ("efficiency_above_0.9", "efficiency"),
    ("fake_rate", "fake_rate"),
    ("hard_scatter_first", "hard_scatter_first"),
):
    assert abs(figures[ours] - expected[theirs]) < 1e-6, ours
for parameter, width in expected["pull_widths"].items():
    assert abs(figures[f"{parameter}_pull_width"] - width) < 0.05, parameter

curve = curves["efficiency_vs_eta"]
found = sum(share * count for share, count in zip(curve["values"], curve["entries"], strict=True))
assert [round(found), sum(curve["entries"])] == report["counts"]["efficiency_above_0.9"]
for curve in curves.values():
    assert len(curve["edges"]) == len(curve["values"]) + 1
    for point in zip(curve["low"], curve["values"], curve["high"], strict=True):
        assert point == (None, None, None) or list(point) == sorted(point)
