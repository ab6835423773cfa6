"""Reductions of a matrix along one axis."""

from ascendsim.ascendc._library._reduce._pattern_sizes import *
from ascendsim.ascendc._library._reduce._patterns import *
from ascendsim.ascendc._library._reduce._sums import *
