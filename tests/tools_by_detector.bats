#!/usr/bin/env bats
# inspect, pick and compare on the ECAL, the VELO and the ITS.

bats_require_minimum_version 1.5.0
load common

setup_file() {
    export VELO=$BATS_FILE_TMPDIR/velo ITS=$BATS_FILE_TMPDIR/its CALORIMETER=$BATS_FILE_TMPDIR/ecal
    simulate --detector cms-ecal --events 2 --showers 30 -o "$CALORIMETER"
    simulate --detector lhcb-velo --events 4 --beauty 1 --format mdf-zlib -o "$VELO"
    simulate --detector alice-its --events 8 -o "$ITS"
    reconstruct "$VELO" "$VELO/events.mdf" --secondary >"$VELO/all.arrows"
    reconstruct "$ITS" "$ITS/frames.raw" >"$ITS/all.arrows"
}

# reconstruct SAMPLE RAW_FILE VERTEX_OPTION...
reconstruct() {
    chain -k all -b cpu unpack -c "$1/conditions" "$2" "${LATER_STAGES[@]}" "${@:3}"
}

# rows_of TABLE COLUMNS ARGUMENT...
rows_of() {
    inspect --table "$1" --columns "$2" "${@:3}" | tail -n +2
}

# The rows and columns in the words on standard input, as digis list them.
pixels_in_words() {
    grep -Eo ' [0-9]+/[0-9]+' | tr / , | tr -d ' ' | sort
}

# word_at PATTERN ARGUMENT...: the offset of the first word whose line matches.
word_at() {
    inspect --words "${@:2}" | awk -v pattern="$1" '$0 ~ pattern && !found++ { print $1 }'
}

# agrees_with SCORER TRUTH STREAM
agrees_with() {
    local table
    for table in hits tracks vertices; do
        inspect --table "$table" "$3" >"$table.csv" 2>/dev/null || [[ $table == vertices ]]
    done
    python3 "$SHARED/tools/$1" "$2" . >theirs
    compare --truth "$2" --format json "$3" >ours
    helper same_figures ours theirs
}

# figures_hold TRUTH STREAM CONDITION...
figures_hold() {
    compare --truth "$1" --format json "$2" | helper json_value figures | helper require "${@:3}"
}

@test "compare catches one changed bit in every column of the other detectors" {
    chain -k all unpack -c "$CALORIMETER/conditions" "$CALORIMETER/events.raw" 'then' multifit >ecal.arrows
    busy=$(rows_of vertices entry "$ITS/all.arrows" | sed -n 1p)
    pick --entry "$busy" -o its.arrows "$ITS/all.arrows"
    busy=$(rows_of secondary_vertices entry "$VELO/all.arrows" | sed -n 1p)
    pick --entry "$busy" -o velo.arrows "$VELO/all.arrows"
    "$BUILD/tests/unit/flipped_bits" ecal.arrows its.arrows velo.arrows >tried
    grep '^[1-9][0-9][0-9] columns' tried
    run ! grep -Ev '^empty: errors\.|columns$' tried
}

@test "ECAL: the words hold the digis, and each broken rule is found without conditions" {
    inspect --words "$CALORIMETER/events.raw" >words
    sed -n 's/ ([a-z0-9]*)//g; s/.*samples . to .: //p' words | paste -d ' ' - - - | sort >shown
    unpack -c "$CALORIMETER/conditions" "$CALORIMETER/events.raw" | rows_of ecal_digis samples |
        awk '{ for (i = 1; i <= NF; i++) $i %= 4096 } 1' | sort | cmp - shown
    helper ecal_cases "$CALORIMETER/conditions" damage
    unpack -q -c "$CALORIMETER/conditions" raw.bin | rows_of errors entry,source,offset,kind >expected
    rows_of errors entry,source,offset,kind -c "$CALORIMETER/conditions" raw.bin | cmp - expected
    rows_of errors entry,source,offset,kind raw.bin | cmp - <(grep -v ',9[89]$' expected)
    (($(inspect -c "$CALORIMETER/conditions" --errors --words raw.bin | grep -c '\^^^') == $(wc -l <expected)))
}

