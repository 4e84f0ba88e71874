# What the tests of dispatch share.
# shellcheck disable=SC2034 # the bats files use these variables

JOB="chain -j 1 unpack -c conditions {} then pixel-cluster then track then vertex"

# make_inputs N: conditions/, and N different files raw/00.raw and so on.
make_inputs() {
    local entry
    simulate --events "$1" --pile-up 1 --format frd -o .
    mkdir raw
    for ((entry = 0; entry < $1; entry++)); do
        pick --entry "$entry" -o "$(printf 'raw/%02d.raw' "$entry")" events.raw
    done
}

# merges_to_one_run FOLDER
merges_to_one_run() {
    chain unpack -c conditions raw/*.raw "${LATER_STAGES[@]}" >whole.arrows
    (($(inspect --table tracks whole.arrows | wc -l) > 1))
    pick "$1"/*.arrows | compare - whole.arrows
}

# totals MADE UP_TO_DATE ARGUMENT...: dispatch succeeds with those.
totals() {
    fails_with 0 ": $1 made, $2 up to date, 0 failed" dispatch "${@:3}"
}

# eventually COMMAND...
eventually() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || return
        sleep 0.1
    done
}

# A last stage that passes its input on, but if a file stall-NAME exists for the input, stops after
# 100 bytes and leaves its process and Slurm job in `stalled`.
write_stall() {
    cat >stall <<'END'
#!/bin/sh
[ -e "stall-${1##*/}" ] || exec cat
head -c 100
echo "$$ $SLURM_JOB_ID" >stalled
exec sleep 100
END
    chmod +x stall
}

has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# exits_with STATUS PROCESS
exits_with() {
    local status=0
    wait "$2" || status=$?
    ((status == $1))
}
