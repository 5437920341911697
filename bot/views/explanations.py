"""The replies to /predict and /why."""

import asyncio
from collections.abc import Iterable

from bot.services.choosing import PICKS
from bot.services.explanations import Explanation, Influence, Standing
from bot.services.predictions import Prediction
from bot.views import text
from bot.views.bars import signed_bars
from bot.views.reply import Button, Reply, Upload, card

_VISIBLE = 0.005  # stars; anything less would be written as 0.00
_BARS = 7
_THIN = {
    "history": "I have few of your ratings to go on, so this is mostly the crowd's view.",
    "title": "Few people have rated it, so this is mostly a guess from what it is about.",
    "both": "You and this title both have few ratings, so this is a rough guess.",
}
_PARTS = {
    "baseline": "averages",
    "factors": "taste factors",
    "ubcf": "similar raters",
    "cbf": "content",
}
_BARRED = {
    "rated": "You have rated it, so it is never picked.",
    "seen": "You have seen it, so it is never picked.",
    "favourite": "It is one of your favourites, so it is never picked.",
    "dismissed": "You said that you are not interested, so it is never picked.",
    "avoid_genres": "It has a genre that you avoid, so it is passed over.",
    "unknown": "I know too little about it to pick it yet.",
}
# What each of the ranker's terms says when it helps a title, and when it holds it back.
_TERMS = {
    "history": ("it goes with what you watch", "it is far from what you watch"),
    "raters": ("people with your taste go for it", "people with your taste skip it"),
    "content": ("it is your kind of title", "it is not your usual kind"),
    "era": ("it is from years that you favour", "it is not from years that you favour"),
    "popularity": ("how widely it is watched", "how widely it is watched"),
    "stars": ("you should rate it highly", "others should please you more"),
    "adventure": ("it suits your dial setting", "it does not suit your dial setting"),
    "like": ("it resembles the title you named", "it is unlike the title you named"),
}


def prediction(found: Explanation) -> Reply:
    """Give the predicted stars, how sure they are, and one influence of each kind."""
    title = found.prediction.title
    fields = [("Partly from", _listed(_personal(found)))]
    embed = card(text.name(title), _verdict(found.prediction), fields=fields)
    return Reply(embed, [[Button("Why?", "why", (title.id,))]], share=True)


async def why(found: Explanation) -> Reply:
    """Give the strongest influences for and against, in words and as a chart."""
    shown = _strongest(found)
    parts = " · ".join(
        f"{_PARTS.get(part, part)} {stars:+.2f}" for part, stars in found.parts.items()
    )
    fields = [
        ("For", _listed(each for each in shown if each.stars >= 0)),
        ("Against", _listed(each for each in shown if each.stars < 0)),
        ("In your picks", _standing(found.standing) if found.standing else ""),
    ]
    footer = f"From an average of {found.average:.2f}: {parts}" if parts else ""
    embed = card(
        text.name(found.prediction.title), _verdict(found.prediction), fields=fields, footer=footer
    )
    bars = [(_worded(each, 23), each.stars) for each in shown]
    rest = sum(each.stars for each in found.influences if each not in shown)
    if abs(rest) >= _VISIBLE:
        bars.append(("Everything else", rest))
    chart = None
    if bars:
        heading = f"Stars added to the average of {found.average:.2f}"
        picture = await asyncio.to_thread(signed_bars, heading, bars)
        chart = Upload(
            "chart.png", picture, "Bars of the stars that each influence adds or takes away."
        )
    return Reply(embed, chart=chart, share=True)


def _verdict(guess: Prediction) -> list[str]:
    chance = min(max(guess.chance_of_love, 0.01), 0.99)
    lines = [
        f"I predict **{text.predicted(guess.stars)}** for you.",
        f"8 times in 10 it lands from {guess.low:.1f} to {text.predicted(guess.high)}. "
        f"The chance of 4★ or more is {chance:.0%}.",
    ]
    if guess.given is not None:
        lines.append(f"You gave it {text.stars(guess.given)}, which this prediction leaves out.")
    return [*lines, _THIN[guess.thin]] if guess.thin else lines


def _personal(found: Explanation) -> list[Influence]:
    """Give the strongest of the member's own ratings, the similar raters and the top genre."""
    sayable = [each for each in found.influences if each.raters or abs(each.stars) >= _VISIBLE]
    firsts = {each.source: each for each in reversed(sayable)}
    return [firsts[source] for source in ("title", "raters", "genre") if source in firsts]


def _strongest(found: Explanation) -> list[Influence]:
    kept = _personal(found)
    visible = [each for each in found.influences if abs(each.stars) >= _VISIBLE]
    for side in (1, -1):
        kept += [each for each in visible if each.stars * side > 0][:1]
    chosen = list(dict.fromkeys([*kept, *visible]))[:_BARS]
    return sorted(chosen, key=lambda each: (each.stars < 0, -abs(each.stars)))


def _listed(influences: Iterable[Influence]) -> str:
    return "\n".join(
        f"`{each.stars:+.2f}` {text.escape(_worded(each, 70), 150)}" for each in influences
    )


def _worded(influence: Influence, room: int) -> str:
    """Name an influence, unescaped. A rating is quoted as given, never called a liking."""
    up, feature = influence.stars > 0, text.plain(influence.feature, room)
    if influence.title is not None:
        name = text.label(influence.title, room)
        if influence.given is None:
            return f"You saw {name}"
        return f"Your {influence.given:g}★ for {name}"
    if influence.raters and influence.given is not None:
        return f"{influence.raters:,} similar raters gave it {text.predicted(influence.given)}"
    return {
        "level": "You rate generously" if up else "You rate strictly",
        "reputation": "It is well rated" if up else "It is rated below par",
        "raters": "People with your taste",
        "rest": "The rest of your history",
        "director": f"How you rate {feature}'s work",
        "cast": f"How you rate titles with {feature}",
        "decade": f"How you rate the {feature}",
        "name": "How you rate titles with this name",
    }.get(influence.source, f"How you rate {feature}")


def _standing(standing: Standing) -> str:
    if standing.barred in _BARRED:
        return _BARRED[standing.barred]
    if standing.picked:
        verdict = "It was picked."
    elif standing.spoiled_by is not None:
        return f"It is passed over: it follows {text.name(standing.spoiled_by)}, not one for you."
    elif standing.watch_first is not None:
        return f"It waits until you have seen {text.name(standing.watch_first)}."
    elif standing.rank is None:
        verdict = "It is passed over: at least a hundred titles come first."
    elif standing.rank <= PICKS:
        verdict = "It is among your top picks."
    else:
        verdict = f"It is about number {standing.rank} in line."
    ranked = sorted((-abs(v), v < 0, k) for k, v in standing.terms.items() if k in _TERMS)
    lines = [verdict]
    if standing.goes_with is not None and standing.rank is not None:
        lines[0] += f" Of the titles you liked, {text.name(standing.goes_with)} brings it up most."
    for against, opening in ((False, "Helping it"), (True, "Holding it back")):
        if said := [_TERMS[term][against] for _, side, term in ranked[:3] if side == against]:
            lines.append(f"{opening}: {'; '.join(said)}.")
    return "\n".join(lines)
