"""Loads of fractals into L1, L0A and L0B, as they are or transposed."""

from typing import Protocol

from ascendsim.cce._enums import inc
from ascendsim.cce._pointer import Pointer, origin
from ascendsim.cce._vector_shapes import F
from ascendsim.isa.fractal_loads import load_2d, load_transposed
from ascendsim.isa.sparse import load_sparse
from ascendsim.memory.dtypes import U8, Int
from ascendsim.pipes.scalar import running_core
from ascendsim.prototypes import cpp

__all__ = [
    "load_cbuf_to_ca",
    "load_cbuf_to_ca_s4",
    "load_cbuf_to_ca_transpose",
    "load_cbuf_to_cb",
    "load_cbuf_to_cb_s4",
    "load_cbuf_to_cb_sp",
    "load_cbuf_to_cb_transpose",
    "load_cbuf_to_cb_transpose_s4",
    "load_gm_to_ca",
    "load_gm_to_ca_s4",
    "load_gm_to_cb",
    "load_gm_to_cb_s4",
    "load_gm_to_cbuf",
]


_FRACTALS = "uint16_t baseIdx, uint8_t repeat, uint16_t srcStride"
_GAP = "uint16_t dstGap, uint8_t sid, [bool _hwWaitCtrl]"
_WITHOUT_GAP = "dst, src, baseIdx, repeat, srcStride, 0, sid"


class LoadFromL1(Protocol):
    def __call__(
        self,
        dst: Pointer,
        src: Pointer,
        baseIdx: Int,
        repeat: Int,
        srcStride: Int,
        dstGap: Int,
        sid: Int,
        transpose: Int | None = None,
        addrMode: Int = inc,
    ) -> None: ...


class LoadFromGm(Protocol):
    def __call__(
        self,
        dst: Pointer,
        src: Pointer,
        baseIdx: Int,
        repeat: Int,
        srcStride: Int,
        dstGap: Int,
        sid: Int,
        addrMode: Int = inc,
    ) -> None: ...


class TransposingLoad(Protocol):
    def __call__(
        self,
        dst: Pointer,
        src: Pointer,
        baseIdx: Int,
        repeat: Int,
        srcStride: Int,
        dstGap: Int,
        addrMode: Int,
        dstFracGap: Int,
    ) -> None: ...


def _named(load: F, name: str, summary: str, pipe: str, types: str) -> F:
    load.__name__ = load.__qualname__ = name
    load.__doc__ = f"{summary}\n\nPipe: {pipe}. Types: {'int4b_t' if 's4' in name else types}."
    return load


def _head(name: str) -> str:
    """The start of a prototype. The name says from which memory to which."""
    _, source, _, target, *_ = name.split("_")
    return f"(__{target}__ auto* dst, __{source}__ auto* src, {_FRACTALS}"


def _from_l1(name: str, summary: str) -> LoadFromL1:
    @cpp(
        f"{_head(name)}, {_GAP}, bool transpose, addr_cal_mode_t addrMode)",
        f"{_head(name)}, uint8_t sid, bool transpose) => ({_WITHOUT_GAP}, transpose)",
    )
    def load(
        dst: Pointer,
        src: Pointer,
        baseIdx: Int,
        repeat: Int,
        srcStride: Int,
        dstGap: Int,
        sid: Int,
        transpose: Int | None = None,
        addrMode: Int = inc,
    ) -> None:
        tail = (0, dstGap, sid, inc) if transpose is None else (dstGap, sid, transpose, addrMode)
        running_core().issue((load_2d, name, dst, src, baseIdx, repeat, srcStride, *tail))

    return _named(load, name, summary, "MTE1", "any of up to 4 bytes")


