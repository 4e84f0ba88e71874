# shellcheck shell=sh
simulate --events 1 --pile-up 0 --dead-modules 0.05 -o .
head -c 32 /dev/zero >seeds/no-change
