"""Normalisations and their gradients."""

from ascendsim.ascendc._library._norms._channels import *
from ascendsim.ascendc._library._norms._gradients import *
from ascendsim.ascendc._library._norms._layer import *
from ascendsim.ascendc._library._norms._separate import *
from ascendsim.ascendc._library._norms._sizes import *
from ascendsim.ascendc._library._norms._tilers import *
from ascendsim.ascendc._library._norms._tilings import *
from ascendsim.ascendc._library._norms._welford import *
