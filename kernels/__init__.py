"""Kernels that ship with ascendsim. Each has `run`, `reference`, `example` and `matches`."""
