"""The outcome of a sweep, as a table."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen
from rich.cells import cell_len

from ascendsim.diagnostics.wording import printable
from ascendsim.report.files import Destination, replacing, write_csv
from ascendsim.tuning.points import Row

_SCHEMA_VERSION = 1
_MEASURES = ("duration_us", "cycles", "bottleneck", "status", "reason")


@frozen
class Sweep:
    """The rows of a sweep: the clean ones first, fastest first, then the rest."""

    rows: Sequence[Row]
    interrupted: bool = False

    @property
    def best(self) -> Row | None:
        """The fastest row without an error, a race or an unwritten output, if there is one."""
        return next((row for row in self.rows if row.rank == 1), None)

    def __iter__(self) -> Iterator[Row]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: int) -> Row:
        return self.rows[index]

    def to_dict(self) -> dict[str, Any]:
        """The table, ready for JSON. A setting that JSON cannot hold becomes its text."""
        rows = [
            {
                "rank": row.rank,
                "settings": {name: _plain(value) for name, value in row.settings.items()},
                **{measure: getattr(row, measure) for measure in _MEASURES},
                "warnings": list(row.warnings),
            }
            for row in self.rows
        ]
        return {"schema_version": _SCHEMA_VERSION, "interrupted": self.interrupted, "rows": rows}

    def write_json(self, path: Destination) -> None:
        with replacing(path) as file:
            json.dump(self.to_dict(), file, indent=2)

    def write_csv(self, path: Destination) -> None:
        header, *rows = self._cells()
        lines = (
            [*("" if cell is None else cell for cell in cells), "; ".join(row.warnings)]
            for cells, row in zip(rows, self.rows, strict=True)
        )
        write_csv(path, [*header, "warnings"], lines)

    def _cells(self) -> list[list[Any]]:
        header = ["rank", *self.rows[0].settings, *_MEASURES]
        return [header] + [
            [row["rank"], *row["settings"].values(), *(row[measure] for measure in _MEASURES)]
            for row in self.to_dict()["rows"]
        ]

    def _repr_html_(self) -> str:
        from ascendsim.tuning.display import sweep_html

        return sweep_html(self.to_dict())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def __str__(self) -> str:
        duration = -len(_MEASURES)
        header, *rows = self._cells()
        for row in rows:
            row[duration] = row[duration] and f"{row[duration]:.2f}"
        if any(row.warnings for row in self.rows):
            header.insert(-1, "warnings")
            for row, point in zip(rows, self.rows, strict=True):
                codes = dict.fromkeys(warning.partition(":")[0] for warning in point.warnings)
                row.insert(-1, ",".join(codes) or None)
        table = [
            ["-" if cell is None else printable(str(cell)) for cell in row]
            for row in (header, *rows)
        ]
        widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
        lines = [
            "  ".join([*map(_right_aligned, row[:-1], widths), row[-1]]).rstrip() for row in table
        ]
        if self.interrupted:
            lines.append("interrupted: the cancelled points did not finish")
        return "\n".join(lines)


def _right_aligned(text: str, width: int) -> str:
    return " " * (width - cell_len(text)) + text


def ranked(rows: Sequence[Row]) -> list[Row]:
    clean = sorted(
        (row for row in rows if row.status == "ok"), key=lambda row: row.duration_us or 0
    )
    numbered = [evolve(row, rank=rank) for rank, row in enumerate(clean, 1)]
    return numbered + [row for row in rows if row.status != "ok"]


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, int | float | str):
        return value
    return value.__name__ if isinstance(value, type) else str(value)
