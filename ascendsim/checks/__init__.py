"""Observers of a run that report mistakes."""
