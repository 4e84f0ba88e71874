#!/usr/bin/env bats
# Runs the EXAMPLES of the man pages; helpers/examples.py says how they are read.

load common

# What the examples may take for granted.
prepare_folder() {
    simulate --events 4 --pile-up 3 -o sample
    simulate --events 4 --pile-up 3 --format frd -o recorded
    mv recorded/events.raw run.raw
    rm -r recorded
    gzip -k run.raw
    unpack -c sample/conditions sample/raw.bin | tee digis.arrows |
        pixel-cluster | tee hits.arrows | track | vertex >out.arrows
    chain -k all pixel-cluster digis.arrows 'then' track 'then' vertex >all.arrows
    ln -s "$ROOT/samples" samples
}

# Each page gets a fresh copy at the same path, which is where the streams expect their conditions.
@test "the examples of every man page run" {
    local page failed=()
    mkdir folder
    (cd folder && prepare_folder)
    mv folder prepared
    for page in "$ROOT"/man/${PAGES:-*}; do
        cp -a prepared folder
        (cd folder && helper examples "$page" >/dev/null) || failed+=("${page##*/}")
        rm -r folder
    done
    echo "Failed: ${failed[*]}"
    ((${#failed[@]} == 0))
}
