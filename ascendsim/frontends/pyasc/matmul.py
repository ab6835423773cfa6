"""`asc.adv.Matmul`, and the host tilers of `asc.lib.host`."""

from collections.abc import Iterator
from itertools import count
from typing import Any, ClassVar

from ascendsim import ascendc
from ascendsim.frontends.pyasc.calls import Proxy, native
from ascendsim.frontends.pyasc.runtime import current_chip
from ascendsim.frontends.pyasc.scalars import INT32, PlainValue
from ascendsim.frontends.pyasc.state import running
from ascendsim.frontends.pyasc.tensors import BaseTensor, LocalTensor


class Matmul(Proxy):
    _doubtful = """async_get_tensor_c get_batch_tensor_c get_offset_c iterate_n_batch set_batch_num
        set_workspace wait_get_tensor_c wait_iterate_all wait_iterate_batch"""
    _orders: ClassVar = {
        "get_batch_tensor_c": "batch_a batch_b en_sequential_write sync",
        "iterate_all": "tensor en_atomic sync en_sequential_write wait_iterate_all fake_msg",
        "iterate_n_batch": """batch_loop batch_a batch_b en_sequential_write matrix_stride_a
            matrix_stride_b matrix_stride_c sync wait_iterate_batch""",
    }

    def __init__(
        self,
        a: ascendc.MatmulType,
        b: ascendc.MatmulType,
        c: ascendc.MatmulType,
        bias: ascendc.MatmulType | None = None,
        matmul_config: ascendc.MatmulConfig | None = None,
        matmul_policy: int = 0,
    ) -> None:
        self._native = ascendc.Matmul(
            a,
            b,
            c,
            bias,
            matmul_config or ascendc.CFG_NORM,
            MATMUL_POLICY=ascendc.MatmulPolicy(matmul_policy),
            ASCENDC_CUBE_ONLY=running("Matmul").cube_only,
        )

    def iterate(
        self, en_partial_sum: Any = False, sync: Any = True, local_c_matrix: Any = None
    ) -> Iterator[PlainValue]:
        """The count of each tile. `with matmul.iterate()` has been rewritten as a `for`."""
        into = () if local_c_matrix is None else (native(local_c_matrix),)
        for tile in count():
            if not self._native.Iterate(bool(en_partial_sum), *into, sync=bool(sync)):
                return
            yield PlainValue(tile, INT32)

    def get_tensor_c(self, *args: Any, **kwargs: Any) -> Any:
        tensor, args = _leading_tensor(args, kwargs)
        order = ("en_atomic", "en_sequential_write", "sync", "optional_tensor")
        kwargs.update(zip(order, args, strict=False))
        tensors = [each for each in (tensor, kwargs.pop("optional_tensor", None)) if each]
        tensors.sort(key=lambda each: isinstance(each, LocalTensor))
        return self._call("get_tensor_c", *tensors, **kwargs)

    def get_batch_tensor_c(self, *args: Any, **kwargs: Any) -> Any:
        tensor, args = _leading_tensor(args, kwargs)
        return self._call("get_batch_tensor_c", *args, c=tensor, **kwargs)


def _leading_tensor(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Any, tuple[Any, ...]]:
    """Takes the tensor, which may be absent, from a call's other arguments."""
    if args and isinstance(args[0], BaseTensor):
        return args[0], args[1:]
    return kwargs.pop("tensor", None), args


def register_matmul(pipe: Any, workspace: Any, matmul: Matmul, tiling: Any = None) -> None:
    ascendc.REGIST_MATMUL_OBJ(*native([pipe, workspace, matmul, tiling]))


def get_mm_config(*parts: Any, **named: Any) -> ascendc.MatmulConfig:
    """It tells its arguments apart by their types."""
    given = [*parts, *named.values()]
    modes = [each for each in given if isinstance(each, ascendc.MatmulConfigMode)]
    mode = modes[-1] if modes else ascendc.MatmulConfigMode.CONFIG_NORM
    return ascendc.GetMMConfig(mode, *(each for each in given if not isinstance(each, int)))


def get_matmul_api_tiling(
    mm_cfg: Any, l1_size: Any, a_type: Any, b_type: Any, c_type: Any, bias_type: Any = None
) -> Any:
    size = native(l1_size)
    return ascendc.GetMatmulApiTiling(a_type, b_type, c_type, bias_type or c_type, mm_cfg, size)


def get_ascendc_platform() -> ascendc.PlatformAscendC:
    return ascendc.PlatformAscendC(current_chip())


class PlatformAscendCManager:
    @staticmethod
    def get_instance(soc_version: str | None = None) -> ascendc.PlatformAscendC:
        return ascendc.PlatformAscendC(soc_version or current_chip())


class MatmulApiTiling(Proxy):
    _ours: ClassVar[type] = ascendc.MatmulApiTiling
    _orders: ClassVar = {"set_double_buffer": "a b c bias -trans_nd2nz -trans_nz2nd"}

    def __init__(self, platform: ascendc.PlatformAscendC) -> None:
        self._native = self._ours(platform)

    def get_tiling(self, tiling: Any) -> int:
        return int(self._native.GetTiling(tiling))


class MultiCoreMatmulTiling(MatmulApiTiling):
    _ours = ascendc.MultiCoreMatmulTiling


class BatchMatmulTiling(MatmulApiTiling):
    _ours = ascendc.BatchMatmulTiling
