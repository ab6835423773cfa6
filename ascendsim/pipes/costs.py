"""What an instruction costs when it stays inside the core. `gm.py` prices the others."""

from math import ceil
from typing import NamedTuple

from ascendsim.chips import Chip
from ascendsim.chips.records import TransferPath
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.work import CubeWork, TransferWork, VectorWork
from ascendsim.memory.dtypes import bit_width
from ascendsim.memory.units import (
    BLOCK_BYTES,
    FRACTAL_BYTES,
    FRACTAL_SIDE,
    REPEAT_BYTES,
    block_elements,
    round_up,
)
from ascendsim.pipes.banks import repeat_cycles

_GROUP_REPEATS = 8


class Cost(NamedTuple):
    occupancy: int  # from its start until the pipe may start the next instruction
    latency: int  # from its start to its completion
    conflict: int = 0  # the part of `occupancy` that bank conflicts cause


def price(instruction: Instruction, chip: Chip) -> Cost:
    work = instruction.work
    if isinstance(work, VectorWork):
        return _vector_cost(work, _widens(instruction, work), chip)
    if isinstance(work, CubeWork):
        return _cube_cost(work, chip)
    path = path_of(work, chip)
    cycles = streaming_cycles(work, work.nbytes, work.bursts, chip)
    occupancy = ceil(max(cycles, path.min_cycles))
    return Cost(occupancy, occupancy + path.latency_cycles)


def path_of(work: TransferWork, chip: Chip) -> TransferPath:
    if work.src is None:
        return chip.paths["fill"]
    name = f"{work.src.name}_to_{work.dst.name}".lower()
    return chip.paths.get(f"{name}_{work.form}") or chip.paths[name]


def streaming_cycles(work: TransferWork, nbytes: int, bursts: int, chip: Chip) -> float:
    """How long the path takes over `nbytes` in `bursts` pieces, without its latency."""
    path = path_of(work, chip)
    cycles = nbytes / path.bytes_per_cycle
    if work.form == "load3d" and work.rows > 1:
        # Each fractal is gathered from the image a row at a time.
        cycles += work.rows * nbytes / FRACTAL_BYTES
    converting = work.elements / chip.fixpipe.elements_per_cycle
    return path.setup_cycles + max(cycles, converting) + max(bursts - 1, 0) * path.burst_cycles


def _widens(instruction: Instruction, work: VectorWork) -> bool:
    steps = instruction.steps
    return bool(steps) and steps[0].dst.dtype.itemsize > work.dtype.itemsize


def _vector_cost(work: VectorWork, widens: bool, chip: Chip) -> Cost:
    vector, bits = chip.vector, bit_width(work.dtype)
    if (op := vector.ops.get(work.row)) is None:
        raise LookupError(f"`{work.row}` has no cost: give it a row in [vector.ops] of A2.toml")
    if bits <= 16:
        per_repeat, fixed = op.repeat_cycles_16bit, op.setup_cycles_16bit
    else:
        per_repeat, fixed = op.repeat_cycles_32bit, op.setup_cycles_32bit
    if widens and op.repeat_cycles_widening:
        per_repeat = op.repeat_cycles_widening
    # A merge emits two records in a cycle only if they come from one queue.
    per_repeat /= 1 - work.switches * vector.merge_switch_loss
    fixed += vector.merge_restart_cycles * max(work.merges - 1, 0)
    fixed += op.group_cycles * ceil(work.repeats / _GROUP_REPEATS)
    # A comparison writes one bit a lane.
    result_bytes = work.repeats * REPEAT_BYTES // bits
    if result_bytes % BLOCK_BYTES:
        fixed += op.partial_block_cycles

    unhindered = max(vector.min_cycles, fixed + round(per_repeat * work.repeats))
    occupancy = max(unhindered, fixed + round(repeat_cycles(work, per_repeat, chip.ub_banks)))
    drain = vector.latency_cycles + op.extra_latency_cycles
    drain += vector.partial_repeat_cycles if work.partial else 0
    drain -= 0 if work.counted else vector.mask_restore_cycles
    return Cost(occupancy, occupancy + max(drain, 0), occupancy - unhindered)


def _cube_cost(work: CubeWork, chip: Chip) -> Cost:
    padded_k = round_up(work.k, block_elements(work.dtype))
    tiles = ceil(work.m / FRACTAL_SIDE) * ceil(work.n / FRACTAL_SIDE)
    cycles = tiles * ceil(padded_k / chip.k_per_cycle(work.dtype, work.hf32))
    occupancy = max(1, chip.cube.setup_cycles + cycles)
    return Cost(occupancy, occupancy + chip.cube.latency_cycles)
