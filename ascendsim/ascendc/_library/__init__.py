"""The vendor's high-level library, built from the basic calls. A module for each family."""

from ascendsim.ascendc._library._math import *
