"""An evaluation's charts."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from bot.views import charts
from bot.views.reply import Upload
from engine.evaluation.metrics import LENGTHS
from engine.evaluation.suite import AVERAGE, OWN_AVERAGE, Evaluation

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# More lines than this cannot be told apart; markers keep them distinct without colour.
_LOOKS = [
    (charts.ACCENT, "o"),
    (charts.FOR, "s"),
    ("#5fc79b", "^"),
    ("#d68fc0", "D"),
    (charts.INK, "v"),
    (charts.MUTED, "x"),
]


def _featured(found: Evaluation) -> list[str]:
    """Choose the first method, the usual yardsticks and the best rankers among the rest."""
    ranked = found.table.ndcg.drop([AVERAGE, OWN_AVERAGE]).sort_values(ascending=False).index
    yardsticks = [name for name in ("popular", "baseline") if name in ranked]
    return list(dict.fromkeys([found.reference, *yardsticks, *ranked]))[: len(_LOOKS)]


def _lines(axes: "Axes", found: Evaluation, table: pd.DataFrame, x: str, y: str) -> None:
    for place, (method, (colour, marker)) in enumerate(zip(_featured(found), _LOOKS, strict=False)):
        points = table[table.method == method].dropna(subset=[x, y])
        if len(points):
            (line,) = axes.plot(points[x], points[y], label=method, color=colour, marker=marker)
            line.set(linewidth=1.3 if place else 2.6, markersize=4.5, zorder=9 - place)


def _errors(axes: "Axes", found: Evaluation) -> None:
    table = found.table.dropna(subset="rmse").sort_values("rmse", ascending=False)
    special = {AVERAGE: charts.MUTED, OWN_AVERAGE: charts.MUTED, found.reference: charts.ACCENT}
    labels = [
        f"{method}{'*' if row.raters < found.tested else ''}"
        + ("" if row.predicted > 0.9 else f" ({row.predicted:.0%} of cells)")
        for method, row in table.iterrows()
    ]
    colours = [special.get(method, charts.FOR) for method in table.index]
    margins = table.rmse_margin.fillna(0)
    bars = axes.barh(labels, table.rmse, xerr=margins, color=colours, ecolor=charts.INK)
    axes.bar_label(bars, fmt="%.2f", padding=4, fontsize=10)
    axes.tick_params(axis="y", length=0, labelsize=10.5)
    axes.margins(x=0.12, y=0.02)
    axes.set(xlabel="RMSE, with 95% intervals (lower is better)", xlim=(0, None))


def _by_length(figure: str) -> Callable[["Axes", Evaluation], None]:
    def paint(axes: "Axes", found: Evaluation) -> None:
        _lines(axes, found, found.by_length, "length", figure)
        axes.set(xlabel="List length", ylabel=figure.capitalize(), xticks=LENGTHS, ylim=(0, None))

    return paint


def _roc(axes: "Axes", found: Evaluation) -> None:
    _lines(axes, found, found.by_length, "fpr", "recall")
    axes.axline((0, 0), slope=1, color=charts.MUTED, linestyle=":", linewidth=1)
    axes.locator_params(axis="x", nbins=4)
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.set(xlim=(0, None), ylim=(0, None))


def _calibration(axes: "Axes", found: Evaluation) -> None:
    _lines(axes, found, found.calibration, "predicted", "actual")
    middle = found.calibration.actual.mean() if len(found.calibration) else found.good
    axes.axline((middle, middle), slope=1, color=charts.MUTED, linestyle=":", linewidth=1)
    axes.set(xlabel="Predicted rating", ylabel="Mean real rating")


class _Plot(NamedTuple):
    """A chart's heading, its painter and the words for someone who cannot see it."""

    heading: str
    paint: Callable[["Axes", Evaluation], None]
    description: str


_CURVES = [
    _Plot("Precision", _by_length("precision"), "Precision by list length"),
    _Plot("Recall", _by_length("recall"), "Recall by list length"),
    _Plot("ROC (dotted: chance)", _roc, "True against false positive rate, for lists of 5 to 40"),
    _Plot("Calibration (dotted: ideal)", _calibration, "Mean real against predicted rating"),
]


class Pictures(NamedTuple):
    """The charts of every evaluation."""

    errors: Upload
    curves: Upload


async def pictures(found: Evaluation) -> Pictures:
    """Draw the bars of rating error, and the four curves as one picture."""

    def paint_errors(figure: "Figure") -> None:
        figure.set_layout_engine("constrained")
        _errors(figure.subplots(), found)

    def paint_curves(figure: "Figure") -> None:
        figure.set_layout_engine("constrained")
        lines: dict[str, Artist] = {}
        for axes, plot in zip(figure.subplots(2, 2).flat, _CURVES, strict=True):
            plot.paint(axes, found)
            axes.set_title(plot.heading, loc="left", fontweight="bold")
            handles, labels = axes.get_legend_handles_labels()
            lines.update(zip(labels, handles, strict=True))
        if lines:
            figure.legend(lines.values(), lines.keys(), loc="outside lower center", ncols=3)

    size = (6.6, 1.0 + 0.24 * found.table.rmse.count())
    errors = await charts.draw(paint_errors, size, "Bars of each method's RMSE, lowest first")
    curves = await charts.draw(paint_curves, (8, 6.6), ". ".join(p.description for p in _CURVES))
    return Pictures(errors._replace(filename="errors.png"), curves._replace(filename="curves.png"))


async def sweep(points: pd.DataFrame) -> Upload:
    """Draw how one parameter moves the error, the picks and their variety."""
    name = f"{points.method.iloc[0]}: {points.parameter.iloc[0]}"
    headings = {"rmse": "RMSE", "ndcg": "nDCG", "diversity": "Diversity"}

    def paint(figure: "Figure") -> None:
        figure.set_layout_engine("constrained")
        for axes, (column, heading) in zip(figure.subplots(1, 3), headings.items(), strict=True):
            axes.plot(points.value, points[column], color=charts.FOR, marker="o")
            axes.set_title(heading, loc="left", fontweight="bold")
            axes.set_xlabel(name)

    return await charts.draw(paint, (8.4, 2.8), f"RMSE, nDCG and diversity against {name}")
