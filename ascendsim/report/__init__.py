"""A result, and its views."""
