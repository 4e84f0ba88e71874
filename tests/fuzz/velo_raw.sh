# shellcheck shell=sh
for format in json mdf mdf-zlib; do
    simulate --detector lhcb-velo --events 2 --pile-up 0 --noise 5 --dead-modules 0.3 --format $format -o .
    mv "$(find . -maxdepth 1 -name events.mdf -o -name 'velo_event_*0.json')" seeds/$format
done
cp VP/* seeds
# Without its checksum, a changed record reaches the inflater.
dd if=/dev/zero of=seeds/mdf-zlib bs=1 seek=12 count=4 conv=notrunc status=none
