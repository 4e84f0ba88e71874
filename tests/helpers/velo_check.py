"""velo_check.py CHECK STREAM [TRUTH]: recomputes part of a VELO reconstruction."""

import json
import struct
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
from tables import column, grouped, read_stream, read_truth


def true_identifiers(path):
    data, at, identifiers = path.read_bytes(), 4, set()
    for _ in range(struct.unpack_from("<I", data)[0]):
        at += 36
        for tracker in range(3):
            (count,) = struct.unpack_from("<I", data, at)
            if tracker == 0:
                identifiers.update(struct.unpack_from(f"<{count}I", data, at + 4))
            at += 4 + 4 * count
    return identifiers


def identifier(digis):
    mean_column, mean_row = (int(column(digis, name).mean()) for name in ("col", "row"))
    return 8 << 28 | digis[0]["module"] << 18 | mean_column << 8 | mean_row


def clusters(events, truth):
    missing = extra = hits = 0
    for event, path in zip(events, sorted(Path(truth, "mc_tracks").iterdir()), strict=True):
        digis = event["digis"]
        found = {identifier([digis[i] for i in rows]) for rows in grouped(digis, "hit").values()}
        true = true_identifiers(path)
        missing += len(true - found)
        extra += len(found - true)
        hits += len(event["hits"])
    return {"hits": hits, "missing": missing, "extra": extra}


def point_of(row):
    return np.array([row["x"], row["y"], row.get("z", row.get("zip"))])


def heading_of(track):
    heading = np.array([np.cos(track["phi"]), np.sin(track["phi"]), np.sinh(track["eta"])])
    return heading / np.linalg.norm(heading)


def distance(point, track):
    return np.linalg.norm(np.cross(point - point_of(track), heading_of(track)))


def check_track(track, event):
    heading, hits = heading_of(track), [event["hits"][i] for i in track["hits"]]
    layers = column(hits, "module") // 8
    assert len(hits) >= 3 and all(np.diff(layers) > 0) and track["ndof"] == 2 * len(hits) - 4
    assert np.allclose(heading[:2] / heading[2], [track["tx"], track["ty"]], rtol=1e-3, atol=1e-5)
    matrix = np.zeros((5, 5))
    matrix[np.triu_indices(5)] = track["covariance"]
    matrix = np.delete(np.delete(matrix + np.triu(matrix, 1).T, 2, 0), 2, 1)
    errors = np.sqrt(np.diag(matrix))
    assert np.linalg.eigvalsh(matrix / np.outer(errors, errors)).min() > -1e-4
    if track["best_vertex"] >= 0:
        expected = distance(point_of(event["vertices"][track["best_vertex"]]), track)
        assert np.isclose(track["ip"], expected, rtol=1e-3, atol=2e-5), (track, expected)


def check_pair(pair, event):
    one, other = (event["tracks"][pair[name]] for name in ("track_1", "track_2"))
    normal = np.cross(heading_of(one), heading_of(other))
    doca = abs((point_of(one) - point_of(other)) @ normal) / np.linalg.norm(normal)
    flight = point_of(pair) - point_of(event["vertices"][pair["vertex"]])
    assert min(one["ip_chi2"], other["ip_chi2"]) > 16 and flight[2] * one["eta"] > 0
    assert np.isclose(pair["doca"], doca, rtol=1e-2, atol=1e-4), (pair, doca)
    assert max(distance(point_of(pair), track) for track in (one, other)) < 2 * doca + 1e-4
    assert np.isclose(pair["flight_distance"], np.linalg.norm(flight), rtol=1e-4)
    assert np.isclose(np.cos(pair["opening_angle"]), heading_of(one) @ heading_of(other), atol=1e-5)


def geometry(events):
    for event in events:
        for track in event["tracks"]:
            check_track(track, event)
        for pair in event["secondary_vertices"]:
            check_pair(pair, event)
        sizes = [vertex["n_tracks"] for vertex in event["vertices"]]
        members = grouped(event["tracks"], "vertex")
        assert sizes == sorted(sizes, reverse=True) == [len(members[i]) for i in range(len(sizes))]
    return {
        name: sum(len(event[name]) for event in events) for name in ("tracks", "secondary_vertices")
    }


def pulls(events, truth):
    """The 68th percentiles of the vertices' errors over their stated ones, and of their misses."""
    collisions, found, misses = read_truth(f"{truth}/collisions.csv"), [], []
    for number, event in enumerate(events):
        for vertex in event["vertices"]:
            true = min(collisions[number], key=lambda row, z=vertex["z"]: abs(row["z"] - z))
            found.append(
                [(vertex[axis] - true[axis]) / vertex[f"var_{axis}"] ** 0.5 for axis in "xyz"]
            )
            misses.append(np.hypot(vertex["x"] - true["x"], vertex["y"] - true["y"]))
    widths = np.percentile(np.abs(found), 68, axis=0)
    return {
        "least_pull": widths.min(),
        "most_pull": widths.max(),
        "miss_um": 1e4 * np.percentile(misses, 68),
    }


def decay(events):
    """Against the event of that name in velo_events.py."""
    (event,) = events
    (primary,), (pair,) = event["vertices"], event["secondary_vertices"]
    assert len(event["tracks"]) == 26 and primary["n_tracks"] == 24
    assert np.allclose(point_of(primary), [0.04, -0.03, 2], atol=1e-4)
    assert np.allclose(point_of(pair), [0.14, 0.02, 3.5], atol=1e-4)
    assert [pair["track_1"], pair["track_2"]] == grouped(event["tracks"], "vertex")[-1]
    prompt = [track for track in event["tracks"] if track["vertex"] == 0]
    assert sum(track["eta"] < 0 for track in prompt) == 8 and max(column(prompt, "ip")) < 1e-4
    assert not any(set(a["hits"]) & set(b["hits"]) for a, b in combinations(event["tracks"], 2))
    return {"flight_distance": pair["flight_distance"]}


if __name__ == "__main__":
    check = {check.__name__: check for check in (clusters, geometry, pulls, decay)}[sys.argv[1]]
    print(json.dumps(check(read_stream(sys.argv[2]), *sys.argv[3:])))
