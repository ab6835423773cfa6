"""`FixpipeParams`: the older description of a fixpipe, in bursts."""

from typing import Annotated

from attrs import Factory, define

from ascendsim.cce import NoQuant, QuantMode_t
from ascendsim.prototypes import cpp_struct

__all__ = ["FixpipeParams", "Nz2NdParams", "QuantParams"]


@cpp_struct(constructors=["quantPre"])
@define
class QuantParams:
    """The conversion of a `FixpipeParams`."""

    quantPre: Annotated[QuantMode_t | int, "QuantMode_t"] = NoQuant
    deqScalar: Annotated[int, "uint64_t"] = 0


@cpp_struct()
@define
class Nz2NdParams:
    """With `nz2ndEn`, a `FixpipeParams` stores rows of `originalNSize` elements."""

    nz2ndEn: bool = False
    ndNum: Annotated[int, "uint16_t"] = 1
    srcNdStride: Annotated[int, "uint16_t"] = 0
    dstNdStride: Annotated[int, "uint16_t"] = 0
    originalNSize: Annotated[int, "uint16_t"] = 0


@cpp_struct(template="<T = int32_t>")
@define
class FixpipeParams:
    """`cburstNum` blocks of 16 columns, each `burstLen` times 32 B of L0C.

    The strides are gaps: `srcStride` in fractals, and `dstStride` in 32 B. For row-major output
    `dstStride` is the pitch, in elements.
    """

    cburstNum: Annotated[int, "uint16_t"] = 1
    burstLen: Annotated[int, "uint16_t"] = 1
    srcStride: Annotated[int, "uint16_t"] = 0
    dstStride: Annotated[int, "uint32_t"] = 0
    quantParams: QuantParams = Factory(QuantParams)
    reluEn: bool = False
    nz2ndParams: Nz2NdParams = Factory(Nz2NdParams)
    unitFlag: Annotated[int, "uint8_t"] = 0
