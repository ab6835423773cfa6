"""Run a few calls on one cube core, and plain NumPy versions of the fractal layouts."""

from typing import NamedTuple

import numpy as np

import ascendsim
from ascendsim import ascendc as ac
from ascendsim.ascendc import TPosition


class Local(NamedTuple):
    """A local tensor that starts out holding `data`, or `count` unwritten elements."""

    position: TPosition
    dtype: np.dtype
    count: int
    data: np.ndarray | None = None


def holding(position, data):
    return Local(position, data.dtype, data.size, data.ravel())


def unwritten(position, dtype, count):
    return Local(position, np.dtype(dtype), count)


class Run(NamedTuple):
    arrays: list  # each operand as the body left it
    result: ascendsim.Result

    @property
    def findings(self):
        return [(finding.code, finding.severity) for finding in self.result.findings]


def global_tensor(pointer, dtype=None):
    tensor = ac.GlobalTensor(dtype or pointer.dtype)
    tensor.SetGlobalBuffer(pointer)
    return tensor


def barrier():
    ac.PipeBarrier(ac.PIPE_ALL)


def run_on_cube(body, *operands, **options):
    """Call `body` with a tensor for each operand: an array in GM, or a `Local`.

    Findings are reported and not raised. The locals of one memory follow each other from byte 0.
    """
    arrays = list(operands)

    def in_gm(operand):
        if not isinstance(operand, Local):
            return operand
        image = np.zeros(_room(operand), np.uint8)
        if operand.data is not None:
            image[: operand.data.nbytes] = operand.data.view(np.uint8)
        return image

    @ascendsim.kernel(type="AIC_ONLY")
    def kernel(*pointers):
        tensors, used = [], {}
        for operand, pointer in zip(operands, pointers, strict=True):
            if isinstance(operand, Local):
                tensors.append(_place(operand, pointer, used))
            else:
                tensors.append(global_tensor(pointer))
        barrier()
        body(*tensors)
        barrier()
        for i, operand in enumerate(operands):
            if isinstance(operand, Local):
                arrays[i] = ac.peek(tensors[i], operand.count)

    result = ascendsim.launch(kernel, *map(in_gm, operands), **{"check": "report", **options})
    return Run(arrays, result)


def _room(local):
    return -(-local.count * local.dtype.itemsize // 1024) * 1024


def _place(local, image, used):
    memory = ac.LocalTensor(np.uint8, local.position).GetPhyAddr().space
    start = used.get(memory, 0)
    used[memory] = start + _room(local)
    raw = ac.LocalTensor(np.uint8, local.position, start, _room(local))
    if local.data is not None:
        ac.LoadData(raw, global_tensor(image), (0, -(-local.data.nbytes // 512), 1))
    return raw.ReinterpretCast(local.dtype)


def _padded(matrix, rows, columns, fill):
    missing = [(0, -size % unit) for size, unit in zip(matrix.shape, (rows, columns), strict=True)]
    return np.pad(matrix, missing, constant_values=fill)


def as_zz(matrix, fill=0, c0=None):
    """Row-major fractals of 16 x C0, row-major inside: A in L0A."""
    c0 = c0 or 32 // matrix.itemsize
    padded = _padded(matrix, 16, c0, fill)
    return padded.reshape(len(padded) // 16, 16, -1, c0).transpose(0, 2, 1, 3).ravel()


def as_zn(matrix, fill=0, c0=None):
    """Blocks of C0 columns, one after the other: a matrix in L1, or B transposed in L0B."""
    c0 = c0 or 32 // matrix.itemsize
    padded = _padded(matrix, 16, c0, fill)
    return padded.reshape(len(padded), -1, c0).transpose(1, 0, 2).ravel()


def from_zn(image, rows, columns, c0=16):
    height = -(-rows // 16) * 16
    blocks = image[: -(-columns // c0) * height * c0].reshape(-1, height, c0)
    return blocks.transpose(1, 0, 2).reshape(height, -1)[:rows, :columns]


def packed(values):
    """int4 values as bytes, the even one in the low nibble."""
    low, high = (values[..., start::2].astype(np.int64) % 16 for start in (0, 1))
    return (low + 16 * high).astype(np.uint8)


def small_integers(shape, dtype, seed=0):
    """Values whose products and sums are exact in every type."""
    return np.random.default_rng(seed).integers(-4, 5, shape).astype(dtype)


def hashed(shape, dtype, a, b):
    """The inputs of the worked examples."""
    i = np.arange(np.prod(shape))
    return ((a * i * i + b * i) % 1009 % 9 - 4).astype(dtype).reshape(shape)


def exact_product(a, b):
    return a.astype(np.int64) @ b.astype(np.int64)


def quant_word(scale, offset=0, signed=True, shift=None):
    word = int(np.float32(scale).view(np.uint32)) | offset % 512 << 37 | signed << 46
    return word if shift is None else word | 1 << 36 | shift - 1 << 32