def _from_gm(name: str, memory: str) -> LoadFromGm:
    @cpp(
        f"{_head(name)}, {_GAP}, addr_cal_mode_t addrMode)",
        f"{_head(name)}, uint8_t sid) => ({_WITHOUT_GAP})",
    )
    def load(
        dst: Pointer,
        src: Pointer,
        baseIdx: Int,
        repeat: Int,
        srcStride: Int,
        dstGap: Int,
        sid: Int,
        addrMode: Int = inc,
    ) -> None:
        fields = (baseIdx, repeat, srcStride, dstGap, sid, False, addrMode)
        running_core().issue((load_2d, name, dst, origin(src), *fields), src)

    rule = "number `baseIdx + i*srcStride` to `i*(dstGap + 1)`"
    summary = f"Copy 512 B fractals from GM to {memory}: {rule}."
    return _named(load, name, summary, "MTE2", "any of up to 4 bytes")


def _transposing(name: str, summary: str) -> TransposingLoad:
    @cpp(f"{_head(name)}, uint16_t dstGap, bool addrMode, uint16_t dstFracGap)")
    def load(
        dst: Pointer,
        src: Pointer,
        baseIdx: Int,
        repeat: Int,
        srcStride: Int,
        dstGap: Int,
        addrMode: Int,
        dstFracGap: Int,
    ) -> None:
        fields = (baseIdx, repeat, srcStride, dstGap, addrMode, dstFracGap)
        running_core().issue((load_transposed, name, dst, src, *fields))

    return _named(load, name, summary, "MTE1", "any of 1, 2 or 4 bytes")


load_cbuf_to_ca = _from_l1(
    "load_cbuf_to_ca",
    "Copy `repeat` 512 B fractals from L1 to L0A, each transposed if `transpose` (2-byte types)."
    "\n\nFractal `baseIdx + i*srcStride` goes to fractal `i*(dstGap + 1)`. With seven arguments "
    "this is\nthe older form, which ends in `srcStride, sid, transpose`.",
)
load_cbuf_to_cb = _from_l1("load_cbuf_to_cb", "`load_cbuf_to_ca`, into L0B.")
load_cbuf_to_ca_s4 = _from_l1("load_cbuf_to_ca_s4", "`load_cbuf_to_ca`, which cannot transpose.")
load_cbuf_to_cb_s4 = _from_l1("load_cbuf_to_cb_s4", "`load_cbuf_to_cb`, which cannot transpose.")

load_gm_to_ca = _from_gm("load_gm_to_ca", "L0A")
load_gm_to_cb = _from_gm("load_gm_to_cb", "L0B")
load_gm_to_cbuf = _from_gm("load_gm_to_cbuf", "L1")
load_gm_to_ca_s4 = _from_gm("load_gm_to_ca_s4", "L0A")
load_gm_to_cb_s4 = _from_gm("load_gm_to_cb_s4", "L0B")

load_cbuf_to_ca_transpose = _transposing(
    "load_cbuf_to_ca_transpose",
    "Transpose `repeat` squares from L1 into L0A: 16 x 16 elements, or 32 x 32 of 8 bits.\n\n"
    "Repeat i reads square `baseIdx + i*srcStride`, and writes its fractal j to fractal\n"
    "`i*(dstGap + 1) + j*(dstFracGap + 1)`. A square of 8 or 32 bits is two consecutive fractals.",
)
load_cbuf_to_cb_transpose = _transposing(
    "load_cbuf_to_cb_transpose", "`load_cbuf_to_ca_transpose`, into L0B."
)
load_cbuf_to_cb_transpose_s4 = _transposing(
    "load_cbuf_to_cb_transpose_s4",
    "`load_cbuf_to_cb_transpose` for int4: a square is 64 x 64, in four fractals.",
)


@cpp("(__cb__ int8_t* dst, __cbuf__ int8_t* src, uint16_t startID, uint8_t repeat)")
def load_cbuf_to_cb_sp(
    dst: Pointer, src: Pointer, startID: Int, repeat: Int, index: Pointer | None = None
) -> None:
    """Load `repeat` consecutive fractals for `mad_sp`, each with its 128 B of indices.

    Without `index`, the L1 address of the indices is in the upper half of that of `src`.

    Pipe: MTE1. Types: int8_t.
    """
    if index is None and isinstance(src, Pointer):
        index = Pointer(src.space, src.address >> 32, U8)
        src = Pointer(src.space, src.address & 0xFFFF_FFFF, src.dtype, src.buffer)
    running_core().issue((load_sparse, dst, src, index, startID, repeat))
