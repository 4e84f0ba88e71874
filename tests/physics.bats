#!/usr/bin/env bats
# Tracks and vertices against the truth, and against Patatrack on the reference samples.

load common

setup_file() {
    local nominal=$BATS_FILE_TMPDIR/nominal
    make_sample "$nominal" --events 10 --seed 2
    helper score "$nominal" "$nominal/all.arrows" >"$BATS_FILE_TMPDIR/score.json"
}

require_of_nominal() {
    helper require "$@" <"$BATS_FILE_TMPDIR/score.json"
}

# score_shared SAMPLE: score-pixel's figures, which must also be those of compare --truth.
score_shared() {
    local table
    main_job -k hits "$SHARED/cms-pixel/$1/raw.bin" >out.arrows
    for table in hits tracks vertices; do
        inspect --table "$table" -o "$table.csv" out.arrows
    done
    python3 "$SHARED/tools/score-pixel" "$SHARED/cms-pixel/$1" . | tee theirs.json
    compare --truth "$SHARED/cms-pixel/$1" --format json out.arrows >ours.json
    helper same_figures ours.json theirs.json >&2
}

@test "the full simulation's event agrees with Patatrack" {
    need_shared
    main_job -k all "$SHARED/cms-pixel/cmssw-event/raw.bin" >out.arrows
    helper score_cmssw "$SHARED/cms-pixel/cmssw-event" out.arrows | helper require \
        'digis == 48265' 'digis_equal == true' 'hits == 12285' 'worst_hit_um <= 1' \
        'long_tracks_found >= 0.93' 'vertices_found >= 21'
}

@test "the reference sample at pile-up 50 meets its targets" {
    need_shared
    score_shared pu50 | helper require \
        'efficiency_above_0.9 >= 0.99' 'efficiency_0.5_to_0.9 >= 0.96' \
        'efficiency_displaced >= 0.82' 'fake_rate <= 0.03' 'duplicate_rate <= 0.002' \
        'pt_resolution_percent <= 3.3' 'zip_resolution_um <= 123' \
        'vertex_efficiency >= 0.88' 'vertex_fake_rate <= 0.06' 'vertex_z_resolution_um <= 42' \
        'hard_scatter_first >= 0.96'
}

@test "the reference sample at pile-up 200 meets its targets" {
    need_shared
    score_shared pu200 | helper require 'efficiency_above_0.9 >= 0.90' 'fake_rate <= 0.10'
}

@test "simulated tracks are found, with few fakes" {
    require_of_nominal 'efficiency >= 0.97' 'fake_rate <= 0.04'
}

@test "tracks have the right charge and momentum" {
    require_of_nominal 'right_charge >= 0.99' 'median_pt_ratio >= 0.99' 'median_pt_ratio <= 1.01'
}

@test "the five track parameters have pulls of unit width" {
    require_of_nominal 'narrowest_pull >= 0.8' 'widest_pull <= 1.25' 'largest_pull_bias <= 0.2'
}

@test "vertices lie on true collisions, the hard scatter first" {
    require_of_nominal 'true_vertices >= 0.9' 'hard_scatter_first >= 0.9' \
        'farthest_vertex_from_beam_um <= 100'
}

@test "tracking survives a beam 1 mm off centre and 4% dead modules" {
    make_sample worn --events 10 --pile-up 60 --beam 0.08,-0.06,0 --dead-modules 0.04
    helper score worn worn/all.arrows | helper require \
        'dead_modules >= 50' 'hits_on_dead_modules == 0' 'efficiency >= 0.93' 'fake_rate <= 0.06' \
        'narrowest_pull >= 0.8' 'widest_pull <= 1.25' 'farthest_vertex_from_beam_um <= 100'
}

@test "--field sets the momentum scale" {
    simulate --events 8 --pile-up 10 --field 2 -o weak
    unpack -k hits -c weak/conditions weak/raw.bin | pixel-cluster | track --field 2 | vertex >out
    helper score weak out | helper require 'efficiency >= 0.95' 'right_charge >= 0.98' \
        'median_pt_ratio >= 0.98' 'median_pt_ratio <= 1.02'
}

@test "covariances are positive definite" {
    helper check_stream covariances "$BATS_FILE_TMPDIR/nominal/all.arrows"
}

@test "a track has three or more distinct hits of its event" {
    helper check_stream track_hits "$SAMPLE/all.arrows"
}

@test "the kept candidates say what became of each" {
    helper check_stream candidates "$SAMPLE/all.arrows"
}

@test "vertices come by falling sum_pt2" {
    helper check_stream vertex_order "$SAMPLE/all.arrows"
}

@test "n_tracks counts the tracks that name the vertex" {
    helper check_stream vertex_members "$SAMPLE/all.arrows"
}
