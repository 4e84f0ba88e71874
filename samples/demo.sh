#!/bin/sh
# Installs what is missing, builds hitpipe, and reconstructs simulated collisions in build/demo.
set -eu
cd "$(dirname "$0")/.."
. samples/install.sh

# shellcheck disable=SC2119 # the demo needs no further packages
install_build_packages
echo "Building"
make -s -j "$(nproc)"
PATH=$PWD/bin:$PATH
mkdir -p build/demo
cd build/demo

show_and_run() {
    printf '\n$ %s\n' "$1"
    eval "$1"
}

show_and_run 'simulate --events 20 --pile-up 50 -o .'
show_and_run 'unpack -c conditions raw.bin | pixel-cluster | track | vertex > vertices.arrows'
show_and_run 'inspect --table vertices vertices.arrows > vertices.csv'

printf '\nThe vertices of the first event, the likeliest hard scatter first:\n\n'
awk -F, '
    NR == 1 {
        for (i = 1; i <= NF; i++) column[$i] = i
        printf "%9s %9s %9s %7s %15s\n", "x (cm)", "y (cm)", "z (cm)", "tracks", "sum pt2 (GeV2)"
    }
    $1 == 0 {
        printf "%9.4f %9.4f %9.4f %7d %15.1f\n", $column["x"], $column["y"], $column["z"],
            $column["n_tracks"], $column["sum_pt2"]
    }' vertices.csv
awk -F, '$1 == 0 && $2 == 0 { printf "\nThe simulated hard scatter was at z = %.4f cm.\n", $5 }' \
    collisions.csv
echo "The files are in $PWD."
