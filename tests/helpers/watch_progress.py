"""watch_progress.py FILE COMMAND...: feeds the file until the command writes to its terminal."""

import os
import pty
import select
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    data = Path(sys.argv[1]).read_bytes()
    reading, writing = os.pipe()
    child, terminal = pty.fork()
    if child == 0:
        os.dup2(reading, 0)
        os.execvp(sys.argv[2], sys.argv[2:])
    deadline = time.monotonic() + 60
    with os.fdopen(writing, "wb") as pipe:
        while not select.select([terminal], [], [], 0.02)[0] and time.monotonic() < deadline:
            pipe.write(data)
        sys.stdout.buffer.write(os.read(terminal, 4096) if time.monotonic() < deadline else b"")
    assert os.waitpid(child, 0)[1] == 0
