"""What the other Python samples share: reading streams as Arrow record batches.

pyarrow.ipc.open_stream opens a stream by itself, but verifies no checksum, accepts one that was cut
short, and stops after the first of several. Reading through pick mends all three.
"""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

TABLE_BYTES = 64 << 20


@contextmanager
def open_events(paths: list[str]) -> Iterator[pa.RecordBatchReader]:
    """With no paths it is standard input. Exits as pick does if that fails."""
    with subprocess.Popen(["pick", "--", *paths], stdout=subprocess.PIPE) as pick:
        assert pick.stdout
        try:
            yield pa.ipc.open_stream(pick.stdout)
        finally:
            while pick.stdout.read(1 << 20):
                pass
            if pick.wait() != 0:
                sys.exit(pick.returncode)


def in_large_tables(reader: pa.RecordBatchReader) -> Iterator[pa.Table]:
    """Joins batches, which are too small to compress well, without holding the whole stream."""
    batches, size = [], 0
    for batch in reader:
        batches += [batch] if len(batch) else []
        size += batch.nbytes
        if size > TABLE_BYTES:
            yield pa.Table.from_batches(batches)
            batches, size = [], 0
    if batches:
        yield pa.Table.from_batches(batches)


@contextmanager
def whole_file(name: str) -> Iterator[Path]:
    """A path to write, which gets the name only if all goes well."""
    if not Path(name).suffix or Path(name).suffix == ".arrows":
        sys.exit(f"the output comes first, with a name such as out.root or out.parquet, not {name}")
    with TemporaryDirectory(dir=Path(name).parent) as folder:
        yield Path(folder, "output")
        Path(folder, "output").replace(name)
