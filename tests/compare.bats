#!/usr/bin/env bats
# compare, between streams and against truth. tests/unit has the pairing of objects, and
# physics.bats holds --truth against the reference scorer.

load common

ALL=$SAMPLE/all.arrows

# in_order ENTRY...: those events of the sample.
in_order() {
    local entry
    for entry; do pick --entry "$entry" "$ALL"; done
}

# differs_by LINE COMPARE_ARGUMENT...: that is the only difference.
differs_by() {
    run compare "${@:2}"
    ((status == 1))
    [[ $(sed -n '/^differences:/,$p' <<<"$output" | grep '^  [a-z]') == "  $1" ]]
}

@test "one changed bit is caught in every column" {
    helper damage "$TINY/raw.bin" words
    pick --entry 1 damaged.raw | chain_job - -q >all.arrows
    run "$BUILD/tests/unit/flipped_bits" all.arrows
    ((status == 0))
    [[ $output == "$(($(inspect all.arrows | grep -c '^  .* bytes$') + 4)) columns" ]]
}

@test "a lost, an extra, a repeated and a moved event are each caught, and upset no other" {
    differs_by 'events: 1 lost' "$ALL" <(in_order 0 1 3 4 5)
    [[ $output == *'event 0:0:2, entry 2'* ]]
    differs_by 'events: 1 gained' <(in_order 1 2 3 4 5) "$ALL"
    differs_by 'events: 1 gained' "$ALL" <(in_order 0 1 2 2 3 4 5)
    differs_by 'events: 1 out of order' "$ALL" <(in_order 0 2 3 4 1 5)
    [[ $output == *'event 0:0:1, entry 1 against 4'* ]]
    differs_by 'events: 4 lost' "$ALL" <(in_order 3 5)
}

@test "--any-order accepts shuffled events, and still compares their values" {
    compare --any-order "$ALL" <(in_order 5 4 3 2 1 0) | grep -x 'equivalent: 6 events'
    compare --any-order <(in_order 1 1 0 1 2) <(in_order 2 0 1 1 1)
    in_order 5 4 3 2 1 0 | vertex --min-evidence 20 >other.arrows
    run compare --any-order "$ALL" other.arrows
    [[ $status == 1 && $output == *'earliest stage that differs: vertex'* ]]
    TMPDIR=/nonexistent fails_with 4 TMPDIR compare "$ALL" other.arrows
}

@test "--by-position pairs events that are numbered differently" {
    helper repack "$TINY/raw.bin" frd.raw frd-6
    chain_job frd.raw >frd.arrows
    run compare frd.arrows "$TINY/all.arrows"
    [[ $status == 1 && $output == *--by-position* ]]
    compare --by-position frd.arrows "$TINY/all.arrows"
}

@test "digis in another order are the same digis, and make the same hits" {
    helper repack "$TINY/raw.bin" shuffled.raw raw-bin shuffled
    unpack -c "$CONDITIONS" "$TINY/raw.bin" | pixel-cluster -k all >a.arrows
    unpack -c "$CONDITIONS" shuffled.raw | pixel-cluster -k all >b.arrows
    run compare a.arrows b.arrows
    [[ $status == 1 && $output == *'digis: '*' out of order'* ]]
    compare --any-order a.arrows b.arrows
}

@test "the earliest stage is named, and objects are counted as lost or gained" {
    track --min-pt 0.8 "$ALL" | vertex >harder.arrows
    compare --format json "$ALL" harder.arrows >report || (($? == 1))
    [[ $(helper json_value earliest_stage <report) == '"track"' ]]
    lost=$(helper json_value tables tracks lost <report)
    gained=$(helper json_value tables tracks gained <report)
    ((lost - gained == $(inspect -t tracks "$ALL" | wc -l) - $(inspect -t tracks harder.arrows | wc -l)))
    ((gained < lost / 10))
    compare --table digis,hits "$ALL" harder.arrows

    pick --fed 1201-1349 "$TINY/raw.bin" | chain_job - >fewer.arrows
    run compare --cases 0 "$TINY/all.arrows" fewer.arrows
    [[ $output == *'differs: unpack'* && $output != *'digis: '*gained* && $output != *'    event '* ]]
    [[ $output == *"digis: $(inspect --fed 1200 "$TINY/raw.bin" | grep -c ADC) lost"* ]]
}

@test "a trigger is blamed for the events that it masks, wherever it stands" {
    unpack -c "$CONDITIONS" "$TINY/raw.bin" | pixel-cluster -k hits >hits.arrows
    for least in 0 1; do
        echo "late = event >= $least" >menu
        trigger -q --mask -l menu hits.arrows | track >"$least.arrows"
    done
    run compare 0.arrows 1.arrows
    [[ $status == 1 && $output == *'differs: trigger'*'reconstructed against masked'* ]]
}

@test "a tolerance forgives a slightly different field" {
    track --field 3.8001 "$TINY/all.arrows" | vertex >other.arrows
    run compare --rtol 1e-6 "$TINY/all.arrows" other.arrows
    [[ $status == 1 && $output == *'differences:'*'tracks.pt: '*' changed'* ]]
    compare --rtol 1e-3 --atol 1e-2 "$TINY/all.arrows" other.arrows | grep 'tracks.pt: .* within the tolerance'
}

@test "--truth agrees with an independent scorer on simulated data" {
    compare --truth "$SAMPLE" --format json "$ALL" >report
    helper check_truth "$SAMPLE" "$ALL" report
    compare --truth "$SAMPLE" <"$ALL" | grep -E '^efficiency_vs_eta( +[0-9.]+){10}$'
}

@test "--truth refuses what it would score wrongly" {
    fails_with 3 'stream has 3 events and the truth .* has 6' compare --truth "$SAMPLE" "$TINY/all.arrows"
    main_job "$TINY/raw.bin" >lean.arrows
    fails_with 3 '--keep hits' compare --truth "$TINY" lean.arrows
    in_order 5 4 3 2 1 0 | compare --truth "$SAMPLE" | grep 'note: most true hits are missing'
    fails_with 3 'neither collisions.csv' compare --truth "$CONDITIONS" "$ALL"
    cp "$TINY"/{particles,crossings}.csv .
    sed '3s/,[^,]*$/,oops/' "$TINY/collisions.csv" | xz >collisions.csv.xz
    fails_with 3 "collisions.csv.xz, line 3: z is 'oops'" compare --truth . "$TINY/all.arrows"
    truncate -s -5 collisions.csv.xz
    fails_with 3 'cut short' compare --truth . "$TINY/all.arrows"
    fails_with 2 'do not go together' compare --truth "$TINY" --rtol 0.1 "$TINY/all.arrows"
}
