# Makes the simulated samples that several files use, each with the main job's output beside it.

setup_suite() {
    # shellcheck source=tests/common.bash
    source "$(dirname "${BASH_SOURCE[0]}")/common.bash"
    make_sample "$SAMPLE" --events 6 --pile-up 20 --digis
    make_sample "$TINY" --events 3 --pile-up 0 --digis
}
