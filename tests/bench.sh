#!/usr/bin/env bash
# Times the main job as whole processes that read a cached file and write to /dev/null.
# It builds nothing and needs no Python, so it runs on a host that has only the binaries.
#
#   RAW, CONDITIONS  the sample (the shared pile-up 50 one if present, else a simulated one)
#   PATATRACK        Patatrack's serial program, to time beside ours
#   BACKENDS         which to time, where available (cpu cuda opencl)
#   SECONDS_EACH     the least length of a timed run (5)
#   LONGEST_FILE_MB  the bound on the temporary input, which is made in TMPDIR (4000)
#   HITPIPE_BIN      the folder of binaries
set -euo pipefail
shopt -s inherit_errexit
export LC_ALL=C

root=$(cd "$(dirname "$0")/.." && pwd)
PATH=${HITPIPE_BIN:-$root/bin}:$PATH
shared=${HITPIPE_SHARED:-$root/../shared}/cms-pixel
: "${BACKENDS:=cpu cuda opencl}" "${SECONDS_EACH:=5}" "${LONGEST_FILE_MB:=4000}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
long_file=$scratch/long
allowed_cores=$(taskset -cp $$)
one_core=(taskset -c "${allowed_cores##*[ ,-]}")
processor=$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo)
pin=() # what the jobs put before each command
peer_rate=

calculate() { awk "BEGIN { printf \"%.10g\", ($1) }"; }
holds() { awk "BEGIN { exit !($1) }"; }
row() { printf '  %-44s %10.1f %s\n' "$@"; }
heading() { printf '\n%s\n' "$1"; }

# statistic KEY: its value in the --stats=json report on standard input.
statistic() {
    sed -n "s/.*\"$1\": \"\\?\\([^\",]*\\).*/\\1/p"
}

choose_sample() {
    simulate --events 1 -o "$scratch/single"
    if [[ -z ${RAW:-} && -f $shared/pu50/raw.bin ]]; then
        RAW=$shared/pu50/raw.bin
    elif [[ -z ${RAW:-} ]]; then
        simulate --events 50 -o "$scratch/simulated"
        RAW=$scratch/simulated/raw.bin CONDITIONS=$scratch/simulated/conditions
    fi
    if [[ -z ${CONDITIONS:-} ]]; then
        CONDITIONS=$(dirname "$RAW")/conditions
        [[ -d $CONDITIONS ]] || CONDITIONS=$shared/conditions
    fi
    unpack -q -b cpu -c "$CONDITIONS" "$RAW" >/dev/null # shows why a sample is unusable
    sample_events=$(unpack_report cpu | statistic events)
}

unpack_report() {
    { unpack -b "$1" -q --stats=json -c "$CONDITIONS" "$RAW" >/dev/null; } 2>&1
}

# The jobs. Each takes the files to read, and gives `options` to every stage.

chain_job() {
    "${pin[@]}" chain -q "${options[@]}" unpack -c "$CONDITIONS" "$@" \
        'then' pixel-cluster 'then' track 'then' vertex
}

filter_job() {
    "${pin[@]}" "$filter" -q "${options[@]}" -c "$CONDITIONS" "$@"
}

pipeline_job() {
    filter=unpack filter_job "$@" | filter=pixel-cluster filter_job |
        filter=track filter_job | filter=vertex filter_job
}

# resize_long_file SAMPLE COPIES
resize_long_file() {
    local bytes
    bytes=$(stat -Lc %s "$1")
    [[ $1 -ef $long_file.sample ]] || : >"$long_file"
    ln -sfn "$(realpath "$1")" "$long_file.sample"
    while (($(stat -c %s "$long_file") < bytes * $2)); do
        cat "$1" >>"$long_file"
    done
    truncate -s $((bytes * $2)) "$long_file"
    sync "$long_file" # or the kernel would write it out during the timed run
}

