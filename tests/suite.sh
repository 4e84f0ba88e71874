#!/bin/sh
# Runs the unit tests and the bats files, or gives bats the arguments, and prints the totals.
#
#   HITPIPE_BIN     the binaries under test (bin)
#   HITPIPE_BUILD   the build that holds the unit tests (build)
#   HITPIPE_SHARED  the reference samples (../shared); tests that need them skip without them
#   HITPIPE_PYTHON  a Python with numpy and pyarrow (that of build/venv, else python3)
#   OTHER_BACKENDS  those to test besides cpu (all that are available)
set -u
cd "$(dirname "$0")/.." || exit
[ $# -gt 0 ] || set -- tests

if ! printf 'Bats 1.7.0\n%s\n' "$(bats --version)" | sort -CV; then
    echo "The tests need bats 1.7 or later, as in Debian 12 and Ubuntu 24.04." >&2
    exit 1
fi

report=$(mktemp)
trap 'rm -f "$report"' EXIT
bats --tap --print-output-on-failure "$@" </dev/null | tee "$report"

# bats announces how many tests there are, so those that never report count as failed.
awk '
    /^1\.\.[0-9]+$/ { planned = substr($0, 4) }
    /^ok .* # skip/ { skipped++; next }
    /^ok / { passed++ }
    /^not ok / { failed++ }
    END {
        if (planned - passed - skipped > failed) failed = planned - passed - skipped
        printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
        exit failed || !planned
    }' "$report"
