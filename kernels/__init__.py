"""Kernels that ship with ascendsim. Each has `run`, `reference` and `example`."""
