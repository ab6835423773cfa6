"""Ascend C, lowered to the intrinsics of `ascendsim.cce`."""

import typing as _typing

from ascendsim.ascendc._allocators import *
from ascendsim.ascendc._atomics import *
from ascendsim.ascendc._broadcast import *
from ascendsim.ascendc._comparisons import *
from ascendsim.ascendc._conversions import *
from ascendsim.ascendc._copies import *
from ascendsim.ascendc._copy_params import *
from ascendsim.ascendc._cross_core import *
from ascendsim.ascendc._debug import *
from ascendsim.ascendc._elementwise import *
from ascendsim.ascendc._events import *
from ascendsim.ascendc._fills import *
from ascendsim.ascendc._fixpipe import *
from ascendsim.ascendc._fixpipe_bursts import *
from ascendsim.ascendc._gathers import *
from ascendsim.ascendc._hints import *
from ascendsim.ascendc._interpolation import *
from ascendsim.ascendc._loads import *
from ascendsim.ascendc._masks import *
from ascendsim.ascendc._matmul.client import *
from ascendsim.ascendc._matmul.config import *
from ascendsim.ascendc._matmul.host.options import *
from ascendsim.ascendc._matmul.host.platform import *
from ascendsim.ascendc._matmul.host.simple import *
from ascendsim.ascendc._matmul.host.tilers import *
from ascendsim.ascendc._matmul.impl import *
from ascendsim.ascendc._matmul.registration import *
from ascendsim.ascendc._matmul.static_tiling import *
from ascendsim.ascendc._matmul.template import *
from ascendsim.ascendc._matmul.tiling import *
from ascendsim.ascendc._matmul.types import *
from ascendsim.ascendc._mmad import *
from ascendsim.ascendc._padded_copies import *
from ascendsim.ascendc._pipe import *
from ascendsim.ascendc._positions import *
from ascendsim.ascendc._queues import *
from ascendsim.ascendc._reductions import *
from ascendsim.ascendc._scalars import *
from ascendsim.ascendc._shapes import *
from ascendsim.ascendc._sorting import *
from ascendsim.ascendc._system import *
from ascendsim.ascendc._tensor_lists import *
from ascendsim.ascendc._tensors import *
from ascendsim.ascendc._transposes import *
from ascendsim.ascendc._turns import *
from ascendsim.ascendc._utilities import *
from ascendsim.cce import nullptr as nullptr
from ascendsim.cce._constants import *
from ascendsim.cce._door import publish as _publish

# isort: split
# Last, since it adds overloads to some of the names above.
from ascendsim.ascendc._library import *

# Each module lists its own names. Type checkers follow the star imports instead.
if not _typing.TYPE_CHECKING:
    __all__ = _publish(globals())
