"""Fitting a chip file to a device, from the profile of `microbenchmarks.asc`.

msprof      reads the profiler's CSV files
benchmarks  the kernels, and the constant that each one measures
constants   a chip's numbers by their keys, and the file that overrides them
search      finds where a monotonic error vanishes
fitting     puts these together
"""
