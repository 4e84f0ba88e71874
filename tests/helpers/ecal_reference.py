"""ecal_reference.py CONDITIONS STREAM: compares kept hits with a plain reconstruction in double
precision, by other algorithms than the kernels'. Prints shares as JSON."""

import json
import math
import sys
from pathlib import Path

import numpy as np
from ecal_cmssw import by_detid, is_close
from tables import read_stream

CHANNELS_CHECKED = 400
TEMPLATE_INDEX = np.arange(10)[:, None] + 2 - np.arange(10)  # by sample and pulse
DISTANCE = abs(np.arange(10)[:, None] - np.arange(10))
GAIN_NAMES = ("x1", "x12", "x6", "x1")
WEIRD, DI_WEIRD, RECOVERED_OR_DEAD = 1 << 14, 1 << 15, 7 << 8


def least_squares(design, target):
    """Lawson and Hanson's active set."""
    values, free = np.zeros(design.shape[1]), np.zeros(design.shape[1], bool)
    while (pull := np.where(free, 0, design.T @ (target - design @ values))).max() > 1e-9:
        free[pull.argmax()] = True
        while True:
            trial = np.zeros_like(values)
            trial[free] = np.linalg.lstsq(design[:, free], target, rcond=None)[0]
            blocked = np.flatnonzero(free & (trial <= 0))
            if not blocked.size:
                break
            reach = values[blocked] / (values[blocked] - trial[blocked])
            values += reach.min() * (trial - values)
            free[blocked[reach.argmin()]] = False
        values = trial
    return values


def multifit(signal, noise, template, covariance, active):
    index, seen = TEMPLATE_INDEX.clip(0), TEMPLATE_INDEX >= 0
    pulses = template[index] * seen * active
    spreads = covariance[index[:, None], index[None]] * seen[:, None] * seen[None]
    amplitudes, chi2 = np.zeros(10), 0
    for _ in range(50):
        whiten = np.linalg.inv(np.linalg.cholesky(noise + spreads @ amplitudes**2))
        amplitudes = least_squares(whiten @ pulses, whiten @ signal)
        earlier, chi2 = chi2, np.sum((whiten @ (pulses @ amplitudes - signal)) ** 2)
        if abs(chi2 - earlier) < 1e-3:
            break
    return amplitudes[5]


class Conditions:
    def __init__(self, folder):
        self.pulse = json.loads(Path(folder, "ecal_pulse.json").read_text())
        self.channels = by_detid(f"{folder}/ecal_channels.csv")
        path = Path(folder, "ecal_covariances.csv")
        self.covariances = by_detid(path) if path.exists() else {}

    def shape(self, detid, part):
        channel, own = self.channels[detid], self.covariances.get(detid)
        template = self.pulse[f"template_{part}"]
        template = [channel.get(f"template_{i}", value) for i, value in enumerate(template)]
        covariance = self.pulse[f"pulse_cov_{part}"]
        if own:
            span = range(12)
            covariance = [[own[f"cov_{min(i, j)}_{max(i, j)}"] for i in span] for j in span]
        return np.array(template), np.array(covariance)

    def amplitude(self, detid, samples):
        channel, part = self.channels[detid], "eb" if detid < 0x34000000 else "ee"
        gains = [sample >> 12 for sample in samples]
        names = [GAIN_NAMES[gain] for gain in gains]
        factors = {"x12": 1, "x6": channel["gain12over6"]}
        factors["x1"] = factors["x6"] * channel["gain6over1"]
        pedestals = np.array([channel[f"ped_{name}"] for name in names])
        signal = (np.array(samples) % 4096 - pedestals) * [factors[name] for name in names]
        template, covariance = self.shape(detid, part)
        rms = channel[f"rms_{names[5]}"] * factors[names[5]]
        if 0 in gains:
            return 49140 if gains.index(0) == 5 else signal[5]
        if rms == 0 or max(gains) > 1 and self.pulse[f"gain_switch_use_max_sample_{part}"]:
            return signal[5] / template[2]
        noise = rms**2 * np.array(self.pulse[f"noise_corr_{part}_{names[5]}"])[DISTANCE]
        active = np.isin(np.arange(-5, 5), self.pulse.get("active_bx", range(-5, 5)))
        return multifit(signal, noise, template, covariance, active)


def moved(detid, along, across):
    """The detid so many crystals away; it may be of none."""
    if detid >= 0x34000000:
        return detid + 128 * along + across
    ring, iphi = detid >> 9 & 127, detid & 511
    row = (ring - 1 if detid >> 16 & 1 else -ring) + along
    ring = row + 1 if row >= 0 else -row
    return 0x32000000 | (row >= 0) << 16 | ring << 9 | (iphi + across - 1) % 360 + 1


def sides_of(detid):
    return [moved(detid, *step) for step in ((-1, 0), (1, 0), (0, -1), (0, 1))]


def spike_flag(detid, energies, crystals):
    barrel, energy = detid < 0x34000000, energies[detid]
    noise, least, slope, offset = (0.08, 4, 0.04, -0.024) if barrel else (0.3, 15, 0.02, -0.0125)

    def seen(other):
        return energies.get(other, 0) if energies.get(other, 0) >= noise else 0

    if energy < least:
        return 0
    if barrel:
        crack = detid >> 9 & 127 in (1, 25, 45, 65, 85) or (detid & 511) % 20 < 2
    else:
        crack = any(moved(detid, i, j) not in crystals for i in (-1, 0, 1) for j in (-1, 0, 1))
    if energy < least * (1 + crack):
        return 0
    around, stricter = sum(map(seen, sides_of(detid))), 1 + 2 * crack
    if around / energy < (slope * math.log10(energy) + offset) / stricter:
        return WEIRD
    partner = max(sides_of(detid), key=seen)
    if not barrel or energy < 10 * (1 + crack) or not seen(partner):
        return 0
    around += sum(map(seen, sides_of(partner)))
    return DI_WEIRD if around / (energy + seen(partner)) - 1 < 0.04 / stricter else 0


def score(conditions, events):
    frames, spikes = [], []
    for event in events:
        samples = {digi["detid"]: digi["samples"] for digi in event["ecal_digis"]}
        energies = {hit["detid"]: hit["energy"] for hit in event["ecal_hits"]}
        for hit in event["ecal_hits"]:
            if not hit["flags"] & RECOVERED_OR_DEAD:
                unsettled = hit["fit_flags"] & 1 and hit["chi2"] > 0
                frames += [] if unsettled else [(hit, samples[hit["detid"]])]
                expected = spike_flag(hit["detid"], energies, conditions.channels)
                spikes.append(hit["flags"] & (WEIRD | DI_WEIRD) == expected)
    frames.sort(key=lambda frame: frame[0]["amplitude"])
    large = [frame for frame in frames if frame[0]["amplitude"] > 50]
    checked = [
        frame
        for group in (frames, large)
        for frame in group[:: 1 + 2 * len(group) // CHANNELS_CHECKED]
    ]
    close = [
        is_close(hit["amplitude"], conditions.amplitude(hit["detid"], samples))
        for hit, samples in checked
    ]
    return {"checked": len(close), "amplitudes": np.mean(close), "spike_flags": np.mean(spikes)}


if __name__ == "__main__":
    print(json.dumps(score(Conditions(sys.argv[1]), read_stream(sys.argv[2]))))
