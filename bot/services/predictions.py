"""How much a member will like a title."""

from dataclasses import dataclass

import engine
from data.catalogue.title import Title
from data.store.tastes import Taste


@dataclass(frozen=True)
class Prediction:
    """Predicted stars, their 80% range and the chance of 4 or more."""

    title: Title
    stars: float
    low: float
    high: float
    chance_of_love: float
    thin: str  # what has too few ratings to go on: "history", "title", "both" or ""
    ratings_used: int
    given: float | None  # the member's own rating, which the prediction does not see


def history_without(taste: Taste, title: Title) -> dict[int, float]:
    """Give the member's ratings of every other title."""
    return {title_id: stars for title_id, stars in taste.ratings.items() if title_id != title.id}


def predict(model: engine.Hybrid, taste: Taste, title: Title) -> Prediction:
    """Predict from the member's other ratings. Call it through `Core.compute`."""
    history = history_without(taste, title)
    row = next(model.predict(history, [title.id], **taste.signals).itertuples())
    return Prediction(
        title,
        float(row.rating),
        float(row.low),
        float(row.high),
        float(row.p_like),
        row.thin,
        len(history),
        taste.ratings.get(title.id),
    )
