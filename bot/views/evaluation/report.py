"""The full report: one HTML page that needs nothing else, and the figures as CSV or JSON."""

import base64
import json
from dataclasses import asdict
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.services.evaluation import Report
from bot.views.evaluation import plots, tables
from bot.views.evaluation.verdict import method_notes, verdict
from engine.evaluation.suite import Evaluation
from engine.methods import METHODS, MIXES

_RATINGS = ("rmse", "rmse_gap", "mae", "mse", "r2", "predicted", "range_coverage")
_PICKS = ("precision", "recall", "ndcg", "catalogue_coverage", "novelty", "diversity")
_CLASSES = (
    *("accuracy", "misclassification", "majority_rate"),
    *("true_high", "true_low", "false_high", "false_low"),
)
_TIMES = ("fit_s", "predict_ms", "recommend_ms")
_BY_LENGTH = {
    "length": "d",
    **dict.fromkeys(["tp", "fp", "fn", "tn"], ",.2f"),
    **dict.fromkeys(["precision", "recall", "fpr"], ".4f"),
}
_SUMMARIES = {
    "hybrid": "What Matinee serves: a fitted blend of its parts, with lists made varied.",
    "part": "One part of the hybrid, working alone.",
    "guess": "No model: everybody's mean rating, or the person's own.",
    **{name: method.summary for name, method in METHODS.items()},
    **{name: f"The mix {weights}." for name, weights in MIXES.items()},
}


class _Section(NamedTuple):
    heading: str
    rows: list[list[str]]
    meanings: list[tables.Column]


async def html(report: Report, pictures: plots.Pictures) -> bytes:
    """Write the page around pictures that are already drawn."""
    found = report.evaluation
    sections = {
        "Ratings": _RATINGS,
        "Picks": _PICKS,
        f"High (above {found.high_above:g}) or Low": _CLASSES,
        "Time": _TIMES,
    }
    sweeps = found.sweeps.groupby(["method", "parameter"], sort=False)
    used = {method.partition(":")[0] for method in found.table.index}
    pages = Environment(
        loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined
    )
    pages.filters["base64"] = lambda content: base64.b64encode(content).decode()
    page = pages.get_template("report.html").render(
        source=report.source,
        verdict=verdict(report),
        notes=method_notes(report),
        key=tables.key(found),
        pictures=pictures,
        sections=[_section(found, heading, figures) for heading, figures in sections.items()],
        sweep_rows=tables.sweep_rows(found),
        sweep_pictures=[await plots.sweep(points) for _, points in sweeps],
        by_length=_by_length(found),
        summaries={name: text for name, text in _SUMMARIES.items() if name in used},
    )
    return page.encode()


def _section(found: Evaluation, heading: str, figures: tuple[str, ...]) -> _Section:
    meanings = [column for figure in figures if (column := tables.COLUMNS[figure]).meaning]
    return _Section(heading, tables.rows(found, figures, margins=True), meanings)


def _by_length(found: Evaluation) -> list[list[str]]:
    headings = ["Method", "Length", "TP", "FP", "FN", "TN", "Precision", "Recall (TPR)", "FPR"]
    lines = [
        [row["method"], *(tables.number(row[name], spec) for name, spec in _BY_LENGTH.items())]
        for row in found.by_length.to_dict("records")
    ]
    return [headings, *lines]


def _frames(found: Evaluation) -> dict[str, pd.DataFrame]:
    return {
        "methods": found.table.reset_index(),
        "lists": found.by_length,
        "calibration": found.calibration,
        "sweeps": found.sweeps,
    }


def sheets(found: Evaluation) -> dict[str, bytes]:
    """Give each table as CSV, by file name. Their only text is the names of methods."""
    frames = _frames(found).items()
    return {
        f"{name}.csv": f.to_csv(index=False, float_format="%.6g").encode() for name, f in frames
    }


def as_json(report: Report) -> str:
    """Give everything as one JSON object, with null for a figure that is undefined."""
    found = report.evaluation
    facts: dict[str, Any] = {
        name: value for name, value in vars(found).items() if not isinstance(value, pd.DataFrame)
    }
    facts |= {"plan": asdict(found.plan), "left_out": report.left_out}
    frames = {name: json.loads(f.to_json(orient="records")) for name, f in _frames(found).items()}
    whole = {"source": report.source, "verdict": verdict(report), **facts, **frames}
    return json.dumps(whole, indent=2)
