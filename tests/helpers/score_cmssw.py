"""score_cmssw.py FOLDER STREAM: how far one event agrees with Patatrack's results, as JSON."""

import json
import math
import sys
from collections import Counter, defaultdict

from check_hits import hits_by_pixels
from tables import read_stream, read_truth, sorted_digis


def distance_um(one, other):
    return 1e4 * math.hypot(one["local_x"] - other["local_x"], one["local_y"] - other["local_y"])


def share_of_long_tracks_found(ours, theirs, our_number):
    tracks_on_hit = defaultdict(list)
    for number, track in enumerate(ours):
        for hit in track["hits"]:
            tracks_on_hit[hit].append(number)
    long_tracks = [track["hits"] for track in theirs if len(track["hits"]) >= 4]
    common = (
        Counter(track for hit in hits for track in tracks_on_hit[our_number[hit]])
        for hits in long_tracks
    )
    return sum(max(counts.values(), default=0) >= 3 for counts in common) / len(long_tracks)


def count_vertices_found(ours, theirs):
    """One of ours may stand for two of theirs, since Patatrack splits some collisions."""
    return sum(any(abs(our["z"] - their["z"]) < 0.05 for our in ours) for their in theirs)


def score(event, digis, hits, tracks, vertices):
    ours = hits_by_pixels(event["digis"], range(len(event["hits"])))
    theirs = hits_by_pixels(digis, range(len(hits)))
    assert ours.keys() == theirs.keys(), "the clusters differ"
    our_number = {number: ours[pixels] for pixels, number in theirs.items()}
    distances = [distance_um(event["hits"][our_number[i]], hit) for i, hit in enumerate(hits)]
    return {
        "digis": len(event["digis"]),
        "digis_equal": sorted_digis(event["digis"]) == sorted_digis(digis),
        "hits": len(event["hits"]),
        "worst_hit_um": max(distances),
        "long_tracks_found": share_of_long_tracks_found(event["tracks"], tracks, our_number),
        "vertices_found": count_vertices_found(event["vertices"], vertices),
    }


if __name__ == "__main__":
    folder, stream = sys.argv[1:]
    names = ("digis", "hits", "tracks", "vertices")
    tables = [read_truth(f"{folder}/{name}.csv.xz")[0] for name in names]
    print(json.dumps(score(read_stream(stream)[0], *tables)))
