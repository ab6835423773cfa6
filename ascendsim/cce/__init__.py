"""The vendor's CCE intrinsics, on raw pointers. They get no auto-sync."""

import typing as _typing

from ascendsim.cce._addresses import *
from ascendsim.cce._atomics import *
from ascendsim.cce._comparisons import *
from ascendsim.cce._constants import *
from ascendsim.cce._conversions import *
from ascendsim.cce._copies import *
from ascendsim.cce._elementwise import *
from ascendsim.cce._enums import *
from ascendsim.cce._exports import publish as _publish
from ascendsim.cce._fills import *
from ascendsim.cce._fixpipe import *
from ascendsim.cce._gathers import *
from ascendsim.cce._image_loads import *
from ascendsim.cce._loads import *
from ascendsim.cce._mad import *
from ascendsim.cce._matrix_copies import *
from ascendsim.cce._padded_copies import *
from ascendsim.cce._reductions import *
from ascendsim.cce._registers import *
from ascendsim.cce._scalar_unit import *
from ascendsim.cce._sorting import *
from ascendsim.cce._sync import *
from ascendsim.cce._system import *
from ascendsim.cce._transposes import *

# Each module lists its own names. Type checkers follow the star imports instead.
if not _typing.TYPE_CHECKING:
    __all__ = _publish(globals())
