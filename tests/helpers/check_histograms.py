"""check_histograms JSON STREAM: reads the file with hist, and fills each histogram again."""

import json
import sys

import hist
import numpy as np
import uhi.io.json
from tables import column, read_stream

with open(sys.argv[1]) as file:
    written = json.load(file, object_hook=uhi.io.json.object_hook)
histograms = {name: hist.Hist(form) for name, form in written.items()}
events = read_stream(sys.argv[2])
digis, hits, tracks, vertices = (
    [row for event in events for row in event[table]]
    for table in ("digis", "hits", "tracks", "vertices")
)
pt, eta, phi = (column(tracks, name) for name in ("pt", "eta", "phi"))
distances = [
    track["zip"] - event["vertices"][track["vertex"]]["z"]
    for event in events
    for track in event["tracks"]
    if track["vertex"] >= 0
]
expected = {
    "digis": [[len(event["digis"]) for event in events]],
    "digis_module": [column(digis, "module")],
    "digis_map": [column(digis, "col"), column(digis, "row")],
    "hits_charge": [column(hits, "charge")],
    "hits_rz": [column(hits, "z"), np.hypot(column(hits, "x"), column(hits, "y"))],
    "tracks_pt": [pt],
    "tracks_map": [eta, phi],
    "tracks_hits": [[len(track["hits"]) for track in tracks]],
    "vertices_xy": [column(vertices, "x"), column(vertices, "y")],
    "dz": [distances],
    "hard": [eta[pt > 2], pt[pt > 2]],
    "decisions_lines": [
        [name for event in events for name, fired in event["decisions"][0].items() if fired]
    ],
}
for name, values in expected.items():
    again = hist.Hist(*histograms[name].axes, storage=hist.storage.Int64()).fill(*values)
    assert again.sum() > 0, name
    assert np.array_equal(histograms[name].values(flow=True), again.values(flow=True)), name

assert histograms["dz"].values(flow=True)[[0, -1]].all()
assert histograms["dz"].axes[0].label == "tracks.zip - vertices[vertex].z (cm)"
assert histograms["hard"].axes[1].label == "track pT (GeV)"
assert histograms["digis_map"].sum() == len(digis)
assert np.allclose(histograms["digis_module"].axes[0].centers, np.arange(1856))
