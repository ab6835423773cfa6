"""Tilings that were recorded on a device, and take the place of the tilers' own."""

import os
import struct
from pathlib import Path

from attrs import fields

from ascendsim.ascendc._matmul.tiling import TCubeTiling

VARIABLE = "ASCENDSIM_MATMUL_TILINGS"

_RECORD = struct.Struct(f"<{len(fields(TCubeTiling))}i")


def recorded_tiling(m: int, n: int, ka: int, kb: int) -> TCubeTiling | None:
    """The first record for these matrices, in the file that the environment names."""
    if not (name := os.environ.get(VARIABLE)):
        return None
    try:
        data = Path(name).read_bytes()
    except OSError as error:
        raise ValueError(f"{VARIABLE} names {name}: {error.strerror}") from None
    if not data or len(data) % _RECORD.size:
        raise ValueError(
            f"{VARIABLE} names {name}, whose {len(data)} bytes are not a number of "
            f"TCubeTiling records of {_RECORD.size}"
        )
    records = (TCubeTiling(*words) for words in _RECORD.iter_unpack(data))
    return next((t for t in records if (m, n, ka, kb) == (t.M, t.N, t.Ka, t.Kb)), None)
