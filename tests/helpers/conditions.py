"""The CMS pixel conditions, read apart from the product's own readers."""

from pathlib import Path

import numpy as np

MODULES, LAYER_1_MODULES = 1856, 96
ROWS, COLUMNS, CHIP_ROWS, CHIP_COLUMNS = 160, 416, 80, 52
CABLES = 57600

CABLING = np.dtype(
    [(name, "<u4", CABLES) for name in ("fed", "link", "chip", "detid", "position", "module")]
    + [("bad", "u1", CABLES), ("unused", "V132"), ("not_unpacked", "u1", CABLES)]
)
GAINS = np.dtype(
    [("unused", "V8"), ("ranges", "<i4", (2000, 3))]
    + [(name, "<f4") for name in ("least_pedestal", "most_pedestal", "least_gain", "most_gain")]
    + [("pedestal_step", "<f4"), ("gain_step", "<f4")]
    + [(name, "<u4") for name in ("rows", "levels", "dead", "noisy", "bytes")]
)
MODULE = np.dtype(
    [
        ("barrel", "u1"),
        ("unused", "V11"),
        ("shift", "<f4", 2),
        ("drift", "<f4", 2),
        ("origin", "<f4", 3),
        ("sigma", "<f4", (2, 3)),
        ("position", "<f4", 3),
        ("rotation", "<f4", (3, 3)),
    ]
)
GEOMETRY = np.dtype(
    [("thickness", "<f4", 2), ("pitch", "<f4", 2), ("count", "<u4"), ("modules", MODULE, MODULES)]
)


class Conditions:
    def __init__(self, folder):
        def read(name, layout, **where):
            return np.fromfile(Path(folder) / name, layout, **where)

        self.beam = read("beamspot.bin", "<f4")[:3].tolist()
        self.geometry = read("cpefast.bin", GEOMETRY, count=1)[0]
        self.gains = read("gain.bin", GAINS, count=1)[0]
        self.gain_codes = read("gain.bin", "u1", offset=GAINS.itemsize)
        cabling = read("cablingMap.bin", CABLING)[0]
        used = ~np.isin(cabling["detid"], (0, 9999))
        self.dead_modules = set(cabling["module"][used & (cabling["bad"] != 0)].tolist())
        names = ("module", "position", "fed", "link", "chip", "detid")
        cables = np.stack([cabling[name][used] for name in names], axis=1).tolist()
        self.cables = {(module, position): rest for module, position, *rest in cables}

    def encode(self, module, row, column, adc):
        """The FED and the word that carry a pixel."""
        in_layer_1 = module < LAYER_1_MODULES
        ring = self.cables[module, 0][3] >> 2 & 0x3FF
        flipped = in_layer_1 or (bool(self.geometry["modules"][module]["barrel"]) and ring >= 5)
        upper = row >= CHIP_ROWS
        row, column = (ROWS - 1 - row, column) if upper else (row, COLUMNS - 1 - column)
        position, column = divmod(column, CHIP_COLUMNS)
        fed, link, chip, _ = self.cables[module, position + (0 if upper == flipped else 8)]
        if in_layer_1:
            address = column << 7 | row
        else:
            address = column // 2 << 8 | 2 * (CHIP_ROWS - row) + column % 2
        return fed, link << 26 | chip << 21 | address << 8 | adc
