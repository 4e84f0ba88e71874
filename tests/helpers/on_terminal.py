"""on_terminal.py stdin|stdout COMMAND...: runs a command with a new terminal in that place."""

import os
import subprocess
import sys

if __name__ == "__main__":
    _, terminal = os.openpty()
    sys.exit(subprocess.call(sys.argv[2:], timeout=60, **{sys.argv[1]: terminal}))
