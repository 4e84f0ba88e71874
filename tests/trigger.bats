#!/usr/bin/env bats
# trigger: decisions, rates, prescales, masking, and files of lines as users write them.

load common

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    make_sample many --events 30 --pile-up 0
    unpack -c "$CONDITIONS" "$SAMPLE/raw.bin" >digis.arrows
}

ALL=$SAMPLE/all.arrows
DIGIS=$BATS_FILE_TMPDIR/digis.arrows
MANY=$BATS_FILE_TMPDIR/many/all.arrows
MENU=$ROOT/samples/cms.lines

# fired LINE: the numbers of the events in which it fired, from a stream on standard input.
fired() {
    inspect --table decisions | awk -F, -v line="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) if ($i == line) column = i; if (!column) exit 1 }
        NR > 1 && $column { printf "%s%s", joint, $4; joint = " " }'
}

# rows_of TABLE STREAM: without the events' positions.
rows_of() {
    inspect --table "$1" "$2" | cut -d, -f2-
}

@test "the sample menu's decisions and rates are those that Python works out" {
    trigger -l "$MENU" --rates rates.csv --input-rate 1000 "$MANY" >decided.arrows
    helper check_trigger decided.arrows rates.csv
    same_reconstruction decided.arrows "$MANY"
}

@test "rates go to standard error, with their errors" {
    trigger -e 'half: event % 2 == 0' -e false "$ALL" 2>rates >/dev/null
    grep -q '^trigger: 3 of 6 events accepted$' rates
    grep -Eq '^  half +3 +1 +3 +3 +50 \+19 -19$' rates
    grep -Eq '^  line_2 +0 +1 +0 +0 +0 \+14 -0$' rates
    trigger -q -e true "$ALL" 2>rates >/dev/null
    [[ ! -s rates ]]
}

@test "decisions and rates do not depend on threads, batches, chain or backend" {
    local backend lines=(-l "$MENU" -e 'inner: count(digis, module < 96) > 9000')
    local stages=(pixel-cluster 'then' track 'then' vertex 'then' trigger "${lines[@]}" --rates again.csv)
    trigger -j 1 "${lines[@]}" --rates rates.csv "$ALL" >decided.arrows
    trigger -j 3 --batch 1 "${lines[@]}" --rates again.csv "$ALL" | compare - decided.arrows
    cmp rates.csv again.csv
    for backend in cpu $OTHER_BACKENDS; do
        chain -b "$backend" -k all --batch 4 unpack -c "$CONDITIONS" "$SAMPLE/raw.bin" \
            'then' "${stages[@]}" | compare - decided.arrows
        cmp rates.csv again.csv
    done
}

@test "a line reads the module of compact digis" {
    local backend count line
    count=$(inspect --table digis "$ALL" | awk -F, '$1 == 2 && $5 < 96 && $8 > 50' | wc -l)
    line="inner: count(digis, module < 96 && adc > 50) == $count"
    for backend in cpu $OTHER_BACKENDS; do
        chain -q -b "$backend" unpack -c "$CONDITIONS" "$SAMPLE/raw.bin" 'then' trigger -e "$line" >decided.arrows
        [[ $(fired inner <decided.arrows) == 2 ]]
    done
}

@test "a prescale follows the line's name and the event's identity alone" {
    local first
    "$BUILD/tests/helpers/numbered_events" 20000 >numbered.arrows
    trigger numbered.arrows --rates rates.csv -e 'a: true prescale 10; b: true prescale 10' \
        -e 'both: a and b; odd: true prescale 2.5; off: true prescale 0' >/dev/null
    # Within four standard deviations of 2000, 2000, 200, 8000 and 0.
    awk -F, '{ n[$1] = $5 } END { exit !(n["a"] > 1830 && n["a"] < 2170 && n["b"] > 1830 &&
        n["b"] < 2170 && n["both"] > 144 && n["both"] < 256 && n["odd"] > 7720 && n["odd"] < 8280 &&
        n["off"] == 0) }' rates.csv

    first=$(trigger -q -e 'a: true prescale 3' "$MANY" | fired a)
    [[ -n $first && $(trigger -q --batch 7 -e 'z: true; a: count(tracks) >= 0 prescale 3' "$MANY" "$MANY" |
        fired a) == "$first $first" ]]
}

@test "later stages skip masked events, and give the others what they would have had" {
    trigger -q --mask -e 'even: event % 2 == 0' "$DIGIS" | pixel-cluster | track | vertex >masked.arrows
    inspect masked.arrows | grep -E 'masked\W+3'
    diff <(rows_of vertices masked.arrows) <(rows_of vertices "$ALL" | awk -F, 'NR == 1 || $3 % 2 == 0')
    chain trigger -q --mask -e 'even: event % 2 == 0' "$DIGIS" "${LATER_STAGES[@]}" |
        compare - masked.arrows
}

