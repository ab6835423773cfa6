"""Calls that feed, run and drain the cube."""
