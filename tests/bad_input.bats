#!/usr/bin/env bats
# Damaged, cut, empty, unusual and foreign input.

load common

# check_damage DAMAGE: the right rows of errors, and all the rest as if it had not happened.
check_damage() {
    helper damage "$TINY/raw.bin" "$1"
    agreed_job damaged.raw >damaged.arrows 2>warning
    grep '1 of 3 events had errors' warning
    inspect --table errors damaged.arrows | tail -n +2 | cut -d, -f1,5- | diff errors.csv -
    chain_job remainder.raw >remainder.arrows
    same_reconstruction damaged.arrows remainder.arrows
    fails_with 3 'damaged.raw: event 1' agreed_job damaged.raw --strict
}

# check_form CONTAINER CHANGE...: the repacked events give what the originals do.
check_form() {
    helper repack "$TINY/raw.bin" repacked.raw "$@"
    agreed_job repacked.raw --strict >out.arrows
    same_reconstruction out.arrows "$TINY/all.arrows"
}

# holds_first_events COUNT: the unfinished stream `written` has just so many of the tiny sample's.
holds_first_events() {
    mv written unfinished.arrows
    fails_with 3 unfinished.arrows inspect --table digis unfinished.arrows
    inspect --table digis "$TINY/all.arrows" | awk -F, -v count="$1" 'NR == 1 || $1 < count' |
        cut -d, -f1,5-8 | cmp - <(cut -d, -f1,5-8 written)
}

@test "error words and bad links, chips and addresses" { check_damage words; }

@test "a wrong FED number in a header" { check_damage fed_number; }

@test "a bad header marker" { check_damage header_marker; }

@test "a bad trailer marker" { check_damage trailer_marker; }

@test "a wrong fragment length" { check_damage length; }

@test "a fragment that its sender marked as corrupt" { check_damage crc_flag; }

@test "a repeated FED" { check_damage repeated_fed; }

@test "a FED that the conditions do not list" { check_damage unlisted_fed; }

@test "a length that hides the fragments in front" { check_damage lost_fragments; }

@test "a wrong CRC-32C flags the event and leaves its tables null" {
    check_damage event_crc
    main_job -k all damaged.raw >piped.arrows
    compare piped.arrows damaged.arrows
    helper check_stream states piped.arrows full damaged full
}

@test "a wrong CRC-16 counts only under --strict" {
    helper damage "$TINY/raw.bin" crc_16
    chain_job damaged.raw | compare - "$TINY/all.arrows"
    fails_with 3 'event 1.*CRC' unpack --strict -c "$CONDITIONS" damaged.raw
    holds_first_events 1
}

@test "a pixel repeated past the limit skips its event, and says so" {
    helper draw "$CONDITIONS" stuck_pixel
    cat "$TINY/raw.bin" >>raw.bin
    agreed_job raw.bin >out.arrows
    helper check_stream states out.arrows skipped full full full
    [[ $(inspect --table errors out.arrows | tail -n +2 | cut -d, -f1,7) == 0,69 ]]
}

@test "a cut raw file gives the events before the cut" {
    simulate --events 3 --pile-up 0 --format frd -o .
    for whole in "$TINY/raw.bin" events.raw; do
        head -c -100 "$whole" >cut.raw
        fails_with 3 '^unpack: cut.raw: event 2: the file ends' unpack -c "$CONDITIONS" cut.raw
        holds_first_events 2
    done
}

@test "an FRD file cut between events is short of its declared length" {
    simulate --events 2 --pile-up 0 --format frd -o two
    simulate --events 3 --pile-up 0 --format frd -o three
    head -c "$(stat -c %s two/events.raw)" three/events.raw >cut.raw
    fails_with 3 'cut.raw: .*header declares' unpack -c "$CONDITIONS" cut.raw
    holds_first_events 2
}

