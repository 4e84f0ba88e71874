#!/usr/bin/env bats
# The ITS's tracks and vertices against the truth, and their bits on every backend.

load common
load its

setup_file() {
    make_its_sample
}

# meets TRUTH STREAM CONDITION...
meets() {
    helper its_score "$1" "$2" | helper require 'clone_rate <= 0.005' 'right_charge >= 0.999' \
        'pt_resolution <= 0.06' 'vertex_z_um <= 20' 'fake_vertices == 0' "${@:3}"
}

HONEST_ERRORS=()
for name in phi tip q_over_pt cot zip; do
    HONEST_ERRORS+=("pull_$name >= 0.85" "pull_$name <= 1.25")
done

# reconstruct FOLDER OPTION...: simulates, and writes out.arrows.
reconstruct() {
    simulate --detector alice-its -o "$@"
    use_its_conditions "$1/conditions"
    its_job "$1/frames.raw" >out.arrows
}

# reconstruct_shared NAME
reconstruct_shared() {
    need_shared_its
    xzcat "$SHARED/alice-its/pbpb/$1.raw.xz" >frames.raw
    agreed_its_job frames.raw --strict >out.arrows
}

@test "simulated minimum bias gives its tracks and vertices, with honest errors" {
    meets "$ITS/frames" "$ITS/all.arrows" "${HONEST_ERRORS[@]}" 'efficiency_hard >= 0.99' \
        'efficiency_middle >= 0.96' 'efficiency_soft >= 0.85' 'whole_hard >= 0.96' \
        'efficiency_incomplete >= 0.8' 'fake_share <= 0.045' 'vertex_efficiency >= 0.9'
}

@test "the ITS gives the same bits on every backend, instruction set and batch size" {
    local instructions
    agreed_its_job "$ITS/frames.raw" | compare - "$ITS/all.arrows"
    for instructions in portable avx2; do
        HITPIPE_CPU=$instructions its_job "$ITS/frames.raw" -b cpu --batch 7 >other.arrows 2>message ||
            { grep 'processor lacks' message && continue; }
        compare other.arrows "$ITS/all.arrows"
    done
    unpack -c "$ITS_CONDITIONS" --batch 1 "$ITS/frames.raw" | pixel-cluster -k digis -j 3 |
        track -k hits --batch 3 | vertex | compare - "$ITS/all.arrows"
}

@test "a faint collision is found beside central ones" {
    reconstruct busy --events 1 --central 2 --pile-up 6 --seed 3
    meets busy/frames out.arrows 'efficiency_hard >= 0.98' 'efficiency_middle >= 0.92' \
        'fake_share <= 0.06' 'vertex_efficiency >= 0.55' # three collisions have under ten tracks
    # It takes the last pass to find the one with twenty.
    track --passes 4 out.arrows | vertex >bright.arrows
    (($(rows vertices out.arrows) > $(rows vertices bright.arrows)))
}

@test "dead chips, the other polarity and a displaced beam cost the ITS little" {
    reconstruct odd --events 8 --seed 2 --dead-modules 0.08 --field 0.5 --beam 0.12,-0.08,3
    local good=('efficiency_hard >= 0.98' 'efficiency_middle >= 0.95' 'efficiency_incomplete >= 0.8'
        'fake_share <= 0.06' 'vertex_efficiency >= 0.85' 'vertex_x_um <= 20' 'vertex_y_um <= 20')
    meets odd/frames out.arrows "${good[@]}" "${HONEST_ERRORS[@]}"
    # Even if the conditions do not say where the beam is.
    echo '{"field_tesla": 0.5}' >odd/conditions/its.json
    its_job odd/frames.raw >out.arrows
    meets odd/frames out.arrows "${good[@]}" 'pull_tip <= 1.25' 'pull_zip <= 1.25'
}

@test "frames of noise have hits, but no tracks or vertices" {
    reconstruct noise --events 8 --pile-up 0 --noise 5000
    (($(rows hits out.arrows) > 30000 && $(rows vertices out.arrows) == 0))
    (($(rows tracks out.arrows) == 0))
}

@test "the first pass finds whole tracks, and later ones add soft and incomplete ones" {
    track --passes 1 "$ITS/all.arrows" | vertex >first.arrows
    helper its_score "$ITS/frames" first.arrows |
        helper require 'whole_hard >= 0.96' 'efficiency_soft <= 0.3' 'efficiency_incomplete == 0'
    track --min-pt 0.5 "$ITS/all.arrows" | vertex >stiff.arrows
    helper its_score "$ITS/frames" stiff.arrows |
        helper require 'efficiency_hard >= 0.97' 'efficiency_soft <= 0.01'
}

@test "the reference sample with one central collision in a frame" {
    reconstruct_shared central1
    meets "$SHARED/alice-its/pbpb/central1" out.arrows 'efficiency_hard >= 0.99' \
        'efficiency_middle >= 0.97' 'efficiency_soft >= 0.9' 'whole_hard >= 0.97' 'fake_share <= 0.03'
}

@test "the reference sample with five central collisions in a frame" {
    reconstruct_shared central5
    meets "$SHARED/alice-its/pbpb/central5" out.arrows 'efficiency_hard >= 0.99' \
        'efficiency_middle >= 0.95' 'fake_share <= 0.05' 'vertex_efficiency == 1'
}

@test "the reference sample of minimum bias" {
    reconstruct_shared minbias
    meets "$SHARED/alice-its/pbpb/minbias" out.arrows 'efficiency_hard >= 0.99' \
        'fake_share <= 0.03' 'vertex_efficiency >= 0.9'
}
