"""Ascend C, lowered to the intrinsics of `ascendsim.cce`."""

from ascendsim.ascendc._positions import *
from ascendsim.ascendc._tensors import *
from ascendsim.cce._constants import *

__all__ = [name for name in dir() if not name.startswith("_")]
