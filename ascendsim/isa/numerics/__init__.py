"""The vector unit's arithmetic on flat arrays. No function changes its arguments.

Callers silence NumPy's floating-point warnings: overflow and NaN are ordinary results here.
"""
