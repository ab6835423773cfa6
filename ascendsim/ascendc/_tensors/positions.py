"""Logical positions, and the physical memory behind each."""

from enum import IntEnum

from ascendsim.diagnostics import Fault
from ascendsim.memory.spaces import BT, FB, L0A, L0B, L0C, L1, UB, Space
from ascendsim.prototypes import cpp_enum

__all__ = ["QuePosition", "TPosition"]


@cpp_enum(base="uint8_t")
class TPosition(IntEnum):
    GM = 0
    A1 = 1
    A2 = 2
    B1 = 3
    B2 = 4
    C1 = 5
    C2 = 6
    CO1 = 7
    CO2 = 8
    VECIN = 9
    VECOUT = 10
    VECCALC = 11
    LCM = 11
    SPM = 12
    SHM = 12
    TSCM = 13
    C2PIPE2GM = 14
    C2PIPE2LOCAL = 15
    MAX = 16


QuePosition = TPosition

_SPACES = {
    TPosition.A1: L1,
    TPosition.B1: L1,
    TPosition.C1: L1,
    TPosition.TSCM: L1,
    TPosition.A2: L0A,
    TPosition.B2: L0B,
    TPosition.C2: BT,
    TPosition.CO1: L0C,
    TPosition.VECIN: UB,
    TPosition.VECOUT: UB,
    TPosition.VECCALC: UB,
    TPosition.C2PIPE2GM: FB,
}


def space_of(position: TPosition) -> Space:
    """The local memory behind `position`."""
    if position not in _SPACES:
        raise Fault(
            "illegal-instruction",
            f"TPosition.{position.name} has no local memory on Atlas A2",
            f"use one of {', '.join(known.name for known in _SPACES)}",
        )
    return _SPACES[position]
