"""ecal_merge.py RAW_BIN RAW_BIN OUTPUT: an FRD file whose events have the fragments of both."""

import sys

from raw_files import read_raw_bin, write_frd

if __name__ == "__main__":
    events = zip(*map(read_raw_bin, sys.argv[1:3]), strict=True)
    write_frd(sys.argv[3], [one + other for one, other in events])
