"""The address spaces of an AI Core."""

from enum import IntEnum


class Space(IntEnum):
    GM = 0
    UB = 1
    L1 = 2
    L0A = 3
    L0B = 4
    L0C = 5
    BT = 6
    FB = 7
    # Registers that vector instructions write, such as CMPMASK. Giving them addresses lets
    # values and their initialisation flow through them as through any memory.
    REG = 8
    # Which terms a sparse matrix in L0B has kept. It has no addresses that a kernel can name.
    L0B_INDEX = 9


GM, UB, L1, L0A, L0B, L0C, BT, FB, REG, L0B_INDEX = Space

REG_BYTES = 256

SPACES_OF = {
    "aiv": frozenset({GM, UB, REG}),
    "aic": frozenset({GM, L1, L0A, L0B, L0C, BT, FB, L0B_INDEX}),
}
