"""The vendor's C API (`asc_*`), for C++ kernels. It lowers to intrinsics, and gets no auto-sync.

The header `c_api/asc_simd.h` holds its types, and the few calls that only read a value.
"""

from ascendsim._capi import copies, cube, system, vector  # noqa: F401  (they fill the table)
from ascendsim._capi.table import CALLS

globals().update(CALLS)
__all__ = sorted(CALLS)
