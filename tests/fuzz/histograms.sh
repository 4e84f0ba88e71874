# shellcheck shell=sh
simulate --events 2 --pile-up 0 --dead-modules 0.6 -o .
unpack -c conditions raw.bin | pixel-cluster | track | vertex |
    trigger -q -e 'odd: event == 1' >all.arrows
cat >seeds/list <<'END'
let hard = pt > 2
a: tracks.pt log bins 4 from 0.1 to 100 log counts title "A" label "b" unit "c"
size(tracks.hits) from 3 to 5 vs eta bins 3 where hard; decisions
count(vertices); vertices.sum_pt2 bins 5 linear
END
monitor -l seeds/list -o seeds/merged.json all.arrows
cat >seeds/curves <<'END'
{"detector": "d", "events": 1, "curves": [{"x": {"label": "x", "unit": "cm", "log": true},
 "y": {"label": "y", "unit": ""}, "edges": [1, 2, 4], "values": [1, null], "low": [0, null], "high": [2, null]}]}
END
