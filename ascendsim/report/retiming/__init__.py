"""Runs a finished launch again with one thing changed, without its kernel or its data."""
