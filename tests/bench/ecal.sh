#!/usr/bin/env bash
# Times the ECAL as whole processes that read a cached file and write to /dev/null.
#
#   ECAL_SAMPLE  a folder with events.raw and conditions (the shared simulated one if present,
#                else one from simulate)
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"

CMSSW_FIT_NS=2800 CMSSW_WITH_TIME_NS=4700 CMSSW_H100_MILLIONS=83

# use_sample FOLDER: rates will count channels. A file header would keep copies from being joined.
use_sample() {
    local header=0
    conditions=$1/conditions raw=$(mktemp -p "$scratch")
    if cmp -sn 4 "$1/events.raw" <(printf RAW_); then
        header=$(od -An -tu2 -j8 -N2 "$1/events.raw")
    fi
    tail -c +$((header + 1)) "$1/events.raw" >"$raw"
    sample_events=$(unpack -q -b cpu -c "$conditions" "$raw" | inspect |
        sed -n 's/^ecal_digis: \([0-9]*\).*/\1/p')
}

# The jobs. Each takes the files to read, gives `options` to every stage, and `fit` to multifit.

chain_job() {
    "${pin[@]}" chain -q "${options[@]}" unpack -c "$conditions" "$@" 'then' multifit "${fit[@]}"
}

unpack_job() {
    "${pin[@]}" unpack -q "${options[@]}" -c "$conditions" "$@"
}

pipeline_job() {
    unpack_job "$@" | "${pin[@]}" multifit -q "${options[@]}" "${fit[@]}"
}

report() {
    local options=("${options[@]}" --stats=json)
    { chain_job "$@" >/dev/null; } 2>&1
}

times_cmssw() {
    printf '  %.1f x CMSSW' "$(calculate "$1")"
}

# time_row LABEL JOB [CMSSW_NS]
time_row() {
    local ns
    ns=$(calculate "1e9 / $(rate_of "$2" "$raw")")
    row "$1" "$ns" "ns a channel${3:+$(times_cmssw "$3 / $ns")}"
}

# rate_row LABEL JOB
rate_row() {
    row "$1" "$(calculate "$(rate_of "$2" "$raw") / 1e6")" "M channels/s"
}

time_latency() {
    local seconds
    seconds=$(for _ in 1 2 3 4 5; do
        seconds_of chain_job "$raw"
        echo
    done | sort -g | sed -n 1p)
    row "$1" "$(calculate "1000 * $seconds")" ms
}

time_one_core() {
    local pin=("${one_core[@]}") options=(-b cpu -j 1) fit=()
    heading "One core ($(report "$raw" | statistic device))"
    time_row chain chain_job $CMSSW_WITH_TIME_NS
    time_latency "the sample once, start to exit"
    fit=(--no-time)
    time_row "chain, --no-time" chain_job $CMSSW_FIT_NS
    if HITPIPE_CPU=avx2 report "$raw" >/dev/null; then
        HITPIPE_CPU=avx2 time_row "chain, --no-time, HITPIPE_CPU=avx2" chain_job $CMSSW_FIT_NS
    fi
    time_row "pipeline, --no-time" pipeline_job $CMSSW_FIT_NS
    time_row "unpack alone" unpack_job
}

# One worker, so that no other batch shares the card while a kernel is timed.
time_fit_kernels() {
    local options=("${options[@]}" -j 1) fit=(--no-time) statistics millions
    repeat_sample "$raw" $((50000000 / sample_events + 1))
    statistics=$(report "${files[@]}")
    millions=$(calculate "$copies * $sample_events / 1e6 / \
        ($(statistic start_fits <<<"$statistics") + $(statistic finish_fits <<<"$statistics"))")
    row "the fit's kernels alone" "$millions" \
        "M channels/s$(times_cmssw "$millions / $CMSSW_H100_MILLIONS") on an H100"
}

time_backend() {
    local options=(-b "$1") fit=()
    rate_row chain chain_job
    fit=(--no-time)
    rate_row "chain, --no-time" chain_job
    if [[ $1 != cpu ]]; then time_fit_kernels; fi
}

# Every crystal has conditions here, with a template and laser points of its own.
time_full_conditions() {
    local pin=("${one_core[@]}") options=(-b cpu -j 1) fit=() conditions raw sample_events
    simulate --detector cms-ecal --events 4 --seed 2 --crystal-shapes --laser-drift 0.2 \
        --dead-modules 0.01 -o "$scratch/full"
    use_sample "$scratch/full"
    heading "One core, simulate with every kind of conditions"
    time_row chain chain_job $CMSSW_WITH_TIME_NS
    fit=(--no-time)
    time_row "chain, --no-time" chain_job $CMSSW_FIT_NS
    time_latency "the sample once, start to exit"
}

: "${ECAL_SAMPLE:=$shared/cms-ecal/simulated}"
if [[ ! -d $ECAL_SAMPLE ]]; then
    ECAL_SAMPLE=$scratch/simulated
    simulate --detector cms-ecal --events 4 -o "$ECAL_SAMPLE"
fi
use_sample "$ECAL_SAMPLE"
echo "$(chain --version) on ${processor:-$(uname -m)}, $(nproc) cores"
echo "$ECAL_SAMPLE: $sample_events ECAL channels, repeated to last $SECONDS_EACH s or more"
for backend in $BACKENDS; do
    options=(-b "$backend") fit=()
    if [[ $backend == cpu ]]; then
        time_one_core
        time_full_conditions
        heading "All $(nproc) cores"
        time_backend cpu
    elif gpu_heading "$backend" report "$raw"; then
        time_backend "$backend"
    fi
done
