"""Operator projects: their own host code chooses shapes and a tiling, and then their kernel runs.

`project` finds the files, `hosts` builds and questions the host code, `definition` and `calls`
say what a call may be, `kernel_builds` compiles the kernel for it, and `operator` joins them.
"""
