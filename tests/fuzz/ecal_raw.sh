# shellcheck shell=sh
# The conditions hold only the first few towers, so that they are quick to read.
simulate --detector cms-ecal --events 1 --pile-up 0 --showers 100 --dead-modules 0.3 \
    --crystal-shapes --laser-drift 0.2 --format raw-bin -o .
for name in EEMap.txt ecal_channels.csv ecal_laser.csv; do
    head -n 200 conditions/$name >short && mv short conditions/$name
done
# The first fragment is an endcap DCC's, and the tenth a barrel one's.
end=4
for count in 1 2 3 4 5 6 7 8 9 10; do
    length=$(($(od -An -tu4 -j$((end + 4)) -N4 raw.bin)))
    end=$((end + 8 + length))
    case $count in
    1 | 10) head -c $end raw.bin | tail -c $length >seeds/dcc-$count ;;
    esac
done
