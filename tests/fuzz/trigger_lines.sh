# shellcheck shell=sh
simulate --events 2 --pile-up 0 --dead-modules 0.6 -o .
unpack -c conditions raw.bin | pixel-cluster -k hits | track | vertex |
    trigger -q -e 'earlier: event == 1' >all.arrows
cp "$(dirname "$0")/../../samples/cms.lines" seeds
cat >seeds/subscripts <<'END'
let near = abs(zip - vertices[vertex].z) < 0.1; a: any(tracks, near && hits[hits[index % 3]].charge > 2 ^ 14)
b = earlier or 1 < mean(hits.r) < max(hits, bits(module, 2, 5), known(if(x > 0, y))) prescale 2 * pi
END
