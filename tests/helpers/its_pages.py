"""its_pages.py COMMAND ARGUMENT...: writes and rearranges the ITS's readout pages.

faults RAW [STREAM]  an orbit for each breach of the protocol; with STREAM, checks its unpacking
interleave IN OUT    the same pages, the links taking turns at random
by_link IN OUT       all orbits of one link, then the next
flip IN OUT          bits flipped anywhere but in the pages' lengths
crowd OUT            a frame whose hits all lie in one narrow cone
"""

import random
import struct
import sys
from collections import defaultdict

from tables import pixel_of, read_stream

HEADER_BYTES, ORBIT_CROSSINGS = 64, 3564
INNER, OUTER = 0x0000, 0x5103  # layer 0, stave 0; and layer 5, stave 3, second half
OUTER_CHIP = 6480 + 3 * 196 + 14 * (7 + 2)  # the first of module 2 in that half


def word(kind, content=b""):
    return content.ljust(9, b"\0") + bytes([kind])


def trigger(orbit, crossing=0, flags=0):
    return word(0xE8, struct.pack("<HHI", flags, crossing, orbit % 2**32))


def data(kind, stream):
    stream = bytes.fromhex(stream) if isinstance(stream, str) else stream
    return b"".join(word(kind, stream[i : i + 9]) for i in range(0, len(stream), 9))


ACTIVE, DONE, UNFINISHED = word(0xE0, b"\xff\xff\xff\x0f"), word(0xF0, bytes(8) + b"\1"), word(0xF0)
GOOD = data(0x20, "a000 c1 4805 b0")  # region 1, double column 2, address 5
PIXEL = (0, 2, 37)


def page(orbit, words, counter=0, closes=0, link=INNER, detector=32, data_format=2):
    size = HEADER_BYTES + len(words)
    header = struct.pack(
        "<BBHxB2xHH8xIB", 7, 64, link, detector, size, size, orbit % 2**32, data_format
    )
    return (header.ljust(36, b"\0") + struct.pack("<HB", counter, closes)).ljust(64, b"\0") + words


def orbit_of(orbit, *bodies, link=INNER):
    pages = [page(orbit, ACTIVE + body, i, link=link) for i, body in enumerate(bodies)]
    return b"".join(pages) + page(orbit, word(0xE4), len(bodies), 1, link)


def frame(orbit, words, link=INNER):
    return orbit_of(orbit, trigger(orbit) + words + DONE, link=link)


def in_two_pages(orbit, flags=1 << 14):
    first = trigger(orbit) + data(0x20, "f1f0f1f0f1 a000 c1 48") + UNFINISHED
    return orbit_of(orbit, first, trigger(orbit, 0, flags) + data(0x20, "05 b0") + DONE)


def with_strays(orbit):
    """Pages that belong to no open orbit are reported with the earliest that is."""
    foreign = page(orbit, GOOD, detector=3) + page(orbit, GOOD, data_format=1)
    misdated = page(orbit + 2**20, trigger(orbit) + GOOD + DONE)
    return frame(orbit, GOOD) + foreign + frame(orbit - 300, GOOD) + misdated