@test "every stage after a cut fails too" {
    head -c -100 "$TINY/raw.bin" >cut.raw
    unpack -k all -c "$CONDITIONS" cut.raw | pixel-cluster | track | vertex >written ||
        statuses=${PIPESTATUS[*]}
    [[ $statuses == '3 3 3 3' ]]
    holds_first_events 2
}

@test "a stream with a cut or a changed byte is refused" {
    unpack -c "$CONDITIONS" "$TINY/raw.bin" >digis.arrows
    for bytes in 3 100 5000 -8 -1; do
        head -c "$bytes" digis.arrows >cut.arrows
        fails_with 3 '^pixel-cluster: cut.arrows' pixel-cluster cut.arrows
    done
    printf changed | dd of=digis.arrows bs=1 seek=5000 conv=notrunc status=none
    fails_with 3 'digis.arrows.*checksum' pixel-cluster digis.arrows
}

@test "events without FEDs or words are empty, first in a file and after full ones" {
    helper repack "$TINY/raw.bin" none.bin raw-bin first no-feds
    helper repack "$TINY/raw.bin" hollow.bin raw-bin first emptied
    cat none.bin hollow.bin "$TINY/raw.bin" none.bin hollow.bin >raw.bin
    agreed_job raw.bin --strict >out.arrows
    helper check_stream states out.arrows empty empty full full full empty empty
    main_job -k all --batch 1 raw.bin | compare - out.arrows
}

@test "a file of nothing but empty events" {
    for container in raw-bin frd-6; do
        helper repack "$TINY/raw.bin" empty.raw "$container" no-feds
        agreed_job empty.raw >out.arrows
        helper check_stream states out.arrows empty empty empty
    done
}

@test "foreign files are named for what they are" {
    gzip -c "$TINY/raw.bin" >gzip.file
    printf '\3757zXZ\0\0\4' >xz.file
    printf 'root\0\0\364\10' >ROOT.file
    printf '\1%034dCMSSW_14_0_0%030d' 0 0 >streamer.file
    : >empty.file
    for kind in gzip xz ROOT streamer empty; do
        cp "$kind.file" input
        fails_with 3 "^unpack: input: .*$kind" unpack -c "$CONDITIONS" input
        fails_with 3 "^track: input.*${kind/streamer/through unpack}" track input
    done
}

@test "text, a stream, a folder and a missing file are not raw data" {
    fails_with 3 'particles.csv: .*neither' unpack -c "$CONDITIONS" "$TINY/particles.csv"
    fails_with 3 'all.arrows: .*Arrow stream' unpack -c "$CONDITIONS" "$TINY/all.arrows"
    fails_with 3 'tiny' unpack -c "$CONDITIONS" "$TINY"
    fails_with 3 'absent: No such file' unpack -c "$CONDITIONS" absent
}

@test "raw data is not a stream" {
    fails_with 3 'raw.bin .*through unpack' pixel-cluster "$TINY/raw.bin"
}

@test "a raw.bin with 5 or 6 FEDs is told from a headerless FRD file of version 5 or 6" {
    for number in 5 6; do
        helper repack "$SAMPLE/raw.bin" list.raw raw-bin "$number-feds"
        helper repack "$SAMPLE/raw.bin" frd.raw "frd-$number" "$number-feds"
        cmp -n 4 list.raw frd.raw
        unpack --strict -c "$CONDITIONS" list.raw >list.arrows
        unpack --strict -c "$CONDITIONS" frd.raw >frd.arrows
        same_table digis list.arrows frd.arrows
    done
}

@test "FEDs in descending order" {
    check_form raw-bin descending
    check_form frd-6 descending
}

@test "a RAW_0001 file header" { check_form raw-0001; }

@test "another detector's FED is passed over" {
    check_form raw-bin with-ecal
    check_form frd-5 with-ecal
}

@test "a file with none of our FEDs gives empty events and a warning" {
    helper repack "$TINY/raw.bin" foreign.raw frd-6 no-feds with-ecal
    agreed_job foreign.raw >out.arrows 2>warning
    grep 'no event has any digis' warning
    helper check_stream states out.arrows empty empty empty
}
