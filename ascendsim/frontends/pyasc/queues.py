"""The pipe, its queues and buffers, and the other allocators."""

from typing import Any, ClassVar

from ascendsim import ascendc
from ascendsim.ascendc import Hardware, TPosition
from ascendsim.frontends.pyasc.calls import Proxy, native
from ascendsim.frontends.pyasc.inserted_sync import Queued
from ascendsim.frontends.pyasc.state import running
from ascendsim.frontends.pyasc.tensors import LocalTensor


class TPipe(Proxy):
    _doubtful = "get_base_addr"
    _orders: ClassVar = {
        "alloc_event_id": "event=HardEvent.V_S",
        "fetch_event_id": "event=HardEvent.V_S",
        "release_event_id": "id event=HardEvent.V_S",
    }

    def __init__(self) -> None:
        self._native = running("TPipe").pipe()

    init = __init__

    def destroy(self) -> None:
        self._native.Destroy()
        running("TPipe").live_pipe = None


class TQueBind(Proxy):
    """Where sync is inserted, the compiler's own `enque` and `deque` replace the author's."""

    _doubtful = "init_buf_handle init_start_buf_handle"
    _allocated: LocalTensor | None = None  # the latest, where sync is inserted

    def __init__(
        self, src: int = TPosition.VECIN, dst: int = TPosition.VECIN, depth: Any = 0, mask: int = 0
    ) -> None:
        self._native = ascendc.TQueBind(src, dst, native(depth))

    def alloc_tensor(self, dtype: Any = None, tensor: LocalTensor | None = None) -> LocalTensor:
        taken = LocalTensor.over(self._native.AllocTensor(native(tensor or dtype)))
        if running("alloc_tensor").sync:
            taken._origin, self._allocated = Queued(self._native, taken._native), taken
        return taken

    def enque(
        self, tensor: LocalTensor, src_user_pos: int | None = None, dst_user_pos: int | None = None
    ) -> None:
        if self._allocated is None:
            self._native.EnQue(*_given(src_user_pos, dst_user_pos), native(tensor))

    def deque(
        self,
        dtype: Any = None,
        src_user_pos: int | None = None,
        dst_user_pos: int | None = None,
        tensor: LocalTensor | None = None,
    ) -> LocalTensor:
        return self._allocated or LocalTensor.over(
            self._native.DeQue(*_given(src_user_pos, dst_user_pos), native(tensor or dtype))
        )

    def free_tensor(self, tensor: LocalTensor) -> None:
        self._native.FreeTensor(native(tensor))


def _given(*positions: int | None) -> list[int]:
    return [each for each in positions if each is not None]


class TQue(TQueBind):
    def __init__(self, pos: int = TPosition.VECIN, depth: Any = 1, mask: int = 0) -> None:
        self._native = ascendc.TQue(pos, native(depth))


class TBuf(Proxy):
    _orders: ClassVar = {"get": "dtype len -shape", "get_with_offset": "size buf_offset dtype"}

    def __init__(self, pos: int) -> None:
        self._native = ascendc.TBuf(pos)


class TBufPool(Proxy):
    def __init__(self, pos: int, buf_id_size: Any = 4) -> None:
        self._native = ascendc.TBufPool(pos, native(buf_id_size))


class LocalMemAllocator(Proxy):
    _orders: ClassVar = {"alloc": "pos data_type tile_size"}

    def __init__(self, hard: Hardware = Hardware.UB) -> None:
        self._native = ascendc.LocalMemAllocator(hard)
