"""ecal_frames.py CONDITIONS KIND: writes raw.bin with frames that no simulation would give.

KIND is `garbage` (anything that passes unpack's rules) or `edges` (the frames below, in the barrel
and then in an endcap, and a flat one in some crystals after them).
"""

import random
import sys

from ecal_cases import random_frame
from ecal_pack import QUIET, X1, X6, X12, dccs_of, read_map
from raw_files import write_raw_bin

EDGES = [
    QUIET[:9] + [4095],
    QUIET[:4] + [X1 | 3000, X1 | 4000] + [4095] * 4,
    QUIET[:4] + [X1 | 3000] + [4095] * 5,
    QUIET[:4] + [4095] * 6,
    QUIET[:4] + [X12 | 4000] + [X6 | counts for counts in (2800, 2500, 1900, 1400, 1000)],
    QUIET[:9] + [X6 | 3000],
    [X12] * 10,
    [X12 | 4095] * 10,
    [X1 | 4095] * 10,
    [X12, X12 | 4095] * 5,
]


def garbage(addresses):
    draw = random.Random(9)
    makers = (
        lambda: random_frame(draw),
        lambda: [X12 | draw.randrange(4096) for _ in range(10)],
        lambda: [X12 | draw.choice((0, 200, 201, 4095)) for _ in range(10)],
        lambda: [X12 | 200 + draw.randrange(40) for _ in range(10)],
    )
    for size in (1, 0, 17, 4000):
        yield {address: draw.choice(makers)() for address in draw.sample(addresses, size)}


def edges(addresses):
    for dcc in (20, 3):
        own = [address for address in addresses if address[0] == dcc]
        yield dict.fromkeys(own[:100], QUIET) | dict(zip(own, EDGES, strict=False))


if __name__ == "__main__":
    events = {"garbage": garbage, "edges": edges}[sys.argv[2]](list(read_map(sys.argv[1])))
    write_raw_bin("raw.bin", [[dcc.fragment() for dcc in dccs_of(frames)] for frames in events])
