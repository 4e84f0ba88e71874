"""damage.py RAW_BIN DAMAGE: harms the busiest fragment of the second event.

Writes damaged.raw; remainder.raw, a sound file with just what should survive; and errors.csv,
the rows (entry, source, offset, kind, word) that unpack should report.
"""

import struct
import sys
from pathlib import Path

from raw_files import frd_event, make_fragment, read_raw_bin, words_of, write_frd, write_raw_bin

ENTRY = 1
UNLISTED_FED = 1349
HEADER, TRAILER = 0, -8
CRC_16 = 0xFFFF << 16


def word(link, chip, address=0x0202):
    return link << 26 | chip << 21 | address << 8 | 100


def bad_words(sound):
    """For each kind of error, words that have it, made from a sound one."""
    link, chip = sound >> 26, sound >> 21 & 31
    cases = [(kind, word(link, kind)) for kind in range(25, 32)]
    cases += [(35, word(bad_link, chip)) for bad_link in (0, 49, 63)]
    cases += [(36, word(link, bad_chip)) for bad_chip in (0, 9, 24)]
    # Past the last row and the last column, in either coding of the address.
    cases += [(37, word(link, chip, address)) for address in (0x00FF, 0x1F02)]
    return [*cases, (40, word(link, 30, address=1))]


class Victim:
    """Each method is a damage. It changes `damaged` and `remainder`, and returns the errors."""

    def __init__(self, event):
        self.damaged, self.remainder, self.write = list(event), list(event), write_raw_bin
        self.position = max(range(1, len(event)), key=lambda i: len(event[i][1]))
        self.fed, self.fragment = event[self.position]

    def replace(self, fragment):
        self.damaged[self.position] = (self.fed, bytes(fragment))

    def flip(self, where, bits, kind):
        """Flips bits of the header or trailer, which loses the fragment."""
        fragment, offset = bytearray(self.fragment), where % len(self.fragment)
        changed = struct.unpack_from("<Q", fragment, offset)[0] ^ bits
        struct.pack_into("<Q", fragment, offset, changed)
        self.replace(fragment)
        del self.remainder[self.position]
        return [(self.fed, offset, kind, changed)]

    def words(self):
        words, errors = words_of(self.fragment), []
        for number, (kind, bad) in enumerate(bad_words(words[0])):
            words.insert(2 * number, bad)
            errors.append((self.fed, 8 + 8 * number, kind, bad))
        self.replace(make_fragment(self.fed, words))
        return errors

    def fed_number(self):
        return self.flip(HEADER, 1 << 8, 32)

    def header_marker(self):
        return self.flip(HEADER, 1 << 63, 64)

    def trailer_marker(self):
        return self.flip(TRAILER, 1 << 60, 33)

    def length(self):
        return self.flip(TRAILER, 1 << 32, 34)

    def crc_flag(self):
        return self.flip(TRAILER, 1 << 2, 39)

    def crc_16(self):
        """Only --strict looks, so nothing is lost or reported without it."""
        self.flip(TRAILER, CRC_16, 39)
        self.remainder.insert(self.position, (self.fed, self.fragment))
        return []

    def repeated_fed(self):
        self.damaged.append((self.fed, make_fragment(self.fed, words_of(self.fragment)[:2])))
        return [(self.fed, 0, 65, 0)]

    def unlisted_fed(self):
        fragment = make_fragment(UNLISTED_FED, words_of(self.fragment))
        self.damaged.append((UNLISTED_FED, fragment))
        return [(UNLISTED_FED, 0, 66, int.from_bytes(fragment[:8], "little"))]

    def lost_fragments(self):
        """An FRD payload is split from the back, so a wild length hides all that is in front."""
        [(_, _, kind, trailer)] = self.flip(TRAILER, 1 << 55, 67)
        end = sum(len(fragment) for _, fragment in self.damaged[: self.position + 1])
        del self.remainder[: self.position]
        self.write = write_frd
        return [(0, end - 8, kind, trailer)]

    def event_crc(self):
        self.remainder, self.write = [], write_frd_with_flipped_bit
        return [(0, 0, 68, 0)]


def write_frd_with_flipped_bit(path, events):
    encoded = [bytearray(frd_event(number, event)) for number, event in enumerate(events)]
    encoded[ENTRY][-100] ^= 1
    Path(path).write_bytes(b"".join(encoded))


if __name__ == "__main__":
    events = read_raw_bin(sys.argv[1])
    victim = Victim(events[ENTRY])
    errors = getattr(victim, sys.argv[2])()
    events[ENTRY] = victim.damaged
    victim.write("damaged.raw", events)
    events[ENTRY] = victim.remainder
    write_raw_bin("remainder.raw", events)
    lines = (",".join(map(str, (ENTRY, *error))) + "\n" for error in errors)
    Path("errors.csv").write_text("".join(lines))
