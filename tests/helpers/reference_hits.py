"""A slow, plain clusterer that follows the CMS algorithm step by step."""

from collections import Counter
from itertools import product

import numpy as np
from conditions import CHIP_COLUMNS, CHIP_ROWS, COLUMNS, LAYER_1_MODULES, ROWS
from tables import pixel_of

LAST_PIXEL, HALF_PITCHES, EDGE_ERROR = (ROWS - 1, COLUMNS - 1), (81, 216), (0.0050, 0.0085)


def electrons_of(conditions, digi):
    """None for a dead or noisy pixel. In 32-bit floats, since the result is truncated."""
    gains, single = conditions.gains, np.float32
    begin, end, columns = gains["ranges"][digi["module"]].tolist()
    place = begin + digi["col"] * ((end - begin) // columns) + 2 * (digi["row"] // CHIP_ROWS)
    gain_code, pedestal_code = conditions.gain_codes[place : place + 2]
    if pedestal_code in (gains["dead"], gains["noisy"]):
        return None
    gain = gains["least_gain"] + single(gain_code) * gains["gain_step"]
    pedestal = gains["least_pedestal"] + single(pedestal_code) * gains["pedestal_step"]
    scale, offset = (50, -670) if digi["module"] < LAYER_1_MODULES else (47, -60)
    units = single(digi["adc"]) * gain - pedestal * gain
    return max(100, int(units * single(scale) + single(offset)))


def usable_pixels(conditions, digis):
    readings = Counter(map(pixel_of, digis))
    charges = {pixel_of(digi): electrons_of(conditions, digi) for digi in digis}
    return {pixel: charge for pixel, charge in charges.items() if charge and readings[pixel] == 1}


def connected_groups(pixels):
    unvisited = set(pixels)
    while unvisited:
        group = [unvisited.pop()]
        for module, row, column in group:
            for neighbour in product(
                [module], range(row - 1, row + 2), range(column - 1, column + 2)
            ):
                if neighbour in unvisited:
                    unvisited.remove(neighbour)
                    group.append(neighbour)
        yield group


def lower_edge(axis, index):
    if axis == 0:
        return index + (index > 79) + (index > 80)
    return index + 2 * (index // CHIP_COLUMNS) + (index % CHIP_COLUMNS > 0)


def is_double(axis, index):
    return int(lower_edge(axis, index + 1) - lower_edge(axis, index) == 2)


def measure(geometry, module, axis, profile):
    """Position, variance and size along one axis, from the charge in each row or column."""
    first, last = min(profile), max(profile)
    pitch, origin = float(geometry["pitch"][axis]), module["origin"].tolist()
    inner_low, inner_high = lower_edge(axis, first + 1), lower_edge(axis, last)
    doubles = is_double(axis, first) + is_double(axis, last)
    excess, total = profile[last] - profile[first], profile[last] + profile[first]

    centre = module["shift"][axis] + pitch * ((inner_low + inner_high) / 2 - HALF_PITCHES[axis])
    thickness = geometry["thickness"][0 if module["barrel"] else 1]
    predicted = abs(thickness * (origin[axis] - centre) / origin[2] - module["drift"][axis])
    width = predicted if last == first + 1 and predicted <= pitch else pitch * (2 + doubles) / 2

    size = min(8 * (inner_high + 2 - inner_low + doubles) - 8 * abs(excess) // total, 1023)
    error = module["sigma"][axis][0 if last > first else 1 + is_double(axis, first)]
    if first == 0 or last == LAST_PIXEL[axis]:
        size, error = -size, EDGE_ERROR[axis]
    return float(centre + width * excess / (2 * total)), float(error) ** 2, size


def hit_of(geometry, group, charges):
    number = group[0][0]
    module = geometry["modules"][number]
    hit = {"module": number, "charge": sum(charges[pixel] for pixel in group)}
    for axis, name in enumerate("xy"):
        profile = Counter()
        for pixel in group:
            profile[pixel[1 + axis]] += charges[pixel]
        measured = measure(geometry, module, axis, profile)
        hit[f"local_{name}"], hit[f"var_{name}"], hit[f"size_{name}"] = measured
    offset = np.array([hit["local_x"], hit["local_y"]]) @ module["rotation"][:2]
    hit["x"], hit["y"], hit["z"] = module["position"] + offset
    return hit


def reference_hits(conditions, digis):
    """Each hit, by the set of its pixels."""
    charges = usable_pixels(conditions, digis)
    hits = {
        frozenset(group): hit_of(conditions.geometry, group, charges)
        for group in connected_groups(charges)
    }
    return {
        pixels: hit
        for pixels, hit in hits.items()
        if hit["charge"] > (2000 if hit["module"] < LAYER_1_MODULES else 4000)
    }
