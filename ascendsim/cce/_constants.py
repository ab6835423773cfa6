"""The names that both kernel interfaces share: types, pipes, event ids and core kinds."""

import ml_dtypes
import numpy as np
from attrs import frozen

from ascendsim.isa.pipe import Pipe
from ascendsim.pipes.scalar import running_core

__all__ = [
    "ASCEND_IS_AIC",
    "ASCEND_IS_AIV",
    "EVENT_ID0",
    "EVENT_ID1",
    "EVENT_ID2",
    "EVENT_ID3",
    "EVENT_ID4",
    "EVENT_ID5",
    "EVENT_ID6",
    "EVENT_ID7",
    "PIPE_ALL",
    "PIPE_FIX",
    "PIPE_M",
    "PIPE_MTE1",
    "PIPE_MTE2",
    "PIPE_MTE3",
    "PIPE_S",
    "PIPE_V",
    "UINT64_MAX",
    "bfloat16_t",
    "float32",
    "half",
    "int4b_t",
    "int8_t",
    "int16_t",
    "int32_t",
    "int64_t",
    "uint8_t",
    "uint16_t",
    "uint32_t",
    "uint64_t",
]

half, bfloat16_t, float32, int4b_t = np.float16, ml_dtypes.bfloat16, np.float32, ml_dtypes.int4
int8_t, int16_t, int32_t, int64_t = np.int8, np.int16, np.int32, np.int64
uint8_t, uint16_t, uint32_t, uint64_t = np.uint8, np.uint16, np.uint32, np.uint64
UINT64_MAX = (1 << 64) - 1

PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = Pipe
EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 = range(8)


@frozen(eq=False)
class _IsCore:
    """True when tested on a core of this kind: `if ASCEND_IS_AIC:`."""

    kind: str

    def __bool__(self) -> bool:
        return running_core().kind == self.kind

    def __index__(self) -> int:
        return int(bool(self))

    def __eq__(self, other: object) -> bool:
        return bool(self) == other if isinstance(other, int) else self is other

    def __hash__(self) -> int:
        return hash(self.kind)


ASCEND_IS_AIC = _IsCore("aic")
ASCEND_IS_AIV = _IsCore("aiv")
