"""Packs ECAL fragments, sound or not. It shares nothing with the simulator's packer."""

import struct
from dataclasses import dataclass, field
from pathlib import Path

X12, X6, X1 = (gain << 12 for gain in (1, 2, 3))
QUIET = [X12 | 200] * 10
BARREL_DCCS = range(10, 46)
PLACES = [(strip, crystal) for strip in range(1, 6) for crystal in range(1, 6)]
SELECTIVE, SUPPRESSED, MARKED_ONLY, FORCED = 1, 2, 4, 8
TOWER_MARKER = 3 << 62 | 3 << 30


def barrel_detid(dcc, tower, strip, crystal):
    row, column = divmod(tower - 1, 4)
    outwards = row >= 3 and (row - 3) % 4 < 2
    ring = 5 * row + (strip if outwards else 6 - strip)
    place = 5 * column + (crystal if outwards == (strip % 2 == 1) else 6 - crystal)
    iphi = 20 * (dcc - 10) + place if dcc < 28 else 20 * (dcc - 28) + 21 - place
    return 0x32000000 | (dcc >= 28) << 16 | ring << 9 | iphi


def read_map(conditions):
    """The detid at each (DCC, tower, strip, crystal), in the order of the readout."""
    detids = {}
    for line in Path(conditions, "EEMap.txt").read_text().splitlines():
        x, y, z, _, *address = map(int, line.split())
        detids[tuple(address[:4])] = 0x34000000 | (z > 0) << 14 | x << 7 | y
    for dcc in BARREL_DCCS:
        for tower in range(1, 69):
            for place in PLACES:
                detids[dcc, tower, *place] = barrel_detid(dcc, tower, *place)
    return dict(sorted(detids.items()))


@dataclass
class Tower:
    number: int
    records: list  # of (strip, crystal, samples)
    flipped: int = 0  # bits of the header
    length: int | None = None

    def words(self, counters):
        length = 1 + 3 * len(self.records) if self.length is None else self.length
        words = [(TOWER_MARKER | self.number | 10 << 8 | counters | length << 48) ^ self.flipped]
        for strip, crystal, samples in self.records:
            halves = struct.pack("<12H", strip | crystal << 4, *samples, 0)
            words += [word | TOWER_MARKER for word in struct.unpack("<3Q", halves)]
        return words


@dataclass
class Dcc:
    number: int
    towers: list
    statuses: dict = field(default_factory=dict)  # of towers, where the list does not tell
    flipped: dict = field(default_factory=dict)  # bits, by the word's position
    modes: int = SELECTIVE | SUPPRESSED
    version: int = 2
    crossing: int = 100
    triggers: int = 4096
    trigger_type: int = 1
    pseudo_strips: bool = False
    has_trigger_blocks: bool = True
    primitives: dict = field(default_factory=dict)  # by (TCC, slot from 0)
    kept_words: int | None = None

    def tccs(self):
        """Each one's number and tower count."""
        if self.number in BARREL_DCCS:
            return [(self.number + 27, 68)]
        inner, outer = (0, 18) if self.number < 10 else (90, 72)
        odd = 2 * ((self.number - 1) % 9) + 1
        sectors = (odd, odd - 1 or 18)
        return [pair for s in sectors for pair in ((inner + s, 28), (outer + s, 16))]

    def tcc_words(self, tcc, towers, counters):
        slots = [self.primitives.get((tcc, slot), 0) for slot in range(max(towers, 28))]
        if self.pseudo_strips:
            slots = [0xAA] * 30 + slots[:16] + [0xAA] * 30 + slots[16:]
        slots += [0] * (4 if towers < 68 else 0)
        body = struct.unpack(f"<{len(slots) // 4}Q", struct.pack(f"<{len(slots)}H", *slots))
        header = tcc | self.pseudo_strips << 11 | counters | towers << 48 | 1 << 55
        return [word | 3 << 61 for word in (header, *body)]

    def header(self):
        statuses = {tower.number: 0 for tower in self.towers} | self.statuses
        forced = self.modes & FORCED and self.version >= 2 and self.number not in BARREL_DCCS
        words = [
            5 << 60 | self.trigger_type << 56 | self.triggers << 32 | self.crossing << 20,
            0,
            self.version << 48,
            (self.modes | (0 if self.has_trigger_blocks else 0x121210)) << 32,
            *[0] * 5,
        ]
        words[0] |= 600 + self.number << 8
        for i in range(70):
            words[4 + i // 14] |= statuses.get(i + 1, 1 if forced else 7) << 4 * (i % 14)
        return words

    def words(self):
        words, counters = self.header(), self.crossing << 16 | self.triggers % 4096 << 32
        if self.has_trigger_blocks:
            for tcc, towers in self.tccs():
                words += self.tcc_words(tcc, towers, counters)
            words += [4 << 61 | counters | 68 << 48] + [4 << 61] * 5
        for tower in self.towers:
            words += tower.words(self.crossing % 3564 << 16 | (self.triggers - 1) % 4096 << 32)
        words = words[: self.kept_words]
        words[1] |= len(words) + 1
        words.append(0xA << 60 | len(words) + 1 << 32)
        return [word ^ self.flipped.get(position, 0) for position, word in enumerate(words)]

    def fragment(self):
        words = self.words()
        return 600 + self.number, struct.pack(f"<{len(words)}Q", *words)


def dccs_of(frames):
    """`frames` has samples by address."""
    dccs = {}
    for (dcc, tower, *place), samples in sorted(frames.items()):
        towers = dccs.setdefault(dcc, Dcc(dcc, [])).towers
        if not towers or towers[-1].number != tower:
            towers.append(Tower(tower, []))
        towers[-1].records.append((*place, samples))
    return list(dccs.values())
