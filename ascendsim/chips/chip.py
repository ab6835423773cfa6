"""The record of one chip."""

import os
from collections.abc import Mapping
from contextvars import ContextVar
from functools import cache

from attrs import field, frozen

from ascendsim.chips import files, records
from ascendsim.chips.records import number
from ascendsim.isa.pipe import M, Pipe
from ascendsim.memory.dtypes import F32, DType, bit_width
from ascendsim.memory.spaces import REG, REG_BYTES, Space
from ascendsim.memory.units import FRACTAL_SIDE, repeat_elements

_MAX_LOCAL_BYTES = 1 << 24

# The chip of launches that name none. The command's --chip sets it, and the environment variable
# that carries it to the script's threads and child processes.
DEFAULT_CHIP: "ContextVar[Chip | None]" = ContextVar("chip", default=None)
CHIP_VARIABLE = "_ASCENDSIM_CHIP"


@frozen(kw_only=True, repr=False)
class Chip:
    """A chip's sizes and timing constants. Get one from `Chip.load`."""

    name: str
    clock_mhz: float = number(1)
    system_counter_mhz: float = number(1)
    aic_count: int = number(1, 1024)
    aiv_count: int = number(1, 2048)
    ub_bytes: int = number(1024, 1 << 20, step=32)
    l1_bytes: int = number(1024, _MAX_LOCAL_BYTES, step=32)
    l0a_bytes: int = number(512, _MAX_LOCAL_BYTES, step=512)
    l0b_bytes: int = number(512, _MAX_LOCAL_BYTES, step=512)
    l0c_bytes: int = number(1024, _MAX_LOCAL_BYTES, step=512)
    bt_bytes: int = number(64, _MAX_LOCAL_BYTES, step=64)
    fb_bytes: int = number(128, _MAX_LOCAL_BYTES, step=128)
    queue_depths: Mapping[str, int] = number(1, key="queue_depth")
    scalar: Mapping[str, int] = number(1, key="scalar_cycles")
    scalar_arithmetic: records.ScalarArithmetic = field(alias="scalar_arithmetic_cycles")
    scalar_caches: records.ScalarCaches
    sync: records.Sync
    launch: records.Launch
    vector: records.Vector
    ub_banks: records.Banks
    l1_banks: records.L1Banks
    cube: records.Cube
    fixpipe: records.Fixpipe
    paths: Mapping[str, records.TransferPath] = field(hash=False)
    l2: records.L2
    gm: records.Gm

    @staticmethod
    def load(name_or_path: "str | os.PathLike[str] | Chip | None" = None) -> "Chip":
        """A preset, such as 910B4, the chip that a TOML file describes, or the default."""
        if name_or_path is None:
            name_or_path = DEFAULT_CHIP.get() or os.environ.get(CHIP_VARIABLE, "910B2")
        if isinstance(name_or_path, Chip):
            return name_or_path
        if not isinstance(name_or_path, str | os.PathLike):
            raise TypeError(f"chip must be a name, a path or a Chip, got {name_or_path!r}")
        preset = files.preset_name(name_or_path)
        return _preset(preset) if preset else files.read(Chip, name_or_path)

    def __repr__(self) -> str:
        cores = f"{self.aic_count} AIC + {self.aiv_count} AIV"
        return f"<Chip {self.name}: {cores} at {self.clock_mhz:g} MHz>"

    def __str__(self) -> str:
        return self.name

    @property
    def l0b_index_bytes(self) -> int:
        """Two bits for each byte of L0B."""
        return self.l0b_bytes // 4

    def capacity(self, space: Space) -> int:
        """The size in bytes of one of a core's memories."""
        return REG_BYTES if space is REG else int(getattr(self, f"{space.name.lower()}_bytes"))

    def queue_depth(self, pipe: Pipe) -> int:
        return self.queue_depths[pipe.name.lower()]

    def launch_overhead_us(self, cores: int, start: str = "first") -> float:
        """The part of the profiler's Task Duration in which no kernel instruction runs."""
        launch = self.launch
        if start == "repeat":
            return max(launch.repeat_min_us, launch.repeat_base_us + launch.repeat_core_us * cores)
        return launch.first_core_us + launch.further_core_us * max(cores - 1, 0)

    @property
    def peak_gm_bytes_per_cycle(self) -> float:
        """What the whole chip can read from HBM."""
        return self.gm.gb_per_s * 1000 / self.clock_mhz

    @property
    def peak_l2_bytes_per_cycle(self) -> float:
        """What the whole chip can read from L2."""
        return self.l2.bytes_per_cycle

    def peak_flops_per_cycle(self, pipe: Pipe, dtype: DType) -> int:
        """Of one core's M pipe, where a multiply-add counts twice, or else of its V pipe."""
        if pipe is M:
            return 2 * FRACTAL_SIDE * FRACTAL_SIDE * self.k_per_cycle(dtype)
        return repeat_elements(dtype)

    def k_per_cycle(self, dtype: DType, hf32: bool = False) -> int:
        """How far along K the cube gets in a cycle, on one 16 x 16 tile of the result."""
        row = {4: "int4", 8: "int8", 16: "half"}.get(bit_width(dtype), "float32")
        return self.cube.k_per_cycle["hf32" if hf32 and dtype == F32 else row]


@cache
def _preset(name: str) -> Chip:
    return files.read(Chip, name)
