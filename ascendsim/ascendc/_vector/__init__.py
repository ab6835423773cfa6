"""Calls that run on the vector unit."""
