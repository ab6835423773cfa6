"""Data movement: `DataCopy` in all its forms, and the atomic modes."""
