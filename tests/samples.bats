#!/usr/bin/env bats
# The scripts in samples/ for the on-call expert, the developer and other programs' users.

load common

sample() {
    helper ../../samples/"$1" "${@:2}"
}

# Several streams in a file, the second event of the last one damaged and its tables null.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    helper damage "$TINY/raw.bin" event_crc
    main_job -q "$TINY/raw.bin" >joined.arrows
    main_job -q damaged.raw >>joined.arrows
    export JOINED=$PWD/joined.arrows
}

@test "the on-call expert finds the event, sees the bad words, and cuts it out" {
    helper damage "$TINY/raw.bin" words
    "$ROOT/samples/on-call.sh" damaged.raw bad.raw -c "$CONDITIONS" >report
    grep -x '  with errors: 1' report
    grep -x "FED $(head -n 1 errors.csv | cut -d, -f2): .* bytes" report
    grep -B1 'ERROR 35: no such link' report | grep 'link 49, chip'
    (($(grep -c '\^^^' report) == $(wc -l <errors.csv)))
    unpack -q -c "$CONDITIONS" bad.raw | inspect -t errors | tail -n +2 | cut -d, -f5- |
        diff <(cut -d, -f2- errors.csv) -
}

@test "the developer shows that nothing changed, or what did" {
    old=$(dirname "$(command -v track)")
    mkdir new
    ln -s "$old"/{unpack,pixel-cluster,track,vertex} new
    "$ROOT/samples/developer.sh" "$old" new "$CONDITIONS" "$TINY/raw.bin" | grep -x 'identical: 3 events'
    rm new/track
    printf '#!/bin/sh\nexec track --min-pt 0.8\n' >new/track
    chmod +x new/track
    run "$ROOT/samples/developer.sh" "$old" new "$CONDITIONS" "$TINY/raw.bin" "$TINY"
    [[ $status == 1 && $output == *'earliest stage that differs: track'* ]]
    grep -E '^efficiency_0.5_to_0.9 +0\.9.*\| +efficiency_0.5_to_0.9 +0\.[0-6]' <<<"$output"
}

@test "pyarrow, awkward and DuckDB see what inspect does" {
    inspect --table tracks --columns pt,hits "$JOINED" | tail -n +2 >tracks.csv
    hard=$(awk -F, '$1 > 2' tracks.csv | wc -l)
    sample read_pyarrow "$JOINED" | grep -x "6 events, $(wc -l <tracks.csv) tracks, $hard above 2 GeV"
    pick "$JOINED" | sample read_awkward | cut -d, -f1,3 | tail -n +2 | diff - <(
        inspect -t vertices --columns entry,event,n_tracks "$JOINED" | awk -F, 'NR > 1 && !seen[$1]++ { print $2 "," $3 }'
    )
    sample read_duckdb "$JOINED" | cut -d, -f1,2 | tail -n +2 | diff - <(
        awk '{ print NF }' tracks.csv | sort -n | uniq -c | awk '{ print $2 "," $1 }'
    )
}

@test "Parquet and ROOT files hold every value, and are not written from a cut stream" {
    sample to_parquet out.parquet "$JOINED"
    sample to_root out.root "$JOINED"
    pick -o merged.arrows "$JOINED"
    helper check_exports merged.arrows out.parquet out.root
    head -c -8 "$JOINED" >cut.arrows
    fails_with 3 'cut short' sample to_parquet cut.parquet cut.arrows
    [[ ! -e cut.parquet ]]
    fails_with 1 'output comes first' sample to_parquet merged.arrows
}
