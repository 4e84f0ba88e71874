"""its_score.py TRUTH_FOLDER STREAM: the ITS's tracks and vertices against the truth, as JSON.

Hits come in the order of the true clusters. A track is good if one particle is in all its hits.
"""

import csv
import json
import lzma
import os
import sys

import numpy as np
import pyarrow.ipc

BANDS = {"soft": (0.1, 0.2), "middle": (0.2, 0.5), "hard": (0.5, np.inf)}
ALL_LAYERS, VERTEX_WINDOW_CM = 127, 0.05
DIAGONAL = {"phi": 0, "tip": 5, "q_over_pt": 9, "cot": 12, "zip": 14}


def read_table(folder, name):
    path = f"{folder}/{name}.csv"
    with open(path) if os.path.exists(path) else lzma.open(f"{path}.xz", "rt") as file:
        rows = csv.reader(file)
        names = next(rows)
        columns = dict(zip(names, zip(*rows, strict=True), strict=True))
    return {k: v if k == "particles" else np.array(v, dtype=float) for k, v in columns.items()}


def flat(stream, table):
    lists = stream[table].combine_chunks()
    return lists.value_parent_indices().to_numpy(), lists.flatten()


def owners_of(hits, event, particles, clusters):
    """For each track, a row of the particles, or -1."""
    owners = []
    first_clusters = np.searchsorted(clusters["event"], event)
    first_particles = np.searchsorted(particles["event"], event)
    for rows, cluster, particle in zip(hits, first_clusters, first_particles, strict=True):
        shared = set.intersection(*(set(clusters["particles"][cluster + i].split()) for i in rows))
        owners.append(particle + int(min(shared)) if shared else -1)
    return np.array(owners)


def width(values):
    return float(np.percentile(np.abs(values), 68))


def pulls(tracks, true, collision, beam):
    """For primaries. Their lines pass through the collision."""
    x, y = collision["x"] - beam[0], collision["y"] - beam[1]
    sine, cosine, cot = np.sin(true["phi"]), np.cos(true["phi"]), np.sinh(true["eta"])
    residuals = {
        "phi": (tracks["phi"] - true["phi"] + np.pi) % (2 * np.pi) - np.pi,
        "tip": tracks["tip"] - (x * sine - y * cosine),
        "q_over_pt": tracks["charge"] / tracks["pt"] - true["charge"] / true["pt"],
        "cot": np.sinh(tracks["eta"]) - cot,
        "zip": tracks["zip"] - collision["z"] + cot * (x * cosine + y * sine),
    }
    errors = np.sqrt(np.abs(tracks["covariance"]))
    return {f"pull_{name}": width(residuals[name] / errors[:, i]) for name, i in DIAGONAL.items()}


def rows_of(table, rows):
    return {name: values[rows] for name, values in table.items()}


def score_tracks(stream, particles, clusters, collisions, wanted):
    event, rows = flat(stream, "tracks")
    hits = rows.field("hits").to_pylist()
    names = ("pt", "charge", "phi", "eta", "tip", "zip")
    tracks = {name: rows.field(name).to_numpy() for name in names}
    tracks["covariance"] = rows.field("covariance").flatten().to_numpy().reshape(-1, 15)
    owner = owners_of(hits, event, particles, clusters)
    good, whole = owner >= 0, np.array([len(each) == 7 for each in hits])
    found = np.bincount(owner[good], minlength=len(wanted))
    found_whole = np.bincount(owner[good & whole], minlength=len(wanted))
    tracks, true = rows_of(tracks, good), rows_of(particles, owner[good])
    true_sign = np.sign(true["pdg"]) * np.where(np.abs(true["pdg"]) < 20, -1, 1)
    incomplete = (particles["primary"] == 1) & ~wanted & (particles["pt"] > 0.2)
    figures = {
        "fake_share": 1 - good.mean(),
        "clone_rate": np.maximum(found[wanted] - 1, 0).mean(),
        "right_charge": (tracks["charge"] == true_sign).mean(),
        "efficiency_incomplete": (found[incomplete] > 0).mean(),
        "pt_resolution": width((tracks["pt"] / true["pt"] - 1)[true["pt"] > 0.5]),
    }
    for name, (low, high) in BANDS.items():
        band = wanted & (particles["pt"] >= low) & (particles["pt"] < high)
        figures[f"efficiency_{name}"] = (found[band] > 0).mean()
        figures[f"whole_{name}"] = (found_whole[band] > 0).mean()
    if "phi" in particles:
        with open(f"{sys.argv[1]}/../conditions/its.json") as file:
            settings = json.load(file)
        primary = true["primary"] == 1
        true = rows_of(true, primary)
        source = np.searchsorted(collisions["event"], true["event"]) + true["collision"].astype(int)
        beam = settings.get("beam_x", 0), settings.get("beam_y", 0)
        figures |= pulls(rows_of(tracks, primary), true, rows_of(collisions, source), beam)
    return figures


def score_vertices(stream, particles, collisions, wanted):
    event, rows = flat(stream, "vertices")
    apart = rows.field("z").to_numpy()[:, None] - collisions["z"]
    apart = np.where(event[:, None] == collisions["event"], np.abs(apart), np.inf)
    source = np.searchsorted(collisions["event"], particles["event"]) + particles["collision"]
    findable = np.bincount(source[wanted].astype(int), minlength=apart.shape[1]) >= 2
    nearest, real = apart.argmin(axis=1), apart.min(axis=1) < VERTEX_WINDOW_CM
    return {
        "vertex_efficiency": (apart.min(axis=0) < VERTEX_WINDOW_CM)[findable].mean(),
        "fake_vertices": len(event) - len(set(nearest[real])),
        **{
            f"vertex_{axis}_um": 1e4
            * width((rows.field(axis).to_numpy() - collisions[axis][nearest])[real])
            for axis in "xyz"
        },
    }


def main(folder, path):
    particles, clusters, collisions = (
        read_table(folder, name) for name in ("particles", "clusters", "collisions")
    )
    stream = pyarrow.ipc.open_stream(path).read_all()
    assert np.array_equal(flat(stream, "hits")[0], clusters["event"]), "hits are not the clusters"
    wanted = (particles["primary"] == 1) & (particles["layer_mask"] == ALL_LAYERS)
    figures = score_tracks(stream, particles, clusters, collisions, wanted)
    figures |= score_vertices(stream, particles, collisions, wanted)
    print(json.dumps({name: round(float(value), 4) for name, value in figures.items()}))


if __name__ == "__main__":
    main(*sys.argv[1:])
