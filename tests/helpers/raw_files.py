"""CMS raw files. An event is a list of (FED number, fragment); a fragment is bytes."""

import struct
from pathlib import Path


def crc32c_of_byte(value):
    for _ in range(8):
        value = value >> 1 ^ (0x82F63B78 if value & 1 else 0)
    return value


CRC32C_TABLE = [crc32c_of_byte(value) for value in range(256)]


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = crc >> 8 ^ CRC32C_TABLE[(crc ^ byte) & 0xFF]
    return crc ^ 0xFFFFFFFF


def words_of(fragment):
    return list(struct.unpack(f"<{len(fragment) // 4 - 4}I", fragment[8:-8]))


def make_fragment(fed, words):
    """Its CRC-16 is 0, which means that none was computed."""
    words = words + [0] * (len(words) % 2)
    header, trailer = 0x5 << 60 | fed << 8, 0xA << 60 | (len(words) // 2 + 2) << 32
    return struct.pack(f"<Q{len(words)}IQ", header, *words, trailer)


def read_raw_bin(path):
    events = []
    with open(path, "rb") as file:
        while count := file.read(4):
            events.append([])
            for _ in range(int.from_bytes(count, "little")):
                fed, length = struct.unpack("<II", file.read(8))
                events[-1].append((fed, file.read(length)))
    return events


def write_raw_bin(path, events):
    with open(path, "wb") as file:
        for event in events:
            file.write(struct.pack("<I", len(event)))
            for fed, fragment in event:
                file.write(struct.pack("<II", fed, len(fragment)) + fragment)


def frd_event(number, event, version=6):
    payload = b"".join(fragment for _, fragment in event)
    run = lumi = 1
    return struct.pack("<6I", version, run, lumi, number, len(payload), crc32c(payload)) + payload


def frd_events(events, version=6):
    return b"".join(frd_event(number, event, version) for number, event in enumerate(events, 1))


def write_frd(path, events, version=6):
    Path(path).write_bytes(frd_events(events, version))


def write_raw_0001(path, events):
    body, header = frd_events(events), struct.Struct("<8sHHIQ")
    lengths = header.pack(b"RAW_0001", header.size, len(events), 1, header.size + len(body))
    Path(path).write_bytes(lengths + body)
