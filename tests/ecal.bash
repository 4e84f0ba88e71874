# What the ECAL's bats files share.
# shellcheck disable=SC2034 # the bats files use these variables

ECAL=$BATS_SUITE_TMPDIR/ecal # 4 busy events, with dead towers and crystals that darken
ECAL_CONDITIONS=$ECAL/conditions

# ecal_chain RAW_FILE OPTION...: every table, from one process.
ecal_chain() {
    chain -k all "${@:2}" unpack -c "$ECAL_CONDITIONS" "$1" 'then' multifit --estimate-dead
}

make_ecal_sample() {
    [[ ! -e $ECAL/all.arrows ]] || return 0
    simulate --detector cms-ecal --events 4 --showers 300 --spikes 60 --dead-modules 0.05 \
        --laser-drift 0.3 --digis -o "$ECAL"
    ecal_chain "$ECAL/events.raw" -b cpu -o "$ECAL/all.arrows"
}

# agreed_ecal_chain RAW_FILE: writes out.arrows, which every backend here must give alike.
agreed_ecal_chain() {
    local backend
    ecal_chain "$1" -q -b cpu >out.arrows
    for backend in $OTHER_BACKENDS; do
        ecal_chain "$1" -q -b "$backend" | compare - out.arrows
    done
}

use_ecal_conditions() {
    ECAL_CONDITIONS=$1
}

# Makes ./conditions a copy to change, and uses it from now on.
copy_ecal_conditions() {
    rm -rf conditions
    cp -r "$ECAL/conditions" conditions
    use_ecal_conditions conditions
}

# change_rows FILE PROGRAM: runs awk over the rows of one of those conditions files.
change_rows() {
    awk -F, -v OFS=, "NR == 1 { print; next } $2 { print }" "conditions/$1" >changed
    mv changed "conditions/$1"
}

# add_to_pulse_file MEMBERS
add_to_pulse_file() {
    sed -i "1s/{/{$1,/" conditions/ecal_pulse.json
}

# hit_columns STREAM NAME,...: those columns of ecal_hits, between spaces.
hit_columns() {
    inspect --table ecal_hits "$1" | awk -F, -v names="$2" '
        NR == 1 { for (i = 1; i <= NF; i++) place[$i] = i; count = split(names, wanted); next }
        { for (i = 1; i <= count; i++) printf "%s%s", $place[wanted[i]], i < count ? " " : "\n" }'
}
