"""The vendor's high-level library, built from the basic calls. A module for each family."""

from ascendsim.ascendc._library._antiquant import *
from ascendsim.ascendc._library._fills import *
from ascendsim.ascendc._library._filters import *
from ascendsim.ascendc._library._head_transposes import *
from ascendsim.ascendc._library._math import *
from ascendsim.ascendc._library._norms import *
from ascendsim.ascendc._library._padding import *
from ascendsim.ascendc._library._quantisation import *
from ascendsim.ascendc._library._reduce import *
from ascendsim.ascendc._library._softmax import *
from ascendsim.ascendc._library._sort import *
from ascendsim.ascendc._library._topk import *
from ascendsim.ascendc._library._trans_data import *
