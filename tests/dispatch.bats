#!/usr/bin/env bats
# dispatch on this machine. dispatch_slurm.bats has the cluster.
# shellcheck disable=SC2016 # the pipelines are for the jobs' shells

load common
load dispatch

setup_file() {
    cd "$BATS_FILE_TMPDIR" && make_inputs 3
}

setup() {
    set -o pipefail
    parallel --version | grep GNU || skip "GNU parallel is not installed"
    cd "$BATS_TEST_TMPDIR" && cp -r "$BATS_FILE_TMPDIR"/{raw,conditions} .
}

# due PATTERN COUNT ARGUMENT...: a dry run lists so many files, all for this reason.
due() {
    dispatch --dry-run "${@:3}" >listed
    cat listed
    [[ $(grep -c "$1" listed) == "$2" && $(wc -l <listed) == "$2" ]]
}

@test "dispatch's outputs merge to one run's, and only missing or changed ones are made again" {
    due 'no output' 3 -o out "$JOB" raw/*
    [[ ! -e out ]]
    totals 3 0 -o out "$JOB" raw/*
    [[ $(cd out && echo *) == '00.raw.arrows 01.raw.arrows 02.raw.arrows' ]]
    merges_to_one_run out
    totals 0 3 -o out "$JOB" raw/* ./raw/00.raw
    kept=$(stat -c '%i %y' out/00.raw.arrows)
    rm out/01.raw.arrows
    truncate -s -8 out/02.raw.arrows
    totals 2 1 -o out "$JOB" raw/*
    [[ $(stat -c '%i %y' out/00.raw.arrows) == "$kept" ]]
    merges_to_one_run out
    mv raw moved
    totals 0 3 -o out "$JOB" moved/*
    mv moved raw
    cat raw/00.raw >raw/01.raw
    due '01.raw: the input' 1 -o out "$JOB" raw/*
}

@test "dispatch sees a change in the pipeline, or a variable, file or conditions that it names" {
    simulate --events 1 --pile-up 0 --beam 0.1,0,0 -o other
    ln -s conditions current
    echo 'busy: count(digis) > 1' >'my menu'
    export BATCH=1 LINK=current
    job='unpack --batch ${BATCH:?} -c$LINK | trigger --lines="my menu" 2>>rates | inspect'
    set -- -o out --suffix .txt
    totals 1 0 "$@" "$job" raw/00.raw
    due . 0 "$@" "$job" raw/00.raw
    due pipeline 1 "$@" "$job --format json" raw/00.raw
    BATCH=2 due pipeline 1 "$@" "$job" raw/00.raw
    BATCH='' due pipeline 1 "$@" "$job" raw/00.raw
    ln -sfn other/conditions current
    due pipeline 1 "$@" "$job" raw/00.raw
    ln -sfn conditions current
    due . 0 "$@" "$job" raw/00.raw
    echo 'busy: count(digis) > 2' >'my menu'
    due pipeline 1 "$@" "$job" raw/00.raw
}

@test "dispatch sees a change in conditions that only a script names" {
    echo 'unpack -c conditions' >script
    totals 1 0 -o out 'sh script' raw/00.raw
    simulate --events 1 --pile-up 0 --beam 0.1,0,0 -o .
    due 'conditions have changed' 1 -o out 'sh script' raw/00.raw
}

@test "a failed job of dispatch leaves no output, is named, and is tried again" {
    cp raw/01.raw good
    truncate -s -100 raw/01.raw
    fails_with 3 '2 made, 0 up to date, 1 failed' dispatch -q -o out "$JOB" raw/*
    grep '^raw/01.raw: chain: ' message
    [[ ! -e out/01.raw.arrows && -s out/.dispatch/logs/01.raw.arrows ]]
    cp good raw/01.raw
    totals 1 2 -o out "$JOB" raw/*
    merges_to_one_run out
}

@test "dispatch delivers nothing from a hidden failure, a cut stream or a changing input" {
    fails_with 4 'status 1' dispatch -o out --suffix .txt 'false | cat; echo done' raw/00.raw
    fails_with 4 'not a whole stream' dispatch -o out "$JOB | head -c -8" raw/00.raw
    fails_with 3 'input changed' dispatch -o out "$JOB; echo >>{}" raw/00.raw
    [[ -z $(ls out) ]]
}

@test "a mistyped pipeline sets dispatch's outputs aside, and the old one brings them back" {
    totals 3 0 -o out "$JOB" raw/*
    fails_with 4 'not found' dispatch -o out "$JOB | vertx" raw/*
    [[ -z $(ls out) ]]
    totals 0 3 -o out "$JOB" raw/*
    merges_to_one_run out
}

@test "dispatch takes any name as it is" {
    names=('a b' "it's" '"q"' -n - '$(touch made)' '{} {%};*' $'two\nlines' $'latin\xe9' 'back\slash')
    folder="-o {}: '%a"
    mkdir 'in {#}' && cd 'in {#}'
    for name in "${names[@]}"; do printf '%s\n' "$name" >"./$name"; done
    set -- --output="$folder" --suffix .txt -- 'cat - {} "$1"; echo "{}"; pick --version'
    totals 10 0 "$@" "${names[@]}"
    for name in "${names[@]}"; do
        printf '%s\n' "$name" "$name" "$name" {} "$(pick --version)" | cmp - "./$folder/$name.txt"
    done
    [[ ! -e made ]]
    totals 0 10 "$@" "${names[@]}"
}

@test "dispatch overwrites no foreign file, no input and no other input's output" {
    mkdir out again
    cp raw/01.raw again/00.raw
    echo mine >out/02.raw.arrows
    fails_with 2 'not made by dispatch' dispatch -o out "$JOB" raw/*
    [[ $(<out/02.raw.arrows) == mine ]]
    fails_with 2 'both an input and an output' dispatch -o raw --suffix '' cat raw/*
    fails_with 2 'both make 00.raw.arrows' dispatch -o out "$JOB" {raw,again}/00.raw
    totals 1 0 -o out "$JOB" raw/00.raw
    fails_with 2 'was made from .*raw/00.raw' dispatch -o out "$JOB" again/00.raw
    totals 2 0 -o out --parents 1 "$JOB" {raw,again}/00.raw
    compare out/raw_00.raw.arrows out/00.raw.arrows
    [[ -s out/again_00.raw.arrows ]]
}

@test "dispatch refuses a bad command line or a missing scheduler" {
    fails_with 2 'give a folder' dispatch "$JOB" raw/*
    fails_with 2 'give the pipeline first' dispatch -o out raw/*
    fails_with 2 'need --slurm' dispatch -o out --sbatch=--time=1 "$JOB" raw/*
    fails_with 3 'cannot read absent' dispatch -o out "$JOB" raw/* absent
    fails_with 3 'raw is not a regular file' dispatch -o out "$JOB" raw
    [[ ! -e out ]]
    set -- env PATH=/nowhere "$(command -v dispatch)" -o out "$JOB" raw/*
    fails_with 4 'install GNU parallel' "$@"
    fails_with 4 'cannot run sbatch' "$@" --slurm
}

@test "dispatch gives jobs that run together a GPU each" {
    # Each job waits for the others, so the three hold different slots.
    meet='touch "$1.here"; until ls raw/0{0,1,2}.raw.here || ((SECONDS > 60)); do sleep 0.1; done >&2'
    CUDA_VISIBLE_DEVICES=5,GPU-a1,2 totals 3 0 -o cuda --suffix .txt \
        "$meet; printenv CUDA_VISIBLE_DEVICES" raw/*.raw
    [[ $(sort cuda/* | xargs) == '2 5 GPU-a1' ]]
    rm raw/*.here
    CUDA_VISIBLE_DEVICES='' HIP_VISIBLE_DEVICES=1,0 totals 3 0 -J 3 -o hip --suffix .txt \
        "$meet; printenv HIP_VISIBLE_DEVICES" raw/*.raw
    [[ $(sort hip/* | xargs) == '0 1 1' ]]
}

@test "dispatch runs the commands installed with it, under any prefix, and sees new versions" {
    mkdir 'my bin' foreign
    for name in dispatch unpack pick; do cp "$(command -v $name)" "my bin/hp-$name"; done
    ln -s /bin/false foreign/unpack
    set -- env PATH="$PWD/foreign:$PATH" 'my bin/hp-dispatch' -o out 'unpack -c conditions | hp-pick'
    fails_with 0 '1 made' "$@" raw/00.raw
    echo >>'my bin/hp-unpack'
    "$@" --dry-run raw/00.raw | grep 'has changed'
}

@test "an interrupted dispatch stops its jobs and leaves only whole outputs" {
    write_stall
    touch stall-01.raw
    set -- -o out -J 1 "$JOB | ./stall {}" raw/*
    dispatch "$@" 2>first 3>&- &
    eventually test -s stalled
    fails_with 4 'another dispatch' dispatch "$@"
    kill $!
    exits_with 4 $!
    grep interrupted first
    read -r process _ <stalled
    eventually has_ended "$process"
    [[ $(ls out) == 00.raw.arrows && -z $(ls out/.dispatch/runs) ]]
    rm stall-01.raw
    totals 2 1 "$@"
    merges_to_one_run out
}
