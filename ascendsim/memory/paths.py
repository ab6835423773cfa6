"""The pairs of memories that a plain copy joins."""

from typing import NamedTuple

from ascendsim.memory.spaces import BT, FB, GM, L1, SPACES_OF, UB, Space
from ascendsim.memory.units import BIAS_TABLE_UNIT_BYTES, BLOCK_BYTES, FIXPIPE_BUFFER_UNIT_BYTES


class CopyPath(NamedTuple):
    src: Space
    dst: Space
    instruction: str
    pipe: str
    unit_bytes: int = BLOCK_BYTES  # of source, in which a burst's length is counted

    @property
    def core_kind(self) -> str:
        return next(kind for kind, spaces in SPACES_OF.items() if {self.src, self.dst} <= spaces)


COPY_PATHS = {
    (path.src, path.dst): path
    for path in (
        CopyPath(GM, UB, "copy_gm_to_ubuf", "MTE2"),
        CopyPath(UB, GM, "copy_ubuf_to_gm", "MTE3"),
        CopyPath(UB, UB, "copy_ubuf_to_ubuf", "V"),
        CopyPath(GM, L1, "copy_gm_to_cbuf", "MTE2"),
        CopyPath(L1, GM, "copy_cbuf_to_gm", "MTE3"),
        CopyPath(L1, BT, "copy_cbuf_to_bt", "MTE1", BIAS_TABLE_UNIT_BYTES),
        CopyPath(L1, FB, "copy_cbuf_to_fbuf", "FIX", FIXPIPE_BUFFER_UNIT_BYTES),
    )
}
