"""The measured kernels that use cube cores. The matmuls are 8192 cubed, with B stored [N, K]."""

import numpy as np

import ascendsim
from ascendsim import ascendc
from ascendsim.cce import *

from .launching import hand_over, launch, tensor
from .vector_kernels import counter_mask

SIDE = 8192
TILE_M, TILE_N, STEP_K = 128, 256, 64
STEPS = SIDE // STEP_K
NO_QUANT, F32_TO_F16 = 0, 1
TO_AIVS, TO_AIC = 0, 1  # cross-core flags


def _signal(pipe, flag):
    ffts_cross_core_sync(pipe, 1 | 2 << 4 | flag << 8)


def output_tiles():
    """The first row and column of each tile of C that this block owns."""
    column_group, row_group = divmod(get_block_idx(), 4)
    columns = range(1536 * column_group, min(1536 * (column_group + 1), SIDE), TILE_N)
    rows = range(2048 * row_group, 2048 * (row_group + 1), TILE_M)
    return [(row, column) for column in columns for row in rows]


class _Operand:
    """A or B, which passes through two slots of L1 in chunks of several steps."""

    def __init__(self, rows, chunk_steps, first_event):
        self.rows, self.chunk_steps, self.first_event = rows, chunk_steps, first_event
        self.slots = [cbuf(0x20000 * (first_event + slot), half) for slot in range(2)]

    def begin(self, source):
        self.source, self.fetched = source, 0
        self.fetch()

    def fetch(self):
        width, rows, slot = self.chunk_steps * STEP_K, self.rows, self.fetched % 2
        if self.fetched * width == SIDE:
            return
        target, source = self.slots[slot], self.source + self.fetched * width
        wait_flag(PIPE_MTE1, PIPE_MTE2, self.first_event + slot)
        copy_gm_to_cbuf_multi_nd2nz_b16(target, source, 0, 1, rows, width, 0, SIDE, rows, 1, 0)
        set_flag(PIPE_MTE2, PIPE_MTE1, self.first_event + slot)
        self.fetched += 1

    def acquire(self, step):
        """The slot that holds this step, and the step's number within it."""
        chunk, within = divmod(step, self.chunk_steps)
        if within == 0:
            wait_flag(PIPE_MTE2, PIPE_MTE1, self.first_event + chunk % 2)
        return self.slots[chunk % 2], within

    def release(self, step):
        """Hand the slot back if this step is its chunk's last, and say whether it was."""
        chunk, within = divmod(step, self.chunk_steps)
        if within == self.chunk_steps - 1:
            set_flag(PIPE_MTE1, PIPE_MTE2, self.first_event + chunk % 2)
        return within == self.chunk_steps - 1


def _multiply_tile(a, b, accumulator):
    l0 = [(ca(0x8000 * slot, half), cb(0x8000 * slot, half)) for slot in range(2)]
    for step in range(STEPS):
        slot = step % 2
        a_l0, b_l0 = l0[slot]
        wait_flag(PIPE_M, PIPE_MTE1, slot)
        (a_l1, a_step), (b_l1, b_step) = a.acquire(step), b.acquire(step)
        window = (STEP_K, TILE_M, a_step * STEP_K, 0)
        img2colv2_cbuf_to_ca(a_l0, a_l1, *window, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 8 * STEP_K)
        for piece in range(4):
            load_cbuf_to_cb(b_l0 + 4096 * piece, b_l1, 64 * b_step + 16 * piece, 16, 1, 0, 0, 0, 0)
        finished = [operand for operand in (a, b) if operand.release(step)]
        hand_over(PIPE_MTE1, PIPE_M, slot)
        unit_flag = 3 if step == STEPS - 1 else 2
        mad(accumulator, a_l0, b_l0, TILE_M, STEP_K, TILE_N, unit_flag, 0, 0, step == 0)
        set_flag(PIPE_M, PIPE_MTE1, slot)
        for operand in (b, a):
            if step == 0 or operand in finished:
                operand.fetch()


def _cube_side(a_gm, b_gm, c_gm, tiles, signals):
    a, b, accumulator = _Operand(TILE_M, 8, 0), _Operand(TILE_N, 4, 2), cc(0, float32)
    free = [(PIPE_MTE1, PIPE_MTE2, event) for event in range(4)]
    free += [(PIPE_M, PIPE_MTE1, event) for event in range(2)]
    quant = F32_TO_F16 if c_gm.dtype == half else NO_QUANT
    set_fmatrix(TILE_M | 1 << 16)
    set_nd_para(1)
    for flag in free:
        set_flag(*flag)
    for row, column in tiles():
        a.begin(a_gm + row * SIDE)
        b.begin(b_gm + column * SIDE)
        _multiply_tile(a, b, accumulator)
        target = c_gm + (row * SIDE + column)
        copy_matrix_cc_to_gm(
            target, accumulator, 0, TILE_N, TILE_M, SIDE, TILE_M, 3, quant, 0, 0, 1
        )
        if signals:
            _signal(PIPE_FIX, TO_AIVS)
    for flag in free:
        wait_flag(*flag)
    pipe_barrier(PIPE_ALL)


