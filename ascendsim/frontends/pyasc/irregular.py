"""The calls of `asc.language` that no rule or table maps, because their forms differ from ours."""

from collections.abc import Callable
from enum import IntEnum
from typing import Any

from ascendsim import ascendc, cce
from ascendsim.cce import _internal as internal
from ascendsim.frontends.pyasc.calls import Call, lifted, native
from ascendsim.frontends.pyasc.scalars import INT64, ConstExpr, DataType, at_run_time
from ascendsim.frontends.pyasc.state import running
from ascendsim.frontends.pyasc.tensors import BaseTensor
from ascendsim.memory.spaces import L0C, L1
from ascendsim.memory.units import BLOCK_BYTES


class GatherMaskMode(IntEnum):
    DEFAULT = 0


class FixpipeConfig:
    def __init__(self, layout: ascendc.CO2Layout) -> None:
        self._native = ascendc.FixpipeConfig(layout)

    @classmethod
    def cfg_nz(cls) -> "FixpipeConfig":
        return cls(ascendc.CO2Layout.NZ)

    @classmethod
    def cfg_row_major(cls) -> "FixpipeConfig":
        return cls(ascendc.CO2Layout.ROW_MAJOR)


# What `asc.property` reads.
PROPERTIES: dict[str, Callable[[], int]] = {
    "DEFAULT_C0_SIZE": lambda: BLOCK_BYTES,
    "ONE_BLK_SIZE": lambda: BLOCK_BYTES,
    "TOTAL_L0C_SIZE": lambda: internal.chip().capacity(L0C),
    "TOTAL_L1_SIZE": lambda: internal.chip().capacity(L1),
}


def property(prop: Callable[[], int]) -> Any:
    return lifted(prop())


def ascend_is_aic() -> bool:
    return bool(cce.ASCEND_IS_AIC)


def ascend_is_aiv() -> bool:
    return bool(cce.ASCEND_IS_AIV)


def get_data_block_size_in_bytes() -> Any:
    return lifted(BLOCK_BYTES)


def get_program_counter() -> Any:
    return lifted(cce.get_pc(), INT64)


def metrics_prof_start() -> None:
    """The whole launch is always profiled."""


metrics_prof_stop = metrics_prof_start


def ceildiv(x: Any, y: Any) -> Any:
    return (x + y - 1) // y


def static_assert(test: Any, message: str = "static_assert failed") -> None:
    if not ConstExpr.unwrap(test):
        raise AssertionError(message)


def set_flag(event: ascendc.HardEvent, event_id: Any = 0) -> None:
    if running("set_flag").sync is None:
        ascendc.SetFlag(event, native(event_id))


def wait_flag(event: ascendc.HardEvent, event_id: Any = 0) -> None:
    if running("wait_flag").sync is None:
        ascendc.WaitFlag(event, native(event_id))


def pipe_barrier(pipe: int) -> None:
    if running("pipe_barrier").sync is None:
        ascendc.PipeBarrier(pipe)


def data_cache_clean_and_invalid(entire_type: int, dcci_dst: Any = None, dst: Any = None) -> None:
    rest = [native(each) for each in (dcci_dst, dst) if each is not None]
    ascendc.DataCacheCleanAndInvalid(entire_type, *rest)


def get_sort_len(elem_count: Any) -> Any:
    return lifted(ascendc.GetSortLen("float32", native(elem_count)))


def get_sort_offset(elem_offset: Any) -> Any:
    return lifted(ascendc.GetSortOffset("float32", native(elem_offset)))


def set_pad_value(padding_value: Any, pos: int | None = None) -> None:
    ascendc.SetPadValue(native(at_run_time(padding_value).dtype), native(padding_value))


_MASK_OF_LENGTH = Call("set_vector_mask", ascendc.SetVectorMask, "length dtype mode")
_MASK_OF_BITS = Call("set_vector_mask", ascendc.SetVectorMask, "mask_high mask_low dtype mode")


def set_vector_mask(*args: Any, **kwargs: Any) -> None:
    has_bits = "mask_low" in kwargs or (len(args) > 1 and not isinstance(args[1], DataType))
    (_MASK_OF_BITS if has_bits else _MASK_OF_LENGTH)(*args, **kwargs)


_CAST_DEQ = "dst src {} is_vec_deq half_block"
_CAST_DEQ_COUNTED = Call("cast_deq", ascendc.CastDeq, _CAST_DEQ.format("count"))
_CAST_DEQ_MASKED = Call(
    "cast_deq", ascendc.CastDeq, _CAST_DEQ.format("mask repeat_times repeat_params is_set_mask")
)


def cast_deq(*args: Any, **kwargs: Any) -> None:
    is_masked = any(
        isinstance(each, ascendc.UnaryRepeatParams) for each in (*args, *kwargs.values())
    )
    (_CAST_DEQ_MASKED if is_masked else _CAST_DEQ_COUNTED)(*args, **kwargs)


_MERGE_BY_STRUCT = Call("mrg_sort", vars(ascendc.MrgSort)["__extends__"])
_MERGE_BY_LISTS = Call("mrg_sort", ascendc.MrgSort)


def mrg_sort(dst: Any, sort_list: Any, *args: Any, **kwargs: Any) -> None:
    merge = _MERGE_BY_STRUCT if len(args) + len(kwargs) == 1 else _MERGE_BY_LISTS
    merge(dst, sort_list, *args, **kwargs)


_FIXPIPE = Call("fixpipe", ascendc.Fixpipe)


def fixpipe(*args: Any, **kwargs: Any) -> None:
    if args and isinstance(args[-1], FixpipeConfig):
        args, kwargs["config"] = args[:-1], args[-1]
    _FIXPIPE(*args, **kwargs)


_TO_5HD = Call("trans_data_to_5hd", ascendc.TransDataTo5HD, "dst_list src_list params dtype")


def trans_data_to_5hd(dst_or_list: Any, src_or_list: Any, params: Any) -> None:
    """Addresses have the type of the tensors that they were taken from."""
    are_tensors = isinstance(dst_or_list, list | tuple) and isinstance(dst_or_list[0], BaseTensor)
    dtype = dst_or_list[0].dtype if are_tensors else running("trans_data_to_5hd").addressed
    _TO_5HD(dst_or_list, src_or_list, params, dtype)


IRREGULAR: dict[str, Any] = {
    name: value
    for name, value in globals().items()
    if name[0] != "_" and getattr(value, "__module__", None) == __name__
}
