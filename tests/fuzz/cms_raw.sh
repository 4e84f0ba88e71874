# shellcheck shell=sh
for format in raw-bin frd frd-headerless; do
    simulate --events 2 --pile-up 0 --dead-modules 0.8 --format $format -o .
    mv "$(find . -maxdepth 1 -name raw.bin -o -name events.raw)" seeds/$format
done
