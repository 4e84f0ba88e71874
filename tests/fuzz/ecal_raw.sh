# shellcheck shell=sh
# The conditions hold only the first few towers, so that they are quick to read.
simulate --detector cms-ecal --events 1 --pile-up 0 --showers 100 --dead-modules 0.3 \
    --crystal-shapes --laser-drift 0.2 --format raw-bin -o .
for name in EEMap.txt ecal_channels.csv ecal_laser.csv; do
    head -n 200 conditions/$name >short && mv short conditions/$name
done
# Events of the first one and the first ten fragments; the tenth is a barrel DCC's.
end=4
for count in 1 2 3 4 5 6 7 8 9 10; do
    end=$((end + 8 + $(od -An -tu4 -j$((end + 4)) -N4 raw.bin)))
    case $count in
    1) { printf '\1\0\0\0' && head -c $end raw.bin | tail -c +5; } >seeds/endcap ;;
    10) { printf '\12\0\0\0' && head -c $end raw.bin | tail -c +5; } >seeds/barrel ;;
    esac
done
