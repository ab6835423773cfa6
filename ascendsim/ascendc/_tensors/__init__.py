"""Tensors, their positions and shapes, and how a call takes its operands."""
