"""Sweeps over tilings, buffer counts, core counts and chips."""
