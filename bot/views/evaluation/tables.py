"""An evaluation's figures as rows of text, which Discord, the terminal and the report all draw."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from bot.views.evaluation.verdict import gap
from engine.evaluation.suite import Evaluation

WITHIN_NOISE = "≈"


class Column(NamedTuple):
    """A figure's name in the evaluation, its heading, its format and what it means."""

    figure: str
    heading: str
    format: str
    meaning: str


COLUMNS = {
    column.figure: column
    for column in [
        Column("rmse", "RMSE", ".3f", "root mean squared error; lower is better"),
        Column("rmse_gap", "Gap", "+.3f", "RMSE minus the first method's, on the same cells"),
        Column("mse", "MSE", ".3f", "mean squared error"),
        Column("mae", "MAE", ".3f", "how far off a prediction is on average"),
        Column("r2", "R²", ".3f", "share of the ratings' variance explained"),
        Column("predicted", "Cells", ".0%", "share of hidden ratings that got a prediction"),
        Column("range_coverage", "In range", ".1%", "share of ratings inside the 80% range"),
        Column("precision", "P@10", ".3f", "precision: share of ten picks that were hits"),
        Column("recall", "R@10", ".3f", "recall: share of a rater's hits among ten picks"),
        Column("ndcg", "nDCG", ".3f", "hits among ten picks, worth more near the top; 1 is ideal"),
        Column("catalogue_coverage", "Coverage", ".1%", "share of titles in anyone's top ten"),
        Column("novelty", "Novelty", ".2f", "how little rated the picks are, in bits"),
        Column("diversity", "Diversity", ".2f", "how unlike a list's genres are, from 0 to 1"),
        Column("accuracy", "Accuracy", ".1%", "share of ratings classed rightly"),
        Column("misclassification", "Wrong", ".1%", "share classed wrongly"),
        Column("majority_rate", "Majority", ".1%", "accuracy of always saying the commoner class"),
        Column("true_high", "True High", ",.0f", ""),
        Column("true_low", "True Low", ",.0f", ""),
        Column("false_high", "False High", ",.0f", ""),
        Column("false_low", "False Low", ",.0f", ""),
        Column("fit_s", "Fit (s)", ".2f", "one fit; the hybrid's parts share its fit"),
        Column("predict_ms", "Predict (ms)", ".2f", "median for one rater's hidden titles"),
        Column("recommend_ms", "List (ms)", ".2f", "median for one list of 40"),
    ]
}
BRIEF = ("rmse", "mae", "predicted", "precision", "recall")


def number(value: float, spec: str) -> str:
    """Write a figure, or a dash where there is none."""
    if pd.isna(value):
        return "–"
    text = format(value, spec)
    return ">99%" if text == "100%" and value < 1 else text


def rows(found: Evaluation, figures: Sequence[str], *, margins: bool = False) -> list[list[str]]:
    """Give the headings, then a row for each method that has any of the figures.

    A figure that is within noise of the first method's is marked, as is a sampled method.
    """
    lines = [["Method", *(COLUMNS[figure].heading for figure in figures)]]
    for method, row in found.table.iterrows():
        if row[list(figures)].drop("predicted", errors="ignore").notna().any():
            cells = [_cell(row, figure, method != found.reference, margins) for figure in figures]
            lines.append([f"{method}{'*' if row.raters < found.tested else ''}", *cells])
    return lines


def _cell(row: pd.Series, figure: str, compared: bool, margins: bool) -> str:
    spec = COLUMNS[figure].format
    text = number(row[figure], spec)
    if margins and pd.notna(margin := row.get(f"{figure}_margin")):
        text += f" ± {margin:{spec.lstrip('+')}}"
    if compared and pd.notna(row.get(f"{figure}_gap")) and not gap(row, figure).beyond_noise:
        return WITHIN_NOISE + text
    return text


def sweep_rows(found: Evaluation) -> list[list[str]]:
    """Give the headings, then a row for each point of each sweep."""
    columns = [COLUMNS[name] for name in ("rmse", "predicted", "precision", "ndcg", "diversity")]
    return [
        ["Sweep", *(column.heading for column in columns)],
        *(
            [
                f"{row.method}:{row.parameter}={row.value:g}",
                *(number(row[column.figure], column.format) for column in columns),
            ]
            for _, row in found.sweeps.iterrows()
        ),
    ]


def aligned(lines: Sequence[Sequence[str]], gutter: int = 2) -> str:
    """Lay rows out for a fixed-width font."""
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join(
        name.ljust(first) + "".join(c.rjust(w + gutter) for c, w in zip(cells, widths, strict=True))
        for name, *cells in lines
    )


def key(found: Evaluation) -> str:
    """Explain the tables' mark and their hits."""
    return (
        f"{WITHIN_NOISE} means within noise of {found.reference}. A hit is a pick with a hidden "
        f"rating of {found.good:g} or more; a pick that the person never rated counts as a miss."
    )
