"""read_duckdb.py [STREAM]...: tracks by their number of hits, in SQL with DuckDB."""

import sys

import duckdb
from events import open_events

with open_events(sys.argv[1:]) as reader:
    database = duckdb.connect()
    database.register("events", reader)
    rows = database.sql("""
        select len(track.hits) as hits, count(*) as tracks, round(avg(track.chi2), 2) as mean_chi2
        from (select unnest(tracks) as track from events)
        group by all order by hits
    """).fetchall()

print("hits,tracks,mean_chi2")
for row in rows:
    print(*row, sep=",")
