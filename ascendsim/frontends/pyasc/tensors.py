"""Addresses, tensors and their shapes."""

import operator
from collections.abc import Iterable
from math import prod
from typing import Any, ClassVar, Self

from ascendsim import ascendc, cce
from ascendsim.frontends.pyasc.calls import Proxy, native
from ascendsim.frontends.pyasc.scalars import (
    INT32,
    UINT64,
    Array,
    DataType,
    PlainValue,
    data_type,
    number,
)
from ascendsim.frontends.pyasc.state import Origin, running


class GlobalAddress(Proxy, stands_for=cce.Pointer):
    __slots__ = ()

    @property
    def dtype(self) -> DataType:
        return data_type(self._native.dtype)

    def __add__(self, elements: Any) -> Self:
        return self.over(self._native + number(elements, INT32)._native)


class BaseTensor(Proxy):
    __slots__ = ()

    @property
    def dtype(self) -> DataType:
        return data_type(self._native.dtype)

    def __getitem__(self, start: Any) -> Self:
        if isinstance(start, slice):
            if start.stop is not None or start.step is not None:
                raise TypeError("a slice of a tensor has no stop and no step: write `t[start:]`")
            start = 0 if start.start is None else start.start
        return self.over(self._native[native(start)])

    def __call__(self, index: Any) -> Any:
        return self.get_value(index)

    def __iter__(self) -> Any:
        return iter(self._native)


class GlobalTensor(BaseTensor, stands_for=ascendc.GlobalTensor):
    """It takes its type from the address that it is given."""

    __slots__ = ()
    _orders: ClassVar = {"set_l2_cache_hint": "mode=CacheMode.CACHE_MODE_NORMAL rw_mode"}

    def __init__(self) -> None:
        self._native = ascendc.GlobalTensor("uint8")

    def set_global_buffer(self, buffer: GlobalAddress, buffer_size: Any = None) -> None:
        if not isinstance(buffer, GlobalAddress):
            raise TypeError(f"set_global_buffer needs a GlobalAddress, got {buffer!r}")
        self._native = ascendc.GlobalTensor(buffer._native.dtype)
        self._native.SetGlobalBuffer(buffer._native, native(buffer_size or 0))


class LocalTensor(BaseTensor, stands_for=ascendc.LocalTensor):
    _doubtful = "print to_file"
    _orders: ClassVar = {"set_size": "size=0", "set_user_tag": "tag=0"}
    _origin: Origin | None = None  # set where inserted sync follows the tensor; not on views
    shape: tuple[Any, ...] | None = None

    def __init__(
        self,
        dtype: DataType,
        pos: int = ascendc.TPosition.VECIN,
        addr: Any = 0,
        tile_size: Any = 0,
    ) -> None:
        self._native = ascendc.LocalTensor(native(dtype), pos, native(addr), native(tile_size))

    def __getitem__(self, start: Any) -> Self:
        if self._origin:
            self._origin.use()
        return super().__getitem__(start)

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        if self._origin:
            self._origin.use()
        return super()._call(name, *args, **kwargs)

    def get_phy_addr(self, offset: Any = 0) -> PlainValue:
        running("get_phy_addr").addressed = self.dtype
        return PlainValue(int(self[offset]._native.GetPhyAddr()), UINT64)

    def get_position(self) -> PlainValue:
        return PlainValue(self._native.GetPosition(), INT32)


class LocalTensorAuto(LocalTensor):
    """A tensor in UB that the compiler places, and keeps in step."""

    def __init__(self, dtype: DataType, shape: Any) -> None:
        sync = running("LocalTensorAuto").sync
        if sync is None:
            raise NotImplementedError(
                "LocalTensorAuto is not offered without inserted sync: give the kernel's asc.jit "
                "insert_sync=True"
            )
        self.shape = tuple(shape) if isinstance(shape, Iterable) else (shape,)
        count = prod(map(operator.index, self.shape))
        self._native, self._origin = sync.place(native(dtype), count)


class ShapeInfo(Proxy, stands_for=ascendc.ShapeInfo):
    def __init__(
        self,
        shape: Array | None = None,
        original_shape: Array | None = None,
        data_format: int | None = None,
    ) -> None:
        stored = native(shape or [])
        original = native(original_shape or stored)
        self._native = ascendc.ShapeInfo(
            len(stored), stored, len(original), original, data_format or ascendc.DataFormat.ND
        )

    def shape(self, dim: Any) -> PlainValue:
        return PlainValue(self._native.shape[dim], INT32)

    def original_shape(self, dim: Any) -> PlainValue:
        return PlainValue(self._native.originalShape[dim], INT32)


class TensorDesc(Proxy):
    def __init__(self, dtype: Any = "float32") -> None:
        self._native = ascendc.TensorDesc(native(dtype))


class ListTensorDesc(Proxy):
    _orders: ClassVar = {"get_data_ptr": "index dtype"}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._native = ascendc.ListTensorDesc()
        if args or kwargs:
            self.init(*args, **kwargs)
