"""check_hits.py CONDITIONS DIGIS_CSV STREAM: the kept digis and hits are what they should be."""

import math
import sys

from conditions import Conditions
from reference_hits import reference_hits
from tables import grouped, pixel_of, read_stream, read_truth, sorted_digis

POSITION_TOLERANCE_CM = 2e-5


def hits_by_pixels(digis, hits):
    members = grouped(digis, "hit")
    assert set(members) - {-1} == set(range(len(hits))), "digis.hit does not cover the hits"
    return {
        frozenset(pixel_of(digis[position]) for position in members[number]): hit
        for number, hit in enumerate(hits)
    }


def agree(name, got, expected):
    if name.startswith("var_"):
        return math.isclose(got, expected, rel_tol=1e-5)
    return abs(got - expected) <= POSITION_TOLERANCE_CM  # so integers must be equal


def check_event(conditions, event, true_digis):
    assert sorted_digis(event["digis"]) == sorted_digis(true_digis), "the digis differ"
    got = hits_by_pixels(event["digis"], event["hits"])
    expected = reference_hits(conditions, true_digis)
    assert expected, "the event should have hits"
    assert got.keys() == expected.keys(), f"{len(got.keys() ^ expected.keys())} clusters differ"
    for pixels, hit in expected.items():
        for name, value in hit.items():
            assert agree(name, got[pixels][name], value), f"{name}: {got[pixels]} is not {hit}"


if __name__ == "__main__":
    folder, digis_csv, stream = sys.argv[1:]
    conditions, truth, events = Conditions(folder), read_truth(digis_csv), read_stream(stream)
    assert len(events) == len(truth)
    for entry, event in enumerate(events):
        check_event(conditions, event, truth[entry])