# The pages of an orbit, the kinds of error, and the pixels that survive.
CASES = [
    (with_strays, [161, 162, 163, 163, 167], [PIXEL]),
    (lambda o: frame(o, GOOD), [], [PIXEL]),
    (in_two_pages, [], [PIXEL]),
    (lambda o: frame(o, data(0x20, "a000 df 3ffd 02 b0")), [], [(0, 510, 1023), (0, 511, 1022)]),
    (
        lambda o: frame(o, data(0x5A, "e000 a600 c0 4000 b0") + data(0x54, "a900c04000b0"), OUTER),
        [],
        [(OUTER_CHIP + 6, 0, 0), (OUTER_CHIP + 8, 0, 0)],
    ),
    (lambda o: orbit_of(o, trigger(o, 0, 1 << 13)), [], []),
    (lambda o: frame(o, GOOD, 0x000C), [160, 160], []),
    (lambda o: frame(o, GOOD) * 2, [164, 164], [PIXEL]),
    (lambda o: page(o, trigger(o) + GOOD + DONE) + page(o, b"", 2, 1), [165], [PIXEL]),
    (lambda o: page(o, trigger(o) + GOOD + DONE), [166], [PIXEL]),
    (lambda o: orbit_of(o, trigger(o + 1) + GOOD + DONE), [167], [PIXEL]),
    (lambda o: frame(o, word(0x99) + GOOD), [170], [PIXEL]),
    (lambda o: orbit_of(o, trigger(o, ORBIT_CROSSINGS) + GOOD + DONE), [171, 172], []),
    (lambda o: frame(o, DONE + GOOD), [172], []),
    (lambda o: orbit_of(o, trigger(o) + GOOD), [173], [PIXEL]),
    (lambda o: in_two_pages(o, 0), [173], [PIXEL]),
    (lambda o: orbit_of(o, trigger(o, 0, 1 << 14) + GOOD + DONE), [172, 174], []),
    (lambda o: frame(o, word(0x29) + word(0x48) + GOOD), [175, 175], [PIXEL]),
    (lambda o: frame(o, word(0x47), OUTER), [175], []),
    (lambda o: frame(o, word(0xE0, b"\2") + GOOD), [176], [PIXEL]),
    (lambda o: frame(o, data(0x20, "a000 c1 4805 90 4807 b0")), [180], [PIXEL]),
    (lambda o: frame(o, GOOD + data(0x21, "a200 c1 4805 b0")), [181], [PIXEL]),
    (lambda o: frame(o, GOOD + GOOD), [181], [PIXEL]),
    (lambda o: frame(o, data(0x20, "f1 a000 c1 4805 f0f1 48")), [182], [PIXEL]),
    (lambda o: frame(o, data(0x20, "a000 df 3fff 01 b0")), [183], [(0, 511, 1022)]),
    (lambda o: frame(o, data(0x20, "a000 c1 4805 b4")), [184], [PIXEL]),
    (lambda o: frame(o, data(0x20, "f4 a000 c1 4805 b0")), [185], [PIXEL]),
]


def faults(raw, stream=None):
    orbits = [(2**32 - 10 + i) % 2**32 for i in range(len(CASES))]  # the counter wraps
    if stream is None:
        write(raw, (make(orbit) for (make, _, _), orbit in zip(CASES, orbits, strict=True)))
        return
    events = read_stream(stream)
    assert [event["event"] for event in events] == [orbit * ORBIT_CROSSINGS for orbit in orbits]
    for number, ((_, kinds, pixels), event) in enumerate(zip(CASES, events, strict=True)):
        assert [pixel_of(digi) for digi in event["digis"]] == pixels, (number, event["digis"])
        assert sorted(row["kind"] for row in event["errors"]) == kinds, (number, event["errors"])


def write(path, parts):
    with open(path, "wb") as file:
        file.writelines(parts)


def pages_of(path):
    with open(path, "rb") as file:
        while header := file.read(HEADER_BYTES):
            yield header + file.read(struct.unpack_from("<H", header, 8)[0] - HEADER_BYTES)


def links_of(path):
    links = defaultdict(list)
    for one in pages_of(path):
        links[one[2:4]].append(one)
    return links


def interleave(source, target):
    links = links_of(source)
    turns = [link for link, pages in links.items() for _ in pages]
    random.shuffle(turns)
    write(target, (links[link].pop(0) for link in turns))


def by_link(source, target):
    write(target, (one for pages in links_of(source).values() for one in pages))


def flip(source, target):
    pages = [bytearray(one) for one in pages_of(source)]
    for one in random.choices(pages[1:], k=3000):
        place = random.choice([2, 3, 5, *range(16, len(one))])
        one[place] ^= 1 << random.randrange(8)
    write(target, pages)


def crowd(target):
    """Every fourth pixel each way, on the middle chip of each inner layer's first stave."""
    regions = (
        bytes([0xC0 + region])
        + b"".join(
            struct.pack(">H", 0x4000 | double << 10 | address)
            for double in range(0, 16, 2)
            for address in range(0, 1024, 8)
        )
        for region in range(32)
    )
    words = data(0x24, b"\xa4\0" + b"".join(regions) + b"\xb0")
    parts = [words[i : i + 5000] for i in range(0, len(words), 5000)]
    bodies = [
        trigger(1, 0, (i > 0) << 14) + part + (UNFINISHED if i + 1 < len(parts) else DONE)
        for i, part in enumerate(parts)
    ]
    write(target, (orbit_of(1, *bodies, link=layer << 12 | 0x100) for layer in range(3)))


if __name__ == "__main__":
    random.seed(1)
    commands = {each.__name__: each for each in (faults, interleave, by_link, flip, crowd)}
    commands[sys.argv[1]](*sys.argv[2:])
