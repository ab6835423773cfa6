"""The host side: arguments and launches."""
