"""read_awkward.py [STREAM]...: for each event, the first vertex and its tracks, with awkward."""

import sys

import awkward as ak
from events import open_events

with open_events(sys.argv[1:]) as reader:
    events = ak.from_arrow(reader.read_all())

# A table is None in an event that was damaged or masked.
events = events[ak.fill_none(ak.num(events.vertices), 0) > 0]
its_tracks = events.tracks[events.tracks.vertex == 0]

print("event,z,tracks,leading_pt")
columns = events.event, events.vertices.z[:, 0], ak.num(its_tracks), ak.max(its_tracks.pt, axis=1)
for row in zip(*columns, strict=True):
    print(*row, sep=",")
