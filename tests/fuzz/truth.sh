# shellcheck shell=sh
# reconstruct CONDITIONS RAW_FILE FOLDER
reconstruct() {
    unpack -k all -c "$1" "$2" | pixel-cluster | track | vertex >"$3/all.arrows"
}

rm -rf pixel json velo its
simulate --events 1 --pile-up 0 --dead-modules 0.6 -o pixel
reconstruct pixel/conditions pixel/raw.bin pixel
simulate --detector lhcb-velo --events 1 --pile-up 0 --format json -o json
mv json/*.json json/0.json
unpack -k all -c json/conditions json/*.json | track >json/all.arrows
simulate --detector lhcb-velo --events 1 --pile-up 0 -o velo
reconstruct velo/conditions velo/events.mdf velo
for part in VP mc_tracks mc_pvs; do mv velo/$part/*.bin velo/$part/0.bin; done
simulate --detector alice-its --events 1 --pile-up 0 -o its
reconstruct its/conditions its/frames.raw its/frames

number=0
for file in pixel/particles.csv pixel/crossings.csv pixel/collisions.csv json/0.json \
    velo/VP/0.bin velo/mc_tracks/0.bin velo/mc_pvs/0.bin \
    its/frames/clusters.csv its/frames/particles.csv its/frames.raw; do
    { printf '%b' "\\0$(printf %o $number)" && cat $file; } >seeds/$number
    number=$((number + 1))
done
