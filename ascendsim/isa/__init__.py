"""What each instruction means: its limits, its footprint and its effect on bytes.

A definition is a pure function from operands and register values to an `Instruction`. It knows
nothing of time, and runs once for all calls with equal arguments.
"""
