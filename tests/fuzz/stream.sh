# shellcheck shell=sh
simulate --events 2 --pile-up 0 --dead-modules 0.6 -o .
unpack --batch 1 -c conditions raw.bin >seeds/digis
pixel-cluster seeds/digis >seeds/hits
track seeds/hits >seeds/tracks
pixel-cluster -k all seeds/digis | track | vertex >seeds/all
