"""Turns the names that a kernel interface has gathered into its public face."""

import inspect
from typing import Any

from ascendsim.cce._not_offered import missing_name_hook


def publish(namespace: dict[str, Any]) -> list[str]:
    """Give the package's `__all__`, and make it explain the names that it lacks."""
    package = namespace["__name__"]
    names = sorted(name for name in namespace if not name.startswith("_"))
    for name in names:
        # Pickle finds a function by its module, and one from a factory is not in the factory's.
        if inspect.isfunction(namespace[name]):
            namespace[name].__module__ = package
    namespace["__getattr__"] = missing_name_hook(package, names)
    return names
