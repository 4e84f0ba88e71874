"""require.py CONDITION...: checks the JSON figures on standard input.

A condition is a figure's name, a comparison and a JSON value, as in 'fake_rate <= 0.03'.
"""

import json
import operator
import sys

COMPARISONS = {"==": operator.eq, "<=": operator.le, ">=": operator.ge}


def holds(condition, figures):
    name, comparison, limit = condition.split()
    return COMPARISONS[comparison](figures[name], json.loads(limit))


if __name__ == "__main__":
    figures = json.load(sys.stdin)
    print(json.dumps(figures))
    unmet = [condition for condition in sys.argv[1:] if not holds(condition, figures)]
    sys.exit(f"not met: {', '.join(unmet)}" if unmet else 0)
