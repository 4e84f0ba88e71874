#!/usr/bin/env bash
# Times trigger and monitor on one core, and what masking half the events saves the stages after it.
#
#   RAW, CONDITIONS  the sample (the shared pile-up 50 one if present, else a simulated one)
# shellcheck source=tests/bench/common.bash
source "$(dirname "$0")/common.bash"

if [[ -z ${RAW:-} && -f $shared/cms-pixel/pu50/raw.bin ]]; then
    RAW=$shared/cms-pixel/pu50/raw.bin CONDITIONS=$shared/cms-pixel/conditions
elif [[ -z ${RAW:-} ]]; then
    simulate --events 50 -o "$scratch/simulated"
    RAW=$scratch/simulated/raw.bin
fi
: "${CONDITIONS:=$(dirname "$RAW")/conditions}"
options=(-q -b cpu -j 1)
half='even: event % 2 == 0'

unpack "${options[@]}" -c "$CONDITIONS" "$RAW" -o "$scratch/digis"
pixel-cluster "${options[@]}" "$scratch/digis" -o "$scratch/hits"
chain "${options[@]}" track "$scratch/hits" 'then' vertex -o "$scratch/vertices"
trigger "${options[@]}" --mask -e "$half" "$scratch/hits" -o "$scratch/masked"
sample_events=$({ trigger -q -e true --stats=json "$scratch/hits" >/dev/null; } 2>&1 | statistic events)

# Runs `command` on the files.
job() {
    "${one_core[@]}" "${command[@]}" "$@"
}

chain_job() {
    "${one_core[@]}" chain "${options[@]}" unpack -c "$CONDITIONS" "$@" "${early[@]}" \
        'then' pixel-cluster 'then' track 'then' vertex
}

# speed_row LABEL STREAM COMMAND...
speed_row() {
    local rate command=("${@:3}")
    rate=$(rate_of job "$scratch/$2")
    row "$1" "$rate" "$(printf 'events/s  %.0f MB/s' \
        "$(calculate "$rate * $(stat -c %s "$scratch/$2") / $sample_events / 1e6")")"
}

# saving_rows LABEL RATE RATE_WITH_MASKING
saving_rows() {
    row "$1, all events" "$2" events/s
    row "$1, half of them masked" "$3" events/s
    row "$1, time saved" "$(calculate "100 * (1 - $2 / $3)")" %
}

heading "trigger and monitor on one core of $processor, $sample_events events of $RAW"
speed_row 'trigger: count(digis) < N' digis trigger "${options[@]}" -e 'count(digis) < 50000'
speed_row 'trigger: a cut on every digi' digis trigger "${options[@]}" -e 'count(digis, adc > 99) > 9'
speed_row 'trigger: samples/cms.lines' vertices trigger "${options[@]}" -l "$root/samples/cms.lines"
speed_row 'monitor: one histogram of tracks' vertices monitor -H tracks.eta
speed_row 'monitor: standard, tracks and vertices' vertices monitor
speed_row 'monitor: standard, digis' digis monitor
row 'monitor: the sample as an HTML report' \
    "$(calculate "1000 * $(seconds_of monitor --format html "$scratch/vertices")")" ms

heading 'Masking, on one core'
command=(track "${options[@]}") early=()
saving_rows track "$(rate_of job "$scratch/hits")" "$(rate_of job "$scratch/masked")"
all_events=$(rate_of chain_job "$RAW")
early=('then' trigger --mask -e "$half")
saving_rows 'chain from raw data' "$all_events" "$(rate_of chain_job "$RAW")"
