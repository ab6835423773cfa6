"""Burst copies: `nBurst` runs of whole blocks, with gaps between them."""

from typing import Any

import numpy as np

from ascendsim.isa.atomics import AtomicMode, gm_store, operation_of
from ascendsim.isa.decoder import Decoder
from ascendsim.isa.instruction import Instruction
from ascendsim.isa.integers import integer
from ascendsim.isa.pipe import Pipe
from ascendsim.isa.steps import Step, move, same_lane
from ascendsim.isa.work import TransferWork
from ascendsim.memory.address import Address
from ascendsim.memory.dtypes import F16, F32, S32, U8, U32
from ascendsim.memory.paths import COPY_PATHS
from ascendsim.memory.regions import Strided
from ascendsim.memory.spaces import BT, FB, L1
from ascendsim.memory.units import BIAS_TABLE_UNIT_BYTES, BLOCK_BYTES, FIXPIPE_BUFFER_UNIT_BYTES

_PATHS = {path.instruction: spaces for spaces, path in COPY_PATHS.items()}
_PIPES = {path.instruction: Pipe[path.pipe] for path in COPY_PATHS.values()}


def move_bursts(
    dst: Address,
    src: Address,
    bursts: int,
    length: int,
    pitches: tuple[int, int],
    atomic: AtomicMode | None = None,
) -> Step:
    """Copy `bursts` runs of `length` bytes. `pitches` are the destination's and the source's."""
    ends = zip((dst, src), pitches, strict=True)
    if atomic is not None:
        unit = U8 if length % atomic.dtype.itemsize else atomic.dtype
        shape = (bursts, length // unit.itemsize)
        target, source = (Strided(at, shape, (pitch, unit.itemsize), unit) for at, pitch in ends)
        return gm_store(move(target, source), atomic)
    if bursts <= 1 or not length or pitches == (length, length):
        target, source = (Strided(at, (bursts * length,), None, U8) for at in (dst, src))
        return move(target, source)
    # NumPy is fastest when a whole burst is one element.
    burst = np.dtype((np.void, length))
    target, source = (Strided(at, (bursts,), (pitch,), burst) for at, pitch in ends)
    return move(target, source)


def burst_copy(
    name: str,
    dst: Address,
    src: Address,
    sid: Any,
    bursts: Any,
    blocks: Any,
    src_gap: Any,
    dst_gap: Any,
    atomic: AtomicMode | None = None,
    pad_mode: Any = 0,
) -> Instruction:
    src_space, dst_space = _PATHS[name]
    decoder = Decoder(name)
    dst, src = decoder.pointer("dst", dst, dst_space), decoder.pointer("src", src, src_space)
    decoder.field("sid", sid, 4)
    bursts = decoder.field("nBurst", bursts, 12)
    length = BLOCK_BYTES * decoder.field("lenBurst", blocks, 16)
    src_pitch = length + BLOCK_BYTES * decoder.field("srcGap", src_gap, 16)
    dst_pitch = length + BLOCK_BYTES * decoder.field("dstGap", dst_gap, 16)
    if integer(name, "padMode", pad_mode):
        reason = f"`padMode` {pad_mode} rearranges image channels, which is not simulated"
        raise decoder.illegal(reason, "pass PAD_NONE")

    step = move_bursts(dst, src, bursts, length, (dst_pitch, src_pitch), atomic)
    if src_space is dst_space and step.dst.size:
        step = _within_one_memory(decoder, step)
    work = TransferWork("burst", src_space, dst_space, bursts * length, bursts)
    return decoder.finish(_PIPES[name], [step], work, atomic=operation_of(atomic))


def _within_one_memory(decoder: Decoder, step: Step) -> Step:
    """If source and destination overlap, warn, and read everything before writing."""
    target, (source,) = step.dst, step.srcs
    if target.start >= source.stop or source.start >= target.stop:
        return step
    shared = target.shared(source)
    if shared is None:
        return step
    decoder.warn(
        "illegal-overlap",
        f"`dst` and `src` of {decoder.name} overlap in UB bytes {shared[0]}..{shared[1]}",
        "copy to a separate buffer: a device may not read every byte before it writes",
    )
    return move(target, source, np.copy)


def to_bias_table(
    dst: Address, src: Address, converts: Any, bursts: Any, units: Any, src_gap: Any, dst_gap: Any
) -> Instruction:
    decoder = Decoder("copy_cbuf_to_bt")
    dst = decoder.pointer("dst", dst, BT, BIAS_TABLE_UNIT_BYTES)
    src = decoder.pointer("src", src, L1, types=(F16, F32, S32, U32))
    converts = decoder.field("convControl", converts, 1)
    if converts != (src.dtype == F16):
        raise decoder.illegal("`convControl` must be 1 for a half source, and 0 for any other")
    bursts = decoder.field("nBurst", bursts, 12)
    length = BIAS_TABLE_UNIT_BYTES * decoder.field("lenBurst", units, 16)
    stored = 2 * length if converts else length
    src_pitch = length + BLOCK_BYTES * decoder.field("srcGap", src_gap, 16)
    dst_pitch = stored + BIAS_TABLE_UNIT_BYTES * decoder.field("dstGap", dst_gap, 16)

    if converts:
        shape = (bursts, length // F16.itemsize)
        target = Strided(dst, shape, (dst_pitch, F32.itemsize), F32)
        source = Strided(src, shape, (src_pitch, F16.itemsize))
        step = Step(target, (source,), lambda halves: halves.astype(F32), same_lane)
    else:
        step = move_bursts(dst, src, bursts, length, (dst_pitch, src_pitch))
    work = TransferWork("burst", L1, BT, bursts * length, bursts)
    return decoder.finish(_PIPES[decoder.name], [step], work)


def to_fixpipe_buffer(
    dst: Address, src: Address, bursts: Any, units: Any, src_gap: Any, dst_gap: Any
) -> Instruction:
    decoder = Decoder("copy_cbuf_to_fbuf")
    dst, src = (
        decoder.pointer("dst", dst, FB, FIXPIPE_BUFFER_UNIT_BYTES),
        decoder.pointer("src", src, L1),
    )
    bursts = decoder.field("nBurst", bursts, 12)
    length = FIXPIPE_BUFFER_UNIT_BYTES * decoder.field("lenBurst", units, 16)
    src_pitch = length + BLOCK_BYTES * decoder.field("srcGap", src_gap, 16)
    dst_pitch = length + FIXPIPE_BUFFER_UNIT_BYTES * decoder.field("dstGap", dst_gap, 16)
    step = move_bursts(dst, src, bursts, length, (dst_pitch, src_pitch))
    work = TransferWork("burst", L1, FB, bursts * length, bursts)
    return decoder.finish(_PIPES[decoder.name], [step], work)
