"""ecal_cases.py CONDITIONS KIND [STREAM]: writes raw.bin, or checks what unpack made of it.

KIND is `damage` (an event for each integrity rule), `random` (sound events of every form, seeded)
or `noise` (sound events with random bits flipped, of which nothing is expected).
"""

import random
import sys

from ecal_pack import (
    BARREL_DCCS,
    FORCED,
    MARKED_ONLY,
    PLACES,
    QUIET,
    SELECTIVE,
    SUPPRESSED,
    X1,
    X6,
    X12,
    Dcc,
    Tower,
    dccs_of,
    read_map,
)
from raw_files import write_raw_bin
from tables import read_stream

DCC, TOWERS, SOME_PLACES = 20, (2, 5, 6, 9), ((1, 1), (2, 4), (5, 5))
TCC_AT, SRP_AT = 9, 27
NO_PRIMITIVE = 0xFFFF


def at(tower, record=None, records=3):
    """The position of a tower, counted from 0, or of one of its records."""
    return 33 + tower * (1 + 3 * records) + (0 if record is None else 1 + 3 * record)


def usual(places=SOME_PLACES, **settings):
    towers = [Tower(number, [(*place, QUIET) for place in places]) for number in TOWERS]
    return Dcc(DCC, towers, **settings)


def with_tower(**changes):
    dcc = usual()
    vars(dcc.towers[1]).update(changes)
    return dcc


def with_record(place=SOME_PLACES[1], samples=QUIET, dcc=None):
    dcc = dcc or usual()
    dcc.towers[1].records[1] = (*place, samples)
    return dcc


def damage_cases():
    """A DCC, the (tower, record) pairs or whole towers that it loses, and its (position, kind)s."""
    everything, rest, end_of_tower = [0, 1, 2, 3], [1, 2, 3], [(1, 1), (1, 2)]
    yield usual(), [], []
    yield usual(kept_words=3), everything, []
    yield usual(kept_words=6), everything, [(1, 80)]
    yield usual(flipped={1: 1}), everything, [(1, 80)]
    yield usual(trigger_type=3), everything, [(0, 81)]
    yield usual(kept_words=20), everything, [(TCC_AT, 82)]
    yield usual(kept_words=30), everything, [(SRP_AT, 82)]
    for bit, kind in ((0, 83), (48, 84), (16, 85), (32, 85)):
        yield usual(flipped={TCC_AT: 1 << bit}), [], [(TCC_AT, kind)]
    for bit, kind in ((48, 86), (16, 87), (32, 87)):
        yield usual(flipped={SRP_AT: 1 << bit}), everything, [(SRP_AT, kind)]
    yield usual(version=0, flipped={TCC_AT: 1 << 16, SRP_AT: 1 << 32, at(1): 1 << 16}), [], []
    for status in (2, 3, 5, 6, 8, 12):
        yield usual(statuses={20: status}), [], [(5, 88)]
    yield usual(statuses={5: 13, 6: 15, 7: 1}), [], []

    yield usual(statuses={3: 0, 4: 0}), [], [(at(1), 89), (at(1), 90)]
    yield usual(statuses={68: 0}), [], [(at(4), 90)]
    swapped = usual()
    swapped.towers[1:3] = swapped.towers[2:0:-1]
    yield swapped, [2, 3], [(at(1), 89), (at(2), 89)]  # each search is for a later tower
    for bit, kind in ((2, 89), (16, 91), (32, 91), (8, 92)):
        yield with_tower(flipped=1 << bit), [1], [(at(1), kind)]
    for length, kind in ((0, 93), (3, 93), (31, 82), (511, 82)):
        yield with_tower(length=length), rest, [(at(1), kind)]
    too_long = usual(PLACES)
    too_long.towers[1].length = 79
    yield too_long, rest, [(at(1, records=25), 93)]
    yield usual(modes=0), everything, [(at(0), 93)]
    yield usual(modes=SUPPRESSED | MARKED_ONLY), everything, [(at(0), 93)]

    for place in ((0, 1), (6, 1), (2, 0), (2, 7)):
        yield with_record(place), end_of_tower, [(at(1, 1), 94)]
    yield with_record((1, 1)), end_of_tower, [(at(1, 1), 95)]
    yield with_record((3, 3), dcc=usual(PLACES, modes=0)), [(1, 1)], [(at(1, 1, 25), 94)]
    for samples, kind in (
        ([4095] * 10, 96),
        (QUIET[:2] + [4095] * 8, 96),
        (QUIET[:4] + [4095] * 4 + [X1 | 900] * 2, 96),
        (QUIET[:8] + [4095, 4094], 96),
        (QUIET[:4] + [X6 | 900] * 5 + QUIET[:1], 97),
        ([X1 | 900] + [X6 | 900] * 9, 97),
    ):
        yield with_record(samples=samples), [(1, 1)], [(at(1, 1), kind)]
    for samples in (
        QUIET[:9] + [4095],
        QUIET[:8] + [4095] * 2,
        QUIET[:3] + [4095] * 5 + [X1 | 900, X12 | 900],
    ):
        yield with_record(samples=samples), [], []


