"""The predicted-against-measured plot."""

from matplotlib.figure import Figure

from .cases import EXACT

_BAND = 0.15


def draw(outcomes, path):
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    times, errors = figure.subplots(1, 2, width_ratios=(1, 1.15))
    measured = [outcome.case.measured["task"] for outcome in outcomes]
    ends = (min(measured) / 2, max(measured) * 2)
    times.plot(ends, ends, color="0.6", linewidth=0.8, zorder=0)
    errors.axhspan(-100 * _BAND, 100 * _BAND, color="0.93", zorder=0)
    errors.axhline(0, color="0.6", linewidth=0.8, zorder=0)
    for exact, label, face in ((True, "rebuilt exactly", "C0"), (False, "rebuilt loosely", "none")):
        chosen = [
            (place, outcome)
            for place, outcome in enumerate(outcomes)
            if (outcome.case.fidelity == EXACT) == exact
        ]
        style = {"edgecolors": "C0", "facecolors": face, "s": 28, "label": label}
        times.scatter(
            [outcome.case.measured["task"] for _, outcome in chosen],
            [outcome.predicted["task"] for _, outcome in chosen],
            **style,
        )
        errors.scatter(
            [place for place, _ in chosen],
            [outcome.error("task") for _, outcome in chosen],
            **style,
        )
    times.set(xscale="log", yscale="log", xlabel="measured (µs)", ylabel="predicted (µs)")
    times.set_title("Task time")
    times.legend(frameon=False)
    errors.set(ylabel="error (%)", title=f"Error, with the {_BAND:.0%} target shaded")
    errors.margins(y=0.15)
    names = [outcome.case.name for outcome in outcomes]
    errors.set_xticks(range(len(names)), names, rotation=90, fontsize=8)
    figure.savefig(path, dpi=100)
