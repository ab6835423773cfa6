"""Chips as data: the presets, and the reader of chip files."""

from ascendsim.chips.chip import Chip
from ascendsim.chips.files import PRESETS

__all__ = ["PRESETS", "Chip"]
