"""The host side: kernels, arguments and launches."""
