# shellcheck shell=sh
simulate --detector alice-its --events 1 --pile-up 0 -o .
cp conditions/its.json seeds
head -n 5 conditions/its2_chips.csv >seeds/its2_chips.csv
