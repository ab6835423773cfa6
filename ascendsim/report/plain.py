"""Records as JSON-ready values, under their fields' own names. Stored results use a schema."""

from collections.abc import Mapping
from typing import Any

import attrs

from ascendsim.diagnostics import Location


def plain(value: Any) -> Any:
    """Records as dictionaries, and sequences as lists."""
    if isinstance(value, Location):
        context = {"function": value.function, "caller": plain(value.caller)}
        return {"file": value.file, "line": value.line} | {k: v for k, v in context.items() if v}
    if attrs.has(type(value)):
        return {f.alias: plain(getattr(value, f.name)) for f in attrs.fields(type(value))}
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    return [plain(each) for each in value] if isinstance(value, list | tuple) else value
