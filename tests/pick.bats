#!/usr/bin/env bats
# pick, on streams and on CMS raw files.

load common

setup_file() {
    simulate --events 5 --pile-up 0 --format frd -o "$BATS_FILE_TMPDIR"
    export FRD=$BATS_FILE_TMPDIR/events.raw STREAM=$BATS_FILE_TMPDIR/digis.arrows
    unpack --batch 2 -c "$CONDITIONS" "$FRD" >"$STREAM"
}

numbers_in() {
    inspect --table events --columns event "$@" | tail -n +2 | xargs
}

# picks NUMBERS OPTION...: from the raw file and from its stream alike, with all their digis.
picks() {
    pick "${@:2}" "$STREAM" >picked.arrows
    [[ $(numbers_in picked.arrows) == "$1" ]]
    pick "${@:2}" "$FRD" | unpack -c "$CONDITIONS" | compare - picked.arrows
}

@test "events are picked by identity, position and range" {
    picks '2 5' --event 1:1:5,1:1:2
    picks '3 4' --event '1:*:3-4'
    picks '1 4' -e 4 -e 1:1
    picks '1 3 4 5' --entry 0,2-3 --entry 4-
    picks '2 3' --entry 1 --event 1:1:3
    picks '1 2 4 5' --invert --entry 2
    picks '1 2 3 4 5'
}

@test "a list may be lines of run:lumi:event, or a table as inspect or a spreadsheet saves it" {
    printf '# from the shift log\n1:1:4\n\n1:1:2\n1:1:4' >plain
    picks '2 4' --list plain
    printf '\xef\xbb\xbfEvents to check\r\nEvent;Lumi;Run;Why\r\n2;1;1;"hot; noisy"\r\n;;;\r\n4.0;1.0;1.0;\r\n' >sheet
    picks '2 4' --list sheet
    inspect --table digis --entry 1,3 "$STREAM" | pick --list - "$FRD" >picked.raw
    [[ $(numbers_in picked.raw) == '2 4' ]]
    printf '1:1:2\n1:1:1.2E+10\n' >rounded
    fails_with 3 "rounded, line 2: event is '1.2E\+10'" pick --list rounded "$FRD"
    pick --list /dev/null "$STREAM" 2>&1 >/dev/null | grep 'names no event'
    fails_with 2 'both be standard input' pick --list - <"$FRD"
}

@test "an event that is not there is named" {
    pick --event 1:1:2,1:1:18446744073709551615,7:7:7 --entry 5 "$FRD" >picked.raw 2>warning
    grep 'no event 1:1:18446744073709551615, nor 1 more' warning
    grep 'no entry 5, only 5' warning
    [[ $(numbers_in picked.raw) == 2 ]]
    pick -q --event 9 "$STREAM" 2>warning | inspect | grep -x 'events: 0'
    [[ ! -s warning ]]
    for bad in 1:2:3:4 1:1: 5-3 x 18446744073709551616; do
        fails_with 2 "not '$bad'" pick --event "$bad" "$FRD"
    done
}

@test "events with errors are picked from raw files and streams" {
    for damage in words event_crc; do
        helper damage "$TINY/raw.bin" "$damage"
        pick --entry 1 damaged.raw | cmp - <(pick --errors damaged.raw)
        [[ $(unpack -q -c "$CONDITIONS" damaged.raw | pick --errors | numbers_in) == 1 ]]
        pick --errors --invert damaged.raw | unpack --strict -c "$CONDITIONS" | inspect | grep -x 'events: 2'
    done
    [[ $(pick --status damaged damaged.raw | numbers_in) == 1 ]]
}

@test "raw events are written back unchanged" {
    pick -o copy.raw "$FRD"
    cmp copy.raw "$FRD"
    pick "$FRD" | cmp - <(tail -c +33 "$FRD")
    for entry in 0 1 2; do pick --entry "$entry" "$TINY/raw.bin"; done | cmp - "$TINY/raw.bin"
    helper damage "$TINY/raw.bin" lost_fragments
    pick damaged.raw | cmp - damaged.raw
    pick --fed 0-4095 damaged.raw | cmp - damaged.raw
}