@test "a second trigger adds lines, passes over masked events, and can drop them" {
    trigger -q --mask -e 'event < 4' "$ALL" >first.arrows
    trigger -e 'event > 1' -e 'both: line_1 and line_2' first.arrows >second.arrows 2>rates
    grep -q '2 of 6 events accepted; 2 had been masked before' rates
    [[ $(fired line_1 <second.arrows) == '0 1 2 3' && $(fired both <second.arrows) == '2 3' ]]
    [[ $(trigger -q -e 'both: event == 0' second.arrows | fired both) == 0 ]]
    trigger -q --drop -e true second.arrows >dropped.arrows
    diff <(rows_of tracks dropped.arrows) <(rows_of tracks "$ALL" | awk -F, 'NR == 1 || $3 < 4')
    fails_with 3 'different tables' inspect first.arrows second.arrows
}

@test "a chain that is short of memory counts each event once" {
    local stages=(trigger -e 'event % 2 == 0' --rates rates.csv "$DIGIS" "${LATER_STAGES[@]}")
    chain -b cpu -j 1 --batch 6 --memory 12M "${stages[@]}" >/dev/null
    grep -q '^line_1,6,3,1,3,' rates.csv
}

@test "dropping in a chain counts as in a pipeline, and may leave nothing" {
    chain trigger -q --drop -e 'event > 1' "$ALL" 'then' trigger --drop -e 'event > 4' 2>rates >last.arrows
    grep -q '1 of 4 events accepted' rates
    [[ $(fired line_1 <last.arrows) == 5 ]]
    trigger -q --drop -e false "$ALL" | trigger -e true 2>rates | inspect | grep -E '^events: 0'
    grep -q '0 of 0 events' rates
}

@test "a file of lines reads the same as editors save it" {
    local file
    trigger -q -l "$MENU" "$MANY" >decided.arrows
    sed 's/$/\r/' "$MENU" >crlf
    tr '\n' '\r' <"$MENU" >cr
    { printf '\xef\xbb\xbf' && cat "$MENU"; } >marked
    sed 's/ /\t/g; s/^\([a-z_]*\):/\1 =/' "$MENU" >tabbed
    sed '/^#/d; s/&&/\n    AND/g; s/tracks,/Tracks,/; s/$/\n/' "$MENU" >wrapped
    for file in crlf cr marked tabbed wrapped; do
        trigger -q -l "$file" "$MANY" | compare - decided.arrows
    done
}

# refused PATTERN TEXT
refused() {
    printf '%b' "$2" >menu
    fails_with 3 "$1" trigger -l menu --rates rates.csv "$ALL"
    [[ ! -s written && ! -e rates.csv ]]
}

@test "a mistake in a file of lines is named with its place" {
    refused 'menu, line 1, column 1: .* needs # before it' 'My menu\na: true'
    refused 'line 3, column 21: .*decimal point' '# x\r\n\r\na: count(tracks) > 2,5'
    refused 'line 2, column 1: A is defined twice' 'a: true\nA: false'
    refused 'line 1.*no column ptt \(it has' 'a: any(tracks, ptt > 1)'
    refused 'line 1.*within any\(tracks' 'a: pt > 1'
    refused 'at least 1' 'a: true prescale 0.1'
    refused 'depends on itself' 'a: b\nb: not a'
    refused 'event has a meaning' 'event: true'
    refused 'no lines' '# nothing\n'
    refused 'UTF-16' '\xff\xfea\0:\0'
    refused 'more than 128 lines' "$(seq -f 'line%g: true' 129)"
    head -c 300000 /dev/zero | tr '\0' ' ' >menu
    fails_with 3 'limit of 256 KiB' trigger -l menu "$ALL"
}

@test "trigger says which table to keep, and overwrites none of its inputs" {
    pixel-cluster "$DIGIS" >hits.arrows
    fails_with 3 '--keep digis' trigger -e 'count(digis) > 1' hits.arrows
    fails_with 3 '--keep hits' trigger -e 'any(hits, r < 5)' hits.arrows
    fails_with 2 "'run = 1', column 5: .*==" trigger -e 'run = 1' hits.arrows
    fails_with 2 'no lines' trigger hits.arrows
    fails_with 2 'not both' trigger --mask --drop -e true hits.arrows
    fails_with 2 'same place' trigger --rates - -e true hits.arrows
    fails_with 2 'same place' trigger --rates out -o ./out -e true hits.arrows
    fails_with 4 /dev/full trigger --rates /dev/full -e true hits.arrows
    echo 'a: true' >menu
    fails_with 2 'also an input' trigger -l menu --rates menu hits.arrows
    fails_with 2 'also an input' trigger -l menu -o menu hits.arrows
    [[ $(<menu) == 'a: true' ]]
}
