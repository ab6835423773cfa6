"""Keeps what an older chip file, or the constants in an older result, meant."""

from typing import Any


def migrated(table: dict[str, Any]) -> dict[str, Any]:
    """One file's own numbers, with a key that was split in two given to both."""
    gm, l2 = table.get("gm"), table.get("l2", {})
    if isinstance(gm, dict) and isinstance(l2, dict) and "same_address_cost" in gm:
        return table | {"l2": {"same_address_cost": gm["same_address_cost"]} | l2}
    return table