def digis_of(dcc, detids, lost=()):
    return [
        {"detid": detids[dcc.number, tower.number, strip, crystal], "samples": samples}
        for i, tower in enumerate(dcc.towers)
        for j, (strip, crystal, samples) in enumerate(tower.records)
        if i not in lost and (i, j) not in lost
    ]


def errors_of(dcc, faults):
    return [(600 + dcc.number, 8 * position, kind) for position, kind in faults]


def damage(detids):
    """Each damaged DCC lies between two sound ones."""
    for dcc, lost, faults in damage_cases():
        before, after = Dcc(DCC - 1, usual().towers), Dcc(DCC + 1, usual().towers)
        digis = digis_of(before, detids) + digis_of(dcc, detids, lost) + digis_of(after, detids)
        yield [before, dcc, after], digis, errors_of(dcc, faults)
    dcc, tower, *place = next(key for key in detids if (*key[:2], 5, 5) not in detids)
    partial = Dcc(dcc, [Tower(tower, [(*place, QUIET), (5, 5, QUIET)])])
    yield [partial], digis_of(partial, detids, [(0, 1)]), errors_of(partial, [(55, 98)])


def random_frame(draw):
    """Any frame that passes the gain rules."""
    gains = sorted(draw.choices((X12, X6, X1), (12, 1, 1), k=10))
    samples = [gain | draw.randrange(4096) for gain in gains]
    first = draw.randrange(3, 100)
    return samples[:first] + [draw.randrange(4096)] * (10 - first)


def vary(dcc, draw):
    barrel = dcc.number in BARREL_DCCS
    dcc.version, dcc.trigger_type = draw.randrange(3), draw.choice((1, 2))
    dcc.crossing, dcc.triggers = draw.choice((1, 3564, 2000)), draw.choice((0, 1, 4096, 999999))
    dcc.modes = draw.choice((SELECTIVE, SUPPRESSED, SELECTIVE | SUPPRESSED | FORCED))
    if dcc.modes & FORCED and dcc.version == 2 and not barrel:
        dcc.statuses = {tower.number: 7 for tower in dcc.towers}
    dcc.has_trigger_blocks = draw.random() < 0.9
    dcc.pseudo_strips = not barrel and draw.random() < 0.5
    dcc.primitives = {(tcc, i): draw.randrange(8192) for tcc, _ in dcc.tccs() for i in range(68)}


def random_events(detids):
    draw, addresses = random.Random(7), list(detids)
    for size in (0, 1, 15, 16, 17, 3000, 0, 500, 40, 8000):
        dccs = dccs_of({key: random_frame(draw) for key in draw.sample(addresses, size)})
        for dcc in dccs:
            vary(dcc, draw)
        yield dccs, [digi for dcc in dccs for digi in digis_of(dcc, detids)], []


def noise(detids):
    draw = random.Random(8)
    for dccs, _, _ in random_events(detids):
        for dcc in dccs:
            positions = range(1, len(dcc.words()) - 1)
            dcc.flipped = {p: 1 << draw.randrange(64) for p in positions if draw.random() < 0.05}
        yield dccs, None, None


def expected_primitives(dcc):
    primitives = [NO_PRIMITIVE] * 112
    for tcc, towers in dcc.tccs() if dcc.has_trigger_blocks else ():
        first = 0 if towers == 68 else 28 * (tcc % 2 + 2 * (towers == 16))
        for tower in range(towers):
            slot = tower ^ 3 if dcc.number in range(28, 46) else tower
            slot += 8 * (towers == 16 and dcc.version >= 1 and tower >= 8)
            primitives[first + tower] = dcc.primitives[tcc, slot]
    return primitives


def check(kind, cases, events):
    for entry, ((dccs, digis, errors), event) in enumerate(zip(cases, events, strict=True)):
        found = [(error["source"], error["offset"], error["kind"]) for error in event["errors"]]
        assert found == errors, f"event {entry}: errors {found}, not {errors}"
        assert event["ecal_digis"] == digis, f"event {entry}: wrong digis"
        if kind == "random":
            rows = [(row["dcc"], row["primitives"]) for row in event["ecal_dccs"]]
            assert rows == [(dcc.number, expected_primitives(dcc)) for dcc in dccs], entry


if __name__ == "__main__":
    conditions, kind, *stream = sys.argv[1:]
    cases = {"damage": damage, "random": random_events, "noise": noise}[kind](read_map(conditions))
    if stream:
        check(kind, cases, read_stream(stream[0]))
    else:
        write_raw_bin("raw.bin", [[dcc.fragment() for dcc in dccs] for dccs, _, _ in cases])
