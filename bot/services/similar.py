"""Titles like a given one."""

from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import engine
from bot.services.caller import Caller
from bot.services.core import Core
from data.catalogue.catalogue import Catalogue
from data.catalogue.series import series_order
from data.catalogue.title import Title
from data.errors import RefusalError
from data.store.marks import Mark
from data.store.tastes import Taste

SHOWN = 8
_CONSIDERED = 80  # a long series can fill most of a short list
_RELATIVES = 4


class Alike(NamedTuple):
    """A similar title, and the stars predicted for the member."""

    title: Title
    stars: float


@dataclass(frozen=True)
class Similar:
    """What resembles `title`. Its own series is kept apart, in `relatives`."""

    title: Title
    alike: list[Alike]
    relatives: list[Title]
    taste: Taste


async def similar(core: Core, caller: Caller, title: Title) -> Similar:
    """Find titles with the same audience and content: one a franchise, in series order."""
    taste = await core.taste(caller.member_id)
    model, catalogue = core.models.current, core.library.catalogue
    found = await core.compute(_find, model, catalogue, taste, title, caller.adult)
    if not found.alike and not found.relatives:
        raise RefusalError(
            f"I know too little about {title.label} to find others like it. "
            "Try a better-known title, or /recommend."
        )
    return found


def _find(
    model: engine.Hybrid, catalogue: Catalogue, taste: Taste, title: Title, adult: bool
) -> Similar:
    order, dismissed = series_order(catalogue), taste.marks[Mark.DISMISSED]
    ranked = model.similar(title.id, _CONSIDERED, adult=adult, exclude=dismissed)["item"].tolist()
    own = [item for item in ranked if order.franchise(item) == order.franchise(title.id)]

    def may_stand_in(title_id: int) -> bool:
        part = catalogue.get(title_id)
        return part is not None and (adult or not part.adult)

    others = (item for item in ranked if item not in own)
    offers = islice(order.offers(others, taste.watched, dismissed, may_stand_in), SHOWN)
    titles = [found for offer in offers if (found := catalogue.get(offer.title_id))]
    stars = model.predict(taste.ratings, [each.id for each in titles], **taste.signals)["rating"]
    relatives = sorted(
        filter(None, map(catalogue.get, own)),
        key=lambda part: (part.year or 0, len(order.earlier(part.id))),
    )
    return Similar(title, list(map(Alike, titles, stars)), relatives[:_RELATIVES], taste)
