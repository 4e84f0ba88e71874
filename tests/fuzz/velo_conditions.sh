# shellcheck shell=sh
simulate --detector lhcb-velo --events 1 --pile-up 1 -o .
cat conditions/velo_geometry.bin conditions/velo_beam.csv >seeds/nominal
