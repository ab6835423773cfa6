"""Spaces, element types, units, addresses, regions of bytes, and the storage behind them."""
