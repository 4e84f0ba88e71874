"""same_figures.py OURS THEIRS: compare --truth's JSON has each figure of a reference scorer's.

The reference rounds shares to four decimals, and resolutions to two.
"""

import json
import sys
from pathlib import Path

ours, theirs = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
figures = ours["figures"] | {"events": ours["events"]}
for name, expected in theirs.items():
    print(name, figures[name], expected)
    half_step = 0.00501 if "resolution" in name else 0.0000501
    if figures[name] is None:
        assert not expected, name
    else:
        assert abs(figures[name] - expected) <= half_step, name
assert len(theirs) > 10
