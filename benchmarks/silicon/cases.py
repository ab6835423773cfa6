"""All the measurements on silicon that the timing model is held against."""

from . import community_cases, vendor_cases

CASES = (*vendor_cases.CASES, *community_cases.CASES)
