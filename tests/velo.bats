#!/usr/bin/env bats
# The LHCb VELO: its physics, and the same bits everywhere.

load common

VELO=$BATS_FILE_TMPDIR/velo
CONDITIONS=$VELO/conditions
LATER_STAGES+=(--secondary)

make_velo() {
    simulate --detector lhcb-velo -o "$@"
    CONDITIONS=$1/conditions chain_job "$1/events.mdf" -b cpu >"$1/all.arrows"
}

setup_file() {
    make_velo "$VELO" --events 24
}

# scores TRUTH STREAM CONDITION...
scores() {
    compare --truth "$1" --format json "$2" | helper json_value figures | helper require "${@:3}"
}

need_shared_velo() {
    [[ -d $SHARED/lhcb-velo ]] || skip "no reference samples in $SHARED"
    CONDITIONS=$SHARED/lhcb-velo/conditions RAW=$SHARED/lhcb-velo/raw
}

@test "VELO: simulated events give their clusters, tracks and vertices" {
    helper velo_check clusters "$VELO/all.arrows" "$VELO" | helper require 'missing == 0' 'hits >= 30000'
    scores "$VELO" "$VELO/all.arrows" 'cluster_efficiency == 1' 'hit_purity == 1' \
        'efficiency_velo_eta_2_to_5 >= 0.984' 'efficiency_long >= 0.993' 'ghost_rate <= 0.01' \
        'clone_rate <= 0.014' 'vertex_efficiency >= 0.88' 'vertex_false_rate <= 0.06'
    helper velo_check pulls "$VELO/all.arrows" "$VELO" |
        helper require 'least_pull >= 0.75' 'most_pull <= 1.35' 'miss_um <= 25'
}

@test "VELO: impact parameters and secondary vertices agree with the tracks" {
    helper velo_check geometry "$VELO/all.arrows" | helper require 'tracks >= 5000' 'secondary_vertices >= 100'
}

@test "VELO: an exact decay is found where it is" {
    helper velo_events decay >decay.json
    unpack -c "$CONDITIONS" decay.json | track | vertex --secondary >out.arrows
    helper velo_check decay out.arrows | helper require 'flight_distance >= 1.504' 'flight_distance <= 1.5044'
}

@test "VELO: dead modules and a displaced beam, stated or not" {
    make_velo moved --events 16 --seed 2 --beam 0.1,-0.05,3 --dead-modules 0.08
    rm moved/conditions/velo_beam.csv
    CONDITIONS=moved/conditions chain_job moved/events.mdf -b cpu >unstated.arrows
    for stream in moved/all.arrows unstated.arrows; do
        scores moved $stream 'efficiency_long >= 0.985' 'ghost_rate <= 0.015' 'clone_rate <= 0.04' \
            'vertex_efficiency >= 0.85' 'vertex_false_rate <= 0.08'
        helper velo_check pulls $stream moved | helper require 'miss_um <= 25'
    done
}

@test "VELO: plain, compressed and bank files give the same, and JSON the same tracks' quality" {
    for format in mdf mdf-zlib; do
        make_velo $format --events 3 --format $format
    done
    compare mdf/all.arrows mdf-zlib/all.arrows
    [[ $(inspect -t vertices mdf/all.arrows | tail -n 1) == 2,1,0,3,* ]]
    cat mdf/VP/*.bin | chain_job - >joined.arrows
    same_reconstruction mdf/all.arrows joined.arrows
    simulate --detector lhcb-velo --events 9 --format json -o json
    simulate --detector lhcb-velo --events 8 --format json -o json
    unpack -k hits -c json/conditions json/*.json | track >json.arrows
    scores json json.arrows 'cluster_efficiency == 1' 'efficiency_long >= 0.99'
    cmp <(pick --entry 0-2 json.arrows | inspect -t hits --columns entry,module | sort) \
        <(inspect -t hits --columns entry,module mdf/all.arrows | sort)
}

@test "VELO: the same bits on every backend, vector width, batch size and way of piping" {
    agreed_job "$VELO/events.mdf" >agreed.arrows
    for width in portable avx2; do
        [[ $width == portable ]] || grep -qw "$width" /proc/cpuinfo || continue
        HITPIPE_CPU=$width chain_job "$VELO/events.mdf" -b cpu -j 2 --batch 5 | compare - agreed.arrows
    done
    main_job "$VELO/events.mdf" >piped.arrows
    same_table tracks piped.arrows agreed.arrows
    same_table vertices piped.arrows agreed.arrows
    unpack -c "$CONDITIONS" "$VELO/events.mdf" | pixel-cluster | track -k hits >completed.arrows
    same_table hits completed.arrows agreed.arrows
}

@test "VELO: the sample menu prefers events with a B meson" {
    for share in 0 1; do
        simulate --detector lhcb-velo --events 60 --pile-up 1 --beauty $share -o sample
        chain unpack -c sample/conditions sample/events.mdf "${LATER_STAGES[@]}" |
            trigger -l "$ROOT/samples/velo.lines" --rates "rates.$share" >/dev/null
    done
    passed() { awk -F, -v line="$1" '$1 == line { print $3 }' "rates.$2"; }
    for line in displaced_track secondary_vertex; do
        echo "$line: $(passed $line 0) and $(passed $line 1)"
        (($(passed $line 1) >= 12 + $(passed $line 0) && $(passed $line 0) <= 12))
    done
}

@test "VELO: LHCb's raw events give exactly the true clusters, and their vertices" {
    need_shared_velo
    chain_job "$RAW"/*.mdf -b cpu >mdf.arrows
    cat "$RAW"/VP/*.bin | chain_job - -b cpu >banks.arrows
    same_reconstruction mdf.arrows banks.arrows
    [[ $(inspect -t vertices mdf.arrows | tail -n 1) == 9,6718861,0,6010,* ]]
    helper velo_check clusters mdf.arrows "$RAW" | helper require 'hits == 20085' 'missing == 0' 'extra == 0'
    scores "$RAW" mdf.arrows 'cluster_efficiency == 1' 'vertex_efficiency >= 0.932' 'vertex_false_rate <= 0.05'
}

@test "VELO: LHCb's minimum-bias and high pile-up events" {
    need_shared_velo
    for sample in minbias upgrade2; do
        tar -xf "$SHARED/lhcb-velo/hits/$sample"_*.tar.xz
        mapfile -t files < <(printf '%s\n' "$sample"/*.json | sort -V)
        chain -b cpu -k hits unpack -c "$CONDITIONS" "${files[@]}" 'then' track >"$sample.arrows"
    done
    scores minbias minbias.arrows 'efficiency_velo_eta_2_to_5 >= 0.984' 'efficiency_long >= 0.993' \
        'ghost_rate <= 0.01' 'clone_rate <= 0.014'
    scores upgrade2 upgrade2.arrows 'efficiency_velo >= 0.92' 'ghost_rate <= 0.1'
}
