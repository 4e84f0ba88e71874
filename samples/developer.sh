#!/usr/bin/env bash
# usage: developer.sh OLD_BIN NEW_BIN CONDITIONS RAW_FILE [TRUTH]
# Shows that a change altered nothing (exit 0), or what it altered (exit 1) and, given the folder of
# truth, whether that was for the better. OLD_BIN and NEW_BIN hold the two builds' commands.
set -euo pipefail
(($# == 4 || $# == 5)) || { sed -n 's/^# usage/usage/p' "$0" >&2 && exit 2; }
old=$1 new=$2 conditions=$3 raw=$4 truth=${5:-}
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# Keeping every table lets compare name the first stage that differs.
reconstruct() {
    "$1/unpack" -k all -c "$conditions" "$raw" | "$1/pixel-cluster" | "$1/track" | "$1/vertex"
}

reconstruct "$old" >"$work/old"
reconstruct "$new" >"$work/new"

status=0
compare "$work/old" "$work/new" || status=$?
if ((status == 1)) && [[ $truth ]]; then
    for build in old new; do
        compare --truth "$truth" "$work/$build" | sed '/^$/,$d' >"$work/$build.figures"
    done
    printf '\nThe figures of merit that moved, old and new:\n'
    diff --side-by-side --suppress-common-lines --expand-tabs "$work"/{old,new}.figures || true
fi
exit "$status"
