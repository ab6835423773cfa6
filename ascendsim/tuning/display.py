"""How a sweep displays itself in Jupyter: a plot for each setting, and the table."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from ascendsim.report.markup import COLOURS, FAINT, Content, bar, prose, rendered, table, tag

_MOST_ROWS, _MOST_TICKS, _LONGEST_TICK = 40, 8, 10
_WIDTH, _HEIGHT = 300, 190
_LEFT, _RIGHT, _TOP, _BOTTOM = 48, 292, 22, 150


def sweep_html(document: Mapping[str, Any]) -> str:
    """`document` is what `Sweep.to_dict` gives."""
    rows = document["rows"]
    names = list(rows[0]["settings"]) if rows else []
    ranked = [row for row in rows if row["rank"]]
    varied = [name for name in names if len({row["settings"][name] for row in ranked}) > 1]
    slowest = max((row["duration_us"] or 0 for row in rows), default=0)
    titles = [
        ">rank",
        *(f">{name}" for name in names),
        ">µs",
        "",
        ">cycles",
        "bottleneck",
        "status",
        "",
    ]
    notes = [f"and {len(rows) - _MOST_ROWS:,} more"] * (len(rows) > _MOST_ROWS)
    notes += ["interrupted: the cancelled points did not finish"] * document["interrupted"]
    return rendered(
        tag("div", *(_plot(name, ranked) for name in varied)),
        table(titles, (list(_cells(row, slowest)) for row in rows[:_MOST_ROWS])),
        tag("small", "; ".join(notes), style=FAINT),
    )


def _cells(row: Mapping[str, Any], slowest: float) -> Iterator[Content | int]:
    duration, is_ok = row["duration_us"], row["status"] == "ok"
    yield row["rank"] or ""
    yield from map(str, row["settings"].values())
    yield f"{duration:,.2f}" if duration else ""
    colour = "ok" if row["rank"] == 1 else "MTE2" if is_ok else "S"
    yield bar(duration / slowest, colour) if duration else ""
    yield row["cycles"] or ""
    yield row["bottleneck"] or ""
    yield "ok" if is_ok else tag("b", row["status"], style=f"color:{COLOURS['error']}")
    yield tag(
        "div",
        *(tag("div", prose(text)) for text in dict.fromkeys([row["reason"], *row["warnings"]])),
    )


def _plot(name: str, ranked: Sequence[Mapping[str, Any]]) -> Element:
    """A dot for each ranked point, and a line through the fastest at each of a setting's values."""
    fastest: dict[Any, float] = {}
    for row in ranked:
        fastest.setdefault(row["settings"][name], row["duration_us"])
    values = sorted(fastest, key=lambda v: (0, v) if isinstance(v, int | float) else (1, str(v)))
    xs = {v: _LEFT + (_RIGHT - _LEFT) * (at + 0.5) / len(values) for at, v in enumerate(values)}
    step = _round_step(ranked[-1]["duration_us"] / 4)
    levels = [step * n for n in range(max(math.ceil(ranked[-1]["duration_us"] / step), 1) + 1)]

    def y(duration: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * duration / levels[-1], 1)

    def text(words: str, x: float, y: float, anchor: str = "middle") -> Element:
        return tag("text", words, x=x, y=y, text_anchor=anchor, fill="currentColor", font_size=11)

    parts = [text("µs", _LEFT - 6, 10, "end"), text(name, (_LEFT + _RIGHT) / 2, _HEIGHT - 6)]
    for level in levels:
        parts.append(tag("path", d=f"M{_LEFT} {y(level)}H{_RIGHT}", stroke="#8885"))
        parts.append(text(f"{level:g}", _LEFT - 6, y(level) + 4, "end"))
    for value in values[:: math.ceil(len(values) / _MOST_TICKS)]:
        parts.append(text(str(value)[:_LONGEST_TICK], xs[value], _BOTTOM + 15))
    points = " ".join(f"{xs[value]:.1f},{y(fastest[value])}" for value in values)
    parts.append(tag("polyline", points=points, fill="none", stroke=COLOURS["MTE2"]))
    for row in reversed(ranked):
        settings = ", ".join(f"{key}={value}" for key, value in row["settings"].items())
        look = (
            {"r": 5, "fill": COLOURS["ok"]}
            if row["rank"] == 1
            else {"r": 3, "fill": COLOURS["MTE2"]}
        )
        place = {"cx": round(xs[row["settings"][name]], 1), "cy": y(row["duration_us"])}
        parts.append(tag("circle", tag("title", settings), **place, **look))
    return tag(
        "svg", *parts, width=_WIDTH, height=_HEIGHT, role="img", aria_label=f"time by {name}"
    )


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least or 1))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
