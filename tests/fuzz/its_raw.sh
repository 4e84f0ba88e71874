# shellcheck shell=sh
# first_pages COUNT: the whole pages at the start of standard input.
first_pages() {
    cat >pages
    end=0
    for _ in $(seq "$1"); do
        end=$((end + $(od -An -tu2 -j$((end + 8)) -N2 pages)))
    done
    head -c $end pages
}

for format in padded packed; do
    simulate --detector alice-its --events 2 --pile-up 0 --noise 20000 --format $format -o .
    first_pages 4 <frames.raw >seeds/inner-$format
    tail -c +$(($(first_pages 288 <frames.raw | wc -c) + 1)) frames.raw | first_pages 2 \
        >seeds/outer-$format
done
# These stages do not parse the chips, and a short file is quicker to hash.
mkdir -p short
cp conditions/its.json short
head -n 9 conditions/its2_chips.csv >short/its2_chips.csv
