"""The vendor's C++ declarations, attached to the Python functions that give them meaning.

The C++ headers, overload resolution in Python and the API page all follow from these, so a call
is described once. `notation.py` explains how an overload is written.
"""

from ascendsim.prototypes import c
from ascendsim.prototypes.declarations import cpp, cpp_enum, cpp_struct
from ascendsim.prototypes.resolution import overloads

__all__ = ["c", "cpp", "cpp_enum", "cpp_struct", "overloads"]
