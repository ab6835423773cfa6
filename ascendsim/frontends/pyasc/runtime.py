"""`asc.runtime.config` and `asc.lib.runtime`: which chip runs, and what a script may ask of it."""

from collections.abc import Callable
from enum import Enum
from typing import Any

from attrs import define

from ascendsim.chips import Chip


class Backend(Enum):
    Model = "Model"
    NPU = "NPU"


class Platform(Enum):
    Ascend910B1 = "Ascend910B1"
    Ascend910B2 = "Ascend910B2"
    Ascend910B2C = "Ascend910B2C"
    Ascend910B3 = "Ascend910B3"
    Ascend910B4 = "Ascend910B4"
    Ascend910B4_1 = "Ascend910B4-1"
    Ascend910_9362 = "Ascend910_9362"
    Ascend910_9372 = "Ascend910_9372"
    Ascend910_9381 = "Ascend910_9381"
    Ascend910_9382 = "Ascend910_9382"
    Ascend910_9391 = "Ascend910_9391"
    Ascend910_9392 = "Ascend910_9392"


class KernelType(Enum):
    AIV_ONLY = 0
    AIC_ONLY = 1
    MIX_AIV_HARD_SYNC = 2
    MIX_AIC_HARD_SYNC = 3
    MIX_AIV_1_0 = 4
    MIX_AIC_1_0 = 5
    MIX_AIC_1_1 = 6
    MIX_AIC_1_2 = 7


class DeviceModuleType(Enum):
    RT_MODULE_TYPE_AICORE = 4
    RT_MODULE_TYPE_VECTOR_CORE = 7


class DeviceInfoType(Enum):
    INFO_TYPE_CORE_NUM = 3


@define
class Device:
    """What one run of a script has chosen."""

    imposed: Chip | None = None  # by the command line
    platform: Platform = Platform.Ascend910B1
    backend: Backend = Backend.Model


# The last is in use. Like `sys.modules`, it is shared by a script's threads.
DEVICES = [Device()]


def current_chip() -> Chip:
    device = DEVICES[-1]
    return device.imposed or Chip.load(device.platform.value)


def set_platform(
    backend: Backend | str,
    soc_version: Platform | str | None = None,
    device_id: int | None = None,
    check: bool = True,
) -> None:
    DEVICES[-1].backend = Backend(backend)
    set_soc_version(soc_version or Platform.Ascend910B1)


def set_soc_version(soc_version: Platform | str) -> None:
    DEVICES[-1].platform = Platform(soc_version)


def get_soc_version() -> Platform:
    name = f"Ascend{current_chip().name}"
    return next((each for each in Platform if each.value == name), DEVICES[-1].platform)


def device_info(
    module_type: DeviceModuleType, info_type: DeviceInfoType, device_id: int | None = None
) -> int:
    chip = current_chip()
    is_cube = DeviceModuleType(module_type) is DeviceModuleType.RT_MODULE_TYPE_AICORE
    return chip.aic_count if is_cube else chip.aiv_count


class Stream:
    """A launch has finished when it returns, so streams need no state."""


def _giving(answer: object) -> Callable[..., Any]:
    return lambda *_, **__: answer


def _using(backend: Backend) -> Callable[..., None]:
    return lambda custom_lib_prefix=None: setattr(DEVICES[-1], "backend", backend)


CONFIG = {each.__name__: each for each in (Backend, KernelType, Platform, set_platform)}
# There is one device, always ready and never busy.
_NOTHING_TO_DO = """acl_finalize acl_init destroy_stream free_mem reset_device set_device
    synchronize synchronize_device"""
RUNTIME: dict[str, Any] = {
    **dict.fromkeys(_NOTHING_TO_DO.split(), _giving(None)),
    **dict.fromkeys(("is_available", "is_initialized"), _giving(True)),
    **dict.fromkeys(("current_device", "default_device"), _giving(0)),
    **dict.fromkeys(("create_stream", "current_stream"), _giving(Stream())),
    "device_count": _giving(1),
    "current_platform": lambda: get_soc_version().value,
    "is_model": lambda: DEVICES[-1].backend is Backend.Model,
    "use_model": _using(Backend.Model),
    "use_npu": _using(Backend.NPU),
    "device_info": device_info,
    "get_soc_version": get_soc_version,
    "set_soc_version": set_soc_version,
    "DeviceInfoType": DeviceInfoType,
    "DeviceModuleType": DeviceModuleType,
    "Stream": Stream,
}
