"""Published measurements of real A2 chips, and the kernels that reproduce them."""
