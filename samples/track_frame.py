"""track_frame.py STREAM: a data frame of the tracks in a stream that has been through trigger."""

import sys

import polars as pl


def track_frame(path: str) -> pl.DataFrame:
    """A row for each track, with its event's identity and a column for each trigger line."""
    events = pl.read_ipc_stream(path).filter(pl.col("tracks").list.len() > 0)
    return (
        events.select("run", "lumi", "event", pl.col("decisions").list.first(), "tracks")
        .explode("tracks")
        .unnest("decisions", "tracks")
    )


if __name__ == "__main__":
    tracks = track_frame(sys.argv[1])
    print(f"{len(tracks)} tracks")
    print(
        tracks.group_by("displaced")
        .agg(tracks=pl.len(), median_pt=pl.median("pt"), mean_abs_tip=pl.col("tip").abs().mean())
        .sort("displaced")
    )
