"""interrupt.py SIGNAL FILE COMMAND...: signals a command that has read the file and awaits more."""

import signal
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    name, path, *command = sys.argv[1:]
    number = signal.Signals[f"SIG{name}"]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
        process.stdin.write(Path(path).read_bytes() * 8)  # far more than a pipe holds
        process.stdin.flush()
        process.send_signal(number)
        assert process.wait(60) == -number
