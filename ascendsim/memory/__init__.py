"""Spaces, element types, addresses, regions of bytes, and the storage behind them."""
