"""Calls that the scalar unit answers itself: arithmetic, system variables and debugging."""
