"""ecal_truth.py SAMPLE STREAM: scores hits against the truth of simulate, as JSON."""

import json
import math
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from ecal_cmssw import by_detid
from ecal_reference import DI_WEIRD, WEIRD, moved
from tables import read_stream, read_truth

GOOD, OUT_OF_TIME, SATURATED = 1 << 0, 1 << 2, 1 << 6
FROM_NEIGHBOURS, FROM_TOWER, DEAD, PRIMITIVE_SATURATED = 1 << 8, 1 << 9, 1 << 10, 1 << 12
STEP_GEV, DEAD_TOWER, FIRST_SPLIT_TOWER = 0.5, 13, 21


def transverse_share(detid):
    if detid < 0x34000000:
        return 1 / math.cosh(((detid >> 9 & 127) - 0.5) * 1.479 / 85)
    return math.sin(
        math.atan2(3 * math.hypot((detid >> 7 & 127) - 50.5, (detid & 127) - 50.5), 320)
    )


def read_endcap_towers(sample):
    towers = {}
    for line in Path(sample, "conditions/EEMap.txt").read_text().splitlines():
        x, y, z, *_, tcc, tower, _, _ = map(int, line.split())
        towers[0x34000000 | (z > 0) << 14 | x << 7 | y] = (tcc, tower)
    return towers


def trigger_tower(detid, endcap_towers):
    barrel = ("barrel", detid >> 16, ((detid >> 9 & 127) - 1) // 5, ((detid & 511) - 1) // 5)
    return endcap_towers.get(detid, barrel)


def mean(values):
    return float(np.mean(values)) if len(values) else None


def score_pulses(pairs):
    """Pairs of a fitted hit and its truth."""
    large = [(hit, true) for hit, true in pairs if true["energy"] > 10 and hit["flags"] & GOOD]
    ratios = np.array([hit["energy"] / true["energy"] for hit, true in large])
    delays = np.array([hit["time"] - true["time"] for hit, true in large])
    piled_up = [
        (hit["energy"] - true["energy"]) / true["out_of_time_energy"]
        for hit, true in pairs
        if true["out_of_time_energy"] > 2 > true["energy"]
    ]
    return {
        "large": len(large),
        "energy_bias": abs(mean(ratios) - 1),
        "energy_spread": float(np.std(ratios)),
        "time_error_ns": float(np.median(abs(delays))),
        "pile_up_leak": abs(mean(piled_up) or 0),
        "saturated": sum(bool(hit["flags"] & SATURATED) for hit, _ in pairs),
    }


def score_spikes(hits, showers):
    """A spike under a shower is no longer alone, so only those far from any count."""
    spikes, struck = [], []
    for entry, event in enumerate(hits):
        planted = {row["detid"] for row in showers[entry] if row["spike"]}
        axes = [row["detid"] for row in showers[entry] if not row["spike"]]
        near = {moved(axis, i, j) for axis in axes for i in range(-6, 7) for j in range(-6, 7)}
        spikes += [event[detid]["flags"] for detid in planted - near]
        struck += [event[axis]["flags"] for axis in axes if axis in event and axis not in planted]
    return {
        "spikes": len(spikes),
        "spikes_flagged": mean([bool(f & (WEIRD | DI_WEIRD)) and not f & GOOD for f in spikes]),
        "spikes_out_of_time": mean([bool(flags & OUT_OF_TIME) for flags in spikes]),
        "di_weird": sum(bool(flags & DI_WEIRD) for flags in spikes),
        "showers": len(struck),
        "showers_flagged": mean([bool(flags & (WEIRD | DI_WEIRD)) for flags in struck]),
    }


def score_towers(sample, hits, crystals):
    """Errors are in steps of the primitive. Where a tower has live crystals, theirs come on top."""
    endcap_towers, sums, shared = read_endcap_towers(sample), defaultdict(float), set()
    for detid, channel in by_detid(f"{sample}/conditions/ecal_channels.csv").items():
        if channel["status"] != DEAD_TOWER:
            shared.add(trigger_tower(detid, endcap_towers))
    truths = defaultdict(float)
    for entry, event in enumerate(hits):
        for true in crystals[entry]:
            hit = event.get(true["detid"])
            if hit and hit["flags"] & (FROM_TOWER | PRIMITIVE_SATURATED) == FROM_TOWER:
                tower = trigger_tower(hit["detid"], endcap_towers)
                split = tower[0] != "barrel" and tower[1] >= FIRST_SPLIT_TOWER
                scale = transverse_share(hit["detid"]) / (STEP_GEV * (1 + split))
                sums[entry, tower] += hit["energy"] * scale
                truths[entry, tower] += true["energy"] * scale
    figures = {}
    for name, in_barrel, has_live in (("barrel", 1, 0), ("endcap", 0, 0), ("shared", 0, 1)):
        keys = [k for k in sums if (k[1][0] == "barrel", k[1] in shared) == (in_barrel, has_live)]
        errors = [abs(sums[key] - truths[key]) for key in keys if truths[key] > 2 or not has_live]
        figures[f"{name}_towers_struck"] = sum(truths[key] > 2 for key in keys)
        figures[f"{name}_tower_worst_steps"] = max(errors, default=0)
        figures[f"{name}_towers_within_step"] = mean([error <= 1.002 for error in errors])
    return figures


def score(sample, events):
    crystals, showers = read_truth(f"{sample}/crystals.csv"), read_truth(f"{sample}/showers.csv")
    hits = [{hit["detid"]: hit for hit in event["ecal_hits"]} for event in events]
    pairs = [
        (event[true["detid"]], true)
        for entry, event in enumerate(hits)
        for true in crystals[entry]
        if true["detid"] in event
    ]
    estimated = [(h["energy"], t["energy"]) for h, t in pairs if h["flags"] & FROM_NEIGHBOURS]
    figures = {
        "hits": len(pairs),
        "dead": sum(hit["flags"] == DEAD and hit["energy"] == 0 for hit, _ in pairs),
        "from_towers": sum(bool(hit["flags"] & FROM_TOWER) for hit, _ in pairs),
        "estimated": len(estimated),
        "estimate_error": sum(abs(a - b) for a, b in estimated)
        / (sum(b for _, b in estimated) or 1),
    }
    fitted = [
        pair for pair in pairs if not pair[0]["flags"] & (FROM_NEIGHBOURS | FROM_TOWER | DEAD)
    ]
    figures |= score_pulses(fitted) | score_spikes(hits, showers)
    return figures | score_towers(sample, hits, crystals)


if __name__ == "__main__":
    print(json.dumps(score(sys.argv[1], read_stream(sys.argv[2]))))
