# Makes the simulated samples that several files use, each with the main job's output beside it.

# Any failure but a backend's absence is left for the tests to find.
available_backends() {
    local backend
    for backend in cuda hip opencl; do
        [[ $(unpack -b "$backend" </dev/null 2>&1) == *"cannot use the $backend"* ]] || echo "$backend"
    done
}

setup_suite() {
    # shellcheck source=tests/common.bash
    source "$(dirname "${BASH_SOURCE[0]}")/common.bash"
    make_sample "$SAMPLE" --events 6 --pile-up 20 --digis
    make_sample "$TINY" --events 3 --pile-up 0 --digis
    export OTHER_BACKENDS=${OTHER_BACKENDS-$(available_backends | xargs)}
}
