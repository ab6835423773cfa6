"""The error of each case, as a plot."""

from matplotlib.figure import Figure


def draw(outcomes, path):
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0, color="0.6", linewidth=0.8, zorder=0)
    axes.grid(axis="x", color="0.93")
    axes.set_axisbelow(True)
    styles = (True, "left out of the fit", "C0"), (False, "sets a constant", "none")
    for left_out, label, face in styles:
        places = [place for place, each in enumerate(outcomes) if each.left_out == left_out]
        errors = [outcomes[place].error() for place in places]
        axes.scatter(places, errors, edgecolors="C0", facecolors=face, s=28, label=label)
    axes.set(ylabel="error in time (%)", xmargin=0.01)
    axes.legend(frameon=False, loc="upper left")
    names = [each.case.name for each in outcomes]
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=8)
    figure.savefig(path, dpi=100)