# repeat_sample SAMPLE COPIES: sets `files` to hold at least so many, and `copies` to how many.
repeat_sample() {
    local most=$((LONGEST_FILE_MB * 1000000 / $(stat -Lc %s "$1")))
    # A file header states the file's length, so such a file cannot be joined to itself.
    if ((most == 0)) || cmp -sn 4 "$1" <(printf RAW_); then most=1; fi
    local names=$((($2 + most - 1) / most))
    local in_file=$((($2 + names - 1) / names))
    resize_long_file "$1" "$in_file"
    files=() copies=$((names * in_file))
    while ((${#files[@]} < names)); do files+=("$long_file"); done
}

seconds_of() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null
    calculate "$EPOCHREALTIME - $start"
}

# rate_of JOB SAMPLE: events a second. Each run that proves too short sizes the next.
rate_of() {
    local wanted=1 seconds
    while true; do
        repeat_sample "$2" "$wanted"
        seconds=$(seconds_of "$1" "${files[@]}")
        if holds "$seconds >= $SECONDS_EACH"; then break; fi
        wanted=$(calculate "int($copies * 1.2 * $SECONDS_EACH / $seconds) + 1")
    done
    calculate "$copies * $sample_events / $seconds"
}

# rate_row LABEL JOB [SAMPLE]: a row on one core also has its ratio to the peer.
rate_row() {
    local rate ratio=
    rate=$(rate_of "$2" "${3:-$RAW}")
    if [[ -n $peer_rate && ${#pin[@]} -gt 0 && $2 != filter_job ]]; then
        ratio=$(printf '  %.2f x Patatrack' "$(calculate "$rate / $peer_rate")")
    fi
    row "$1" "$rate" "events/s$ratio"
}

# The peer is a third faster when malloc keeps its memory.
run_peer() {
    local large=$((1 << 30))
    MALLOC_TRIM_THRESHOLD_=$large MALLOC_MMAP_THRESHOLD_=$large MALLOC_TOP_PAD_=$large \
        "${one_core[@]}" "$PATATRACK" --data "$scratch/peer" --maxEvents "$1" |
        sed -n 's/.*throughput \([0-9.e+]*\) events.*/\1/p' | grep .
}

time_peer() {
    local rate events
    mkdir "$scratch/peer"
    ln -s "$(realpath "$CONDITIONS")"/{fedIds,cablingMap,gain,cpefast,beamspot}.bin "$scratch/peer"
    ln -s "$(realpath "$RAW")" "$scratch/peer/raw.bin"
    rate=$(run_peer 20)
    events=$(calculate "int(1.2 * $rate * $SECONDS_EACH) + 1")
    peer_rate=$(for _ in 1 2 3; do run_peer "$events"; done | sort -g | tail -n 1)
    row "Patatrack serial, best of 3" "$peer_rate" events/s
}

time_main_job() {
    rate_row chain chain_job
    rate_row "four-process pipeline" pipeline_job
}

time_one_core() {
    local pin=("${one_core[@]}") options=(-b cpu -j 1)
    heading "One core ($(unpack_report cpu | statistic device))"
    if [[ -n ${PATATRACK:-} ]]; then time_peer; fi
    time_main_job
    if HITPIPE_CPU=avx2 unpack_report cpu >/dev/null; then
        HITPIPE_CPU=avx2 rate_row "chain, HITPIPE_CPU=avx2" chain_job
    fi
    heading "Each filter alone on one core"
    local filter input=$RAW
    for filter in unpack pixel-cluster track vertex; do
        rate_row "$filter" filter_job "$input"
        filter_job "$input" >"$scratch/after-$filter"
        input=$scratch/after-$filter
    done
}

time_latency() {
    local CONDITIONS=$scratch/single/conditions seconds
    seconds=$(for _ in 1 2 3 4 5; do
        seconds_of chain_job "$scratch/single/raw.bin"
        echo
    done | sort -g | sed -n 1p)
    row "one simulated event, start to exit" "$(calculate "1000 * $seconds")" ms
}

# time_backend BACKEND HEADING
time_backend() {
    local options=(-b "$1") rate
    heading "$2"
    time_main_job
    time_latency
    options+=(-j 1 --batch 1)
    rate=$(rate_of chain_job "$RAW")
    row "one event at a time in a running chain" "$(calculate "1e6 / $rate")" us
}

time_gpu() {
    local device
    if ! device=$(unpack_report "$1" | statistic device); then
        heading "$1: not available"
    elif [[ ${device,,} =~ pthread|cpu|processor || $device == *"${processor:-?}"* ]]; then
        heading "$1: skipped, since its device is the processor"
    else
        time_backend "$1" "$1 ($device)"
    fi
}

measure_memory() {
    local options=(-b cpu -j 2 --stats=json) wanted report
    for wanted in 1 $((2000 / sample_events + 2)); do
        repeat_sample "$RAW" "$wanted"
        heading "Peak memory on cpu with -j 2, $((copies * sample_events)) events"
        { chain_job "${files[@]}" && pipeline_job "${files[@]}"; } 2>"$scratch/reports" >/dev/null
        while read -r report; do
            row "$(statistic command <<<"$report")" \
                "$(calculate "$(statistic peak_host_bytes <<<"$report") / 1e6")" MB
        done <"$scratch/reports"
    done
}

choose_sample
echo "$(chain --version) on ${processor:-$(uname -m)}, $(nproc) cores"
echo "$RAW: $sample_events events, repeated to last $SECONDS_EACH s or more"
for backend in $BACKENDS; do
    if [[ $backend == cpu ]]; then
        time_one_core
        time_backend cpu "All $(nproc) cores"
        measure_memory
    else
        time_gpu "$backend"
    fi
done
