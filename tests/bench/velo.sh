#!/usr/bin/env bash
# Times the VELO chain as whole processes that read a cached file and write to /dev/null. It uses the
# shared minimum-bias and raw events if they are present, and simulated ones otherwise.
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"
shared+=/lhcb-velo
hits=$scratch/hits mdf=$scratch/events.mdf
pin=() options=()

prepare_samples() {
    if [[ -d $shared ]]; then
        conditions=$shared/conditions compressed=$(echo "$shared"/raw/*.mdf)
        mkdir "$scratch/json"
        tar -xf "$shared"/hits/minbias_*.tar.xz -C "$scratch/json"
        unpack -b cpu -c "$conditions" "$scratch"/json/*/*.json >"$hits"
        pick --format mdf --source 0-207 "$compressed" >"$scratch/plain"
        # A long file is made sooner from a sample that is not tiny.
        for _ in {1..100}; do cat "$scratch/plain"; done >"$mdf"
    else
        simulate --detector lhcb-velo --events 250 -o "$scratch"
        simulate --detector lhcb-velo --events 250 --format mdf-zlib -o "$scratch/zlib"
        conditions=$scratch/conditions compressed=$scratch/zlib/events.mdf
        chain -b cpu unpack -c "$conditions" "$mdf" 'then' pixel-cluster >"$hits"
    fi
    raw_events=$(report unpack cpu "$mdf" | statistic events)
    compressed_events=$(report unpack cpu "$compressed" | statistic events)
    hit_events=$(report track cpu "$hits" | statistic events)
}

# report FILTER BACKEND ARGUMENT...
report() {
    { "$1" -b "$2" -q --stats=json -c "$conditions" "${@:3}" >/dev/null; } 2>&1
}

# time_row LABEL JOB SAMPLE EVENTS
time_row() {
    local rate sample_events=$4
    rate=$(rate_of "$2" "$3")
    row "$1" "$rate" "events/s $(printf '%9.2f us' "$(calculate "1e6 / $rate")")"
}

time_one_core() {
    local pin=("${one_core[@]}") options=(-b cpu -j 1) filter input=$mdf
    heading "One core ($(report unpack cpu "$mdf" | statistic device))"
    filter=track time_row "track, minimum-bias hits" filter_job "$hits" "$hit_events"
    time_row "chain, uncompressed MDF" chain_job "$mdf" "$raw_events"
    time_row "chain, compressed MDF" chain_job "$compressed" "$compressed_events"
    for filter in unpack pixel-cluster track vertex; do
        time_row "$filter alone, raw events" filter_job "$input" "$raw_events"
        filter_job "$input" >"$scratch/after-$filter"
        input=$scratch/after-$filter
    done
}

time_backend() {
    local options=(-b "$1")
    time_row "chain, uncompressed MDF" chain_job "$mdf" "$raw_events"
    [[ $1 != cpu ]] || time_row "four-process pipeline" pipeline_job "$mdf" "$raw_events"
}

# Run one at a time, each with its launch, on batches that fill the device.
time_kernels() {
    local options=(-b "$1" -j 1 --batch 8192 --stats=json)
    repeat_sample "$mdf" $((100000 / raw_events))
    chain_job "${files[@]}" 2>&1 >/dev/null | sed 's/.*"kernel_seconds": {//; s/[":}]//g' | tr , '\n' |
        awk -v events=$((copies * raw_events)) '
            { printf "  %-44s %10.1f ns\n", "kernel " $1, 1e9 * $2 / events }
            $1 == "sort_velo_hits" { in_track = 1 }
            in_track { seconds += $2 }
            $1 == "fit_velo_tracks" { in_track = 0 }
            END { printf "  %-44s %10.1f events/s\n", "the kernels of track", events / seconds }'
}

prepare_samples
echo "$(chain --version) on ${processor:-$(uname -m)}, $(nproc) cores"
for backend in $BACKENDS; do
    if [[ $backend == cpu ]]; then
        time_one_core
        heading "All $(nproc) cores"
        time_backend cpu
    elif gpu_heading "$backend" report unpack "$backend" "$mdf"; then
        time_kernels "$backend"
        time_backend "$backend"
    fi
done
