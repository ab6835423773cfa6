"""What is done only for speed: compiled modules, the engine's shortcuts, and rarer collections."""
