#!/bin/sh
# usage: on-call.sh RAW_FILE OUTPUT [-c CONDITIONS]...
# Finds the events with errors in a raw file, shows what is wrong, and cuts them out for a colleague.
set -eu
[ $# -ge 2 ] || { sed -n 's/^# usage/usage/p' "$0" >&2 && exit 2; }
raw=$1 output=$2
shift 2

echo "== The file"
inspect "$@" "$raw"

printf '\n== The events with errors\n'
inspect "$@" --errors --table events --format text "$raw"

printf '\n== The words at fault\n'
inspect "$@" --errors --words "$raw" |
    awk '/\^\^\^/ { print word } /^[^ ]|ERROR/ { print } !/ERROR/ { word = $0 }'

pick "$@" --errors -o "$output" "$raw"
printf '\nThose events are in %s, unchanged.\n' "$output"
