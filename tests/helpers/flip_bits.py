"""flip_bits.py FILE OFFSET MASK: flips those bits of one byte, in place."""

import sys
from pathlib import Path

path, offset, mask = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3], 0)
data = bytearray(path.read_bytes())
data[offset] ^= mask
path.write_bytes(data)
