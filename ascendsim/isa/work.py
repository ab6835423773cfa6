"""How much work an instruction is, in the terms that the cost model prices."""

from typing import NamedTuple

from attrs import frozen

from ascendsim.memory.dtypes import DType
from ascendsim.memory.spaces import Space


class BlockStream(NamedTuple):
    """The UB blocks (byte address // 32) of an operand's first repeat, and their advance."""

    blocks: tuple[int, ...]
    repeat_stride: int


@frozen
class VectorWork:
    """`row` names the entry of the chip's vector cost table, and `dtype` is the source's type."""

    row: str
    dtype: DType
    repeats: int
    reads: tuple[BlockStream, ...] = ()
    write: BlockStream | None = None
    elements: int = 0  # arithmetic results, for FLOP/s
    partial: bool = False  # a counter mask that ends inside a repeat
    counted: bool = False  # in counter mode
    merges: int = 0  # of sorted queues
    switches: float = 0  # the chance that a merged record follows one of another queue


@frozen
class TransferWork:
    """`nbytes` in `bursts` pieces from `src` (None for a fill) to `dst`.

    `form` is "burst", "pad", "nd2nz", "load2d", "load3d", "fill", "fixpipe", "fixpipe_nz2nd" or
    "scalar".
    """

    form: str
    src: Space | None
    dst: Space
    nbytes: int
    bursts: int = 1
    elements: int = 0  # converted by a fixpipe
    rows: int = 1  # of the image that a 3-D load reads


@frozen
class CubeWork:
    dtype: DType
    m: int
    k: int
    n: int
    hf32: bool = False


Work = VectorWork | TransferWork | CubeWork
