"""Ascend C, lowered to the intrinsics of `ascendsim.cce`."""

import typing as _typing

from ascendsim.ascendc._copies.atomics import *
from ascendsim.ascendc._copies.data_copy import *
from ascendsim.ascendc._copies.padded import *
from ascendsim.ascendc._copies.params import *
from ascendsim.ascendc._cube.fixpipe import *
from ascendsim.ascendc._cube.fixpipe_bursts import *
from ascendsim.ascendc._cube.loads import *
from ascendsim.ascendc._cube.mmad import *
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
from ascendsim.ascendc._resources.allocators import *
from ascendsim.ascendc._resources.pipe import *
from ascendsim.ascendc._resources.queues import *
from ascendsim.ascendc._scalar.arithmetic import *
from ascendsim.ascendc._scalar.debug import *
from ascendsim.ascendc._scalar.hints import *
from ascendsim.ascendc._scalar.system import *
from ascendsim.ascendc._sync.cross_core import *
from ascendsim.ascendc._sync.events import *
from ascendsim.ascendc._sync.turns import *
from ascendsim.ascendc._tensors.lists import *
from ascendsim.ascendc._tensors.positions import *
from ascendsim.ascendc._tensors.shapes import *
from ascendsim.ascendc._tensors.tensors import *
from ascendsim.ascendc._utilities import *
from ascendsim.ascendc._vector.broadcast import *
from ascendsim.ascendc._vector.comparisons import *
from ascendsim.ascendc._vector.conversions import *
from ascendsim.ascendc._vector.elementwise import *
from ascendsim.ascendc._vector.fills import *
from ascendsim.ascendc._vector.gathers import *
from ascendsim.ascendc._vector.interpolation import *
from ascendsim.ascendc._vector.masks import *
from ascendsim.ascendc._vector.reductions import *
from ascendsim.ascendc._vector.sorting import *
from ascendsim.ascendc._vector.transposes import *
from ascendsim.cce import nullptr as nullptr
from ascendsim.cce._constants import *
from ascendsim.cce._internal import publish as _publish

# isort: split
# Last, since it adds overloads to some of the names above.
from ascendsim.ascendc._library import *

# Each module lists its own names. Type checkers follow the star imports instead.
if not _typing.TYPE_CHECKING:
    __all__ = _publish(globals())
