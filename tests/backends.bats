#!/usr/bin/env bats
# Choosing a backend, the cache of kernels, and the host code for cards on a stand-in for HIP.

load common

use_stand_in() {
    [[ -x $BUILD/tests/hip/chain ]] || skip "this build has no HIP kernels"
    PATH=$BUILD/tests/hip:$PATH
    export LD_LIBRARY_PATH=$BUILD/tests/hip CUDA_VISIBLE_DEVICES=
}

backends_in() {
    grep -Po '"backend": "\K\w+' "$1" | sort -u | xargs
}

@test "inspect --devices tests each device, and says why a backend has none" {
    inspect --devices | tee devices
    for backend in cpu cuda hip opencl; do
        if [[ " cpu $OTHER_BACKENDS " == *" $backend "* ]]; then
            grep -E "^$backend +0 .*: passed$" devices
        else
            grep -E "^$backend +- +missing: ." devices
        fi
    done
}

@test "the real HIP runtime says that it has no device" {
    [[ -x $BUILD/tests/hip/chain && ! -e /dev/kfd ]] || skip "needs hipcc, and no AMD card"
    fails_with 4 'cannot use the hip backend: no usable device: .*hipError.*-b cpu' \
        chain_job "$TINY/raw.bin" -b hip
}

@test "the hip backend's calls are as HIP's header declares them" {
    use_stand_in
    chain_job "$SAMPLE/raw.bin" -b hip | compare - "$SAMPLE/all.arrows"
    fails_with 4 'no device 1 among 1' chain_job "$TINY/raw.bin" -b hip -d 1
}

@test "batches shrink on a card that is nearly full, and one too full gives a clear error" {
    use_stand_in
    for _ in 1 2 3 4; do cat "$SAMPLE/raw.bin"; done >raw.bin
    chain_job raw.bin -b cpu >free.arrows
    CARD_BYTES=30000000 chain_job raw.bin -b hip -j 4 --batch 6 | compare - free.arrows
    CARD_BYTES=7000000 fails_with 4 'event 0: no room for .* on stand-in' chain_job raw.bin -b hip
}

@test "auto starts no GPU for a small input" {
    use_stand_in
    CARD_LOG=launches chain_job "$TINY/raw.bin" --stats=json 2>stats >/dev/null
    [[ ! -e launches && $(backends_in stats) == cpu ]]
}

# feed_until COMMAND...: repeats the sample, also into fed.bin, until that succeeds.
feed_until() {
    local deadline=$((SECONDS + 60))
    until "$@" || ((SECONDS > deadline)); do cat "$SAMPLE/raw.bin"; done | tee fed.bin
}

@test "auto moves a long run to a GPU, and no bit changes" {
    use_stand_in
    feed_until grep -qs write_vertices launches |
        HITPIPE_CPU=portable CARD_LOG=launches chain_job - -j 2 --stats=json 2>stats >moved.arrows
    [[ $(backends_in stats) == hip ]]
    chain_job fed.bin -b cpu | compare - moved.arrows
}

has_passed() {
    ((SECONDS > $1))
}

@test "auto never takes an OpenCL device that is the processor" {
    [[ $OTHER_BACKENDS == opencl ]] || skip "needs OpenCL, and no GPU"
    feed_until has_passed $((SECONDS + 2)) |
        HITPIPE_CPU=portable chain_job - -j 1 --stats=json 2>stats >/dev/null
    [[ $(backends_in stats) == cpu ]]
}

@test "the threads follow the processors that the job may use" {
    taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" \
        unpack --stats=json -c "$CONDITIONS" "$TINY/raw.bin" 2>stats >/dev/null
    helper require 'threads == 1' <stats
}

@test "concurrent jobs share the cache of kernels, and a damaged entry is replaced" {
    need_backend opencl
    export POCL_CACHE_DIR=${XDG_CACHE_HOME:-$HOME/.cache}/pocl/kcache XDG_CACHE_HOME=$PWD/cache
    local jobs=() job entry
    for job in 1 2 3; do
        unpack -b opencl -k all -c "$CONDITIONS" "$TINY/raw.bin" >"$job.arrows" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do wait "$job"; done
    entry=cache/hitpipe/$(ls -A cache/hitpipe)
    first=$(stat -c %i "$entry")
    unpack -b opencl -k all -c "$CONDITIONS" "$TINY/raw.bin" | compare - 1.arrows
    [[ $(stat -c %i "$entry") == "$first" ]]
    truncate -s 100 "$entry"
    unpack -b opencl -k all -c "$CONDITIONS" "$TINY/raw.bin" | compare - 3.arrows
    (($(stat -c %s "$entry") > 100))
}
