"""score.py SAMPLE STREAM: figures of merit against simulate's truth, as JSON.

A track belongs to a particle that made over 75% of its hits, and is otherwise fake. Efficiency,
charge and pulls count particles above 0.9 GeV that start within 1 mm of their collision and cross
three layers. A pull's width is the 68th percentile of its size, which ignores the tails.
"""

import json
import math
import sys
from collections import Counter, defaultdict

import numpy as np
from conditions import Conditions
from tables import grouped, read_stream, read_truth

PARAMETERS = ("phi", "tip", "q_over_pt", "cot_theta", "zip")
DIAGONAL = (0, 5, 9, 12, 14)


def makers_of_hits(hits, crossings):
    """A crossing made the nearest hit on its module within 400 um by 1500 um."""
    on_module, makers = grouped(hits, "module"), defaultdict(set)
    for crossing in crossings:
        near = []
        for number in on_module[crossing["module"]]:
            dx, dy = (hits[number][axis] - crossing[axis] for axis in ("local_x", "local_y"))
            if abs(dx) < 0.04 and abs(dy) < 0.15:
                near.append((math.hypot(dx, dy), number))
        if near:
            makers[min(near)[1]].add(crossing["particle"])
    return makers


def particle_of(track, makers):
    votes = Counter(particle for hit in track["hits"] for particle in makers[hit])
    return next((key for key, count in votes.items() if count > 0.75 * len(track["hits"])), None)


def flight_of(particle, collisions):
    origin = collisions[particle["collision"]]
    return math.hypot(particle["vx"] - origin["x"], particle["vy"] - origin["y"])


def is_counted(particle, collisions):
    accepted = particle["pt"] > 0.9 and abs(particle["eta"]) < 2.5 and particle["layers"] >= 3
    return accepted and flight_of(particle, collisions) < 0.1


def pulls_of(track, particle, beam):
    """The true state is taken along a straight line to the point nearest the beam."""
    dx, dy = particle["vx"] - beam[0], particle["vy"] - beam[1]
    sine, cosine, cot = (
        math.sin(particle["phi"]),
        math.cos(particle["phi"]),
        math.sinh(particle["eta"]),
    )
    residuals = (
        math.remainder(track["phi"] - particle["phi"], math.tau),
        track["tip"] - (dx * sine - dy * cosine),
        track["charge"] / track["pt"] - particle["charge"] / particle["pt"],
        math.sinh(track["eta"]) - cot,
        track["zip"] - (particle["vz"] - cot * (dx * cosine + dy * sine)),
    )
    return np.array(residuals) / np.sqrt(np.take(track["covariance"], DIAGONAL))


def observe_tracks(seen, event, particles, crossings, collisions, beam):
    makers = makers_of_hits(event["hits"], crossings)
    owners = [particle_of(track, makers) for track in event["tracks"]]
    seen["fake_rate"] += [owner is None for owner in owners]
    track_of = dict(zip(owners, event["tracks"], strict=True))
    for particle in (each for each in particles if is_counted(each, collisions)):
        track = track_of.get(particle["particle"])
        seen["efficiency"].append(track is not None)
        if track:
            seen["right_charge"].append(track["charge"] == particle["charge"])
            seen["pt_ratio"].append(track["pt"] / particle["pt"])
            seen["pulls"].append(pulls_of(track, particle, beam))


def observe_vertices(seen, vertices, collisions, beam):
    for vertex in vertices:
        seen["from_beam"].append(math.hypot(vertex["x"] - beam[0], vertex["y"] - beam[1]))
        seen["true_vertices"].append(
            any(abs(vertex["z"] - true["z"]) < 0.05 for true in collisions)
        )
    seen["hard_scatter_first"].append(abs(vertices[0]["z"] - collisions[0]["z"]) < 0.05)


def summarise(seen):
    shares = ("efficiency", "fake_rate", "right_charge", "true_vertices", "hard_scatter_first")
    figures = {name: np.mean(seen[name]) for name in shares}
    figures["median_pt_ratio"] = np.median(seen["pt_ratio"])
    figures["farthest_vertex_from_beam_um"] = 1e4 * max(seen["from_beam"])
    widths = np.percentile(np.abs(seen["pulls"]), 68.27, axis=0)
    figures["pull_widths"] = dict(zip(PARAMETERS, widths, strict=True))
    figures["narrowest_pull"], figures["widest_pull"] = min(widths), max(widths)
    figures["largest_pull_bias"] = max(abs(np.median(seen["pulls"], axis=0)))
    return figures


def score(sample, events):
    conditions, seen = Conditions(f"{sample}/conditions"), defaultdict(list)
    particles, crossings, collisions = (
        read_truth(f"{sample}/{name}.csv") for name in ("particles", "crossings", "collisions")
    )
    for i, event in enumerate(events):
        observe_tracks(seen, event, particles[i], crossings[i], collisions[i], conditions.beam)
        observe_vertices(seen, event["vertices"], collisions[i], conditions.beam)
    dead = conditions.dead_modules
    on_dead = sum(hit["module"] in dead for event in events for hit in event["hits"])
    return summarise(seen) | {"dead_modules": len(dead), "hits_on_dead_modules": on_dead}


if __name__ == "__main__":
    print(json.dumps(score(sys.argv[1], read_stream(sys.argv[2]))))
