"""Mathematics and element-wise activations.

A call is a formula over `Lanes`. `_plans` turns it into basic calls, `_recipes` runs those, and
`_calls` gives it the vendor's overloads.
"""

from ascendsim.ascendc._library._math._activations import *
from ascendsim.ascendc._library._math._arithmetic import *
from ascendsim.ascendc._library._math._cumsum import *
from ascendsim.ascendc._library._math._exponentials import *
from ascendsim.ascendc._library._math._power import *
from ascendsim.ascendc._library._math._sizes import *
from ascendsim.ascendc._library._math._special import *
from ascendsim.ascendc._library._math._trigonometry import *
