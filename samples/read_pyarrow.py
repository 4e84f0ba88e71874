"""read_pyarrow.py [STREAM]...: counts events and tracks with pyarrow, one batch at a time."""

import json
import sys

import pyarrow.compute as pc
from events import open_events

events = tracks = hard_tracks = 0
with open_events(sys.argv[1:]) as reader:
    provenance = json.loads(reader.schema.metadata[b"hitpipe.provenance"])
    for batch in reader:
        pt = batch["tracks"].flatten().field("pt")
        events += len(batch)
        tracks += len(pt)
        hard_tracks += len(pt.filter(pc.greater(pt, 2)))

print("made by:", " | ".join(provenance["commands"]))
print(f"{events} events, {tracks} tracks, {hard_tracks} above 2 GeV")
