"""repack.py RAW_BIN OUTPUT CONTAINER [CHANGE]...: the same events in another form."""

import random
import sys
from functools import partial

from raw_files import (
    make_fragment,
    read_raw_bin,
    words_of,
    write_frd,
    write_raw_0001,
    write_raw_bin,
)

ECAL_FED = 610


def reorder_words(event, reorder):
    return [(fed, make_fragment(fed, reorder(words_of(fragment)))) for fed, fragment in event]


def shuffled(words):
    return random.Random(1).sample(words, len(words))


def in_three_stretches(words):
    return words[0::3] + words[1::3] + words[2::3]


def of_each_event(change):
    return lambda events: [change(event) for event in events]


CONTAINERS = {
    "raw-bin": write_raw_bin,
    "frd-5": partial(write_frd, version=5),
    "frd-6": write_frd,
    "raw-0001": write_raw_0001,
}
CHANGES = {
    "shuffled": of_each_event(partial(reorder_words, reorder=shuffled)),
    "split": of_each_event(partial(reorder_words, reorder=in_three_stretches)),
    "descending": of_each_event(lambda event: event[::-1]),
    "5-feds": of_each_event(lambda event: event[:5]),
    "6-feds": of_each_event(lambda event: event[:6]),
    "with-ecal": of_each_event(lambda event: [(ECAL_FED, make_fragment(ECAL_FED, [1, 2])), *event]),
    "emptied": of_each_event(partial(reorder_words, reorder=lambda words: [])),
    "no-feds": of_each_event(lambda event: []),
    "first": lambda events: events[:1],
}

if __name__ == "__main__":
    source, output, container, *changes = sys.argv[1:]
    events = read_raw_bin(source)
    for change in changes:
        events = CHANGES[change](events)
    CONTAINERS[container](output, events)
