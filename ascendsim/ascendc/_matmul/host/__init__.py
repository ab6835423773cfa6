"""The host's side of a Matmul: the platform's facts, and the choice of a tiling."""