def _gelu_side(c_gm, tiles):
    x, y, rows = ubuf(0, float32), ubuf(0x10000, float32), TILE_M // 2
    two_sources, one_source = (1, 1, 1, 1, 8, 8, 8), (1, 1, 1, 8, 8)
    formula = [
        (vmul, y, x, x, *two_sources),
        (vmul, y, y, x, *two_sources),
        (vmuls, y, y, 0.044715, *one_source),
        (vadd, y, x, y, *two_sources),
        (vmuls, y, y, -1.595769, *one_source),
        (vexp, y, y, *one_source),
        (vadds, y, y, 1.0, *one_source),
        (vdiv, y, x, y, *two_sources),
    ]
    row_blocks, gap = TILE_N // 8, (SIDE - TILE_N) // 8
    for row, column in tiles():
        wait_flag_dev(TO_AIVS)
        at = c_gm + ((row + rows * get_subblockid()) * SIDE + column)
        copy_gm_to_ubuf(x, at, 0, rows, row_blocks, gap, 0)
        hand_over(PIPE_MTE2, PIPE_V)
        for instruction, *operands in formula:
            with counter_mask(rows * TILE_N):
                instruction(*operands)
            pipe_barrier(PIPE_V)
        hand_over(PIPE_V, PIPE_MTE3)
        copy_ubuf_to_gm(at, y, 0, rows, row_blocks, 0, gap)


@ascendsim.kernel(type="AIC_ONLY")
def _matmul(a, b, c, tiles):
    _cube_side(a, b, c, tiles, signals=False)


@ascendsim.kernel(type="MIX_AIC_1_2")
def _matmul_gelu(a, b, c, tiles):
    if ASCEND_IS_AIC:
        _cube_side(a, b, c, tiles, signals=True)
    else:
        _gelu_side(c, tiles)


def matmul(gelu=False, tiles=output_tiles, **options):
    """Hand-pipelined on 24 blocks. With `gelu`, C is float32 and the vector cores apply GELU."""
    kernel, dtype = (_matmul_gelu, np.float32) if gelu else (_matmul, np.float16)
    arrays = tensor(SIDE, SIDE), tensor(SIDE, SIDE), tensor(SIDE, SIDE, dtype=dtype)
    return launch(kernel, *arrays, tiles, block_dim=24, **options)


@ascendsim.kernel(type="AIC_ONLY")
def _library_matmul(a, b, c, tiling):
    where = ascendc.TPosition.GM, ascendc.CubeFormat.ND, half
    plain, transposed = ascendc.MatmulType(*where), ascendc.MatmulType(*where, isTrans=True)
    a_gm, b_gm, c_gm = tensors = [ascendc.GlobalTensor(half) for _ in range(3)]
    for gm_tensor, pointer in zip(tensors, (a, b, c), strict=True):
        gm_tensor.SetGlobalBuffer(pointer)
    library = ascendc.MatmulImpl(plain, transposed, plain)
    library.Init(tiling, ascendc.TPipe())
    library.SetTensorA(a_gm)
    library.SetTensorB(b_gm, True)
    library.IterateAll(c_gm)
    library.End()


def library_matmul(base_m, base_n, rows, columns, **options):
    """`rows` x `columns` of C on one core, with one block each of A and B in L1."""
    tiling = ascendc.TCubeTiling(
        usedCoreNum=1, M=SIDE, N=SIDE, Ka=SIDE, Kb=SIDE,
        singleCoreM=rows, singleCoreN=columns, singleCoreK=SIDE,
        baseM=base_m, baseN=base_n, baseK=STEP_K,
        depthA1=1, depthB1=1, stepM=1, stepN=1, stepKa=1, stepKb=1, dbL0A=2, dbL0B=2, dbL0C=1,
    )  # fmt: skip
    arrays = tensor(rows, SIDE), tensor(columns, SIDE), tensor(rows, SIDE)
    return launch(_library_matmul, *arrays, tiling, **options)


@ascendsim.kernel(type="MIX_AIC_1_2")
def _ping_pong(slots, rounds):
    slot = slots + get_block_idx() * 128 * 128
    if ASCEND_IS_AIC:
        set_nd_para(1)
        for _ in range(rounds):
            copy_matrix_cc_to_gm(
                slot, cc(0, float32), 0, 128, 128, 128, 128, 0, F32_TO_F16, 0, 0, 1
            )
            pipe_barrier(PIPE_ALL)
            _signal(PIPE_FIX, TO_AIVS)
            wait_flag_dev(TO_AIC)
            pipe_barrier(PIPE_ALL)
        return
    for _ in range(rounds):
        wait_flag_dev(TO_AIVS)
        pipe_barrier(PIPE_ALL)
        copy_gm_to_ubuf(ubuf(0, half), slot + get_subblockid() * 64 * 128, 0, 1, 512, 0, 0)
        pipe_barrier(PIPE_ALL)
        _signal(PIPE_MTE3, TO_AIC)


def ping_pong(rounds, **options):
    """In each round, 24 cube cores hand a tile to their vector cores and await the answer."""
    return launch(_ping_pong, tensor(24, 128, 128), rounds, block_dim=24, **options)
