#!/usr/bin/env bash
# Times the ALICE ITS as whole processes that read a cached file and write to /dev/null. The samples
# are the shared Pb-Pb ones if present, else like ones from simulate.
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"

# ALICE's stand-alone tracker, given the clusters and the true vertices, on the shared samples.
declare -A PEER_MS=([central1]=38 [central5]=4230)
declare -A FRAMES=([central1]=4 [central5]=1 [minbias]=24)
declare -A COLLISIONS=([central1]='--central=1' [central5]='--central=5' [minbias]='--pile-up=0.5')

make_sample() {
    if [[ -d $shared/alice-its ]]; then
        conditions=$shared/alice-its/conditions
        xzcat "$shared/alice-its/pbpb/$1.raw.xz" >"$scratch/$1.raw"
    else
        simulate --detector alice-its --events "${FRAMES[$1]}" "${COLLISIONS[$1]}" -o "$scratch"
        conditions=$scratch/conditions PEER_MS=()
        mv "$scratch/frames.raw" "$scratch/$1.raw"
    fi
    unpack -b cpu -c "$conditions" "$scratch/$1.raw" | pixel-cluster -b cpu >"$scratch/$1.hits"
}

# The jobs. Each takes the files to read, and gives `options` to every stage.

track_job() {
    "${pin[@]}" track "${options[@]}" "$@"
}

first_pass_job() {
    track_job --passes 1 "$@"
}

unpack_job() {
    "${pin[@]}" unpack "${options[@]}" -c "$conditions" "$@"
}

report() {
    { track_job --stats=json "$scratch/central1.hits" >/dev/null; } 2>&1
}

# time_row LABEL JOB SAMPLE.KIND
time_row() {
    local sample=${3%.*} ms against=
    sample_events=${FRAMES[$sample]}
    ms=$(calculate "1000 / $(rate_of "$2" "$scratch/$3")")
    if [[ $3 == *.hits && ${PEER_MS[$sample]:-} && ${#pin[@]} -gt 0 ]]; then
        against=$(printf '  %.1f x ALICE stand-alone' "$(calculate "${PEER_MS[$sample]} / $ms")")
    fi
    printf '  %-44s %10.3f ms a frame%s\n' "$sample, $1" "$ms" "$against"
}

time_backend() {
    time_row track track_job central1.hits
    time_row track track_job central5.hits
    time_row chain chain_job central1.raw
    if [[ $1 == cpu ]]; then
        time_row "track, first pass" first_pass_job central1.hits
        time_row unpack unpack_job central1.raw
        time_row pipeline pipeline_job central1.raw
        time_row chain chain_job minbias.raw
    fi
    row "central1 once, start to exit" \
        "$(calculate "1000 * $(seconds_of chain_job "$scratch/central1.raw")")" ms
}

for sample in central1 central5 minbias; do
    make_sample $sample
done
echo "$(chain --version) on ${processor:-$(uname -m)}, $(nproc) cores"
echo "ALICE ITS with $conditions, repeated to last $SECONDS_EACH s or more"
for backend in $BACKENDS; do
    options=(-b "$backend") pin=()
    if [[ $backend == cpu ]]; then
        options+=(-j 1) pin=("${one_core[@]}")
        heading "One core ($(report | statistic device))"
        time_backend "$backend"
    elif gpu_heading "$backend" report; then
        time_backend "$backend"
    fi
done
