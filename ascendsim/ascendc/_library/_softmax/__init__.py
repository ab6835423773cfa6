"""The SoftMax family."""

from ascendsim.ascendc._library._softmax._flash import *
from ascendsim.ascendc._library._softmax._gradients import *
from ascendsim.ascendc._library._softmax._plain import *
from ascendsim.ascendc._library._softmax._structs import *
from ascendsim.ascendc._library._softmax._tilers import *