@test "raw.bin and FRD convert into each other" {
    pick --format raw-bin --entry 0-2 "$FRD" | cmp - "$TINY/raw.bin"
    pick --format frd -o frd.raw "$TINY/raw.bin"
    cmp -n 8 frd.raw "$FRD"
    chain_job frd.raw --strict | compare - "$TINY/all.arrows"
    pick --format raw-bin frd.raw | cmp - "$TINY/raw.bin"
    [[ $(pick --format frd --entry 2 "$TINY/raw.bin" | numbers_in) == 2 ]]
}

@test "--fed keeps only some FEDs, in a sound event" {
    for raw in "$FRD" "$TINY/raw.bin"; do
        pick --fed 1200-1203,1212 -o few.raw "$raw"
        inspect few.raw | grep -x '  1200-1203 1212'
        unpack --strict -c "$CONDITIONS" few.raw >/dev/null
        inspect --words few.raw | grep '^ *[0-9]' | cmp - <(inspect --fed 1200-1203,1212 "$raw" | grep '^ *[0-9]')
    done
    fails_with 2 'for raw files' pick --fed 1200 "$STREAM"
}

@test "damage is neither hidden nor made worse by a conversion" {
    helper damage "$TINY/raw.bin" event_crc
    pick --fed 1200 damaged.raw | inspect | grep -x '  damaged: 1'
    fails_with 3 'entry 1.*CRC-32C is wrong' pick --format raw-bin damaged.raw
    helper damage "$TINY/raw.bin" length
    fails_with 3 'entry 1.*FRD cannot hold' pick --format frd damaged.raw
    [[ $(numbers_in written) == 0 ]]
}

@test "an event before a cut can be saved" {
    head -c -100 "$TINY/raw.bin" >cut.raw
    pick --entry 1 -o saved.raw cut.raw
    pick --entry 1 "$TINY/raw.bin" | cmp - saved.raw
    fails_with 3 'event 2: the file ends' pick cut.raw
    [[ $(numbers_in written) == '0 1' ]]
    head -c -100 "$STREAM" >cut.arrows
    fails_with 3 'cut short' pick --entry 0 < <(cat cut.arrows)
    mv written unfinished.arrows
    fails_with 3 'cut short' inspect unfinished.arrows
}

@test "streams merge into one that pyarrow reads whole" {
    pick "$TINY/all.arrows" - "$TINY/all.arrows" <"$SAMPLE/all.arrows" >merged.arrows
    cat "$TINY/all.arrows" "$SAMPLE/all.arrows" "$TINY/all.arrows" | compare - merged.arrows
    helper check_stream equals_inspect merged.arrows vertices
    inspect merged.arrows | grep '^command: pick '
    fails_with 3 'different tables' pick "$TINY/all.arrows" "$STREAM"
    fails_with 2 'also an input' pick -o merged.arrows merged.arrows
}

@test "FRD files merge under one header" {
    pick -o twice.raw "$FRD" "$FRD"
    [[ $(numbers_in twice.raw) == '1 2 3 4 5 1 2 3 4 5' ]]
    fails_with 3 'raw.bin, unlike the first file' pick "$FRD" "$TINY/raw.bin"
    [[ $(pick --format frd "$FRD" "$TINY/raw.bin" | numbers_in) == '1 2 3 4 5 5 6 7' ]]
    truncate -s "$(wc -c <"$FRD")" twice.raw
    fails_with 3 'declares 10' inspect twice.raw
}

@test "the recorded event survives a round trip" {
    need_shared
    recorded=$SHARED/cms-ecal/recorded/events.raw
    pick --event 180250:1:76189 --fed 0-4095 -o copy.raw "$recorded"
    cmp <(pick copy.raw) <(pick "$recorded")
    pick --format raw-bin "$recorded" | pick --format frd | tail -c +25 | cmp - <(tail -c 363112 "$recorded")
}
