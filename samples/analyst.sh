#!/bin/sh
# The analyst's day: rates, plots and a data frame, from a CMS stream that has been through vertex.
#
#   samples/analyst.sh STREAM FOLDER
#
# Needs gnuplot, and a Python with polars (set PYTHON to choose one).
set -eu
samples=$(dirname "$0")
stream=${1:?name a stream} folder=${2:?name a folder for the results}
mkdir -p "$folder"

# Rates: how often each line would fire at an input of 100 kHz.
trigger -l "$samples/cms.lines" --input-rate 100e3 --drop --rates "$folder/rates.csv" \
    -o "$folder/accepted.arrows" "$stream"
cut -d, -f1,5,10- "$folder/rates.csv"

# Plots: the standard set and one of our own, of the accepted events.
monitor "$folder/accepted.arrows" -o "$folder/report.html" -o "$folder/histograms.json" \
    --standard all -H 'leading_pt: max(tracks.pt) log title "The hardest track"'

# A data frame: a row for each track, with its event's decisions.
"${PYTHON:-python3}" "$samples/track_frame.py" "$folder/accepted.arrows"
