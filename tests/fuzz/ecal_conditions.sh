# shellcheck shell=sh
sh -e "$(dirname "$0")/ecal_raw.sh"
{ printf '\1\0\0\0' && head -c $((12 + $(wc -c <seeds/dcc-1))) raw.bin | tail -c +5; } >event.bin
rm seeds/dcc-*
mkdir -p linked
awk -F, 'NR <= 3 {
    printf "%s", $1
    for (i = 0; i < 12; i++) for (j = i; j < 12; j++) printf ",%s", NR == 1 ? "cov_" i "_" j : (i == j) / 1e5
    print ""
}' conditions/ecal_channels.csv >conditions/ecal_covariances.csv
# In the order of the detector's files; the character 0 is a multiple of their count.
number=0
for name in ecal_channels.csv ecal_pulse.json EEMap.txt ecal_covariances.csv ecal_laser.csv \
    ecal_trigger.csv; do
    { printf %s $number && cat conditions/$name; } >seeds/$name
    number=$((number + 1))
done
