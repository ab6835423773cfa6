"""The vendor's CCE intrinsics, on raw pointers. They get no auto-sync."""

from ascendsim.cce._constants import *
from ascendsim.cce._copies import *
from ascendsim.cce._pointer import *

__all__ = [name for name in dir() if not name.startswith("_")]
