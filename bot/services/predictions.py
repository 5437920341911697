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


def person_without(model: engine.Hybrid, taste: Taste, title: Title) -> engine.Person:
    """Have the model read the member's ratings of every other title."""
    history = taste.ratings.copy()
    history.pop(title.id, None)
    return model.person(history, **taste.signals)


def predict(
    model: engine.Hybrid, taste: Taste, title: Title, person: engine.Person | None = None
) -> Prediction:
    """Predict from the member's other ratings. Call it through `Core.compute`."""
    found = model.outlook(person or person_without(model, taste, title), [title.id])
    stars, low, high, chance = (
        float(found[name][0]) for name in ("rating", "low", "high", "p_like")
    )
    given = taste.ratings.get(title.id)
    used = len(taste.ratings) - (given is not None)
    return Prediction(title, stars, low, high, chance, found["thin"][0], used, given)
