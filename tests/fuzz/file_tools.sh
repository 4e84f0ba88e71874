# shellcheck shell=sh
simulate --events 2 --pile-up 0 --dead-modules 0.7 -o .
unpack -k all -c conditions raw.bin | pixel-cluster | track | vertex >all.arrows
cp all.arrows seeds
pick --fed 1200-1203 raw.bin >seeds/raw-bin
pick --fed 1200-1203 --format frd -o seeds/frd raw.bin
simulate --detector cms-ecal --events 2 -o ecal
pick --fed 601,610 ecal/events.raw >seeds/ecal
simulate --detector lhcb-velo --events 2 --pile-up 0 --format mdf-zlib -o velo
cp velo/events.mdf seeds/mdf-zlib
pick --source 0-20 velo/events.mdf >seeds/mdf
pick --source 0-20 velo/VP/* >seeds/banks
simulate --detector alice-its --events 6 --pile-up 0 -o its
pick --source 0,12288 its/frames.raw >seeds/pages
