"""The virtual rig's pin levels: a small shared file, a byte per pin. Like a Pi's, they outlast whatever set them."""

import mmap
import os
import struct
import zlib
from pathlib import Path

from msgspec.structs import replace

from edge.valves.messages import Setup

EDGE = struct.Struct("<q?q")  # pin, level, time_ns
_PINS = 28


def bank_path(owner: Path) -> Path:
    return Path("/dev/shm") / f"sortbin-pins-{zlib.crc32(bytes(owner.resolve())):08x}"


def wired(setup: Setup, bank: Path, **options: int | str) -> Setup:
    return replace(setup, pins="edge.virtual.wire:open_pins", options={"bank": str(bank), **options})


def open_bank(path: Path) -> mmap.mmap:
    """An output's byte is its level. An input's is 1 while its switch is closed."""
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "rb") as file:
        os.ftruncate(file.fileno(), _PINS)
        return mmap.mmap(file.fileno(), _PINS)
