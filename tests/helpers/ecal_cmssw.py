"""ecal_cmssw.py FOLDER STREAM: how far a stream agrees with CMSSW's results, as JSON."""

import csv
import json
import sys

from tables import read_stream

OUT_OF_TIME = [f"oot_{side}{i}" for side, order in (("m", "54321"), ("p", "1234")) for i in order]
SATURATED, GAIN_FLAGS = 1 << 1, 1 << 1 | 1 << 4 | 1 << 5


def by_detid(path):
    with open(path) as file:
        rows = [{name: float(text) for name, text in row.items()} for row in csv.DictReader(file)]
    return {int(row["detid"]): row for row in rows}


def is_close(ours, theirs):
    return abs(ours - theirs) <= 0.01 + 1e-4 * abs(theirs)


def share(pairs, test):
    return sum(test(ours, theirs) for ours, theirs in pairs) / max(len(pairs), 1)


def score(folder, events):
    channels = by_detid(f"{folder}/conditions/ecal_channels.csv")
    expected = [
        (detid, [int(row[f"s{i}"]) for i in range(10)])
        for detid, row in by_detid(f"{folder}/digis.csv").items()
    ]
    digis = [(digi["detid"], digi["samples"]) for event in events for digi in event["ecal_digis"]]
    hits = {hit["detid"]: hit for event in events for hit in event["ecal_hits"]}
    cmssw = by_detid(f"{folder}/cmssw.csv")
    pairs = [(hits[detid], row) for detid, row in cmssw.items() if channels[detid]["status"] <= 2]
    saturated = [pair for pair in pairs if int(pair[1]["flags"]) & SATURATED]
    large = [pair for pair in pairs if pair[1]["amplitude"] > 20]

    def same_amplitude(ours, theirs):
        return is_close(ours["amplitude"], theirs["amplitude"])

    def same_out_of_time(ours, theirs):
        return all(map(is_close, ours["out_of_time"], [theirs[name] for name in OUT_OF_TIME]))

    def same_jitter(ours, theirs):
        return abs(ours["jitter"] - theirs["jitter"]) <= 0.002

    return {
        "digis": len(digis),
        "digis_equal": sorted(digis) == expected,
        "amplitudes": share(pairs, same_amplitude),
        "saturated": len(saturated),
        "saturated_amplitudes": share(saturated, same_amplitude),
        "out_of_time": share(pairs, same_out_of_time),
        "chi2": share(pairs, lambda a, b: abs(a["chi2"] - b["chi2"]) <= 0.01 + 1e-3 * b["chi2"]),
        "flags": share(pairs, lambda a, b: a["fit_flags"] & GAIN_FLAGS == b["flags"]),
        "unsettled": sum(hit["fit_flags"] & 1 for hit in hits.values()),
        "large": len(large),
        "large_jitters": share(large, same_jitter),
        "jitters": share(pairs, same_jitter),
        "worst_amplitude": max(
            abs(a["amplitude"] - b["amplitude"]) / (0.01 + 1e-4 * abs(b["amplitude"]))
            for a, b in pairs
        ),
        "most_gev": max(hit["energy"] for hit in hits.values()),
    }


if __name__ == "__main__":
    print(json.dumps(score(sys.argv[1], read_stream(sys.argv[2]))))
