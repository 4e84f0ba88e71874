# What the ITS's bats files share.
# shellcheck disable=SC2034 # the bats files use these variables

ITS=$BATS_SUITE_TMPDIR/its # 10 frames of minimum bias, in three orbits
ITS_CONDITIONS=$ITS/conditions

# its_job RAW_FILE OPTION...: every table, from one process.
its_job() {
    CONDITIONS=$ITS_CONDITIONS chain_job "$@"
}

agreed_its_job() {
    CONDITIONS=$ITS_CONDITIONS agreed_job "$@"
}

make_its_sample() {
    [[ ! -e $ITS/all.arrows ]] || return 0
    simulate --detector alice-its --events 10 --pile-up 1.5 --digis -o "$ITS"
    its_job "$ITS/frames.raw" -b cpu -o "$ITS/all.arrows"
}

use_its_conditions() {
    ITS_CONDITIONS=$1
}

need_shared_its() {
    [[ -d $SHARED/alice-its ]] || skip "no reference samples in $SHARED"
    use_its_conditions "$SHARED/alice-its/conditions"
}

# rows TABLE STREAM
rows() {
    inspect --table "$1" "$2" | tail -n +2 | wc -l
}

error_kinds() {
    inspect --table errors --columns kind "$1" | tail -n +2 | sort -nu | xargs
}
