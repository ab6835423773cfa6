"""Sparse right matrices, which keep two of every four terms along K.

Each kept term has a 2-bit index, four to a byte from the lowest bits. The first of a pair counts
from the first term of its four, and the second from the second. The indices have a memory of
their own, where each byte goes with four of L0B.
"""

from typing import Any

import numpy as np

from ascendsim.isa.decoder import Decoder
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.pipe import MTE1
from ascendsim.isa.steps import move
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import S8, S16, U8, Array
from ascendsim.memory.regions import Strided
from ascendsim.memory.spaces import L0B, L0B_INDEX, L1
from ascendsim.memory.units import FRACTAL_BYTES

INDICES_PER_BYTE = 4


def indices_of(b: Address) -> Address:
    return Address(L0B_INDEX, b.address // INDICES_PER_BYTE, U8)


def load_sparse(dst: Address, src: Address, index: Address, first: Any, repeat: Any) -> Instruction:
    decoder = Decoder("load_cbuf_to_cb_sp")
    dst = decoder.pointer("dst", dst, L0B, FRACTAL_BYTES, (S8,))
    src, index = decoder.pointer("src", src, L1, types=(S8,)), decoder.pointer("index", index, L1)
    offset = FRACTAL_BYTES * decoder.field("startID", first, 16)
    repeat = decoder.field("repeat", repeat, 8)
    size = FRACTAL_BYTES * repeat
    steps = [
        move(Strided(to, (size // n,), None, U8), Strided(at, (size // n,), None, U8, offset // n))
        for to, at, n in ((dst, src, 1), (indices_of(dst), index, INDICES_PER_BYTE))
    ]
    return decoder.finish(MTE1, steps, TransferWork("load2d", L1, L0B, size, repeat))


def expanded(kept: Array, packed_indices: Array) -> Array:
    """The columns of B, one a row, with each kept term in its place and zeros between."""
    columns, count = kept.shape
    indices = (packed_indices[..., None] >> np.arange(0, 8, 2) & 3).reshape(columns, count)
    terms = np.arange(count)
    places = terms // 2 * 4 + np.minimum(indices + terms % 2, 3)
    full = np.zeros((columns, 2 * count), S16)
    np.add.at(full, (np.arange(columns)[:, None], places), kept)
    return full