@test "VELO: the summary and the words agree with unpack, in MDF and in bank files" {
    inspect "$VELO/events.mdf" | grep -x 'format: LHCb MDF'
    rows_of events run,event "$VELO/events.mdf" | cmp - <(rows_of events run,event "$VELO/all.arrows")
    rows_of digis row,col "$VELO/all.arrows" | sort >expected
    inspect --words "$VELO/events.mdf" | grep super-pixel | pixels_in_words | cmp - expected
    inspect --words "$VELO"/VP/* | grep super-pixel | pixels_in_words | cmp - expected
}

@test "VELO: records are picked unchanged, inflated, or with only some banks" {
    pick "$VELO/events.mdf" | cmp - "$VELO/events.mdf"
    third=$(rows_of events run,lumi,event --entry 2 "$VELO/events.mdf" | tr , :)
    pick --event "$third" -o third.mdf "$VELO/events.mdf"
    reconstruct "$VELO" third.mdf --secondary | compare - <(pick --entry 2 "$VELO/all.arrows")
    pick --format mdf -o plain.mdf "$VELO/events.mdf"
    inspect --entry 0 --source 0 plain.mdf | grep ', plain$'
    reconstruct "$VELO" plain.mdf --secondary | compare - "$VELO/all.arrows"
    rows_of digis module,row,col "$VELO/all.arrows" | awk -F, '$1 >= 100' >expected
    pick --source 100-207 "$VELO/events.mdf" | unpack --strict -c "$VELO/conditions" >few.arrows
    rows_of digis module,row,col few.arrows | cmp - expected
    [[ $(rows_of events run,lumi,event --entry 2 few.arrows | tr , :) == "$third" ]]
    pick --source 100-207 "$VELO"/VP/* | unpack --strict -c "$VELO/conditions" |
        rows_of digis module,row,col | cmp - expected
    fails_with 3 'does not convert' pick "$VELO/events.mdf" "$VELO"/VP/*
}

@test "VELO: a bad word is shown, and a damaged record stays damaged" {
    cat "$VELO"/VP/* >banks
    offset=$(word_at super-pixel --entry 0 banks)
    helper flip_bits banks $((offset + 3)) 0x10
    inspect --errors --words banks | grep -A1 "^ *$offset " | grep '\^^^  ERROR'
    pick --errors banks | cmp - <(pick --entry 0 banks)
    pick --format mdf -o plain.mdf "$VELO/events.mdf"
    helper flip_bits plain.mdf "$(word_at 'header: .*VELO' --entry 0 plain.mdf)" 1
    [[ $(pick --source 0 plain.mdf | rows_of events status | xargs) == 'damaged reconstructed'* ]]
    unpack -q -c "$VELO/conditions" plain.mdf | inspect --table errors >errors.csv
    pick --list errors.csv plain.mdf | cmp - <(pick --entry 0 plain.mdf)
}

@test "VELO: --truth reads binary and JSON truth alike" {
    figures_hold "$VELO" "$VELO/all.arrows" 'cluster_efficiency == 1' 'hit_purity == 1' \
        'efficiency_long >= 0.95' 'ghost_rate <= 0.05' 'vertex_efficiency >= 0.7' \
        'phi_pull_width >= 0.5' 'phi_pull_width <= 2'
    simulate --detector lhcb-velo --events 4 --beauty 1 --format json -o json
    unpack -k hits -c json/conditions json/*.json | track >json.arrows
    for figure in efficiency_velo efficiency_long; do
        expected=$(compare --truth "$VELO" -f json "$VELO/all.arrows" | helper json_value counts $figure 1)
        (($(compare --truth json -f json json.arrows | helper json_value counts $figure 1) == expected))
    done
    figures_hold json json.arrows 'hit_purity == 1' 'efficiency_long >= 0.95' 'vertex_efficiency == null'
    printf '%s\n' json/*.json | sort -r | xargs unpack -c json/conditions >reversed.arrows
    compare --table hits json.arrows reversed.arrows >report || (($? == 1))
    grep 'earliest stage that differs: unpack' report
    cp -r "$VELO" cut
    truncate -s -3 cut/mc_tracks/*
    fails_with 3 'mc_tracks/.*cut short' compare --truth cut "$VELO/all.arrows"
}

@test "VELO: --truth agrees with score-velo" {
    need_shared
    reconstruct "$SHARED/lhcb-velo" "$SHARED"/lhcb-velo/raw/*.mdf >raw.arrows
    agrees_with score-velo "$SHARED/lhcb-velo/raw" raw.arrows
    tar -xf "$SHARED"/lhcb-velo/hits/upgrade2*.xz --wildcards '*_[01].json'
    unpack -k hits -c "$SHARED/lhcb-velo/conditions" upgrade2/*.json | track >json.arrows
    agrees_with score-velo upgrade2 json.arrows
}

@test "ITS: every byte belongs to one frame, and the words hold the digis" {
    inspect "$ITS/frames.raw" >summary
    grep -x 'links: 432' summary
    grep "^bytes: $(wc -c <"$ITS/frames.raw")," summary
    rows_of events event "$ITS/frames.raw" | cmp - <(rows_of events event "$ITS/all.arrows")
    inspect --entry 1-2 --words <"$ITS/frames.raw" | grep ' lane ' | pixels_in_words >shown
    rows_of digis row,col --entry 1-2 "$ITS/all.arrows" | sort | cmp - shown
    [[ -s shown ]]
}

@test "ITS: a frame is picked with its orbit, in unchanged pages" {
    pick --entry 5 -o orbit.raw "$ITS/frames.raw" 2>warning
    grep 'wrote 4 events for the 1 selected' warning
    reconstruct "$ITS" orbit.raw | compare - <(pick --entry 4-7 "$ITS/all.arrows")
    pick -q --invert --entry 5 -o rest.raw "$ITS/frames.raw"
    (($(cat rest.raw orbit.raw | wc -c) == $(wc -c <"$ITS/frames.raw")))
    pick rest.raw orbit.raw | reconstruct "$ITS" - | compare - "$ITS/all.arrows"
    fails_with 3 'cannot follow orbit' pick orbit.raw orbit.raw
    pick --source 0,256,512 "$ITS/frames.raw" | unpack --strict -c "$ITS/conditions" |
        rows_of digis module,row,col | cmp - <(rows_of digis module,row,col "$ITS/all.arrows" | awk -F, '$1 < 9')
}

@test "ITS: errors of words and of lanes stand under their words" {
    cp "$ITS/frames.raw" damaged.raw
    chip=$(word_at 'lane 1: (empty )?chip 1,' --entry 5 --source 1 damaged.raw)
    trailer=$(word_at 'trailer' --entry 6 --source 2 damaged.raw)
    helper flip_bits damaged.raw "$chip" 4
    helper flip_bits damaged.raw $((trailer + 9)) 1
    inspect --errors --words damaged.raw >words
    grep -A1 "^ *$chip .*chip 5," words | grep 'ERROR 181'
    grep -A1 "^ *$trailer .*no known kind" words | grep 'ERROR 170'
    pick -q --errors --invert damaged.raw | unpack --strict -c "$ITS/conditions" | inspect | grep -x 'events: 4'
}

@test "ITS: --truth finds the true clusters, and scores tracks and vertices" {
    figures_hold "$ITS/frames" "$ITS/all.arrows" 'cluster_efficiency == 1' 'hit_purity == 1' \
        'efficiency_above_0.5 >= 0.9' 'fake_share <= 0.2' 'wrong_charge_rate <= 0.01' \
        'vertex_efficiency >= 0.5' 'phi_pull_width >= 0.5' 'phi_pull_width <= 2'
}

@test "ITS: --truth agrees with score-its" {
    need_shared
    xzcat "$SHARED/alice-its/pbpb/minbias.raw.xz" | reconstruct "$SHARED/alice-its" - >out.arrows
    agrees_with score-its "$SHARED/alice-its/pbpb/minbias" out.arrows
}
