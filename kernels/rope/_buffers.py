"""Where everything lives in UB."""

from ascendsim.ascendc import TPipe, TPosition, TQue
from ascendsim.cce import bfloat16_t, float32

from .._host import round_up
from ._tiling import REPEAT, Tiling

_WIDE_REGIONS = 7


class Buffers:
    """Regions of one slice each. The queues only allocate: all ordering is by explicit flags."""

    def __init__(self, pipe: TPipe, tiling: Tiling) -> None:
        # Vector work runs on to the end of its last repeat, which must not be the next region.
        spacing = round_up(tiling.slice_size, REPEAT)

        wide_queue, staging_queue = TQue(TPosition.VECIN, 1), TQue(TPosition.VECIN, 1)
        wide_bytes = max(tiling.ub_bytes - 2 * tiling.staging_size, 4 * _WIDE_REGIONS * spacing)
        pipe.InitBuffer(wide_queue, 1, wide_bytes)
        wide = wide_queue.AllocTensor(float32).GetPhyAddr()
        pipe.InitBuffer(staging_queue, 1, 2 * tiling.staging_size)
        self.staging = staging_queue.AllocTensor(bfloat16_t).GetPhyAddr()

        # bfloat16. A token's cos and sin pass through before its x does.
        self.x16 = self.cos16 = self.staging
        self.ahead16 = self.sin16 = self.staging + spacing
        self.behind16 = self.out16 = self.staging + 2 * spacing

        # float32. `ahead` and `behind` are x shifted by half a group, one way and the other.
        self.cos = wide
        self.sin = wide + spacing
        self.ahead_signs = wide + 2 * spacing
        self.x = wide + 3 * spacing
        self.behind = self.out = wide + 4 * spacing
        self.ahead = wide + 5 * spacing
        self.behind_signs = wide + 6 * spacing
