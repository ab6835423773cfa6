"""Chip presets."""
