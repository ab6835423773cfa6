"""Runs scripts written for pyasc, the vendor's Python front end, by standing in for `asc`.

Its kernels are interpreted, not compiled. Its names are mapped onto `ascendc`, which alone
says what a call means.
"""

from ascendsim.frontends.pyasc.importing import providing_asc

__all__ = ["providing_asc"]
