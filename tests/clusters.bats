#!/usr/bin/env bats
# Digis against the truth, and hits against a reference that shares no code with the kernels.

load common

# check_hits RAW_FILE DIGIS_CSV: on this processor's widest vectors; all other code must agree.
check_hits() {
    unpack -k all -c "$CONDITIONS" "$1" | pixel-cluster >hits.arrows
    helper check_hits "$CONDITIONS" "$2" hits.arrows
    unpack -c "$CONDITIONS" "$1" | HITPIPE_CPU=portable pixel-cluster -k all | compare - hits.arrows
    for backend in $OTHER_BACKENDS; do
        chain -b "$backend" unpack -c "$CONDITIONS" "$1" 'then' pixel-cluster -k all | compare - hits.arrows
    done
}

check_pattern() {
    helper draw "$CONDITIONS" "$1"
    check_hits raw.bin digis.csv
}

check_word_order() {
    helper repack "$TINY/raw.bin" raw.bin raw-bin "$1"
    check_hits raw.bin "$TINY/digis.csv"
    same_table hits hits.arrows "$TINY/all.arrows"
}

@test "simulated events give the true digis and the reference's hits" {
    simulate --events 2 --pile-up 20 --digis -o .
    check_hits raw.bin digis.csv
}

@test "dead modules give no digis" {
    simulate --events 2 --pile-up 2 --dead-modules 0.2 --digis -o .
    CONDITIONS=conditions check_hits raw.bin digis.csv
}

@test "shuffled words give the same hits" { check_word_order shuffled; }

@test "a module's words in separate stretches give the same hits" { check_word_order split; }

@test "every copy of a repeated pixel is dropped" { check_pattern repeats; }

@test "pixels in the corners of modules" { check_pattern corners; }

@test "clusters on pixels of double width" { check_pattern wide_pixels; }

@test "tangled clusters" { check_pattern tangled; }

@test "a cluster that winds through a whole module" { check_pattern serpent; }

@test "a module with 8,000 pixels fired" { check_pattern noisy_module; }

@test "a module with every pixel fired" { check_pattern whole_module; }

@test "thousands of clusters in a module" { check_pattern many_clusters; }
