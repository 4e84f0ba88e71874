"""json_value.py KEY...: prints what the keys and indices lead to in the JSON on standard input."""

import json
import sys

value = json.load(sys.stdin)
for key in sys.argv[1:]:
    value = value[int(key) if isinstance(value, list) else key]
print(json.dumps(value))
