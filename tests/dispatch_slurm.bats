#!/usr/bin/env bats
# dispatch on a real Slurm of two nodes, which dispatch_cluster.sh starts.
# shellcheck disable=SC2016 # the pipelines are for the jobs' shells

load common
load dispatch

NAMESPACES=(--net --uts --pid --fork --kill-child --mount-proc)

why_not() {
    if ! PATH=$PATH:/usr/sbin hash slurmctld slurmd sbatch ip; then
        echo "Slurm or ip is not installed"
    elif ((EUID != 0)); then
        echo "Slurm's daemons need root"
    elif ! unshare "${NAMESPACES[@]}" ip link set lo up; then
        echo "namespaces are not allowed here"
    fi
}

both_nodes_are_idle() {
    [[ $(sinfo --noheader --Node --format %t | xargs) == 'idle idle' ]]
}

setup_file() {
    export REASON CLUSTER SLURM_CONF=$BATS_FILE_TMPDIR/slurm.conf
    REASON=$(why_not 2>/dev/null)
    [[ -z $REASON ]] || return 0
    cd "$BATS_FILE_TMPDIR" || return
    unset "${!SBATCH_@}" SLURM_CLUSTERS
    unshare "${NAMESPACES[@]}" "$ROOT/tests/dispatch_cluster.sh" >cluster.log 2>&1 3>&- &
    CLUSTER=$!
    disown
    make_inputs 20
    # Slurm's clients are the real ones, moved into the cluster's network.
    mkdir clients
    for client in sbatch scancel sinfo squeue; do
        printf '#!/bin/sh\nexec nsenter --target %s --net --uts %s "$@"\n' \
            "$CLUSTER" "$(command -v $client)" >clients/$client
        chmod +x clients/$client
    done
    PATH=$PWD/clients:$PATH
    eventually test -e started && eventually both_nodes_are_idle || ! cat cluster.log
}

teardown_file() {
    [[ -z $CLUSTER ]] || kill -KILL "$CLUSTER"
}

setup() {
    set -o pipefail
    [[ -z $REASON ]] || skip "$REASON"
    cd "$BATS_TEST_TMPDIR" && cp -r "$BATS_FILE_TMPDIR"/{raw,conditions} . && write_stall
}

queue_is_empty() {
    [[ -z $(squeue --noheader) ]]
}

@test "twenty files through Slurm, with one job killed and run again, merge to one local run's bits" {
    touch stall-07.raw
    set -- --slurm -o out "printenv SLURMD_NODENAME >>nodes; $JOB | ./stall {}" raw/*
    dispatch "$@" 2>first 3>&- &
    eventually test -s stalled
    read -r _ job <stalled
    scancel --full --signal KILL "$job"
    exits_with 4 $!
    cat first
    grep '20 files: 19 made, 0 up to date, 1 failed' first
    grep 'raw/07.raw: the job failed or was killed' first
    [[ ! -e out/07.raw.arrows && $(sort -u nodes | xargs) == 'one two' ]]
    rm stall-07.raw
    totals 1 19 "$@"
    (($(wc -l <nodes) == 21))
    merges_to_one_run out | grep -x 'identical: 20 events'
}

@test "Slurm's tasks share files of any name, and get a GPU if the pipeline needs one" {
    names=('a b' "it's" -n '"$x"' '%a')
    for name in "${names[@]}"; do printf '%s\n' "$name" >"./$name"; done
    totals 5 0 --slurm --array-size 2 -o 'my %j' --suffix .txt --sbatch=--job-name=mine -- \
        ': -b cuda; cat {}; printenv SLURM_JOB_NAME SLURM_ARRAY_TASK_COUNT CUDA_VISIBLE_DEVICES' "${names[@]}"
    for name in "${names[@]}"; do
        [[ $(<"my %j/$name.txt") == "$name"$'\nmine\n2\n'[01] ]]
    done
}

@test "dispatch reports what Slurm refuses, and cancels the array when interrupted" {
    set -- --slurm -o out "$JOB | ./stall {}" raw/00.raw
    fails_with 4 'invalid partition' dispatch --sbatch=--partition=none "$@"
    touch stall-00.raw
    dispatch "$@" 3>&- &
    eventually test -s stalled
    kill $!
    exits_with 4 $!
    eventually queue_is_empty
    [[ -z $(ls out) ]]
}
